"""Checks on a model that came from outside, so that using it takes bounded time and memory."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from pyengine.axes import Axes
from pyengine.methods.equation import Equation
from pyengine.methods.forest import Forest
from pyengine.methods.layers import Weights
from pyengine.methods.likeness import Likeness
from pyengine.methods.neighbours import Neighbours
from pyengine.methods.network import Network
from pyengine.methods.quantile_forest import QuantileForest
from pyengine.methods.regression_tree import RegressionTree
from pyengine.methods.shrinkage import Design, Doubt
from pyengine.methods.support_vector import SupportVectors
from pyengine.methods.terms import Terms
from pyengine.methods.trees import Trees
from pyengine.model import Model
from pyengine.rows import UNKNOWN, Floats
from pyengine.table import KINDS, Schema
from pyengine.table.readings import Reading

MOST_TREES, MOST_DEPTH, MOST_ANCHORS, MOST_TERMS = 5_000, 5_000, 5_000, 20_000
# Any other array must be a plain list, or numpy could broadcast two into a vast one.
_MATRICES: dict[type, tuple[str, ...]] = {
    Trees: ("children",),
    Design: ("matrix",),
    Doubt: ("covariance", "level_means"),
    Equation: ("whitening",),
    Weights: ("hidden", "output", "direct"),
    Network: ("curve",),
    Neighbours: ("places",),
    SupportVectors: ("places",),
}


def _are_trees(trees: Trees) -> bool:
    """Each child comes after its parent and in the same tree, so every walk ends."""
    nodes, roots = np.arange(len(trees.term))[:, None], trees.roots
    if not (0 < len(roots) <= MOST_TREES and roots[0] == 0 and 0 <= trees.depth <= MOST_DEPTH):
        return False
    ends = np.append(roots[1:], len(nodes))
    if (ends <= roots).any() or trees.children.shape != (len(nodes), 2):
        return False
    leads_on = (nodes < trees.children) & (trees.children < np.repeat(ends, ends - roots)[:, None])
    is_leaf = (trees.children == nodes).all(axis=1)
    return len(trees.threshold) == len(nodes) and bool((leads_on.all(axis=1) | is_leaf).all())


def _suit(trees: Trees, terms: int, *per_node: np.ndarray) -> bool:
    in_range = 0 <= trees.term.min() <= trees.term.max() < max(terms, 1)
    return in_range and all(len(each) == len(trees.term) for each in per_node)


def _has_pools(forest: QuantileForest) -> bool:
    first, members, sizes = forest.first_member, forest.members, np.diff(forest.first_member)
    return bool(
        _suit(forest.trees, len(forest.terms.driver), sizes)
        and (first[0], first[-1]) == (0, len(members))
        and (sizes >= (forest.trees.children[:, 0] == np.arange(len(sizes)))).all()
        and 0 <= members.min() <= members.max() < len(forest.targets)
    )


def _is_reading(reading: Reading) -> bool:
    is_ranked = reading.kind == "rating" and not reading.is_empty
    on_scale = not is_ranked or 0 <= reading.low <= reading.high < len(reading.scale)
    return reading.kind in KINDS and all(reading.scale) and on_scale


def _is_schema(schema: Schema) -> bool:
    used = [reading for reading in schema.readings if reading.slots]
    slots = sorted(slot for reading in used for slot in reading.slots)
    return slots == list(range(len(schema.drivers))) and all(
        [schema.drivers[slot] for slot in reading.slots] == reading.drivers() for reading in used
    )


# What the trial projects cannot show, as it may go wrong for some other project only.
_RULES: dict[type, Callable[[Any], bool]] = {
    Trees: _are_trees,
    Axes: lambda axes: bool((axes.floor > 0).all()),
    Terms: lambda terms: len(terms.driver) <= MOST_TERMS,
    Likeness: lambda likeness: len(likeness.anchors.matrix) <= MOST_ANCHORS,
    Forest: lambda f: _suit(f.trees, len(f.terms.driver), f.correction, f.spread),
    RegressionTree: lambda tree: _suit(tree.trees, len(tree.terms.driver), tree.centre),
    QuantileForest: _has_pools,
    Neighbours: lambda near: len(near.places) == len(near.targets) == len(near.weight),
    Reading: _is_reading,
    Schema: _is_schema,
}


def flaws(part: Any) -> Iterator[str]:
    """The innermost first, so that a rule can rely on the parts of what it judges."""
    if isinstance(part, tuple) and part and is_dataclass(part[0]):
        for each in part:
            yield from flaws(each)
    elif is_dataclass(part):
        kind = type(part)
        for name in (field.name for field in fields(part)):
            held, rank = getattr(part, name), 1 + (name in _MATRICES.get(kind, ()))
            if isinstance(held, np.ndarray) and held.ndim != rank:
                yield f"{kind.__name__}.{name} has {held.ndim} dimensions, not {rank}"
            yield from flaws(held)
        if kind in _RULES and not _RULES[kind](part):
            yield f"its {kind.__name__} is inconsistent"


def trial_answers(model: Model) -> Floats:
    """Quantiles of three made-up projects: every driver lowest, highest, and unknown."""
    values = np.full((3, len(model.schema.drivers)), UNKNOWN)
    for reading in model.schema.readings:
        for slot in reading.slots:
            driver = model.schema.drivers[slot]
            ends = {"category": (0, len(driver.levels) - 1), "word": (0, 1)}
            values[:2, slot] = ends.get(driver.kind, (reading.low, reading.high))
    with np.errstate(all="ignore"):
        return model.estimator.distribution(values).knots
