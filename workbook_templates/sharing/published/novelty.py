"""The extra variance of a project that is unlike the history, as formulas."""

import math
from itertools import compress
from operator import mul

import numpy as np

from pyengine.calibration import FULL_WIDENING_AT, LEAST_WIDENING, Novelty
from pyengine.core import PLAIN_STATE, UNKNOWN_STATE
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, clip, literal
from workbook_templates.sharing.published.terms import Inputs, standardised
from workbook_templates.sharing.published.working_sheet import WorkingSheet

_ROUNDING = 1e-9


def further_variance(
    work: WorkingSheet, novelty: Novelty, inputs: Inputs, centre: Expression, deviation: Expression
) -> tuple[Expression, Expression]:
    """Add the steps of Novelty.assess. Return the variance, and a flag for an unusual project."""
    z_scores = standardised(work, novelty.standardiser, inputs)
    work.section("Standard deviations outside the history")
    outside = work.steps(
        [
            (inputs[index].name, xl.IF(inputs[index].is_known, xl.MAX(least - at, at - most, 0), 0))
            for index, at, least, most in zip(
                novelty.standardiser.drivers, z_scores, novelty.least, novelty.most, strict=True
            )
        ]
    )
    farthest = worst = literal(0)
    if outside.each:
        [slope_error] = work.constants.columns(
            "Error beyond the history", outside.labels, {"Per deviation": novelty.slope_error}
        )
        farthest = xl.LARGEST(outside.range)
        work.section("Error from lying outside the history")
        errors = [far * xl.INDEX(slope_error, row) for row, far in enumerate(outside, 1)]
        worst = xl.LARGEST(work.named(outside.labels, errors).range)
    beyond, is_outside = literal(0), farthest > _ROUNDING
    if np.isfinite(novelty.centres).all():
        low, high = novelty.centres
        beyond = work.step("Distance from any past target", xl.MAX(low - centre, centre - high, 0))
        worst = xl.MAX(worst, novelty.centre_error * beyond)
    apart = literal(0)
    if novelty.combinations:
        apart, error = _combinations(work, novelty, z_scores, inputs)
        farthest, worst = xl.MAX(farthest, apart), xl.MAX(worst, error)
    work.section("Drivers that are unknown or new")
    used = ~np.isin(np.arange(len(inputs)), novelty.unused)
    gaps = work.steps(
        [
            (
                given.name,
                given.is_in(UNKNOWN_STATE) + given.is_in(PLAIN_STATE)
                if is_category
                else given.is_in(UNKNOWN_STATE),
            )
            for given, is_category in zip(
                compress(inputs, used), novelty.is_category[used], strict=True
            )
        ]
    )
    [unknown] = work.sums("Error from not knowing", {"Variance": novelty.gap_variance[used]}, gaps)
    novel = xl.MAX(
        xl.LARGEST(gaps.range) if gaps.each else 0, xl.MIN(farthest / FULL_WIDENING_AT, 1)
    )
    variance = work.step(
        "Further variance", worst**2 + unknown + LEAST_WIDENING * novel * deviation**2
    )
    return variance, xl.IF(is_outside, 0, apart + beyond > 0)


def _combinations(
    work: WorkingSheet, novelty: Novelty, z_scores: list[Expression], inputs: Inputs
) -> tuple[Expression, Expression]:
    """Return how far the drivers' combination lies outside the history, and the error from that."""
    found = novelty.combinations
    assert found
    given = [inputs[index] for index in novelty.standardiser.drivers[found.columns]]
    names = [each.name for each in given]
    work.section("Drivers whose combination is checked")
    terms = work.named(
        names, (clip(z_scores[n], novelty.least[n], novelty.most[n]) for n in found.columns)
    )
    are_known = work.step(
        "All are known", math.prod((each.is_known for each in given), start=literal(1))
    )
    residuals = work.sums(
        "Each driver, given the others", dict(zip(names, found.residuals.T, strict=True)), terms
    )
    work.section("Standard deviations outside the history, given the other drivers")
    pairs = zip(residuals, found.limit, strict=True)
    apart = work.named(
        names, (are_known * xl.MAX(xl.ABS(each) - limit, 0) for each, limit in pairs)
    )
    work.section("Error from an unusual combination")
    errors = work.named(names, map(mul, apart, novelty.slope_error[found.columns]))
    return xl.LARGEST(apart.range), xl.LARGEST(errors.range)
