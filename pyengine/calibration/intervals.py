"""The one calibration layer: held-out errors in, quantiles out, for every method."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pyengine.calibration.mixture import COMPONENT_LEVELS, Component, fit_component
from pyengine.calibration.reversals import OUTLIER_RATIO, find_reversals
from pyengine.calibration.sample import HIGH, LOW, ORDINARY
from pyengine.core import LEVELS, MEDIAN, Flags, Floats, Integers, WorkingScale, log_odds

_PRIOR_ROWS = 40  # the prior on errors, Student's t, counts for this many rows
_PRIOR_DF = 8
_PRIOR_MEAN_ABSOLUTE = 0.8839  # the mean of |t| with those degrees of freedom
_SKEW_ROWS = 400  # at this many rows, each tail is half its own and half the average of both
_UPPER = LEVELS[MEDIAN + 1 :]
_LOGISTIC = 0.6 * log_odds(LEVELS)  # close to the normal's quantiles, with longer tails
_LEAST_RISE = 0.03 * _LOGISTIC  # in SDs, so that no two quantiles are equal
SIDE = np.sign(_LOGISTIC)
# For each level past P5 and P95: which of those two it lies past, and by how much in log odds.
EDGE = np.clip(np.arange(len(LEVELS)), *np.flatnonzero(np.isclose(abs(LEVELS - 0.5), 0.45)))
PAST_EDGE = np.abs(log_odds(LEVELS) - log_odds(LEVELS[EDGE]))
# A tail's steepest slope is about the normal's, within limits. On the log scale, a slope of 0.5 has
# no variance, and a few draws would make most of the mean.
_SLOPE_PER_SD, _STEEPEST = 0.36, (0.3, 0.5)


@dataclass(frozen=True)
class CalibratedForecast:
    """A forecast with the standard deviation of its error, on the working scale."""

    centre: Floats
    deviation: Floats  # of an ordinary project's error: projects x 1, or projects x LEVELS
    novelty: Floats  # further variance, for what the history has not seen
    excess: Floats | float = 0.0  # of the centre over an ordinary project's median

    @property
    def median(self) -> Floats:
        return self.centre - self.excess

    def take(self, chosen: Flags) -> "CalibratedForecast":
        """Return the forecasts of the chosen projects."""
        excess = np.broadcast_to(self.excess, len(chosen))[chosen]
        return CalibratedForecast(
            self.centre[chosen], self.deviation[chosen], self.novelty[chosen], excess
        )


@dataclass(frozen=True)
class Tails:
    """Limits on the outer quantiles, and the components below and above ordinary projects."""

    steepest: float = np.inf  # the most that they move for each unit of log odds past the edge
    # A quantile lies at least as far out as this times the median: see reversals.py.
    reversal: Floats = field(default_factory=lambda: np.ones(len(LEVELS)))
    low: Component | None = None
    high: Component | None = None

    @cached_property
    def levels(self) -> Floats:
        """The levels of the quantiles that `forecast_quantiles` gives."""
        low, high = (each.share if each else 0.0 for each in (self.low, self.high))
        parts = [low * COMPONENT_LEVELS] * bool(low) + [low + (1 - low - high) * LEVELS]
        return np.concatenate(parts + [1 - high + high * COMPONENT_LEVELS] * bool(high))

    @cached_property
    def room(self) -> Floats:
        """How far each quantile may lie past its edge."""
        return np.where(PAST_EDGE > 0, self.steepest, 0) * PAST_EDGE

    @cached_property
    def least_distance(self) -> Floats:
        """How far each quantile must lie from the median, as a multiple of the median."""
        return SIDE * (self.reversal - 1)


def learn_shape(
    target: Floats, held_out: CalibratedForecast, kind: Integers, groups: int, scale: WorkingScale
) -> tuple[Floats, Tails]:
    """Return the multipliers and tails that `forecast_quantiles` takes. `kind` is each row's."""
    reversals = find_reversals(target, held_out.median, scale)
    ordinary, errors = (kind == ORDINARY) & ~reversals.rows, target - held_out.median
    multipliers = _multipliers(target[ordinary], held_out.take(ordinary), groups)
    usual = float(held_out.deviation[ordinary].mean())
    sides = ((kind == side) & ~reversals.rows for side in (LOW, HIGH))
    low, high = (fit_component(errors[rows], float(rows.mean()), usual) for rows in sides)
    steepest = float(np.clip(_SLOPE_PER_SD * usual, *_STEEPEST))
    return reversals.with_room(multipliers), Tails(steepest, reversals.factors(), low, high)


