"""The labelled steps of a calculation, before it is known whether each gets a cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbook_templates.sharing.published.expressions import Expression, Operand, literal, total

MOST_CHARACTERS = 8_192  # in one of Excel's formulas
Labelled = list[tuple[str, Operand]]


class NoFormulas(Exception):
    """Why a model cannot be written as formulas, as a clause."""


@dataclass(frozen=True)
class StepRange:
    """Steps in adjacent rows, so that one range holds them all."""

    labels: Sequence[str]
    each: Sequence[Expression]
    range: Expression

    def __iter__(self) -> Iterator[Expression]:
        return iter(self.each)


class FormulaBuilder:
    """Keeps no cells, so a step is written out wherever it is used. WorkingSheet gives it one."""

    def __init__(self) -> None:
        self.conditions: list[Expression] = []  # without which there is no estimate

    def require(self, label: str, condition: Expression) -> None:
        self.conditions.append(self.step(label, condition))

    def section(self, title: str) -> None:
        pass

    def step(self, label: str, formula: Operand) -> Expression:
        return literal(formula)

    def steps(self, labelled: Labelled) -> StepRange:
        each = [literal(formula) for _, formula in labelled]
        return StepRange([label for label, _ in labelled], each, Expression(""))

    def named(self, labels: Iterable[str], formulas: Iterable[Operand]) -> StepRange:
        return self.steps(list(zip(labels, formulas, strict=True)))

    def numbers(self, title: str, labels: list[str], numbers: list[float]) -> list[Expression]:
        """Constants that a reviewer would look for by name."""
        return [literal(number) for number in numbers]

    def sums(self, title: str, weights: dict[str, Any], terms: StepRange) -> list[Expression]:
        """For each named column of weights, the weighted sum of the terms."""
        return [
            total(weight * term for weight, term in zip(column, terms, strict=True))
            for column in weights.values()
        ]
