"""From a table of past projects to the rows that a method fits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from pyengine.core import NOT_APPLICABLE, Driver, Floats, Integers, Rows
from pyengine.errors import InputError
from pyengine.table.cells.column_scan import NUMBER, TEXT
from pyengine.table.cells.table import Finding
from pyengine.table.cells.values import Cell, cell_text, is_blank
from pyengine.table.checks.findings import list_findings, list_warnings
from pyengine.table.layout.sources import Source, read_table
from pyengine.table.schema.canonical_order import group_numbers, hash_mix, order_by_content, ranks
from pyengine.table.schema.column_cells import ColumnCells
from pyengine.table.schema.columns import ColumnSettings, read_column_settings
from pyengine.table.schema.drivers import fit_columns, varying_drivers
from pyengine.table.schema.history_columns import FittedColumn, HistoryColumn
from pyengine.table.schema.parsed_history import ParsedHistory
from pyengine.table.schema.quantities import read_dates, read_numbers
from pyengine.table.schema.schema import Schema
from pyengine.table.schema.usable_rows import UsableRows, usable_rows


class History(ParsedHistory):
    """A table of past projects, read and encoded. `read_history` makes one.

    `table` has the cells, `schema` how each column was read, `rows` the numbers that a method fits,
    and `left_out` the projects that are not fitted.
    """

    @cached_property
    def labels(self) -> list[str]:
        """A name for each of `rows`, from the label column that best tells them apart."""
        table = self.table
        labels = [index for index, c in enumerate(self.schema.columns) if c.role == "label"]

        def score(index: int) -> tuple[bool, bool, int]:
            is_link = "links" in self.fitted_columns[index].label_reason
            distinct = len(table.scan(index).present(NUMBER, TEXT))
            return not is_link, bool(table.headings[index]), distinct

        cells = table.columns[max(labels, key=score)] if labels else [None] * len(table)
        return [
            cell_text(cells[row]) or f"Row {table.row_positions[row] + 1}"
            for row in self.positions.tolist()
        ]

    def findings(self, most: int | None = 1000) -> list[Finding]:
        """Everything that `check` shows, by topic, with at most `most` lines to a topic."""
        return list_findings(self, most)

    def warnings(self) -> list[str]:
        """A few lines on what was left out, set aside or assumed, to go beside any estimate."""
        return list_warnings(self)

    def guessed_columns(self) -> list[list[Cell]]:
        """The Columns table for the analyst to check, header first.

        A role and type that were warned of are left blank, as filling them would end the warning.
        """
        rows = self.schema.columns_table()
        for row, fitted in zip(rows[1:], self.fitted_columns, strict=True):
            column = fitted.column
            if fitted.warnings and (column.role == "label" or column.kind == "category"):
                row[1:3] = None, None
        return rows

    def parsed_columns(self) -> list[list[Cell]]:
        """The table's columns, with numbers and dates that were typed as text made numbers."""
        return [self._parse_column(index) for index in range(len(self.fitted_columns))]

    def _parse_column(self, index: int) -> list[Cell]:
        cells = [None if is_blank(cell) else cell for cell in self.table.columns[index]]
        column, encoder = self.fitted_columns[index].column, self.fitted_columns[index].encoder
        if column.kind not in ("number", "date") or column.role == "label":
            return cells
        whole, order = ColumnCells.of(self.table, index), encoder.convention if encoder else ""
        try:
            read = read_numbers(whole) if column.kind == "number" else read_dates(whole, order)
        except InputError:  # the ambiguity is in cells that the fit does not use
            return cells
        return [
            value if isinstance(cell, str) and np.isfinite(value) else cell
            for cell, value in zip(cells, read.values.tolist(), strict=True)
        ]


def read_history(source: Source, target: str, columns: Source | None = None) -> History:
    """Read past projects, and return a `History` that is ready to fit.

    `source` is anything that `read_table` takes. `target` names the column to estimate. `columns`
    is an optional Columns table, which overrides the inferred roles and types.

    Raise InputError, naming the cell, if the table cannot be read unambiguously.
    """
    if not isinstance(target, str) or not target.strip():
        target = cell_text(target) if isinstance(target, float | int) else ""
    if not target:
        raise InputError("Name the target: the column of the history that you want to estimate.")
    table = read_table(source, target)
    target_index = table.index(target)
    per_column = read_column_settings(columns, table, target_index)
    used = usable_rows(table, [settings.role for settings in per_column])
    target_ranks = ranks(used.target)
    unfitted = [
        HistoryColumn(ColumnCells.of(table, index, used.positions), settings, target_ranks)
        for index, settings in enumerate(per_column)
    ]
    fitted = list(map(_with_blank, fit_columns(unfitted, used), per_column))
    fitted[target_index] = replace(fitted[target_index], warnings=used.warnings)
    rows, positions = _ordered_rows(fitted, used, _named_groups(unfitted))
    schema = _schema(table.names[target_index], fitted, rows.drivers)
    without_values = tuple(replace(column, values=()) for column in fitted)
    return History(table, schema, rows, positions, used.left_out, without_values)


def _with_blank(fitted: FittedColumn, settings: ColumnSettings) -> FittedColumn:
    if not (settings.blank and fitted.encoder):
        return fitted
    column = replace(fitted.column, blank=settings.blank)
    encoder = replace(fitted.encoder, blank=settings.blank)
    return replace(fitted, column=column, encoder=encoder)


def _named_groups(columns: Sequence[HistoryColumn]) -> Floats:
    for column in columns:
        if column.settings.role == "group":
            column.cells.refuse_errors()
            return column.levels.values
    return np.full(len(columns[0].cells.rows), np.nan)


def _ordered_rows(
    fitted: Sequence[FittedColumn], used: UsableRows, named_groups: Floats
) -> tuple[Rows, Integers]:
    """The rows and drivers in order of content, and each row's position in the table."""
    drivers, values = varying_drivers(fitted)
    driver_order, row_hashes = order_by_content(drivers, values, ranks(used.target))
    group = group_numbers(
        named_groups, row_hashes, used.weight, any(d.kind == "number" for d in drivers)
    )
    order = np.lexsort((group, hash_mix(ranks(used.weight), row_hashes)))
    matrix = np.empty((len(order), len(drivers)))
    for slot, index in enumerate(driver_order):
        matrix[:, slot] = values[index][order]
    ordered, weight = tuple(drivers[index] for index in driver_order), used.weight[order]
    rows = Rows(ordered, matrix, used.target[order], weight / weight.mean(), group[order])
    return rows, used.positions[order]


def _schema(target: str, fitted: Sequence[FittedColumn], drivers: tuple[Driver, ...]) -> Schema:
    slot_of = {driver: slot for slot, driver in enumerate(drivers)}
    encoders = [
        replace(
            encoder,
            slots=tuple(slot_of[driver] for driver in encoder.drivers() if driver in slot_of),
            always_applied=not any(NOT_APPLICABLE in values for values in column.values),
        )
        for column in sorted(fitted, key=lambda column: column.column.role != "method")
        if (encoder := column.encoder)
    ]
    columns = tuple(column.column for column in fitted)
    return Schema(target, columns, drivers, tuple(encoders))
