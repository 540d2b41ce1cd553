"""Finds the rows that sum up others: totals, subtotals and statistics.

A label alone is not enough, as a supplier may be called Total: the row must act the part.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pyengine.core import Flags, Floats, Integers
from pyengine.table.cells.table import Table
from pyengine.table.cells.values import Cell, match_key
from pyengine.table.layout.row_profiles import (
    AVERAGE_IN_LABEL,
    NO_LABEL,
    PERHAPS_STATISTIC,
    STATISTIC,
    TOTAL_IN_LABEL,
    TOTAL_KEY,
    RowShapes,
)

A_TOTAL, _A_STATISTIC = "A total of other rows.", "A statistic of other rows."
_ROUGHLY, _CLOSELY = 1e-3, 1e-4  # totals are often rounded, or taken before their parts were
_FEWEST_SUMMED = 8


def is_total_label(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell) < 20 and bool(TOTAL_KEY.fullmatch(match_key(cell)))


@dataclass(frozen=True)
class _Tally:
    total: float = 0.0
    count: int = 0
    largest: float = -np.inf

    @staticmethod
    def of(amounts: Floats) -> "_Tally":
        known = amounts[~np.isnan(amounts)]
        return _Tally(float(known.sum()), len(known), float(known.max(initial=-np.inf)))

    def __add__(self, other: "_Tally") -> "_Tally":
        largest = max(self.largest, other.largest)
        return _Tally(self.total + other.total, self.count + other.count, largest)

    def sums_to(self, amount: float, within: float = _ROUGHLY, fewest: int = 2) -> bool:
        return self.count >= fewest and abs(amount - self.total) < within * abs(self.total)

    def averages(self, amount: float) -> bool:
        return self.sums_to(amount * self.count)


@dataclass(frozen=True)
class _Around:
    """The sets of rows that one row may sum up."""

    section: _Tally  # since the last summary
    above: _Tally
    next_section: _Tally
    plain_rows: _Tally  # all that look like projects


def find_summaries(shapes: RowShapes, live: Flags) -> dict[int, str]:
    """What each summary among the live rows is."""
    suspect = live & ((shapes.label > NO_LABEL) | shapes.sparse)
    suspects = np.flatnonzero(suspect).tolist()
    amounts = np.where(live, shapes.target, np.nan)
    plain_rows = _Tally.of(amounts[~suspect])
    between = (_Tally.of(amounts[a + 1 : b]) for a, b in pairwise([-1, *suspects, len(live)]))
    found: dict[int, str] = {}
    section = above = next(between)
    for row, following in zip(suspects, between, strict=True):
        around = _Around(section, above, following, plain_rows)
        if _is_statistic(shapes, row, around):
            found[row], section = _A_STATISTIC, _Tally()
        elif _is_total(shapes, row, around, follows_a_summary=bool(found)):
            found[row], section = A_TOTAL, _Tally()
        else:
            following += _Tally.of(amounts[row : row + 1])
        section, above = section + following, above + following
    if found:
        below = np.flatnonzero(live[max(found) + 1 :]) + max(found) + 1
        if shapes.sparse[below].all():
            found |= dict.fromkeys(below.tolist(), "A summary or note below the total.")
    return found


def _is_statistic(shapes: RowShapes, row: int, around: _Around) -> bool:
    amount, label = float(shapes.target[row]), shapes.label[row]
    if not (shapes.only_labels[row] and AVERAGE_IN_LABEL <= label <= STATISTIC):
        return False
    if label == STATISTIC or around.above.averages(amount) or around.section.averages(amount):
        return True
    nearby = shapes.label[max(row - 1, 0) : row + 2]
    among_statistics = np.isin(nearby, (PERHAPS_STATISTIC, STATISTIC)).sum() > 1
    is_likely = shapes.sparse[row] or (among_statistics and len(shapes.label) > _FEWEST_SUMMED)
    return bool(label == PERHAPS_STATISTIC and is_likely)


def _is_total(shapes: RowShapes, row: int, around: _Around, follows_a_summary: bool) -> bool:
    amount, label = float(shapes.target[row]), shapes.label[row]
    bare, sparse, has_gap = shapes.only_labels[row], shapes.sparse[row], shapes.has_gap[row]
    tallies = around.section, around.above, around.plain_rows
    if label == NO_LABEL:
        # A named project with few details could match two others by chance.
        return (
            any(tally.sums_to(amount, _CLOSELY, 2 if bare else 3) for tally in tallies)
            or around.next_section.sums_to(amount, _CLOSELY, 3)
            or bool(bare and follows_a_summary and around.plain_rows.averages(amount))
        )
    if label < TOTAL_IN_LABEL:
        return False
    adds_up = any(tally.sums_to(amount) for tally in tallies)
    sections = around.section, around.next_section
    sums_a_section = any(section.sums_to(amount, fewest=1) for section in sections)
    if sparse or ((adds_up or sums_a_section) and (bare or has_gap)):
        return True
    stands_out = bare and (has_gap or amount > around.plain_rows.largest)
    return bool(label > TOTAL_IN_LABEL and (adds_up or stands_out))


def ends_in_a_total(table: Table, shapes: RowShapes, target: int, rows: Integers) -> bool:
    """Whatever it is called, a last row that sums all the others is no project."""

    def sums(amounts: Floats) -> bool:
        total = _Tally.of(amounts[:-1])
        return total.sums_to(amounts[-1], _CLOSELY) and abs(total.total - amounts[-1]) <= 0.5

    if len(rows) <= _FEWEST_SUMMED or not sums(shapes.target[rows]):
        return False
    others = (table.scan(index) for index in range(len(table.names)) if index != target)
    numbers = (scan.numbers(table.decimal_shown)[scan.codes[rows]] for scan in others)
    return shapes.has_gap[rows[-1]] or any(map(sums, numbers))
