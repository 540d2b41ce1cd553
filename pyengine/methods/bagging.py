"""Extremely randomised trees, each grown on a subsample of the groups."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.core import Flags, Floats, Integers, Rows
from pyengine.methods.trees import Trees, flatten_trees, on_grid

_THREADS_FROM = 500  # rows. Smaller trees spend their time in Python, which threads only slow.
LARGE = 10_000  # rows, past which each tree takes a third of them and has larger leaves
_PARTS = 5  # each tree leaves out one part of the groups
_MOST_LEAVES = 5000


@dataclass(frozen=True)
class Bag:
    """Grown trees, with the leaf of every row and which rows each tree was grown on."""

    trees: Trees
    leaves: Integers  # trees x rows
    drawn: Flags  # trees x rows
    weight: Floats

    def leaf_means(self, quantity: Floats) -> Floats:
        """Return each leaf's weighted mean of `quantity` over in-bag rows; 0 for other nodes."""
        leaves, row = self.leaves[self.drawn], self.drawn.nonzero()[1]
        nodes = len(self.trees.term)
        weight = np.bincount(leaves, self.weight[row], nodes)
        total = np.bincount(leaves, (self.weight * quantity)[row], nodes)
        return total / np.where(weight > 0, weight, 1)

    def out_of_bag(self, leaf_values: Floats) -> Floats:
        """Return each row's mean leaf value over the trees that were not grown on its group."""
        return leaf_values[self.leaves].mean(axis=0, where=~self.drawn)


def draw(group: Integers, trees: int, seed: int) -> Flags:
    """Return trees x rows: which rows are in bag. Each group is left out of one tree in five."""
    random = np.random.RandomState(seed)
    _, member = np.unique(group, return_inverse=True)
    groups = member.max() + 1
    parts = min(_PARTS if len(group) <= LARGE else 3, groups, trees)
    part = np.array([random.permutation(groups) % parts for _ in range(0, trees, parts)], np.int8)
    tree = np.arange(trees)
    own = (part[tree // parts] == (tree % parts)[:, None])[:, member]
    return own if len(group) > LARGE else ~own


def _leaf_share(weight: Floats) -> float:
    """The least share of the weight in a leaf, so that a light row is never alone in one."""
    return min(0.5, 0.99 * float(weight @ weight / weight.sum() ** 2))


def grow(
    matrix: Floats, target: Floats, rows: Rows, trees: int, seed: int, leaf_rows: int = 1
) -> Bag:
    """Grow `trees` trees that estimate `target` from `matrix`."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    drawn = draw(rows.group, trees, seed)
    by_row = np.ascontiguousarray(matrix, dtype=np.float32)
    rounded, weighted = on_grid(target), np.ptp(rows.weight) > 0
    leaf = max(leaf_rows, 1 + (len(rows) > LARGE) + len(rows) // (6 * _MOST_LEAVES))
    tried = min(matrix.shape[1], 15 + matrix.shape[1] // 4)

    def grow_some(numbers: range) -> list[tuple[Any, Integers]]:
        grown, random = [], np.random.RandomState([seed, numbers.start])
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for number in numbers:
                kept = np.flatnonzero(drawn[number])
                tree = ExtraTreeRegressor(
                    max_features=tried,
                    min_samples_leaf=leaf,
                    min_weight_fraction_leaf=_leaf_share(rows.weight[kept]) if weighted else 0.0,
                    random_state=random,
                )
                weight = rows.weight[kept] if weighted else None
                tree.fit(np.asfortranarray(by_row[kept]), rounded[kept], weight, check_input=False)
                grown.append((tree, tree.apply(by_row, check_input=False).astype(np.int32)))
        return grown

    # Always two halves, so that the trees are the same on one thread or two.
    halves = [range(trees // 2), range(trees // 2, trees)]
    with ThreadPoolExecutor(2 if len(rows) >= _THREADS_FROM else 1) as pool:
        grown = [tree for half in pool.map(grow_some, halves) for tree in half]
    flat = flatten_trees([tree for tree, _ in grown])
    leaves = np.array([leaves for _, leaves in grown]) + flat.roots[:, None].astype(np.int32)
    return Bag(flat, leaves, drawn, rows.weight)
