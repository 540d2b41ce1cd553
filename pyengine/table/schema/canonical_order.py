"""Orders drivers and rows by content, so that their position, names and units change nothing.

The sort keys are sums of hashes of ranks, and a sum does not depend on the order of its terms.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyengine.core import Driver, Floats, Integers

Hashes = NDArray[np.uint64]

_MIN_DISTINCT_ROWS, _MANY_COPIES = 10, 3
_REFINEMENTS = 3


def ranks(values: Floats | Hashes) -> Integers:
    """Return dense ranks from 0: equal values share a rank."""
    return np.unique(values, return_inverse=True)[1]


def hash_mix(numbers: Integers, into: Hashes | np.uint64 | None = None) -> Hashes:
    """Hash integers with the SplitMix64 finaliser, combined with the hashes `into` if given."""
    hashes = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    if into is not None:
        hashes += into
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes ^= hashes >> np.uint64(shift)
        hashes *= np.uint64(factor)
    return hashes ^ (hashes >> np.uint64(31))


def sum_by_group(group: Integers, hashes: Hashes, groups: int) -> Hashes:
    """Return the sum of the hashes in each group, modulo 2**64."""
    totals = np.zeros(groups, np.uint64)
    np.add.at(totals, group, hashes)
    return totals


def order_by_content(
    drivers: Sequence[Driver], columns: Sequence[Floats], target_ranks: Integers
) -> tuple[list[int], Hashes]:
    """Return the order of the drivers, and a hash of each row that only duplicates share."""
    of_target = hash_mix(target_ranks)
    ranked = [ranks(column).astype(np.int32) for column in columns]
    keys = [hash_mix(column, of_target).sum() for column in ranked]
    whole_row = of_target.copy()
    for column, key in zip(ranked, keys, strict=True):
        whole_row += hash_mix(column, key)

    def tie_break(index: int) -> tuple[object, ...]:
        beside_the_rest = hash_mix(ranked[index], whole_row).sum()
        own_values = np.unique(columns[index]).tobytes()
        driver = drivers[index]
        return beside_the_rest, driver.kind, own_values, driver.column, driver.levels

    tied = len(set(keys)) < len(keys)
    order = sorted(range(len(keys)), key=lambda i: (keys[i], tie_break(i) if tied else ()))
    row_hashes = of_target
    for index in order:
        row_hashes = hash_mix(ranked[index], row_hashes)
    return order, row_hashes


def rank_rows(numbers: Sequence[Floats], categories: Sequence[Floats], target: Floats) -> Integers:
    """Rank the rows by content, whatever numbers the levels of `categories` were given.

    This is colour refinement: a level is known by its rows, and a row by its levels. Rows that
    still tie are interchangeable, and all columns follow one choice between them.
    """
    hashes = hash_mix(ranks(target))
    of_target = hashes.copy()
    for column in map(ranks, numbers):
        hashes += hash_mix(column, hash_mix(column, of_target).sum())
    levels = [ranks(column) for column in categories]
    gaps = [np.isnan(column) + 2 * np.isinf(column) for column in categories]
    for _ in range(_REFINEMENTS):
        mixed = hash_mix(ranks(hashes))
        parts = [
            hash_mix(gap, sum_by_group(level, mixed, len(level))[level])
            for level, gap in zip(levels, gaps, strict=True)
        ]
        keys = [part.sum() for part in parts]
        for part, key in zip(parts, keys, strict=True):
            hashes += hash_mix(ranks(part), key)
    by_key = sorted(range(len(levels)), key=keys.__getitem__)
    return np.argsort(np.lexsort([*(levels[index] for index in by_key), hashes]))


def group_numbers(named: Floats, row_hashes: Hashes, weight: Floats, has_numbers: bool) -> Integers:
    """Number the cross-validation groups. A row in no named group joins only its duplicates."""
    known = np.isfinite(named)
    group = ranks(row_hashes)
    kinds = int(group.max()) + 1
    weighted = hash_mix(ranks(weight), row_hashes)
    if kinds < _MIN_DISTINCT_ROWS and len(group) >= _MANY_COPIES * kinds and not has_numbers:
        # A price list, not rows entered twice: new projects will repeat these rows too.
        group = np.argsort(np.argsort(weighted, kind="stable"))
    group[known] = len(group) + named[known]
    group = ranks(group.astype(float))
    content = sum_by_group(group, weighted, int(group.max()) + 1)
    return np.argsort(np.argsort(content, kind="stable"))[group]
