"""The schema of a history, which reads new projects in the same way as the history was read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from pyengine.core import NOT_APPLICABLE, UNKNOWN, Driver, Flags, Floats, round_outward, span
from pyengine.errors import InputError
from pyengine.table.cells.table import Table, name_key
from pyengine.table.cells.values import (
    Cell,
    format_number,
    is_blank,
    is_blank_or_rule,
    join_names,
    quote,
)
from pyengine.table.layout.sources import Source, locate_table
from pyengine.table.layout.summary_rows import is_total_label
from pyengine.table.schema.column_cells import ColumnCells
from pyengine.table.schema.columns import Column, columns_table
from pyengine.table.schema.encoders import ColumnEncoder
from pyengine.table.schema.quantities import read_currency

NO_DRIVER = "gives no driver that can be used. Fill in at least one, or clear the row."


@dataclass(frozen=True)
class Projects:
    """New projects encoded as driver values, with one entry for each row of the source."""

    table: Table
    values: Floats
    blank: Flags
    problems: list[str]  # "" or why the row cannot be estimated
    notes: list[list[str]]
    driver_columns: tuple[int, ...]  # each driver's column in `table`

    def __len__(self) -> int:
        return len(self.values)

    def address(self, row: int, driver_index: int) -> str:
        """Return the address of the cell from which a project's driver was read."""
        return self.table.address(row, self.driver_columns[driver_index])


@dataclass(frozen=True)
class Span:
    """A derived driver: the distance between two others, and its range in the history."""

    start: int
    end: int
    low: float
    high: float

    def remarks(self, name: str, lengths: Floats) -> Iterator[tuple[int, str]]:
        """Yield each row whose span lies outside the history, with its note."""
        is_outside = np.isfinite(lengths) & ((lengths < self.low) | (lengths > self.high))
        for row in np.flatnonzero(is_outside).tolist():
            low, high, length = map(format_number, (self.low, self.high, lengths[row]))
            yield row, f"{name} is {length}, outside the history ({low} to {high})."


