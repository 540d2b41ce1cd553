"""Finds totals, subtotals and statistics among a table's rows.

A label is not enough, as a supplier may be called Total. The row must also add up, or lack the
details that projects have.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pyengine.core import Flags, Floats, Integers
from pyengine.table.cells.column_scan import ERROR
from pyengine.table.cells.values import Cell, match_key
from pyengine.table.layout.row_profiles import (
    AVERAGE_IN_LABEL,
    NO_LABEL,
    PERHAPS_STATISTIC,
    STATISTIC,
    TOTAL_IN_LABEL,
    TOTAL_KEY,
    USUAL_SHARE,
    RowProfiles,
)
from pyengine.table.layout.running_totals import TIGHT_RTOL

A_TOTAL, _A_STATISTIC = "A total of other rows.", "A statistic of other rows."
_LOOSE_RTOL = 1e-3  # totals are often rounded, or taken before their parts were
_MIN_SUMMED = 8


def is_total_label(cell: Cell) -> bool:
    """Return whether a cell is a word such as Total or Subtotal."""
    return isinstance(cell, str) and len(cell) < 20 and bool(TOTAL_KEY.fullmatch(match_key(cell)))


@dataclass(frozen=True)
class _Subtotal:
    """The sum, count and maximum of some rows' targets."""

    total: float = 0.0
    count: int = 0
    largest: float = -np.inf

    @staticmethod
    def of(amounts: Floats) -> "_Subtotal":
        known = amounts[~np.isnan(amounts)]
        return _Subtotal(float(known.sum()), len(known), float(known.max(initial=-np.inf)))

    def __add__(self, other: "_Subtotal") -> "_Subtotal":
        largest = max(self.largest, other.largest)
        return _Subtotal(self.total + other.total, self.count + other.count, largest)

    def sums_to(self, amount: float, within: float = _LOOSE_RTOL, fewest: int = 2) -> bool:
        return self.count >= fewest and abs(amount - self.total) < within * abs(self.total)

    def averages(self, amount: float) -> bool:
        return self.sums_to(amount * self.count)


@dataclass(frozen=True)
class _NearbyRows:
    """The sets of rows that one row may sum up."""

    section: _Subtotal  # since the last summary
    above: _Subtotal
    next_section: _Subtotal
    plain_rows: _Subtotal  # all that look like projects


def find_summaries(profiles: RowProfiles, candidates: Flags, totals: set[int]) -> dict[int, str]:
    """Return the candidates that are summaries, known `totals` included, each with its reason."""
    suspect = candidates & ((profiles.label > NO_LABEL) | profiles.sparse)
    suspect[list(totals)] = True
    suspects = np.flatnonzero(suspect).tolist()
    amounts = np.where(candidates, profiles.target, np.nan)
    plain_rows = _Subtotal.of(amounts[~suspect])
    between = (
        _Subtotal.of(amounts[a + 1 : b]) for a, b in pairwise([-1, *suspects, len(candidates)])
    )
    found: dict[int, str] = {}
    section_totals: list[int] = []
    section = above = next(between)
    for row, following in zip(suspects, between, strict=True):
        near = _NearbyRows(section, above, following, plain_rows)
        if _is_statistic(profiles, row, near):
            found[row], section = _A_STATISTIC, _Subtotal()
        elif row in totals or _is_total(profiles, row, near, follows_a_summary=bool(found)):
            found[row], section = A_TOTAL, _Subtotal()
            if near.section.sums_to(amounts[row]):
                section_totals.append(row)
        else:
            following += _Subtotal.of(amounts[row : row + 1])
        section, above = section + following, above + following
    others = np.setdiff1d(np.flatnonzero(candidates), list(found))
    # In Net, Tax, Gross the footer starts at Net, the last total of a section.
    for total in [*section_totals[-1:], max(found)] if found else ():
        if _is_footer(profiles, others[others < total], below := others[others > total]):
            return found | dict.fromkeys(below.tolist(), "A summary or note below the total.")
    return found


def _is_footer(profiles: RowProfiles, above: Integers, below: Integers) -> bool:
    """Return whether the rows below a total, such as tax, all lack half of a project's details."""
    if len(below) >= len(above) / 2 or profiles.sparse[below].all():
        return bool(profiles.sparse[below].all())
    filled = profiles.states >= ERROR
    usual = filled[above].mean(axis=0) >= USUAL_SHARE
    lacking = (~filled[below][:, usual]).sum(axis=1)
    return bool((profiles.sparse[below] | (2 * lacking >= max(usual.sum() - 1, 1))).all())


def _is_statistic(profiles: RowProfiles, row: int, near: _NearbyRows) -> bool:
    amount, label = float(profiles.target[row]), profiles.label[row]
    if not (profiles.only_labels[row] and AVERAGE_IN_LABEL <= label <= STATISTIC):
        return False
    if label == STATISTIC or near.above.averages(amount) or near.section.averages(amount):
        return True
    nearby = profiles.label[max(row - 1, 0) : row + 2]
    among_statistics = np.isin(nearby, (PERHAPS_STATISTIC, STATISTIC)).sum() > 1
    is_likely = profiles.sparse[row] or (among_statistics and len(profiles.label) > _MIN_SUMMED)
    return bool(label == PERHAPS_STATISTIC and is_likely)


def _is_total(profiles: RowProfiles, row: int, near: _NearbyRows, follows_a_summary: bool) -> bool:
    amount, label = float(profiles.target[row]), profiles.label[row]
    bare, sparse, has_gap = profiles.only_labels[row], profiles.sparse[row], profiles.has_gap[row]
    subtotals = near.section, near.above, near.plain_rows
    if label == NO_LABEL:
        # A named project with few details could match two others by chance.
        return (
            any(subtotal.sums_to(amount, TIGHT_RTOL, 2 if bare else 3) for subtotal in subtotals)
            or near.next_section.sums_to(amount, TIGHT_RTOL, 3)
            or bool(bare and follows_a_summary and near.plain_rows.averages(amount))
        )
    if label < TOTAL_IN_LABEL:
        return False
    adds_up = any(subtotal.sums_to(amount) for subtotal in subtotals)
    sections = near.section, near.next_section
    sums_a_section = any(section.sums_to(amount, fewest=1) for section in sections)
    if sparse or ((adds_up or sums_a_section) and (bare or has_gap)):
        return True
    stands_out = bare and (has_gap or amount > near.plain_rows.largest)
    return bool(label > TOTAL_IN_LABEL and (adds_up or stands_out))
