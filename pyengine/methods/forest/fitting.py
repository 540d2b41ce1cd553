"""The default method: a trend, and a random forest on what the trend misses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pyengine.calibration import find_reversals, outlier_threshold
from pyengine.core import (
    FEWEST_SUMMARISED,
    FOLLOWED_SLOPE_ERROR,
    Driver,
    Fit,
    Floats,
    Forecast,
    Rows,
    Terms,
    WorkingScale,
    design_matrix,
    distinct_rows,
    learn_terms,
)
from pyengine.methods.bagging import LARGE, grow
from pyengine.methods.forest.trend import Trend, fit_trend
from pyengine.methods.trees import Trees
from pyengine.table import join_names

_USUAL_SHARE, _SHARE_PRIOR_WEIGHT = 0.6, 20.0
# On public cost tables, percent errors are about this much smaller for each SD of size.
_USUAL_SIZE_EFFECT, _SIZE_EFFECT_ROWS = -0.12, 60
_LOCAL_SPREAD = 0.75  # the weight of a leaf's own mean error, beside the whole history's
_PARTS_SLOPE_ERROR = 0.04  # beyond the history, of a trend that is nothing but a sum of parts


@dataclass(frozen=True)
class SizeEffect:
    """How errors change with a project's size: by exp(slope * trend), within the usual trends."""

    slope: float = 0.0
    low: float = 0.0
    high: float = 0.0

    def at(self, trend: Floats) -> Floats:
        """Return the factor on each project's spread."""
        return np.exp(self.slope * (trend.clip(self.low, self.high) - (self.low + self.high) / 2))


@dataclass(frozen=True)
class Forest:
    """A trend, and trees that correct it and say how large its errors are."""

    trend: Trend
    terms: Terms
    trees: Trees
    correction: Floats  # for each leaf: what to add to the trend
    spread: Floats  # for each leaf: the size of held-out errors there
    size_effect: SizeEffect = field(default_factory=SizeEffect)

    def forecast(self, values: Floats) -> Forecast:
        trend, leverage = self.trend.at(values)
        leaves = self.trees.leaves(design_matrix(self.terms, values))
        correction, spread = self._shares.take(leaves, axis=1).sum(axis=2)
        spread *= np.sqrt(1.0 + leverage) * self.size_effect.at(trend)
        return Forecast(trend + correction, spread[:, None])

    @cached_property
    def _shares(self) -> Floats:
        """What each leaf adds to the trees' mean correction, and to their mean spread."""
        return np.array([self.correction, self.spread]) / len(self.trees.roots)

    def is_consistent(self) -> bool:
        return self.trees.suit(self.terms, self.correction, self.spread)

    def error_loadings(self, values: Floats) -> Floats:
        return self.trend.surface.posterior.loadings(self.trend.design(values))

    def findings(self, drivers: Sequence[Driver]) -> list[str]:
        """Return a sentence on the trend's form, unless it is the usual product of powers."""
        if not (parts := self.trend.parts):
            return []
        names = [drivers[index].column for index in self.trend.terms.driver[parts.numbers]]
        return [
            f"Cost is a sum of parts: a fixed part, and parts that grow with "
            f"{join_names(names, 8)}."
        ]


def fit(rows: Rows, scale: WorkingScale, trees: int, seed: int) -> Fit:
    """Fit the trend, then grow the trees on its held-out residuals."""
    rows, place = distinct_rows(rows)
    target = scale.forward(rows.target)
    trend, held, leverage = fit_trend(rows, scale)
    terms, residuals = (
        learn_terms(rows, min_rows=FEWEST_SUMMARISED),
        winsorised_residuals(target, held, scale),
    )
    # On so many rows, more trees take time and add no accuracy.
    trees = max(3, trees * 2 // 5) if len(rows) > LARGE else trees
    # The trees must not split on `held`: it varies with the fold, and so gives away its target.
    bag = grow(design_matrix(terms, rows.values), residuals, rows, trees, seed, FEWEST_SUMMARISED)
    # On a very short history even a whole tree holds too few projects to keep their mean.
    has_enough = bag.drawn.sum(axis=1).min() >= FEWEST_SUMMARISED
    correction = bag.leaf_means(residuals) * has_enough
    correction *= _share(bag.out_of_bag(correction), residuals, rows.weight)
    centre = held + bag.out_of_bag(correction)
    errors = np.abs(winsorised_residuals(target, centre, scale)) / np.sqrt(1 + leverage)
    size_effect = _size_effect(held, errors, _USUAL_SIZE_EFFECT * (scale.form == "log"))
    errors /= size_effect.at(held)
    local = _LOCAL_SPREAD * has_enough
    spread = local * bag.leaf_means(errors) + (1 - local) * (errors.mean() or 1.0)
    held_spread = bag.out_of_bag(spread) * np.sqrt(1 + leverage) * size_effect.at(held)
    fitted = Forest(trend, terms, bag.trees, correction, spread, size_effect)
    return Fit(fitted, Forecast(centre[place], held_spread[place, None]), _slope_error(trend))


def winsorised_residuals(target: Floats, estimate: Floats, scale: WorkingScale) -> Floats:
    """Return the residuals, with outliers capped, since they may be mistyped.

    A reversal of sign counts as a median residual, as the interval allows for it separately.
    """
    residuals = target - estimate
    reversed_rows = find_reversals(target, estimate, scale).rows
    residuals[reversed_rows] = np.sign(residuals[reversed_rows]) * np.median(np.abs(residuals))
    most = outlier_threshold(residuals)
    return np.clip(residuals, -most, most)


def _share(correction: Floats, residuals: Floats, weight: Floats) -> float:
    """The slope of residuals on the out-of-bag correction, shrunk toward the usual one."""
    prior_weight = _SHARE_PRIOR_WEIGHT * np.mean(residuals**2) or 1.0
    weighted = weight * correction
    share = (weighted @ residuals + prior_weight * _USUAL_SHARE) / (
        weighted @ correction + prior_weight
    )
    return float(np.clip(share, 0, 1.25))


def _size_effect(trend: Floats, errors: Floats, usual: float) -> SizeEffect:
    """Regress the absolute errors on the standardised trend, shrinking toward the `usual` slope."""
    middle, deviation = float(trend.mean()), float(trend.std())
    if min(deviation, errors.mean()) < 1e-9:
        return SizeEffect()
    size = np.clip((trend - middle) / deviation, -2, 2)
    slope = (size @ (errors / errors.mean() - 1) + _SIZE_EFFECT_ROWS * usual) / (
        size @ size + _SIZE_EFFECT_ROWS
    )
    return SizeEffect(float(slope / deviation), middle - 2 * deviation, middle + 2 * deviation)


def _slope_error(trend: Trend) -> float | None:
    """A pure sum of parts extrapolates by design. The more that powers bend it, the less surely."""
    if not trend.parts:
        return None
    scaler, coefficients = trend.terms.standardiser, trend.surface.line.coefficients
    powers = (coefficients[1 : len(scaler.drivers) + 1] / scaler.deviation)[trend.parts.numbers]
    exponent = coefficients[len(trend.terms.driver) + 1]
    bend = abs(exponent - 1) + np.abs(powers).sum()
    return float(min(_PARTS_SLOPE_ERROR + 3 * bend, FOLLOWED_SLOPE_ERROR))
