"""The default method: a trend, and a random forest on what the trend misses."""

from dataclasses import dataclass

import numpy as np

from pyengine.calibration import find_reversals, outlier_threshold
from pyengine.core import (
    Fit,
    Floats,
    Forecast,
    Rows,
    Terms,
    WorkingScale,
    folds,
    learn_terms,
    tree_matrix,
)
from pyengine.methods.bagging import LARGE, Bag, grow
from pyengine.methods.forest.trend import Trend, fit_trend
from pyengine.methods.trees import Trees

_USUAL_SHARE, _SHARE_PRIOR_WEIGHT = 0.6, 20.0


@dataclass(frozen=True)
class Forest:
    trend: Trend
    terms: Terms
    trees: Trees
    correction: Floats  # for each leaf: what to add to the trend
    spread: Floats  # for each leaf: the size of held-out errors there

    def forecast(self, values: Floats) -> Forecast:
        trend, leverage = self.trend.at(values)
        leaves = self.trees.leaves(tree_matrix(self.terms, values))
        spread = self.spread[leaves].mean(axis=1) * np.sqrt(1 + leverage)
        return Forecast(trend + self.correction[leaves].mean(axis=1), spread[:, None])

    def is_consistent(self) -> bool:
        return self.trees.suit(self.terms, self.correction, self.spread)


def fit(rows: Rows, scale: WorkingScale, trees: int, seed: int) -> Fit:
    target = scale.forward(rows.target)
    trend, held, leverage = fit_trend(rows, target, folds(rows.group))
    terms, residuals = learn_terms(rows, min_rows=3), winsorised_residuals(target, held, scale)
    # On so many rows, more trees take time and add no accuracy.
    trees = max(3, trees * 2 // 5) if len(rows) > LARGE else trees
    # The trees must not split on `held`: it varies with the fold, and so gives away its target.
    bag = grow(tree_matrix(terms, rows.values), residuals, rows, trees, seed)
    correction = bag.leaf_means(residuals)
    correction *= _share(bag.out_of_bag(correction), residuals, rows.weight)
    centre = held + bag.out_of_bag(correction)
    spread = _local_spread(
        bag, np.abs(winsorised_residuals(target, centre, scale)) / np.sqrt(1 + leverage)
    )
    held_spread = bag.out_of_bag(spread) * np.sqrt(1 + leverage)
    fitted = Forest(trend, terms, bag.trees, correction, spread)
    return Fit(fitted, Forecast(centre, held_spread[:, None]))


def winsorised_residuals(target: Floats, estimate: Floats, scale: WorkingScale) -> Floats:
    """A wild miss that few others match is cut down to size: it may be a slip of the keyboard.

    A reversal counts as an ordinary miss, since the interval makes room for it apart.
    """
    residuals = target - estimate
    reversed_rows = find_reversals(target, estimate, scale).rows
    residuals[reversed_rows] = np.sign(residuals[reversed_rows]) * np.median(np.abs(residuals))
    most = outlier_threshold(residuals)
    return np.clip(residuals, -most, most)


def _share(correction: Floats, residuals: Floats, weight: Floats) -> float:
    """How much of the forest's correction the held-out rows bear out."""
    prior_weight = _SHARE_PRIOR_WEIGHT * np.mean(residuals**2) or 1.0
    weighted = weight * correction
    share = (weighted @ residuals + prior_weight * _USUAL_SHARE) / (
        weighted @ correction + prior_weight
    )
    return float(np.clip(share, 0, 1.25))


def _local_spread(bag: Bag, error: Floats) -> Floats:
    """Each leaf's mean error, mixed with the overall one: less so, the more rows there are."""
    local = 0.7 + 0.25 * len(error) / (len(error) + 300)
    # A leaf may hold one row, so each row's error is first steadied by its neighbours'.
    error = 0.7 * error + 0.3 * bag.out_of_bag(bag.leaf_means(error))
    return local * bag.leaf_means(error) + ((1 - local) * error.mean() or 1.0)
