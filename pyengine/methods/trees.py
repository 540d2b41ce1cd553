"""Fitted trees as flat arrays, and the walk from root to leaf in numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyengine.core import Flags, Floats, IntegerMatrix, Integers, Terms

_PAIRS = 16_000  # project-tree pairs walked at once, so that they stay in the processor's cache
MOST_TREES, MOST_DEPTH = 5_000, 5_000  # in a loaded model
_STRIDE = 3  # steps between dropping the pairs that have reached a leaf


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
        size = max(_PAIRS // len(self.roots), 1)
        leaves = np.empty((len(matrix), len(self.roots)), dtype=np.intp)
        leaves[:] = self.roots
        for start in range(0, len(matrix), size):
            self._descend(leaves[start : start + size].ravel(), matrix[start : start + size])
        return leaves

    def _descend(self, leaves: Integers, matrix: Floats) -> None:
        """Move each entry of `leaves`, for a project and a tree, from the root to its leaf."""
        cells, children = matrix.ravel(), self.children.ravel()
        offset = np.arange(0, matrix.size, matrix.shape[1]).repeat(len(self.roots))
        node, moving = leaves, np.arange(len(leaves))
        for step in range(1, self.depth + 1):
            above = cells.take(offset + self.term.take(node)) > self.threshold.take(node)
            node = children.take(node + node + above)
            if step % _STRIDE == 0:
                leaves[moving] = node
                (kept,) = self._is_split.take(node).nonzero()
                if not len(kept):
                    return
                node, offset, moving = node[kept], offset[kept], moving[kept]
        leaves[moving] = node

    @cached_property
    def _is_split(self) -> Flags:
        return self.children[:, 0] != np.arange(len(self.children))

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
