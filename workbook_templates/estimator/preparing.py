"""Makes an estimator from a history, and keeps its Columns and Inputs in step with it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pyengine import InputError
from pyengine.table import (
    COLUMNS_HEADER,
    NUMBER,
    TEXT,
    Cell,
    History,
    Table,
    cell_text,
    is_blank,
    join_names,
    name_key,
    pluralise,
    quote,
    read_history,
)
from workbook_templates.estimator.content import (
    COLUMNS,
    HISTORY,
    PROJECT_ROWS,
    CellBlock,
    EstimatorWorkbook,
)
from workbook_templates.estimator.headings import with_valid_headings
from workbook_templates.estimator.settings import Settings
from workbook_templates.writing import SHEET_ROWS

SEEN = "In the history"
NAME = "Project"
SPARE_ROWS = 15
WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")


def from_history(history: History) -> EstimatorWorkbook:
    """Return an estimator with this history, its guessed Columns and default settings."""
    table = history.table
    if len(table) >= SHEET_ROWS:
        raise InputError("The history has more rows than a sheet holds. Use costgrove predict.")
    columns = map(whole_numbers, history.parsed_columns())
    return EstimatorWorkbook(
        Settings(history.schema.target),
        replace(HISTORY, rows=[table.names, *zip(*columns, strict=True)]),
        replace(COLUMNS, rows=history.guessed_columns()),
        formats=table.formats,
    )


def whole_numbers(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Convert codes such as "1" and "2" to numbers, as a spreadsheet does when they are typed.

    If any is not a plain whole number, such as "007", all of them stay text.
    """
    if all(WHOLE_NUMBER.fullmatch(cell) for cell in cells if isinstance(cell, str)):
        return [float(cell) if isinstance(cell, str) else cell for cell in cells]
    return cells


def reads_alike(first: History, second: History) -> bool:
    """Return whether two histories give the fit exactly the same data."""
    one, other = first.rows, second.rows
    # Long headings are clipped, so names may differ.
    kinds = [[(each.kind, each.levels) for each in rows.drivers] for rows in (one, other)]
    return kinds[0] == kinds[1] and all(
        np.array_equal(getattr(one, part), getattr(other, part), equal_nan=True)
        for part in ("values", "target", "weight", "group")
    )


def sync_with_history(estimator: EstimatorWorkbook) -> tuple[EstimatorWorkbook, History, list[str]]:
    """Update Columns and Inputs to match History, without moving any row or column.

    Returns the updated estimator, its parsed history, and notes on what changed.
    """
    estimator = with_valid_headings(estimator)
    table = estimator.past_projects(estimator.settings.target)
    columns, notes = _without_removed(estimator.columns, table)
    history = read_history(table, estimator.settings.target, columns.range)
    # Each column is written in one number format, which would hide a time or a second currency.
    if estimator.inputs.formats:
        history.schema.refuse_formats(history.schema.locate_projects(estimator.inputs.range))
    inputs, more_notes = _with_every_driver(estimator, history)
    updated = replace(
        estimator,
        settings=replace(estimator.settings, target=history.schema.target),
        columns=_with_every_column(columns, history),
        inputs=inputs,
        live_rows=len(inputs.rows) - 1,
    )
    return updated, history, notes + more_notes


def column_indexes(header: Sequence[Cell]) -> dict[str, int]:
    """Map each heading's `name_key` to its index. The first of any duplicates wins."""
    return {name_key(cell_text(name)): index for index, name in reversed(list(enumerate(header)))}


def _without_removed(columns: CellBlock, table: Table) -> tuple[CellBlock, list[str]]:
    """Clear the rows of Columns whose column has left History, with a note for each."""
    at = column_indexes(columns.header).get(name_key(COLUMNS_HEADER[0]), 0)
    rows, notes = [columns.header], []
    for row in columns.rows[1:]:
        if not is_blank(row[at]) and not table.matches(cell_text(row[at])):
            entries = [
                cell_text(cell)
                for cell, name in zip(row, columns.header, strict=True)
                if name != SEEN
            ]
            notes.append(
                f"{quote(row[at])} is no longer in the history, so its row of Columns was cleared "
                f"({'; '.join(filter(None, entries))})."
            )
            row = [None] * len(row)
        rows.append(row)
    return replace(columns, rows=rows), notes


