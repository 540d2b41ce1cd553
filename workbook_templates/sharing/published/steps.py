"""Builds a calculation from labelled steps, which may be inlined or each given a cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbook_templates.sharing.published.expressions import Expression, Operand, literal, total

MOST_CHARACTERS = 8_192  # in one of Excel's formulas
Labelled = list[tuple[str, Operand]]


class NoFormulas(Exception):
    """The model cannot be written as formulas. The message is a clause to follow "because"."""


@dataclass(frozen=True)
class StepRange:
    """Steps in adjacent rows, so that one range holds them all."""

    labels: Sequence[str]
    each: Sequence[Expression]
    range: Expression

    def __iter__(self) -> Iterator[Expression]:
        return iter(self.each)


class FormulaBuilder:
    """Builds a single formula by inlining every step. WorkingSheet gives each step a cell."""

    def __init__(self) -> None:
        self.conditions: list[Expression] = []  # all must be true to get an estimate

    def require(self, label: str, condition: Expression) -> None:
        """Add a condition that must be true for the project to get an estimate."""
        self.conditions.append(self.step(label, condition))

    def section(self, title: str) -> None:
        pass

    def step(self, label: str, formula: Operand) -> Expression:
        """Add one step, and return the expression by which later steps refer to it."""
        return literal(formula)

    def steps(self, labelled: Labelled) -> StepRange:
        """Add consecutive steps from (label, formula) pairs."""
        each = [literal(formula) for _, formula in labelled]
        return StepRange([label for label, _ in labelled], each, Expression(""))

    def named(self, labels: Iterable[str], formulas: Iterable[Operand]) -> StepRange:
        """Add consecutive steps from separate labels and formulas."""
        return self.steps(list(zip(labels, formulas, strict=True)))

    def numbers(self, title: str, labels: list[str], numbers: list[float]) -> list[Expression]:
        """Add labelled constants, such as coefficients, and return an expression for each."""
        return [literal(number) for number in numbers]

    def sums(self, title: str, weights: dict[str, Any], terms: StepRange) -> list[Expression]:
        """Return the weighted sum of the terms for each named column of weights."""
        return [
            total(weight * term for weight, term in zip(column, terms, strict=True))
            for column in weights.values()
        ]
