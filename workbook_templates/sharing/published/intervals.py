"""From a method's centre and spread to the estimate and its interval, as formulas."""

import numpy as np

from pyengine.calibration import (
    EDGE,
    SIDE,
    CalibratedEstimator,
    CalibratedForecast,
    Tails,
    quantile_distances,
)
from pyengine.core import LEVELS, MIDDLE, TAIL, Floats, log_odds, quadrature
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, clip, literal
from workbook_templates.sharing.published.novelty import further_variance
from workbook_templates.sharing.published.steps import NoFormulas, StepRange
from workbook_templates.sharing.published.terms import Inputs, glm_mean, to_amount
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
    novelty, is_unusual = further_variance(work, estimator.novelty, inputs, centre, deviation)
    ordinary = _percentiles(work, estimator, median, deviation, novelty)
    curve = _Curve(work, estimator, _with_components(work, estimator.tails, median, ordinary))
    ends = [xl.ISNUMBER(to_amount(estimator.scale, curve.percentiles.each[end])) for end in (0, -1)]
    work.require("Both tails can be calculated", ends[0] * ends[1])

    size = glm_mean(work, "Size", estimator.size, inputs) if estimator.size else literal(1)
    zero = literal(0)
    if estimator.zero_chance:
        if not estimator.scale.never_negative:
            raise NoFormulas("the target is often zero, and can be negative too")
        zero = glm_mean(work, "Chance of zero", estimator.zero_chance, inputs)
    point, factor, offset = size * to_amount(estimator.scale, centre), size, literal(0)
    if estimator.gives_mean:
        mean = work.step("Mean, before it is made the equation's", size * curve.mean() * (1 - zero))
        if estimator.scale.never_negative:
            factor = work.step("Factor that makes it so", size * xl.IF(mean > 0, point / mean, 1))
        else:
            offset = work.step("Amount that makes it so", point - mean)

    def amount(name: str, level: Expression) -> Expression:
        level = clip(level, TAIL, 1 - TAIL)
        found = offset + factor * curve.at(name, clip((level - zero) / (1 - zero), TAIL, 1 - TAIL))
        return xl.IF(level > zero, found, 0) if estimator.zero_chance else found

    work.section("Result")
    is_point = estimator.is_equation or estimator.excess != 0
    estimate = work.step("Estimate", point if is_point else amount("Estimate", literal(0.5)))
    low = work.step("Low", xl.MIN(amount("Low", (1 - confidence) / 2), estimate))
    high = work.step("High", xl.MAX(amount("High", (1 + confidence) / 2), estimate))
    width = ordinary.each[MIDDLE[1]] - ordinary.each[MIDDLE[0]]
    is_wide = (width > estimator.unusual_width) * novelty.equals(0) + is_unusual > 0
    return [estimate, low, high], work.step("Unusually wide", xl.IF(xl.ISNUMBER(width), is_wide, 0))


class _Curve:
    """Reads amounts from a project's percentiles, which are interpolated in log odds."""

    def __init__(
        self, work: WorkingSheet, estimator: CalibratedEstimator, percentiles: StepRange
    ) -> None:
        self.work, self.scale, self.percentiles = work, estimator.scale, percentiles
        self.levels = estimator.tails.levels
        [self.odds] = work.constants.columns(
            "Percentiles", percentiles.labels, {"Log odds": log_odds(self.levels)}
        )

    def at(self, name: str, level: Expression) -> Expression:
        work, odds, cells = self.work, self.odds, self.percentiles.range
        at = work.step(
            f"{name}: log odds",
            clip(xl.LN(level / (1 - level)), odds.value.min(), odds.value.max()),
        )
        row = work.step(
            f"{name}: percentile below it", xl.MIN(xl.MATCH(at + _TIE, odds), len(self.levels) - 1)
        )
        share = (at - xl.INDEX(odds, row)) / (xl.INDEX(odds, row + 1) - xl.INDEX(odds, row))
        below, above = xl.INDEX(cells, row), xl.INDEX(cells, row + 1)
        return to_amount(
            self.scale, work.step(f"{name}: on the working scale", below + share * (above - below))
        )

    def mean(self) -> Expression:
        levels, weights = quadrature(self.levels)
        places = np.interp(log_odds(levels), log_odds(self.levels), np.arange(len(self.levels)))
        rows, each = np.minimum(places.astype(int), len(self.levels) - 2), self.percentiles.each
        working = (
            each[row] + (at - row) * (each[row + 1] - each[row])
            for row, at in zip(rows, places, strict=True)
        )
        self.work.section("Amounts at finer steps, for the mean")
        amounts = self.work.named(_names(levels), (to_amount(self.scale, at) for at in working))
        return self.work.sums("Weights for the mean", {"Weight": weights}, amounts)[0]


def _names(levels: Floats) -> list[str]:
    return [f"P{100 * level:.4g}" for level in levels]


def _with_components(
    work: WorkingSheet, tails: Tails, median: Expression, ordinary: StepRange
) -> StepRange:
    """Add the percentiles of the projects that lie far below or above the ordinary ones."""
    if not (tails.low or tails.high):
        return ordinary
    low = (
        [xl.MIN(median + each, ordinary.each[0]) for each in tails.low.quantiles]
        if tails.low
        else []
    )
    high = (
        [xl.MAX(median + each, ordinary.each[-1]) for each in tails.high.quantiles]
        if tails.high
        else []
    )
    work.section("Percentiles, with the projects that lie far from the rest")
    return work.named(_names(tails.levels), [*low, *ordinary, *high])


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
    names, tails = _names(LEVELS), estimator.tails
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