def _with_every_column(columns: CellBlock, history: History) -> CellBlock:
    """Fill blank cells with the guesses, and list new columns in the first blank rows."""
    header = [*columns.header]
    header += [
        name for name in (*COLUMNS_HEADER, SEEN) if name_key(name) not in column_indexes(header)
    ]
    guessed_at = [column_indexes(header)[name_key(name)] for name in COLUMNS_HEADER]
    name_at, role_at, seen_at = *guessed_at[:2], column_indexes(header)[name_key(SEEN)]
    guesses = history.guessed_columns()[1:]
    rows = padded(columns.rows[1:], len(columns.rows) + len(guesses), len(header))
    listed = {
        history.table.index(cell_text(r[name_at])): r for r in rows if not is_blank(r[name_at])
    }
    free = (row for row in rows if all(map(is_blank, row)))
    seen = {found.where: found.what for found in history.findings(1) if found.topic == "Column"}
    for index, guess in enumerate(guesses):
        row, (name, role, *_) = listed.get(index) or next(free), guess
        for place, cell in zip(guessed_at, guess, strict=True):
            row[place] = cell if is_blank(row[place]) else row[place]
        row[name_at], row[seen_at] = name, seen[cell_text(name)]
        if "target" in (row[role_at], role):
            row[role_at] = role
    filled = max(index for index, row in enumerate(rows, 1) if not all(map(is_blank, row)))
    height = max(filled + SPARE_ROWS, len(columns.rows) - 1)
    return replace(columns, rows=[header, *padded(rows[:filled], height, len(header))])


def padded(rows: Sequence[Sequence[Cell]], height: int, width: int) -> list[list[Cell]]:
    """Return the rows, extended with blank cells to at least `height` by `width`."""
    return [[*row, *[None] * (width - len(row))] for row in (*rows, *[()] * (height - len(rows)))]


def _with_every_driver(
    estimator: EstimatorWorkbook, history: History
) -> tuple[CellBlock, list[str]]:
    inputs, columns = estimator.inputs, history.schema.columns
    header = list(inputs.header) or [name_column(history)]
    drivers = [c.name for role in ("method", "driver") for c in columns if c.role == role]
    added = [name for name in drivers if name_key(name) not in column_indexes(header)]
    unknown = [
        cell_text(name)
        for name in header[1:]
        if name and not history.table.matches(cell_text(name))
    ]
    height = max(PROJECT_ROWS, len(inputs.rows) - 1)
    notes = []
    if height > max(PROJECT_ROWS, estimator.live_rows):
        height += SPARE_ROWS
        notes.append(f"Inputs now has {height:,} rows, to take in the entries below its range.")
    if added and inputs.header:
        notes.append(
            f"Inputs has {pluralise(len(added), 'new column')} to fill in: {join_names(added)}."
        )
    if unknown:
        notes.append(
            f"Kept on Inputs, but not in the history and so not used: {join_names(unknown)}."
        )
    header += added
    return replace(inputs, rows=[header, *padded(inputs.rows[1:], height, len(header))]), notes


def name_column(history: History) -> str:
    """Return a heading for project names: the most varied label column, or else an unused name."""
    table = history.table
    labels = [i for i, column in enumerate(history.schema.columns) if column.role == "label"]
    if labels:
        return table.names[max(labels, key=lambda i: len(table.scan(i).present(NUMBER, TEXT)))]
    names = [NAME, f"{NAME} name", *(f"{NAME} name {n + 2}" for n in range(len(table.names)))]
    return next(name for name in names if not table.matches(name))
