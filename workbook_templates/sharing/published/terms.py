"""Drivers as formulas, and the axes and terms that methods build from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyengine.calibration import MOST_LOG_ODDS, Glm
from pyengine.core import (
    FIRST_LEVEL,
    NOT_APPLICABLE_STATE,
    PLAIN_STATE,
    UNKNOWN_STATE,
    Driver,
    Standardiser,
    Terms,
    WorkingScale,
)
from pyengine.table import Schema
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, clip, literal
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
        meanings = {UNKNOWN_STATE: "is unknown", NOT_APPLICABLE_STATE: "does not apply"}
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
        (
            given.name,
            xl.IF(given.is_in(UNKNOWN_STATE), clipped[other] * slope, own) if slope else own,
        )
        for given, own, other, slope in zip(
            numbers, clipped, terms.impute_from, terms.impute_slope, strict=True
        )
    ]
    for index, state in zip(terms.indicator_driver, terms.indicator_state.tolist(), strict=True):
        formulas.append((inputs[index].named(state), inputs[index].is_in(state)))
    return formulas


def to_working(scale: WorkingScale, amount: Expression) -> Expression:
    """Transform an amount of the target to the working scale."""
    if scale.form == "linear":
        return amount
    return (xl.LN if scale.form == "log" else xl.ASINH)(amount / scale.unit)


def to_amount(scale: WorkingScale, working: Expression) -> Expression:
    """Transform a value on the working scale back to the target's units."""
    if scale.form == "log":
        return scale.unit * xl.EXP(working)
    amount = scale.unit * xl.SINH(working) if scale.form == "asinh" else working
    return xl.MAX(amount, 0) if scale.never_negative else amount


def with_spans(work: FormulaBuilder, schema: Schema, inputs: list[Input]) -> list[Input]:
    """Return the inputs, followed by each span between two of them."""

    def spanned(driver: Driver, start: Input, end: Input) -> Input:
        is_known = start.is_known * end.is_known
        is_gap = xl.MAX(
            start.is_in(UNKNOWN_STATE).as_number(), end.is_in(UNKNOWN_STATE).as_number()
        )
        states = {
            PLAIN_STATE: is_known,
            UNKNOWN_STATE: is_gap,
            NOT_APPLICABLE_STATE: 1 - is_known - is_gap,
        }
        number = work.step(driver.column, xl.IF(is_known, xl.ABS(end.number - start.number), 0))
        return Input(driver, number, is_known, states.__getitem__)

    pairs = zip(schema.drivers[len(inputs) :], schema.spans, strict=True)
    return inputs + [
        spanned(driver, inputs[each.start], inputs[each.end]) for driver, each in pairs
    ]


def glm_mean(work: FormulaBuilder, name: str, glm: Glm, inputs: Inputs) -> Expression:
    """Add the steps of Glm.at."""
    index = literal(glm.coefficients[0])
    if len(glm.chosen):
        labelled = term_formulas(work, glm.terms, inputs)
        work.section(name)
        terms = work.steps([labelled[term] for term in glm.chosen])
        index += work.sums(name, {"Coefficient": glm.coefficients[1:]}, terms)[0]
    if glm.link == "log":
        return work.step(name, xl.EXP(index))
    return work.step(name, 1 / (1 + xl.EXP(0 - clip(index, -MOST_LOG_ODDS, MOST_LOG_ODDS))))
