"""Estimates for new projects, as arrays and as cells."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pyengine.rows import Flags, Floats
from pyengine.table import Cell, CellError
from pyengine.table.cells import MAX_TEXT, clipped

HEADER = ("Estimate", "Low", "High", "Note")


@dataclass(frozen=True)
class Estimates:
    """One entry per project. NaN marks a row that is blank or could not be estimated."""

    estimate: Floats
    low: Floats
    high: Floats
    notes: list[str]
    blank: Flags

    @staticmethod
    def failed(blank: Flags, reason: str) -> "Estimates":
        nothing = np.full(len(blank), np.nan)
        return Estimates(nothing, nothing, nothing, [one_note([reason])] * len(blank), blank)

    def cells(self) -> list[list[Cell]]:
        """With a header. A failed row holds real errors, so that SUM cannot skip it."""
        table: list[list[Cell]] = [list(HEADER)]
        figures = np.column_stack([self.estimate, self.low, self.high]).tolist()
        failures = np.isnan(self.estimate).tolist()
        for row, note, blank, failed in zip(figures, self.notes, self.blank, failures, strict=True):
            if blank:
                table.append([None] * len(HEADER))
            else:
                table.append([*([CellError("#VALUE!", note)] * 3 if failed else row), note])
        return table


def failed_cells(blank: int | Iterable[bool], reason: str) -> list[list[Cell]]:
    """Cells for a refused call, given the number of projects or whether each is blank."""
    flags = np.zeros(blank, dtype=bool) if isinstance(blank, int) else np.fromiter(blank, bool)
    return Estimates.failed(flags, reason).cells()


def one_note(remarks: list[str]) -> str:
    """As many whole remarks as fit, and a count of the rest."""
    note = " ".join(remarks)
    kept = len(remarks)
    while len(note) > MAX_TEXT and kept > 1:
        kept -= 1
        more = f" (And {len(remarks) - kept} more.)"
        first = " ".join(remarks[:kept])
        note = (first if kept > 1 else clipped(first, MAX_TEXT - len(more))) + more
    return clipped(note)
