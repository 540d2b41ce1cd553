"""The forest's estimate as a weighted sum over past projects."""

import numpy as np

from pyengine.core import (
    Decomposer,
    FitContext,
    Floats,
    WeightedSum,
    design_matrix,
    distinct_rows,
    forward_text,
    one_thread,
    origin,
)
from pyengine.methods.bagging import Bag, draw
from pyengine.methods.forest.fitting import winsorised_residuals
from pyengine.methods.forest.trend import fit_trend


def analogies(context: FitContext) -> Decomposer:
    """Split an estimate into the trend and the residuals of the projects that share its leaves.

    A fitted forest keeps only its leaves' means, so their members are worked out again.
    """
    forest, (rows, place), scale = context.fitted, distinct_rows(context.past().rows), context.scale
    seed = int(context.options.get("seed", 0))
    target = scale.forward(rows.target)
    with one_thread():
        _, held, _ = fit_trend(rows, scale)
    trees, residuals = forest.trees, winsorised_residuals(target, held, scale)
    leaves = trees.leaves(design_matrix(forest.terms, rows.values)).T
    bag = Bag(trees, leaves, draw(rows.group, len(trees.roots), seed), rows.weight)
    means = bag.leaf_means(residuals)
    share = float(forest.correction @ means / (means @ means or 1))
    about = (
        "The estimate starts from the trend, and moves by what the trend missed on like projects. "
        f"Each Value is {share:.0%} of one project's miss, the share that carried over to other "
        f"projects when tested. A miss is {forward_text(scale, 'Actual')} less the trend fitted "
        "without that project, capped if it is an outlier."
    )
    if not share:
        about = "Like projects did not improve on the trend when held out, so each Value is 0."

    def decompose(values: Floats) -> WeightedSum:
        trend, _ = forest.trend.at(values)
        own = trees.leaves(design_matrix(forest.terms, values))
        tree, row = np.nonzero((leaves == own.T) & bag.drawn)
        in_leaf = rows.weight[row] / np.bincount(tree, rows.weight[row])[tree]
        weight = np.bincount(row, in_leaf, len(rows)) / len(trees.roots)
        return WeightedSum(
            "Trend",
            float(trend[0]) + origin(scale),
            (weight / np.bincount(place))[place],
            share * residuals[place],
            about,
        )

    return decompose
