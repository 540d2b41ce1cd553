"""The cells of one column that a fit uses, and how messages name them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyengine.core import Integers
from pyengine.table.cells.column_scan import ERROR, NUMBER, ColumnScan
from pyengine.table.cells.numbers import PERCENT, SCALED, is_unit_of
from pyengine.table.cells.refusals import MAX_NAMED, CellsError, Problem
from pyengine.table.cells.table import Table
from pyengine.table.cells.values import UNSAVED, Cell, describe_error, error_in, quote


@dataclass(frozen=True)
class ColumnCells:
    """Some rows of one column of a table."""

    table: Table
    column: int
    rows: Integers
    scan: ColumnScan

    @staticmethod
    def of(table: Table, column: int, rows: Integers | None = None) -> "ColumnCells":
        """Select rows of a column, or all of them. `rows` must be in ascending order."""
        if rows is None or len(rows) == len(table):
            return ColumnCells(table, column, np.arange(len(table)), table.scan(column))
        return ColumnCells(table, column, rows, table.scan(column).take(rows))

    @property
    def name(self) -> str:
        return self.table.names[self.column]

    def first(self, distinct: list[int]) -> int:
        """The one of these values that comes first in the column."""
        return int(self.scan.codes[self.scan.rows_holding(distinct)[0]])

    def address(self, index: int) -> str:
        """Return "B2 (Cost)" for the cell at this index into `rows`."""
        return f"{self.table.address(self.rows[index], self.column)} ({self.name})"

    def place(self, *distinct: int) -> str:
        """Names the first cell that holds one of these values."""
        return self.address(self.scan.rows_holding(distinct)[0])

    def holding(self, distinct: list[int]) -> str:
        """Return 'B2 (Cost) holds "x"' for the first cell with one of these distinct values."""
        return f"{self.place(*distinct)} holds {quote(self.scan.cells[self.first(distinct)])}"

    def problems(self, rows: Integers, describe: Callable[[Cell], str]) -> list[Problem]:
        """Name the first few cells at these indices into `rows`, each with what is wrong."""
        cells = self.table.columns[self.column]
        return [(self.address(i), describe(cells[self.rows[i]])) for i in rows[: MAX_NAMED + 1]]

    def errors(self) -> list[Problem]:
        """Name the first few cells that hold an error."""
        rows = np.flatnonzero(self.scan.row_states == ERROR)
        return self.problems(rows, lambda cell: describe_error(error_in(cell) or UNSAVED))

    def refuse_errors(self) -> None:
        if errors := self.errors():
            raise CellsError(errors)

    def is_code(self, distinct: int) -> bool:
        """Whether a cell that was set aside among numbers is itself one, such as -999."""
        return self.scan.state[distinct] == NUMBER and distinct not in self.incomparable

    @cached_property
    def unit(self) -> str:
        """The unit typed beside most of the numbers, or beside some and in the heading."""
        counts: Counter[str] = Counter()
        for index, unit in self.scan.units.items():
            counts[unit] += int(self.scan.counts[index])
        counts[""] = int((self.scan.row_states == NUMBER).sum()) - counts.total()
        usual = min(counts, key=lambda unit: (-counts[unit], unit))
        return usual or next((unit for unit in counts if is_unit_of(self.name, unit)), "")

    @cached_property
    def incomparable(self) -> list[int]:
        """The numbers in another unit than the rest, such as "5 years" or TRUE among amounts."""
        scan = self.scan
        units = ((i, unit) for i, unit in scan.units.items() if unit not in (PERCENT, SCALED))
        odd = [index for index, unit in units if unit != self.unit]
        if scan.booleans and scan.occurring(
            (scan.state == NUMBER) & ~np.isin(scan.numbers("."), (0, 1))
        ):
            odd += scan.booleans
        return [index for index in odd if scan.counts[index]]
