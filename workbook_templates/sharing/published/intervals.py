"""From a method's centre and spread to the estimate and its interval, as formulas."""

from dataclasses import replace

import numpy as np

from pyengine.calibration import (
    EDGE,
    SIDE,
    CalibratedEstimator,
    CalibratedForecast,
    Novelty,
    quantile_distances,
)
from pyengine.core import GAP, LEVELS, MIDDLE, PLAIN, Standardiser, log_odds
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, clip, literal
from workbook_templates.sharing.published.steps import StepRange
from workbook_templates.sharing.published.terms import Inputs, standardised, to_amount
from workbook_templates.sharing.published.working_sheet import WorkingSheet

_TIE = 1e-12  # so that rounding cannot put a level just below the percentile that it equals


def interval(
    work: WorkingSheet,
    estimator: CalibratedEstimator,
    inputs: Inputs,
    forecast: tuple[Expression, Expression],
    confidence: Expression,
) -> tuple[list[Expression], Expression]:
    """Return the estimate, low and high, and a flag for an unusual mix of drivers."""
    work.section("Forecast, on the working scale")
    centre = work.step("Centre", forecast[0])
    median = work.step("Median", centre - estimator.excess)
    deviation = work.step("Usual error", estimator.spread_unit * forecast[1])
    novelty = _novelty(work, estimator.novelty, inputs, deviation)

    percentiles = _percentiles(work, estimator, median, deviation, novelty)
    [odds] = work.constants.columns(
        "Percentiles", percentiles.labels, {"Log odds": log_odds(LEVELS)}
    )

    work.section("Result")
    working = {"Estimate": centre}
    for name, ratio, outer in (
        ("Low", (1 - confidence) / (1 + confidence), xl.MIN),
        ("High", (1 + confidence) / (1 - confidence), xl.MAX),
    ):
        at = work.step(f"{name}: log odds", clip(xl.LN(ratio), odds.value.min(), odds.value.max()))
        row = work.step(
            f"{name}: percentile below it", xl.MIN(xl.MATCH(at + _TIE, odds), len(LEVELS) - 1)
        )
        share = (at - xl.INDEX(odds, row)) / (xl.INDEX(odds, row + 1) - xl.INDEX(odds, row))
        below, above = xl.INDEX(percentiles.range, row), xl.INDEX(percentiles.range, row + 1)
        working[name] = work.step(
            f"{name}: on the working scale", outer(below + share * (above - below), centre)
        )
    ends = [xl.ISNUMBER(to_amount(estimator.scale, percentiles.each[end])) for end in (0, -1)]
    work.require("Both tails can be calculated", ends[0] * ends[1])
    amounts = work.steps([(name, to_amount(estimator.scale, at)) for name, at in working.items()])
    width = percentiles.each[MIDDLE[1]] - percentiles.each[MIDDLE[0]]
    is_wide = (width > estimator.unusual_width) * novelty.equals(0)
    return list(amounts), work.step("Unusually wide", xl.IF(xl.ISNUMBER(width), is_wide, 0))


def _percentiles(
    work: WorkingSheet,
    estimator: CalibratedEstimator,
    median: Expression,
    deviation: Expression,
    novelty: Expression,
) -> StepRange:
    # Each distance from the median is a root sum of squares of two parts. Get each part alone.
    alone = CalibratedForecast(np.zeros(2), np.array([[1.0], [0.0]]), np.array([0.0, 1.0]))
    usual, novel = quantile_distances(alone, estimator.multipliers)
    names, tails = [f"P{100 * level:g}" for level in LEVELS], estimator.tails
    work.section("From the median to each percentile")
    uncapped = [
        xl.SQRT((one * deviation) ** 2 + other**2 * novelty)
        for one, other in zip(usual, novel, strict=True)
    ]
    edges = {n: work.step(f"To {names[n]}", uncapped[n]) for n in (EDGE[0], EDGE[-1])}
    percentiles = []
    for n, distance in enumerate(uncapped):
        if tails.room[n]:
            distance = xl.MIN(distance, edges[EDGE[n]] + tails.room[n])
        percentile, outer = (
            (median - distance, xl.MIN) if SIDE[n] < 0 else (median + distance, xl.MAX)
        )
        if tails.reversal[n] != 1:
            percentile = outer(percentile, tails.reversal[n] * median)
        percentiles.append(percentile)
    work.section("Percentiles, on the working scale")
    return work.named(names, percentiles)


def _novelty(
    work: WorkingSheet, novelty: Novelty, inputs: Inputs, deviation: Expression
) -> Expression:
    """Return the extra variance for extrapolation and unknown drivers, as the engine has it."""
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
    work.section("Drivers that are unknown or new")
    gaps = work.steps(
        [
            (given.name, given.is_in(GAP) + given.is_in(PLAIN) if is_category else given.is_in(GAP))
            for given, is_category in zip(inputs, novelty.is_category, strict=True)
        ]
    )
    [unknown] = work.sums("Error from not knowing", {"Variance": novelty.gap_variance}, gaps)
    widening, onset = _least_widening(novelty)
    novel = xl.MAX(xl.LARGEST(gaps.range) if gaps.each else 0, xl.MIN(onset * farthest, 1))
    return work.step("Further variance", worst**2 + unknown + widening * novel * deviation**2)


def _least_widening(novelty: Novelty) -> tuple[float, float]:
    """Measure the engine's minimum widening, and its rate of onset outside the history."""
    zero, one, no, just_outside = np.zeros(1), np.ones(1), np.zeros(1, bool), 2.0**-10
    standardiser = Standardiser(np.zeros(1, int), no, zero, one, zero, one)
    bare = replace(
        novelty,
        standardiser=standardiser,
        least=zero,
        most=zero,
        slope_error=zero,
        is_category=no,
        gap_variance=zero,
    )
    whole, start = bare.variance(np.array([[np.nan], [just_outside]]), np.ones(2))
    return whole, start / just_outside / (whole or 1)
