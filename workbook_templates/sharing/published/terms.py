"""Drivers as formulas, and the axes and terms that methods build from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyengine.core import FIRST_LEVEL, GAP, NOT_APPLYING, Driver, Standardiser, Terms, WorkingScale
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, clip
from workbook_templates.sharing.published.steps import FormulaBuilder, Labelled


@dataclass(frozen=True)
class Input:
    """One driver of a project, as formulas."""

    driver: Driver
    number: Expression  # the value, or a rating's rank. Valid only if `is_known`
    is_known: Expression
    is_in: Callable[[int], Expression]  # one of the states of pyengine.methods.terms
    state: Expression | None = None  # the state code, if it has a cell of its own

    @property
    def name(self) -> str:
        return self.driver.column

    def named(self, state: int) -> str:
        """Return the label for one of this driver's states, such as "Site is unknown"."""
        if state >= FIRST_LEVEL:
            return f"{self.name} is {self.driver.levels[state - FIRST_LEVEL]}"
        meanings = {GAP: "is unknown", NOT_APPLYING: "does not apply"}
        return f"{self.name} {meanings.get(state, 'is new')}"


Inputs = Sequence[Input]


def standardised(
    work: FormulaBuilder, standardiser: Standardiser, inputs: Inputs
) -> list[Expression]:
    """Return each numeric driver, transformed and standardised, or 0 where it is unknown."""
    work.section("Drivers, standardised")
    z_scores = []
    for axis, index in enumerate(standardiser.drivers):
        given = inputs[index]
        transformed = given.number
        if standardiser.logged[axis]:
            shifted = transformed + standardiser.shift[axis]
            transformed = xl.LN(xl.IF(shifted > 0, shifted, standardiser.floor[axis]))
        place = xl.IF(
            given.is_known,
            (transformed - standardiser.mean[axis]) / standardiser.deviation[axis],
            0,
        )
        z_scores.append(work.step(f"{given.name}: standardised", place))
    return z_scores


def term_formulas(work: FormulaBuilder, terms: Terms, inputs: Inputs) -> Labelled:
    """Return a labelled formula for each column of the engine's design matrix."""
    numbers = [inputs[index] for index in terms.standardiser.drivers]
    clipped = [
        work.step(f"{given.name}: clipped to limit extrapolation", clip(place, least, most))
        for given, place, least, most in zip(
            numbers,
            standardised(work, terms.standardiser, inputs),
            terms.least,
            terms.most,
            strict=True,
        )
    ]
    formulas: Labelled = [
        (given.name, xl.IF(given.is_in(GAP), clipped[other] * slope, own) if slope else own)
        for given, own, other, slope in zip(
            numbers, clipped, terms.impute_from, terms.impute_slope, strict=True
        )
    ]
    for index, state in zip(terms.indicator_driver, terms.indicator_state.tolist(), strict=True):
        formulas.append((inputs[index].named(state), inputs[index].is_in(state)))
    return formulas


def to_working(scale: WorkingScale, amount: Expression) -> Expression:
    """Transform an amount of the target to the working scale."""
    return (xl.LN if scale.form == "log" else xl.ASINH)(amount / scale.unit)


def to_amount(scale: WorkingScale, working: Expression) -> Expression:
    """Transform a value on the working scale back to the target's units."""
    if scale.form == "log":
        return scale.unit * xl.EXP(working)
    amount = scale.unit * xl.SINH(working)
    return xl.MAX(amount, 0) if scale.never_negative else amount
