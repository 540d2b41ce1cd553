"""Boeing's method: a quantile regression forest, grown by quantile-forest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyengine.core import (
    LEVELS,
    MEDIAN,
    SEED,
    Decomposer,
    Fit,
    FitContext,
    Flags,
    Floats,
    Forecast,
    Integers,
    Method,
    Option,
    Rows,
    Terms,
    WorkingScale,
    design_matrix,
    learn_terms,
    log_odds,
    mean_of_neighbours,
)
from pyengine.methods.trees import Trees, flatten_trees, on_grid

_POOLED = 1 << 22  # leaf members sorted at once
_FEWEST_VOTES = 5  # trees that must have left a row's group out, for its forecast to count
_MOST_DRAWS, _SAMPLE = 20_000, 500


@dataclass(frozen=True)
class QuantileForest:
    """Trees, with the past targets in each leaf (Meinshausen, 2006)."""

    terms: Terms
    trees: Trees
    targets: Floats  # the history's, on the working scale, rising
    members: Integers  # places in `targets`, leaf after leaf, repeated as often as drawn
    first_member: Integers  # for each node, and one past the last
    least_spread: float

    def forecast(self, values: Floats) -> Forecast:
        return _as_forecast(self.quantiles(self.leaves(values)), self.least_spread)

    def leaves(self, values: Floats) -> Integers:
        return self.trees.leaves(design_matrix(self.terms, values))

    def quantiles(self, leaves: Integers, voting: Flags | bool = True) -> Floats:
        """Return projects x LEVELS: quantiles of the past projects in each project's leaves."""
        first = self.first_member[leaves]
        sizes = (self.first_member[leaves + 1] - first) * voting
        parts = np.array_split(np.arange(len(leaves)), sizes.sum() // _POOLED + 1)
        return np.concatenate([self._pooled_quantiles(first[part], sizes[part]) for part in parts])

    def _pooled_quantiles(self, first: Integers, sizes: Integers) -> Floats:
        each, totals = sizes.ravel(), sizes.sum(axis=1)
        places = np.repeat(first.ravel() - np.cumsum(each) + each, each) + np.arange(each.sum())
        # One sort orders every project's pool, since each project has its own band of keys.
        band = np.repeat(np.arange(len(sizes)) * len(self.targets), totals)
        pool = self.targets[np.sort(band + self.members[places]) - band]
        rank = (totals[:, None] - 1) * LEVELS
        start, below = (np.cumsum(totals) - totals)[:, None], np.floor(rank).astype(int)
        low, high = pool[start + below], pool[start + np.ceil(rank).astype(int)]
        return low + (rank - below) * (high - low)

    def is_consistent(self) -> bool:
        first, members, sizes = self.first_member, self.members, np.diff(self.first_member)
        return bool(
            self.trees.suit(self.terms, sizes)
            and (first[0], first[-1]) == (0, len(members))
            and (sizes >= (self.trees.children[:, 0] == np.arange(len(sizes)))).all()
            and 0 <= members.min() <= members.max() < len(self.targets)
        )


def _as_forecast(quantiles: Floats, least_spread: float) -> Forecast:
    centre = quantiles[:, MEDIAN]
    usual = np.maximum(np.abs(log_odds(LEVELS)), 1)
    return Forecast(centre, np.abs(quantiles - centre[:, None]) / usual + least_spread)


def grow(matrix: Floats, target: Floats, weight: Floats, trees: int, seed: int) -> Any:
    """Fit quantile-forest's own regressor."""
    from quantile_forest import RandomForestQuantileRegressor

    # The regression defaults of R's quantregForest, which BPD$aves uses.
    forest = RandomForestQuantileRegressor(
        trees,
        max_features=1 / 3,
        min_samples_split=5,
        min_samples_leaf=1 + len(target) // 2000,
        max_samples=_MOST_DRAWS if len(target) > _MOST_DRAWS else None,
        random_state=seed,
    )
    return forest.fit(matrix, on_grid(target), sample_weight=weight if np.ptp(weight) else None)


def fit(rows: Rows, scale: WorkingScale, trees: int, seed: int) -> Fit:
    """Grow the forest, with out-of-bag forecasts if enough trees left each group out."""
    terms = learn_terms(rows, min_rows=2)
    matrix, target = design_matrix(terms, rows.values), scale.forward(rows.target)
    forest = grow(matrix, target, rows.weight, trees, seed)
    flat = flatten_trees(forest.estimators_)
    leaves = forest.apply(matrix) + flat.roots
    drawn, tree = np.array(forest.estimators_samples_), np.arange(trees)[:, None]
    drawn_leaves = leaves[drawn, tree].ravel()
    rank = np.argsort(np.argsort(target, kind="stable"))
    members = rank[drawn.ravel()[np.argsort(drawn_leaves, kind="stable")]]
    first_member = np.append(0, np.cumsum(np.bincount(drawn_leaves, minlength=len(flat.term))))
    fitted = QuantileForest(terms, flat, np.sort(target), members, first_member, 0.0)
    # A pool of equal costs has no spread, and stretching that to hold would blow up the others.
    usual_spread = _as_forecast(fitted.quantiles(leaves[:_SAMPLE]), 0).spread.mean()
    least_spread = float(max(usual_spread, 0.05 * target.std())) or 1.0
    fitted = replace(fitted, least_spread=least_spread)

    group_left_out = np.ones((rows.group.max() + 1, trees), dtype=bool)
    group_left_out[rows.group[drawn], tree] = False
    voting = group_left_out[rows.group]
    if voting.sum(axis=1).min() < _FEWEST_VOTES:
        return Fit(fitted)
    return Fit(fitted, _as_forecast(fitted.quantiles(leaves, voting), least_spread))


def analogies(context: FitContext) -> Decomposer:
    """The past projects that share a leaf with the new one, each as often as it was drawn."""
    forest, by_target = context.fitted, np.argsort(context.past().rows.target, kind="stable")

    def pool(values: Floats) -> tuple[Integers, Floats]:
        first = forest.first_member
        parts = [forest.members[first[leaf] : first[leaf + 1]] for leaf in forest.leaves(values)[0]]
        rows = by_target[np.concatenate(parts)]
        return rows, np.full(len(rows), 1 / len(rows))

    return mean_of_neighbours(context, pool, "From their mean to their median")


METHOD = Method(
    "quantile forest",
    "Boeing's quantile regression forest. It never estimates beyond the costs in the history.",
    fit,
    QuantileForest,
    (Option("trees", 200, "Trees in the forest.", (1, 2000)), SEED),
    holds_past_projects=True,
    reveals="It holds every past cost, and its small leaves tie each to its drivers.",
    analogies=analogies,
)
