"""Orders drivers and rows by what they hold, so that position, names and units change nothing.

The keys are hashes of ranks. A sum of hashes does not depend on the order of its terms.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyengine.core import Driver, Floats, Integers

Hashes = NDArray[np.uint64]

_FEWEST_KINDS, _MANY_COPIES = 10, 3


def ranks(values: Floats | Hashes) -> Integers:
    return np.unique(values, return_inverse=True)[1]


def mixed(numbers: Integers, into: Hashes | np.uint64 | None = None) -> Hashes:
    """The SplitMix64 finaliser."""
    hashes = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    if into is not None:
        hashes += into
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes ^= hashes >> np.uint64(shift)
        hashes *= np.uint64(factor)
    return hashes ^ (hashes >> np.uint64(31))


def totals_by(group: Integers, hashes: Hashes, groups: int) -> Hashes:
    totals = np.zeros(groups, np.uint64)
    np.add.at(totals, group, hashes)
    return totals


def arrange(
    drivers: Sequence[Driver], columns: Sequence[Floats], target_ranks: Integers
) -> tuple[list[int], Hashes]:
    """The order of the drivers, and a hash of each row that only exact duplicates share."""
    of_target = mixed(target_ranks)
    ranked = [ranks(column).astype(np.int32) for column in columns]
    keys = [mixed(column, of_target).sum() for column in ranked]
    whole_row = of_target.copy()
    for column, key in zip(ranked, keys, strict=True):
        whole_row += mixed(column, key)

    def tie_break(index: int) -> tuple[object, ...]:
        beside_the_rest = mixed(ranked[index], whole_row).sum()
        own_values = np.unique(columns[index]).tobytes()
        driver = drivers[index]
        return beside_the_rest, driver.kind, own_values, driver.levels, driver.column

    tied = len(set(keys)) < len(keys)
    order = sorted(range(len(keys)), key=lambda i: (keys[i], tie_break(i) if tied else ()))
    row_hashes = of_target
    for index in order:
        row_hashes = mixed(ranked[index], row_hashes)
    return order, row_hashes


def group_numbers(named: Floats, row_hashes: Hashes, weight: Floats) -> Integers:
    """Numbers the groups from 0. A row in no named group shares one only with its duplicates."""
    known = np.isfinite(named)
    group = ranks(row_hashes)
    kinds = int(group.max()) + 1
    weighted = mixed(ranks(weight), row_hashes)
    if kinds < _FEWEST_KINDS and len(group) >= _MANY_COPIES * kinds:
        # A price list, not rows entered twice: new projects will repeat these rows too.
        group = np.argsort(np.argsort(weighted, kind="stable"))
    group[known] = len(group) + named[known]
    group = ranks(group.astype(float))
    content = totals_by(group, weighted, int(group.max()) + 1)
    return np.argsort(np.argsort(content, kind="stable"))[group]
