"""The past projects behind an estimate, as a weighted sum that a reviewer can redo.

Any method offers analogies by giving its frozen class this method:

    def nearest(self, values: Floats) -> tuple[Integers, Floats]

For each project it returns some of the rows that it was fitted to, and their shares, which add up
to 1. Whatever separates the estimate from that mean of their working-scale targets is shown as one
adjustment.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pyengine.errors import InputError
from pyengine.evidence.scale_text import forward_text, inverse_text, origin
from pyengine.folds import folds
from pyengine.inside import inside
from pyengine.methods.bagging import Bag, draw
from pyengine.methods.forest import Forest, misses
from pyengine.methods.quantile_forest import QuantileForest
from pyengine.methods.regression_tree import RegressionTree
from pyengine.methods.trees import tree_matrix
from pyengine.methods.trend import fit_trend
from pyengine.model import Model
from pyengine.rows import Floats, Integers, Rows
from pyengine.scale import WorkingScale
from pyengine.table import Cell, History, Projects
from pyengine.table.cells import counted
from pyengine.threads import one_thread


@dataclass(frozen=True)
class Sum:
    """base + weight @ value, with an entry for each row of the history."""

    base_name: str
    base: float
    weight: Floats
    value: Floats
    about: str


Weigh = Callable[[Floats], Sum]


@dataclass(frozen=True)
class Analogies:
    history: History
    sum: Sum
    estimate: float
    scale: WorkingScale

    @property
    def rows(self) -> Integers:
        """Those of the history's rows that have any weight, heaviest first."""
        weighty = np.flatnonzero(self.sum.weight)
        return weighty[np.argsort(-np.round(self.sum.weight[weighty], 12), kind="stable")]

    def formula(self, weights: str = "Weight", values: str = "Value") -> str:
        return inverse_text(self.scale, f"SUMPRODUCT({weights},{values})")

    def cells(self, most: int | None = None) -> list[list[Cell]]:
        """Past the first `most`, analogies are pooled in one row, which keeps the sum."""
        history, parts, rows = self.history, self.sum, self.rows
        listed, rest = np.split(rows, [len(rows) if most is None else most])
        table: list[list[Cell]] = [
            ["Analogy", "History row", "Actual", "Weight", "Value"],
            [parts.base_name, None, None, 1.0, parts.base],
        ]
        for row in listed.tolist():
            number = history.table.row_positions[history.positions[row]] + 1
            figures = history.rows.target[row], parts.weight[row], parts.value[row]
            table.append([history.labels[row], number, *map(float, figures)])
        if len(rest):
            weight = float(parts.weight[rest].sum())
            value = float(parts.weight[rest] @ parts.value[rest]) / weight
            table.append([counted(len(rest), "other project"), None, None, weight, value])
        return [*table, [f"Estimate: {self.formula()}", None, self.estimate, None, None]]


def analogies(model: Model, weigh: Weigh, project: Projects) -> Analogies:
    frozen, scale = model.estimator.frozen, model.estimator.scale
    estimate = float(scale.inverse(frozen.forecast(project.values).centre)[0])
    parts = weigh(project.values[:, inside(model).kept])
    return Analogies(model.history, parts, estimate, scale)


def weigher(model: Model) -> Weigh:
    own, scale = inside(model), model.estimator.scale
    frozen, rows = own.frozen, model.history.rows.with_drivers(own.kept)
    if isinstance(frozen, Forest):
        return _trend_and_misses(frozen, rows, scale, int(model.options.get("seed", 0)))
    if isinstance(frozen, QuantileForest):
        base_name, nearest = "From their mean to their median", partial(_pool, frozen, rows)
    elif isinstance(frozen, RegressionTree):
        base_name, nearest = "Adjustment", partial(_leaf_mates, frozen, rows)
    elif hasattr(frozen, "nearest"):
        base_name, nearest = "Adjustment", frozen.nearest
    else:
        raise InputError(
            f"The method {own.method} does not estimate from like projects, so it has no "
            "analogies. Use the drivers' contributions, or the method forest."
        )
    target = scale.forward(rows.target)
    about = f"A past project's Value is {forward_text(scale, 'Actual')}."

    def weigh(values: Floats) -> Sum:
        like, shares = nearest(values)
        weight = np.bincount(like.ravel(), shares.ravel(), len(rows)).astype(float)
        base = round(float(frozen.forecast(values).centre[0] - weight @ target), 13)
        return Sum(base_name, base, weight, target + origin(scale), about)

    return weigh


def _pool(forest: QuantileForest, rows: Rows, values: Floats) -> tuple[Integers, Floats]:
    first = forest.first_member
    pool = [forest.members[first[leaf] : first[leaf + 1]] for leaf in forest.leaves(values)[0]]
    like = np.argsort(rows.target, kind="stable")[np.concatenate(pool)]
    return like, np.full(len(like), 1 / len(like))


def _leaf_mates(tree: RegressionTree, rows: Rows, values: Floats) -> tuple[Integers, Floats]:
    like = np.flatnonzero(tree.leaves(rows.values) == tree.leaves(values))
    return like, rows.weight[like] / rows.weight[like].sum()


def _trend_and_misses(forest: Forest, rows: Rows, scale: WorkingScale, seed: int) -> Weigh:
    """A frozen forest keeps only its leaves' means, so their members are worked out again."""
    target = scale.forward(rows.target)
    with one_thread():
        _, held, _ = fit_trend(rows, target, folds(rows.group))
    trees, missed = forest.trees, misses(target, held, scale)
    leaves = trees.leaves(tree_matrix(forest.terms, rows.values)).T
    bag = Bag(trees, leaves, draw(rows.group, len(trees.roots), seed), rows.weight)
    means = bag.leaf_means(missed)
    share = float(forest.correction @ means / (means @ means or 1))
    about = (
        "The estimate starts from the trend, and moves by what the trend missed on like projects. "
        f"Each Value is {share:.0%} of one project's miss, the share that carried over to other "
        f"projects when tested. A miss is {forward_text(scale, 'Actual')} less the trend fitted "
        "without that project, cut down if it is wild."
    )
    if not share:
        about = "Like projects did not improve on the trend when held out, so each Value is 0."

    def weigh(values: Floats) -> Sum:
        trend, _ = forest.trend.at(values)
        own = trees.leaves(tree_matrix(forest.terms, values))
        tree, row = np.nonzero((leaves == own.T) & bag.drawn)
        in_leaf = rows.weight[row] / np.bincount(tree, rows.weight[row])[tree]
        weight = np.bincount(row, in_leaf, len(rows)) / len(trees.roots)
        return Sum("Trend", float(trend[0]) + origin(scale), weight, share * missed, about)

    return weigh
