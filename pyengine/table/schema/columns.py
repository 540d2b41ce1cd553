"""The Columns table, where the analyst corrects what was guessed about each column."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyengine.errors import InputError
from pyengine.table.cells.dates import DAY_FIRST, MONTH_FIRST
from pyengine.table.cells.ratings import rating_key
from pyengine.table.cells.sheets import Range
from pyengine.table.cells.table import Table
from pyengine.table.cells.values import (
    Cell,
    cell_text,
    describe_error,
    error_in,
    is_blank,
    match_key,
    quote,
)
from pyengine.table.layout.sources import Source, locate_table
from pyengine.table.schema.inference import is_exclusion

ROLES = ("target", "driver", "method", "group", "label", "weight", "exclude", "ignore")
KINDS = ("number", "date", "category", "rating", "text")
COLUMNS_HEADER = ("Column", "Role", "Type", "Order", "Applies to", "Blank means")
BLANK_MEANINGS = ("none", "unknown")
ALL_LEVELS = "all"


@dataclass(frozen=True)
class Column:
    """A column's role (one of ROLES) and type (one of KINDS), as given or inferred."""

    name: str
    role: str
    kind: str
    levels: tuple[str, ...] = ()  # a rating's from lowest to highest; a category's by frequency
    applies_to: tuple[str, ...] = ()  # values of the selector column; none means all
    blank: str = ""  # one of BLANK_MEANINGS, if the analyst has said


@dataclass(frozen=True)
class ColumnSettings:
    """A row of the Columns table, and its address. Whatever is empty is inferred."""

    role: str = ""
    kind: str = ""
    order: tuple[str, ...] = ()
    applies_to: tuple[str, ...] = ()
    dates: str = ""
    where: str = ""
    blank: str = ""


def columns_table(columns: Sequence[Column]) -> list[list[Cell]]:
    """Return the Columns table that describes these columns, header first."""
    rows: list[list[Cell]] = [list(COLUMNS_HEADER)]
    for column in columns:
        order = _join(column.levels) if column.kind == "rating" else None
        applies_to, blank = _join(column.applies_to), column.blank or None
        rows.append([column.name, column.role, column.kind, order, applies_to, blank])
    return rows


def _join(items: Sequence[str]) -> str | None:
    quoted = (item.replace('"', '""') for item in items)
    return ", ".join(f'"{item}"' if "," in item or '"' in item else item for item in quoted) or None


def _split(cell: Cell) -> tuple[str, ...]:
    items = next(csv.reader([cell_text(cell)], skipinitialspace=True), [])
    return tuple(item.strip() for item in items if item.strip())


def read_column_settings(
    source: Source | None, history: Table, target: int
) -> list[ColumnSettings]:
    """Read the Columns table, and return the settings of each column of `history`."""
    given = {} if source is None or _is_empty(source) else _read_rows(source, history)
    per_column = [given.get(index, ColumnSettings()) for index in range(len(history.names))]
    for index, settings in enumerate(per_column):
        # A former target is an outcome too, so it is not known in time to be a driver.
        if index == target or settings.role == "target":
            per_column[index] = ColumnSettings("target" if index == target else "ignore", "number")
        elif not settings.role and is_exclusion(history.names[index]):
            per_column[index] = replace(settings, role="exclude")
    for role in ("method", "group", "weight"):
        holders = [settings for settings in per_column if settings.role == role]
        if len(holders) > 1:
            raise InputError(
                f"Only one column can be the {role}, but {holders[0].where} and "
                f"{holders[1].where} of the Columns table both say so. Change one."
            )
    return per_column


def _is_empty(source: Source) -> bool:
    rows = source.rows if isinstance(source, Range) else source
    return isinstance(rows, list | tuple) and all(
        isinstance(row, list | tuple) and all(map(is_blank, row)) for row in rows
    )


def _read_rows(source: Source, history: Table) -> dict[int, ColumnSettings]:
    table = locate_table(source, COLUMNS_HEADER)
    places = [next(iter(table.matches(name)), None) for name in COLUMNS_HEADER]
    if places[0] is None or all(place is None for place in places[1:]):
        raise InputError(f"The Columns table needs its header row: {', '.join(COLUMNS_HEADER)}.")
    per_column = {}
    for row in range(len(table)):
        cells = [None if place is None else table.columns[place][row] for place in places]
        where = ["" if place is None else table.address(row, place) for place in places]
        for cell, address in zip(cells, where, strict=True):
            if error := error_in(cell):
                raise InputError(f"{address} of the Columns table {describe_error(error)}")
        if is_blank(cells[0]):
            continue
        try:
            index = history.index(cell_text(cells[0]))
        except InputError as error:
            raise InputError(f"Fix or clear {where[0]} of the Columns table. {error}") from None
        if index in per_column:
            raise InputError(
                f"The Columns table lists {quote(cells[0])} twice. Delete the row at {where[0]}."
            )
        per_column[index] = _parse_settings(cells, where)
    return per_column


def _parse_settings(cells: list[Cell], where: list[str]) -> ColumnSettings:
    _, role, kind, order_cell, applies_to, blank = cells
    for cell, allowed, address in (
        (role, ROLES, where[1]),
        (kind, KINDS, where[2]),
        (blank, BLANK_MEANINGS, where[5]),
    ):
        if match_key(cell) not in ("", *allowed):
            raise InputError(
                f"{address} of the Columns table says {quote(cell)}. Use one of "
                f"{', '.join(allowed)}, or leave it blank."
            )
    date_orders = {rating_key(order): order for order in (DAY_FIRST, MONTH_FIRST)}
    dates = date_orders.get(rating_key(cell_text(order_cell)), "")
    order = () if dates else _split(order_cell)
    if len(set(map(rating_key, order))) < len(order):
        raise InputError(f"{where[3]} of the Columns table lists a level twice. List each once.")
    role, kind, blank = match_key(role), match_key(kind), match_key(blank)
    return ColumnSettings(role, kind, order, _split(applies_to), dates, where[0], blank)
