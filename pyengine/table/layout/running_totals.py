"""Finds totals by arithmetic and position alone, so that their labels may be in any language.

One row can equal the sum of a few others by chance. A sequence of sections, each starting where
the last one's total ended, hardly can.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from pyengine.core import Flags, Floats, Integers
from pyengine.table.cells.column_scan import ERROR
from pyengine.table.cells.table import Table
from pyengine.table.layout.row_profiles import RowProfiles

TIGHT_RTOL = 1e-4
_MAX_SECTION = 2_000  # rows, after the first section; it bounds the time
_MIN_ADDITIONS, _MANY_ADDITIONS = 4, 7
_MIN_STEPS = 100  # a total of fewer steps of rounding than this may well match by chance


class _Section(NamedTuple):
    """The rows from `start` up to the total at `end`. A total of totals has `start == end`."""

    start: int
    end: int
    additions: int  # in this section and those before it
    number: int  # counted from 1


def find_totals(table: Table, profiles: RowProfiles, target: int, candidates: Flags) -> set[int]:
    """Return the candidate rows that sum the rows above them, or those below."""
    rows = np.flatnonzero(candidates & (abs(profiles.target) > 0))
    for ordered in (rows, rows[::-1]):
        sections = _sections(profiles.target[ordered])
        for last in sorted(sections.values(), key=lambda s: (s.additions, s.end), reverse=True)[:3]:
            chain = list(_back_from(last, sections))
            if _is_convincing(table, profiles, target, ordered, chain):
                return {int(ordered[section.end]) for section in chain}
    return set()


def _adds_up(total: Floats, parts: Floats | float) -> Flags:
    return abs(total - parts) < TIGHT_RTOL * abs(total)


def _sections(amounts: Floats) -> dict[int, _Section]:
    """Return, by the row of its total, each section that follows another or starts the table."""
    sections: dict[int, _Section] = {}
    starts = [0]
    while starts and (start := heappop(starts)) < len(amounts):
        before = sections.get(start - 1, _Section(0, -1, 0, 0))
        if before.number > before.additions + 3:  # repeated amounts, not sections of one row
            continue
        window = amounts[start : start + _MAX_SECTION if start else None]
        lengths = np.flatnonzero(_adds_up(window[1:], window.cumsum()[:-1])) + 1
        found = [(start + length, length - 1) for length in lengths.tolist()]
        if start and (before.start < before.end or start == len(amounts) - 1):
            earlier = [amounts[s.end] for s in _back_from(before, sections) if s.start < s.end]
            if _adds_up(window[0], np.cumsum(earlier)[1:]).any():
                found.append((start, 2))
        for end, additions in found:
            section = _Section(start, end, before.additions + additions, before.number + 1)
            if end not in sections:
                heappush(starts, end + 1)
            sections[end] = max(sections.get(end, section), section, key=lambda s: s.additions)
    return sections


def _back_from(section: _Section, sections: dict[int, _Section]) -> Iterator[_Section]:
    yield section
    while section.start:
        yield (section := sections[section.start - 1])


def _is_convincing(
    table: Table, profiles: RowProfiles, target: int, rows: Integers, chain: list[_Section]
) -> bool:
    last = chain[0]
    parts = [(rows[s.start : s.end], rows[s.end]) for s in chain if s.start < s.end]
    # Amounts such as 100, 200, 300 can repeat all the way down a price list.
    is_patterned = last.start < last.end and all(len(part) < 3 for part, _ in parts)
    if last.additions < _MIN_ADDITIONS or is_patterned:
        return False
    filled, amounts = profiles.states >= ERROR, profiles.target
    is_long, is_last = last.additions >= _MANY_ADDITIONS, last.end == len(rows) - 1
    has_gaps = all(
        (is_long and profiles.has_gap[total]) or (filled[part].all(axis=0) & ~filled[total]).any()
        for part, total in parts
    )
    others = (table.scan(index) for index in range(len(table.names)) if index != target)
    summed = [
        column
        for column in (scan.numbers(table.inferred_decimal)[scan.codes] for scan in others)
        if all(_adds_up(column[total], np.nansum(column[part])) for part, total in parts)
    ]
    if is_long and is_last and len(parts) == 1:
        return has_gaps or bool(summed)
    # A column in proportion to the target adds up wherever the target does.
    sums_another = any(not np.allclose(r := c[rows] / amounts[rows], r[0]) for c in summed)
    signs = has_gaps + (is_long and sums_another) + (is_last and len(parts) > 1)
    return signs >= (2 if _are_round(amounts[rows], [amounts[total] for _, total in parts]) else 1)


def _are_round(amounts: Floats, totals: list[float]) -> bool:
    cents = np.round(100 * amounts.clip(-1e15, 1e15)).astype(np.int64)
    return bool(100 * np.median(np.abs(totals)) < _MIN_STEPS * np.gcd.reduce(cents))