def outlier_threshold(errors: Floats) -> Floats:
    """Return, for each column, the absolute error past which one is an outlier."""
    sizes = np.sort(np.abs(errors), axis=0)
    return np.maximum(
        OUTLIER_RATIO * np.median(sizes, axis=0), sizes[-2 if len(sizes) < 20 else -3]
    )


def _multipliers(target: Floats, held_out: CalibratedForecast, groups: int) -> Floats:
    """The z at each of LEVELS for which median + deviation * z is that quantile."""
    error = (target - held_out.median)[:, None]
    deviation = np.sqrt(held_out.deviation**2 + held_out.novelty[:, None])
    deviation = np.broadcast_to(deviation, (len(error), len(LEVELS)))
    own_side = np.where(error > 0, deviation[:, MEDIAN + 1 :], deviation[:, :MEDIAN][:, ::-1])
    scores = error / np.where(own_side > 0, own_side, np.inf)
    return np.concatenate([-_upper_tail(-scores, groups)[::-1], [0.0], _upper_tail(scores, groups)])


def _upper_tail(scores: Floats, groups: int) -> Floats:
    """The upper quantiles, pooled with the lower tail except for its outliers."""
    sizes = np.abs(np.maximum(scores, -outlier_threshold(scores)))
    # A handful of projects says little about the size of errors.
    prior = _student(_UPPER) * sizes.mean(axis=0) / _PRIOR_MEAN_ABSOLUTE * (1 + 4 / groups**2)
    both = (groups * _conformal(sizes, tails=2) + _PRIOR_ROWS * prior) / (groups + _PRIOR_ROWS)
    own = groups / (groups + _SKEW_ROWS)
    return own * _conformal(scores, tails=1) + (1 - own) * both


def _conformal(scores: Floats, tails: int) -> Floats:
    """Each upper level's quantile of its column; past the last row, continued in the shape of t."""
    rows, ordered = len(scores), np.sort(scores, axis=0).T
    reached = np.minimum(_UPPER, max(1 - 1 / (tails * (rows + 1)), 0.6))
    ranks = (1 - tails * (1 - reached)) * (rows + 1) - 1
    seen = [np.interp(r, np.arange(rows), column) for r, column in zip(ranks, ordered, strict=True)]
    return np.maximum(seen, 0) * _student(_UPPER) / _student(reached)


def _student(levels: Floats) -> Floats:
    from scipy.special import stdtrit

    return stdtrit(_PRIOR_DF, levels)


def forecast_quantiles(forecast: CalibratedForecast, multipliers: Floats, tails: Tails) -> Floats:
    """Return projects x `tails.levels`: the quantiles, on the working scale."""
    median, distance = forecast.median[:, None], quantile_distances(forecast, multipliers)
    distance = np.minimum(distance, distance.take(EDGE, axis=1) + tails.room)
    found = median + SIDE * np.maximum(distance, median * tails.least_distance)
    if tails.low:
        found = np.hstack([np.minimum(median + tails.low.quantiles, found[:, :1]), found])
    if tails.high:
        found = np.hstack([found, np.maximum(median + tails.high.quantiles, found[:, -1:])])
    return found


def quantile_distances(forecast: CalibratedForecast, multipliers: Floats) -> Floats:
    """Return the distance from the median to each quantile, strictly increasing outward."""
    least_rise = forecast.deviation.min(axis=1, keepdims=True) * _LEAST_RISE
    errors = forecast.deviation * multipliers - least_rise
    upper, lower = errors[:, MEDIAN:], errors[:, MEDIAN::-1]
    np.maximum.accumulate(upper, axis=1, out=upper)
    np.minimum.accumulate(lower, axis=1, out=lower)
    # The history's errors say nothing of the shape of novel ones, which are taken to be logistic.
    return np.sqrt((errors + least_rise) ** 2 + forecast.novelty[:, None] * _LOGISTIC**2)
