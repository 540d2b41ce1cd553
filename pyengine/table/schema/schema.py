"""What was learnt about a history's columns, and reading new projects in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyengine.core import NOT_APPLICABLE, Driver, Flags, Floats
from pyengine.errors import InputError
from pyengine.table.cells.table import Table, name_key
from pyengine.table.cells.values import Cell, is_blank_or_rule, join_names, quote
from pyengine.table.layout.sources import Source, locate_table
from pyengine.table.layout.summary_rows import is_total_label
from pyengine.table.schema.columns import Column, columns_table
from pyengine.table.schema.encoders import ColumnEncoder

NO_DRIVER = "gives no driver that can be used. Fill in at least one, or clear the row."


@dataclass(frozen=True)
class Projects:
    """One entry per row of the source, in its order."""

    table: Table
    values: Floats
    blank: Flags
    problems: list[str]  # "" or why the row cannot be estimated
    notes: list[list[str]]
    driver_columns: tuple[int, ...]  # each driver's column in `table`

    def __len__(self) -> int:
        return len(self.values)

    def address(self, row: int, driver_index: int) -> str:
        return self.table.address(row, self.driver_columns[driver_index])


@dataclass(frozen=True)
class Schema:
    target: str
    columns: tuple[Column, ...]
    drivers: tuple[Driver, ...]
    encoders: tuple[ColumnEncoder, ...]  # of the driver columns, the method column first

    def columns_table(self) -> list[list[Cell]]:
        return columns_table(self.columns)

    def grey_out(self, values: Floats) -> Floats:
        greyed = values.copy()
        for reading in self.encoders:
            if reading.applies_to and self.encoders[0].slots:
                method = values[:, self.encoders[0].slots[0]]
                rows = (method >= 0) & ~np.isin(method, reading.applies_to)
                greyed[np.ix_(rows, np.array(reading.slots, int))] = NOT_APPLICABLE
        return greyed

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(reading.name for reading in self.encoders)

    @property
    def needs_a_driver(self) -> bool:
        """A project may lack its only driver, but a row with none of several is no project."""
        return sum(bool(reading.slots) for reading in self.encoders) > 1

    def locate_projects(self, source: Source) -> Table:
        return locate_table(source, self._names, unwanted=self.target)

    def read_projects(self, source: Source) -> Projects:
        table = self.locate_projects(source)
        found = self._find_columns(table)
        blank = [all(map(is_blank_or_rule, row)) for row in zip(*table.columns, strict=True)]
        blank = blank or [True] * len(table)
        problems = _total_rows(table, found)
        notes: list[list[str]] = [[] for _ in blank]
        values: list[Sequence[float]] = [()] * len(self.drivers)
        driver_columns = [0] * len(self.drivers)
        methods: Sequence[float] = ()
        for reading, column in zip(self.encoders, found, strict=True):
            if column is None:
                continue
            cells = table.columns[column]
            numbers, remarks = reading.read_column(cells, table, methods)
            if reading is self.encoders[0]:
                methods = numbers
            for row, (_, note, problem) in remarks.items():
                if not blank[row]:
                    place = f"{table.address(row, column)} ({reading.name})"
                    if note:
                        notes[row].append(f"{place} {note}")
                    problems[row] = problems[row] or (problem and f"{place} {problem}")
            parts = reading.word_columns(cells, numbers) if reading.words else (numbers,)
            for slot, part in zip(reading.slots, parts, strict=False):
                values[slot], driver_columns[slot] = part, column
        matrix = np.array(values, float).reshape(len(values), len(blank)).T.copy()
        for row in np.flatnonzero(np.isnan(matrix).all(axis=1)).tolist():
            if self.needs_a_driver and not (blank[row] or problems[row]):
                problems[row] = f"{table.row_address(row)} {NO_DRIVER}"
        return Projects(table, matrix, np.array(blank, bool), problems, notes, (*driver_columns,))

    def _find_columns(self, table: Table) -> list[int | None]:
        position = {name_key(name): index for index, name in enumerate(table.names)}
        found = [position.get(name_key(name)) for name in self._names]
        if None not in found:
            return found
        lacking = []
        for reading, column in zip(self.encoders, found, strict=True):
            if column is None and reading.slots:
                if len(table.matches(reading.name)) > 1:
                    table.index(reading.name)  # refuses it as ambiguous
                lacking.append(f'"{reading.name}"')
        if lacking:
            raise InputError(
                f"The projects{table.sheet and f' in {table.sheet}'} have no column "
                f"{join_names(lacking)}. Add it to their header row, with blank cells where the value "
                "is unknown, or set its role to ignore in the Columns table. In an estimator, "
                "Rebuild (costgrove new) adds it."
            )
        return found


def _total_rows(table: Table, drivers: list[int | None]) -> list[str]:
    """Left in a list of projects, a total would be estimated as one more, very large, project."""
    problems = [""] * len(table)
    for column in set(range(len(table.names))).difference(drivers):
        cells = table.columns[column]
        labels = set(filter(is_total_label, set(cells)))
        for row, cell in enumerate(cells if labels else ()):
            if cell in labels:
                problems[row] = (
                    f"{table.address(row, column)} says {quote(cell)}, so this row is not taken "
                    "for a project. Remove it, or give it another name."
                )
    return problems
