"""A cost estimating relationship as formulas."""

import math

from pyengine.core import MOST_LEVERAGE, NOT_APPLICABLE_STATE, PLAIN_STATE
from pyengine.methods.cer import PRODUCTS, Equation
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, literal
from workbook_templates.sharing.published.steps import FormulaBuilder, StepRange
from workbook_templates.sharing.published.terms import Inputs, to_working
from workbook_templates.sharing.published.working_sheet import WorkingSheet


def cer(work: FormulaBuilder, equation: Equation, inputs: Inputs) -> Expression:
    """Return the equation's value, in the target's own units."""
    return _cer_value(work, equation, _cer_terms(work, equation, inputs))


def cer_forecast(
    work: WorkingSheet, equation: Equation, inputs: Inputs
) -> tuple[Expression, Expression]:
    """Return the forecast's centre and spread, on the working scale."""
    variables, terms = equation.variables, _cer_terms(work, equation, inputs)
    centre = to_working(equation.scale, _cer_value(work, equation, terms))
    by_size = _spread_trend(work, equation, centre)
    if not terms.each:
        return centre, by_size
    work.section("Terms, less their means in the history")
    differences = [
        (xl.LN(term) if logged else term) - mean
        for term, logged, mean in zip(terms, variables.logged, variables.unknown, strict=True)
    ]
    centred = work.named(terms.labels, differences)
    work.section("The same, along independent directions")
    directions = {f"Direction {n}": column for n, column in enumerate(equation.whitening.T, 1)}
    along = work.named(list(directions), work.sums("Directions", directions, centred)).range
    leverage = work.step("Leverage", xl.MIN(xl.SUMPRODUCT(along, along), MOST_LEVERAGE))
    return centre, xl.SQRT(1 + leverage) * by_size


def _spread_trend(work: WorkingSheet, equation: Equation, centre: Expression) -> Expression:
    trend = equation.spread_trend
    if not trend.slope:
        return literal(1)
    size = centre if equation.scale.form == "log" else xl.MAX(centre, -centre)
    apart = xl.clip(size - trend.middle, -trend.reach, trend.reach)
    return work.step("Spread, for an estimate of this size", xl.EXP(trend.slope * apart))


def _cer_terms(work: FormulaBuilder, equation: Equation, inputs: Inputs) -> StepRange:
    variables = equation.variables
    terms: list[Expression] = []
    for n, index in enumerate(variables.driver):
        given, state, unknown = inputs[index], variables.state[n], variables.unknown[n]
        if variables.logged[n]:
            size = (given.number + variables.shift[n]) / variables.unit[n]
            term = xl.IF(given.is_known, size, math.exp(unknown))
            work.require(f"{given.name} can be raised to a power", term > 0)
        elif state == PLAIN_STATE:
            term = xl.IF(given.is_known, given.number + variables.shift[n], unknown)
        elif state == NOT_APPLICABLE_STATE:
            term = given.is_in(NOT_APPLICABLE_STATE)
        else:
            term = xl.IF(
                given.is_known + given.is_in(NOT_APPLICABLE_STATE), given.is_in(state), unknown
            )
        terms.append(term)
    work.section("Terms of the equation")
    return work.named(variables.names([given.driver for given in inputs]), terms)


def _cer_value(work: FormulaBuilder, equation: Equation, named: StepRange) -> Expression:
    variables = equation.variables
    if equation.form in PRODUCTS:
        roles = ["exponent" if logged else "slope in exp()" for logged in variables.logged]
        labels = ["Multiplier", *map("{}: {}".format, named.labels, roles)]
        numbers = [equation.multiplier, *equation.slopes]
        multiplier, *slopes = work.numbers("The equation", labels, numbers)
        work.section("Their factors")
        factors = [
            term**slope if logged else xl.EXP(slope * term)
            for term, slope, logged in zip(named, slopes, variables.logged, strict=True)
        ]
        varying = math.prod(work.named(named.labels, factors), start=multiplier)
    else:
        [varying] = work.sums("The equation", {"Coefficient": equation.slopes}, named)
    if equation.constant:
        varying = work.numbers("Added to it", ["Constant"], [equation.constant])[0] + varying
    value = work.step("The equation's value", varying)
    if equation.scale.never_negative and equation.form not in ("power", "exponential"):
        possible = value > 0 if equation.scale.form == "log" else (value < 0).equals(0)
        work.require("It is a possible amount", possible)
    return value
