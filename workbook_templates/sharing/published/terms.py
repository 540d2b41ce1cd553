"""Drivers as formulas, and the axes and terms that methods build from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyengine.core import FIRST_LEVEL, GAP, NOT_APPLYING, Driver, Standardiser, Terms, WorkingScale
from workbook_templates.sharing.published.expressions import (
    ASINH,
    EXP,
    IF,
    LN,
    MAX,
    SINH,
    Expression,
    clip,
)
from workbook_templates.sharing.published.steps import FormulaBuilder, Labelled


@dataclass(frozen=True)
class Input:
    """One driver of a project."""

    driver: Driver
    number: Expression  # or a rating's rank. It means nothing unless `is_known`
    is_known: Expression
    is_in: Callable[[int], Expression]  # one of the states of pyengine.methods.terms
    state: Expression | None = None  # which one, where it has a cell of its own

    @property
    def name(self) -> str:
        return self.driver.column

    def named(self, state: int) -> str:
        if state >= FIRST_LEVEL:
            return f"{self.name} is {self.driver.levels[state - FIRST_LEVEL]}"
        return f"{self.name} {({GAP: 'is unknown', NOT_APPLYING: 'does not apply'}).get(state, 'is new')}"


Inputs = Sequence[Input]


def places(work: FormulaBuilder, standardiser: Standardiser, inputs: Inputs) -> list[Expression]:
    """As Axes.place, but 0 where a driver is not known."""
    work.section("Drivers, standardised")
    placed = []
    for axis, index in enumerate(standardiser.drivers):
        given = inputs[index]
        bent = given.number
        if standardiser.logged[axis]:
            shifted = bent + standardiser.shift[axis]
            bent = LN(IF(shifted > 0, shifted, standardiser.floor[axis]))
        place = IF(
            given.is_known, (bent - standardiser.mean[axis]) / standardiser.deviation[axis], 0
        )
        placed.append(work.step(f"{given.name}: standardised", place))
    return placed


def term_formulas(work: FormulaBuilder, terms: Terms, inputs: Inputs) -> Labelled:
    """As Terms.matrix, each with its label."""
    numbers = [inputs[index] for index in terms.standardiser.drivers]
    held = [
        work.step(f"{given.name}: held within reach of the history", clip(place, least, most))
        for given, place, least, most in zip(
            numbers, places(work, terms.standardiser, inputs), terms.least, terms.most, strict=True
        )
    ]
    formulas: Labelled = [
        (given.name, IF(given.is_in(GAP), held[other] * slope, own) if slope else own)
        for given, own, other, slope in zip(
            numbers, held, terms.impute_from, terms.impute_slope, strict=True
        )
    ]
    for index, state in zip(terms.indicator_driver, terms.indicator_state.tolist(), strict=True):
        formulas.append((inputs[index].named(state), inputs[index].is_in(state)))
    return formulas


def to_working(scale: WorkingScale, amount: Expression) -> Expression:
    return (LN if scale.form == "log" else ASINH)(amount / scale.unit)


def to_amount(scale: WorkingScale, working: Expression) -> Expression:
    if scale.form == "log":
        return scale.unit * EXP(working)
    amount = scale.unit * SINH(working)
    return MAX(amount, 0) if scale.never_negative else amount
