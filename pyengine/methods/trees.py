"""Fitted trees as flat arrays, and the walk from root to leaf in numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.core import Floats, IntegerMatrix, Integers, Terms

_WALKERS = 1 << 15  # project-tree pairs walked at once, so that they stay in the processor's cache
MOST_TREES, MOST_DEPTH = 5_000, 5_000  # in a loaded model
_STRIDE = 4  # steps between looks at who has arrived


@dataclass(frozen=True)
class Trees:
    """Trees as flat arrays. Nodes are numbered across all trees, and a leaf is its own child."""

    roots: Integers
    term: Integers
    threshold: Floats
    children: IntegerMatrix  # nodes x 2: for a term at or below the threshold, and above it
    depth: int

    def leaves(self, matrix: Floats) -> Integers:
        """Return projects x trees: the leaf in which each project lands."""
        size = max(_WALKERS // len(self.roots), 1)
        starts = range(0, max(len(matrix), 1), size)
        return np.concatenate([self._walk(matrix[start : start + size]) for start in starts])

    def _walk(self, matrix: Floats) -> Integers:
        cells, children = matrix.ravel(), self.children.ravel()
        offset = np.repeat(np.arange(len(matrix)) * matrix.shape[1], len(self.roots))
        node = np.tile(self.roots, len(matrix))
        leaves, walking = node.copy(), np.arange(len(node))
        for _ in range(0, self.depth, _STRIDE):
            for _ in range(_STRIDE):
                above = cells.take(offset + self.term.take(node)) > self.threshold.take(node)
                node = children.take(2 * node + above)
            leaves[walking] = node
            going = np.flatnonzero(children.take(2 * node) != node)
            if not len(going):
                break
            node, offset, walking = node[going], offset[going], walking[going]
        return leaves.reshape(len(matrix), len(self.roots))

    def is_consistent(self) -> bool:
        """Whether each child follows its parent in the same tree, so that every walk ends."""
        nodes, roots = np.arange(len(self.term))[:, None], self.roots
        if not (0 < len(roots) <= MOST_TREES and roots[0] == 0 and 0 <= self.depth <= MOST_DEPTH):
            return False
        ends = np.append(roots[1:], len(nodes))
        if (ends <= roots).any() or self.children.shape != (len(nodes), 2):
            return False
        leads_on = (nodes < self.children) & (
            self.children < np.repeat(ends, ends - roots)[:, None]
        )
        is_leaf = (self.children == nodes).all(axis=1)
        return len(self.threshold) == len(nodes) and bool((leads_on.all(axis=1) | is_leaf).all())

    def suit(self, terms: Terms, *per_node: np.ndarray) -> bool:
        """Whether every split is on one of `terms`, and each array has an entry for each node."""
        in_range = 0 <= self.term.min() <= self.term.max() < max(len(terms.driver), 1)
        return in_range and all(len(each) == len(self.term) for each in per_node)


def flatten_trees(estimators: Sequence[Any]) -> Trees:
    """Convert scikit-learn trees. A tree's node n becomes node `roots[tree] + n`."""
    trees = [estimator.tree_ for estimator in estimators]
    sizes = np.array([tree.node_count for tree in trees])
    roots = np.cumsum(sizes) - sizes

    def joined(attribute: str) -> np.ndarray:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    children = np.column_stack([joined("children_left"), joined("children_right")])
    is_leaf = children[:, 0] < 0
    children += np.repeat(roots, sizes)[:, None]
    children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
    term = np.where(is_leaf, 0, joined("feature"))
    threshold = np.where(is_leaf, 0.0, _float32_boundary(joined("threshold")))
    return Trees(roots, term, threshold, children, max(tree.max_depth for tree in trees))


def _float32_boundary(threshold: Floats) -> Floats:
    """The largest number that scikit-learn, which rounds to float32 first, would send left."""
    nearest = threshold.astype(np.float32)
    below = np.where(nearest > threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    halfway = (below.astype(float) + np.nextafter(below, np.float32(np.inf))) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))


def on_grid(target: Floats) -> Floats:
    """Return the target standardised and rounded, so that rounding noise cannot change a split."""
    return np.round((target - target.mean()) / (target.std() or 1.0) * 2**20) / 2**20
