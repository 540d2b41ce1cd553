"""Estimates for new projects, as arrays and as cells."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.core import Flags, Floats
from pyengine.table import MAX_TEXT, Cell, CellError, truncate

ESTIMATES_HEADER = ("Estimate", "Low", "High", "Note")
_SHOWN = 10  # rows in a repr


@dataclass(frozen=True, repr=False)
class Estimates:
    """The estimate, low, high and note of each project.

    NaN marks a row that is blank or could not be estimated, and its note says why.
    """

    estimate: Floats
    low: Floats
    high: Floats
    notes: list[str]
    blank: Flags
    index: Any = None  # of the DataFrame that held the projects, if one did

    def __len__(self) -> int:
        return len(self.estimate)

    def __repr__(self) -> str:
        rows = zip(self.estimate, self.low, self.high, self.notes[:_SHOWN], strict=False)
        lines = ["{:>12} {:>12} {:>12}  {}".format(*ESTIMATES_HEADER)]
        lines += ["{:12,.6g} {:12,.6g} {:12,.6g}  {}".format(*row).rstrip() for row in rows]
        return "\n".join(lines + [f"... {len(self):,} projects in all"] * (len(self) > _SHOWN))

    def to_frame(self) -> Any:
        """Return a pandas DataFrame of Estimate, Low, High and Note, with the projects' index."""
        import pandas as pd

        columns = self.estimate, self.low, self.high, self.notes
        index = self.index if self.index is not None and len(self.index) == len(self) else None
        return pd.DataFrame(dict(zip(ESTIMATES_HEADER, columns, strict=True)), index=index)

    @staticmethod
    def failed(blank: Flags, reason: str) -> "Estimates":
        """Return estimates that all failed for one reason."""
        nothing = np.full(len(blank), np.nan)
        return Estimates(nothing, nothing, nothing, [one_note([reason])] * len(blank), blank)

    def cells(self) -> list[list[Cell]]:
        """Return rows under a header. A failed row holds errors, so that SUM cannot skip it."""
        table: list[list[Cell]] = [list(ESTIMATES_HEADER)]
        columns = self.estimate.tolist(), self.low.tolist(), self.high.tolist(), self.notes
        table += map(list, zip(*columns, strict=True))
        for row in (np.isnan(self.estimate) | self.blank).nonzero()[0].tolist():
            note = self.notes[row]
            failed: list[Cell] = [*[CellError("#VALUE!", note)] * 3, note]
            table[1 + row] = [None] * len(failed) if self.blank[row] else failed
        return table


def bound_labels(confidence: float) -> tuple[str, str]:
    """Return the percentiles of Low and High, such as "P15" and "P85" at a confidence of 0.7."""
    return f"P{50 - 50 * confidence:g}", f"P{50 + 50 * confidence:g}"


def failed_cells(blank: int | Iterable[bool], reason: str) -> list[list[Cell]]:
    """Return the cells of a refused call, given the number of projects or whether each is blank."""
    flags = np.zeros(blank, dtype=bool) if isinstance(blank, int) else np.fromiter(blank, bool)
    return Estimates.failed(flags, reason).cells()


def one_note(remarks: list[str]) -> str:
    """Join remarks into a note that fits a cell, with a count of any that do not."""
    note = " ".join(remarks)
    kept = len(remarks)
    while len(note) > MAX_TEXT and kept > 1:
        kept -= 1
        more = f" (And {len(remarks) - kept} more.)"
        first = " ".join(remarks[:kept])
        note = (first if kept > 1 else truncate(first, MAX_TEXT - len(more))) + more
    return truncate(note)
