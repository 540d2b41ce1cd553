"""Cross-validation folds that keep each group's rows together."""

import numpy as np

from pyengine.core.rows import Flags, Floats, Integers

FOLDS = 10
FEWEST_GROUPS = 3


def folds(group: Integers, count: int = FOLDS, seed: int = 0) -> list[Flags]:
    """Return, for each fold, which rows it holds out. Every row is held out once."""
    _, member, sizes = np.unique(group, return_inverse=True, return_counts=True)
    shuffled = np.random.RandomState(seed).permutation(len(sizes))
    largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    count = min(count, len(sizes))
    fold = np.empty(len(sizes), dtype=int)
    fold[largest_first] = np.arange(len(sizes)) % count
    return [fold[member] == number for number in range(count)]


def in_row_order(splits: list[Flags], parts: list[Floats]) -> Floats:
    """Join one array for each fold into a single array, in the order of the rows."""
    return np.concatenate(parts)[np.argsort(np.concatenate([np.flatnonzero(s) for s in splits]))]