@dataclass(frozen=True)
class Schema:
    """A history's target, columns and drivers, and the encoder of each driver column."""

    target: str
    columns: tuple[Column, ...]
    drivers: tuple[Driver, ...]
    encoders: tuple[ColumnEncoder, ...]  # of the driver columns, the selector column first
    spans: tuple[Span, ...] = ()  # the last of `drivers`

    def rounded(self) -> "Schema":
        """Return the schema with its ranges rounded outward, so that they are no project's own."""

        def widened(each: Any) -> Any:
            low, high = round_outward(np.array(each.low), np.array(each.high))
            return replace(each, low=float(low), high=float(high))

        encoders = [widened(e) if e.kind in ("number", "date") else e for e in self.encoders]
        return replace(self, encoders=tuple(encoders), spans=tuple(map(widened, self.spans)))

    def columns_table(self) -> list[list[Cell]]:
        """Return the Columns table that describes this schema, header first."""
        return columns_table(self.columns)

    def grey_out(self, values: Floats) -> Floats:
        """Return a copy of `values`, NOT_APPLICABLE wherever the selector rules a driver out."""
        masked = values.copy()
        for encoder in self.encoders:
            if encoder.applies_to and self.encoders[0].slots:
                selector = values[:, self.encoders[0].slots[0]]
                rows = (selector >= 0) & ~np.isin(selector, encoder.applies_to)
                masked[np.ix_(rows, np.array(encoder.slots, int))] = NOT_APPLICABLE
        return masked

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(encoder.name for encoder in self.encoders)

    @cached_property
    def _needed_slots(self) -> list[int]:
        return [slot for encoder in self.encoders if encoder.is_used for slot in encoder.slots]

    @cached_property
    def needs_a_driver(self) -> bool:
        """Whether a project with no known driver is refused. It is, if there are several."""
        return sum(encoder.is_needed for encoder in self.encoders) > 1

    def locate_projects(self, source: Source) -> Table:
        """Return the table of new projects in a source, without encoding it."""
        return locate_table(source, self._names, unwanted=self.target)

    def read_projects(self, source: Source) -> Projects:
        """Encode new projects, matching columns by name.

        A row that cannot be read gets an entry in `problems`. A missing column raises InputError.
        """
        table = self.locate_projects(source)
        found = self._find_columns(table)
        self.refuse_formats(table)
        blank = _blank_rows(table)
        problems = _total_rows(table, dict(zip(found, self.encoders, strict=True)))
        notes: list[list[str]] = [[] for _ in blank]
        values: list[Sequence[float]] = [[UNKNOWN] * len(blank)] * len(self.drivers)
        driver_columns = [0] * len(self.drivers)
        selected: Sequence[float] = ()
        gaps: dict[int, dict[str, str]] = {}  # for each row, the note on each blank driver
        for encoder, column in zip(self.encoders, found, strict=True):
            if column is None:
                continue
            cells = table.columns[column]
            numbers, remarks = encoder.read_column(cells, table, selected)
            if encoder is self.encoders[0]:
                selected = numbers
            for row, (_, note, problem) in remarks.items():
                if not blank[row]:
                    place = f"{table.address(row, column)} ({encoder.name})"
                    if note and is_blank(cells[row]):
                        gaps.setdefault(row, {})[encoder.name] = f"{place} {note}"
                    elif note:
                        notes[row].append(f"{place} {note}")
                    problems[row] = problems[row] or (problem and f"{place} {problem}")
            parts = encoder.word_columns(cells, numbers) if encoder.words else (numbers,)
            for slot, part in zip(encoder.slots, parts, strict=False):
                values[slot], driver_columns[slot] = part, column
        for slot, each in enumerate(self.spans, len(values) - len(self.spans)):
            lengths = span(np.array(values[each.start], float), np.array(values[each.end], float))
            values[slot], driver_columns[slot] = lengths.tolist(), driver_columns[each.end]
            for row, note in each.remarks(self.drivers[slot].column, lengths):
                notes[row].append(note)
        for row, unknown in gaps.items():
            summary = f"{len(unknown)} drivers unknown: {join_names(list(unknown), 3)}."
            notes[row].extend([summary] if len(unknown) > 1 else unknown.values())
        matrix = np.array(values, float).reshape(len(values), len(blank)).T.copy()
        if self.needs_a_driver and any(notes):  # each unknown driver has a note
            for row in np.flatnonzero(np.isnan(matrix[:, self._needed_slots]).all(axis=1)).tolist():
                if not (blank[row] or problems[row]):
                    problems[row] = f"{table.row_address(row)} {NO_DRIVER}"
        return Projects(table, matrix, np.array(blank, bool), problems, notes, (*driver_columns,))

    def refuse_formats(self, table: Table) -> None:
        """Raise InputError if a new project's number is formatted as a time or another currency."""
        for encoder in self.encoders if table.formats_by_place else ():
            is_amount = encoder.kind == "number" and encoder.is_needed
            if is_amount and table.format_units - {encoder.currency}:
                for column in table.matches(encoder.name):
                    read_currency(ColumnCells.of(table, column), encoder.currency)

    def _find_columns(self, table: Table) -> Sequence[int | None]:
        found = _positions(self._names, table.names)
        if None not in found:
            return found
        lacking = []
        for encoder, column in zip(self.encoders, found, strict=True):
            if column is None and encoder.is_needed:
                if len(table.matches(encoder.name)) > 1:
                    table.index(encoder.name)  # refuses it as ambiguous
                lacking.append(f'"{encoder.name}"')
        if lacking:
            raise InputError(
                f"The projects{table.sheet and f' in {table.sheet}'} have no column "
                f"{join_names(lacking)}. Add it to their header row, with blank cells where the "
                "value is unknown, or set its role to ignore in the Columns table. In an "
                "estimator, Rebuild (costgrove new) adds it."
            )
        return found


@lru_cache(maxsize=64)
def _positions(wanted: tuple[str, ...], names: tuple[str, ...]) -> Sequence[int | None]:
    position = {name_key(name): index for index, name in enumerate(names)}
    return tuple(position.get(name_key(name)) for name in wanted)


def _blank_rows(table: Table) -> list[bool]:
    rows: Sequence[int] = range(len(table))
    for cells in table.columns:
        if not (rows := [row for row in rows if is_blank_or_rule(cells[row])]):
            break
    return list(map(set(rows).__contains__, range(len(table))))


def _total_rows(table: Table, encoders: dict[int | None, ColumnEncoder]) -> list[str]:
    """Return a problem for each row labelled as a total, which would pass for a large project."""
    problems = [""] * len(table)
    for column, cells in enumerate(table.columns):
        encoder = encoders.get(column)
        if encoder and encoder.kind in ("number", "date"):
            continue
        # A past supplier may be called Total.
        labels = set(filter(is_total_label, encoder.not_levels(cells) if encoder else set(cells)))
        for row, cell in enumerate(cells if labels else ()):
            if cell in labels:
                problems[row] = (
                    f"{table.address(row, column)} says {quote(cell)}, so this row is not taken "
                    "for a project. Remove it, or give it another name."
                )
    return problems
