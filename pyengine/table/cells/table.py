"""A table: named columns of cells that remember where they came from."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from pyengine.core import Integers
from pyengine.errors import InputError, argument
from pyengine.table.cells.column_scan import NUMBER, ColumnScan, scan
from pyengine.table.cells.dates import date_order
from pyengine.table.cells.number_formats import unit_of_format
from pyengine.table.cells.numbers import PERCENT
from pyengine.table.cells.sheets import cell_address, column_letters, on_sheet
from pyengine.table.cells.values import DATE_FORMAT, Cell, join_names, match_key, quote


def file_option(name: str, value: object = None) -> str:
    """Name a `FileSource` field in a message: as a flag in a command, else as a Python call."""
    named = argument(name, value)
    return named if named.startswith("--") else f"FileSource(path, {named})"


class Finding(NamedTuple):
    """A remark on how a table was read: the cell or column, the message, and its topic."""

    where: str
    what: str
    topic: str = "Left out"
    role: str = ""  # of the column that left the row out: "exclude", "target" or "weight"


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Return the text by which column names are compared: `match_key` without underscores."""
    return match_key(name).replace("_", "")


def default_column_name(position: int) -> str:
    """Return the name of a column that has no heading, such as "Column L"."""
    return f"Column {column_letters(position)}"


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of cells, with their positions on the sheet so that messages can cite them."""

    names: tuple[str, ...]  # all different
    columns: Sequence[Sequence[Cell]]
    headings: tuple[str, ...]  # as written: they may repeat, or be ""
    row_positions: Sequence[int]  # on the sheet, from 0
    column_positions: Sequence[int]
    sheet: str = ""
    cell_formats: tuple[str, ...] = ()
    formats_by_place: Mapping[tuple[int, int], str] = field(default_factory=dict)  # as Sheet's
    skipped: tuple[Finding, ...] = ()
    decimal: str = ""  # the decimal mark and the order of day and month, if the user gave them
    dates: str = ""
    separator: str = ""
    is_file: bool = False  # if not, no advice may name a `FileSource` field
    # Names a cell by its column's position, where the cells do not lie under their headers.
    cell_name: Callable[[int], str] | None = None
    _scans: dict[int, ColumnScan] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.row_positions)

    def address(self, row: int, column: int) -> str:
        """Return the sheet address of a cell, given its row and column in the table."""
        return self.address_at(row, self.column_positions[column])

    def address_at(self, row: int, position: int) -> str:
        """Return a cell's address, given its row in the table and its column on the sheet."""
        if self.cell_name:
            return self.cell_name(position)
        return cell_address(self.sheet, self.row_positions[row], position)

    def row_address(self, row: int) -> str:
        return row_address(self.sheet, self.row_positions[row])

    def format_at(self, row: int, column: int) -> str:
        """Return a cell's number format, or "" if it is not known."""
        place = self.row_positions[row], self.column_positions[column]
        return self.formats_by_place.get(place, "")

    @cached_property
    def format_units(self) -> set[str]:
        """The currencies that the sheet's number formats show, and TIME if any shows a time."""
        return set(map(unit_of_format, set(self.formats_by_place.values()))) - {""}

    def or_option(self, name: str, value: object = None) -> str:
        """Return ", or use --decimal" or the like for a file, and "" for any other table."""
        return f", or use {file_option(name, value)}" if self.is_file else ""

    def scan(self, column: int) -> ColumnScan:
        """Return a column parsed by distinct cell. The result is cached."""
        if column not in self._scans:
            self._scans[column] = scan(self.columns[column])
        return self._scans[column]

    def take(self, rows: Integers, skipped: Sequence[Finding] = ()) -> Self:
        """Return a table of these rows, adding `skipped` to the list of rows not read."""
        chosen = rows.tolist()
        return replace(
            self,
            columns=[[column[row] for row in chosen] for column in self.columns],
            row_positions=[self.row_positions[row] for row in chosen],
            skipped=(*self.skipped, *skipped),
            _scans={index: scanned.take(rows) for index, scanned in self._scans.items()},
        )

    def with_columns(self, columns: Sequence[Sequence[Cell]]) -> Self:
        """Return a copy with all of its cells replaced."""
        return replace(self, columns=columns, _scans={})

    def with_column(self, index: int, cells: Sequence[Cell]) -> Self:
        """Return a copy with one column's cells replaced."""
        return self.with_columns([*self.columns[:index], cells, *self.columns[index + 1 :]])

    def matches(self, name: str) -> list[int]:
        """The columns that a name, a repeated heading or a "column L" could mean."""
        if name in self.names:
            return [self.names.index(name)]
        wanted = name_key(name)
        for spellings in (
            self.names,
            self.headings,
            map(default_column_name, self.column_positions),
        ):
            found = [i for i, other in enumerate(spellings) if name_key(other) == wanted]
            if found and wanted:
                return found
        return []

    def index(self, name: str) -> int:
        """Return the index of the named column. Raise InputError if it is absent or ambiguous."""
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        where = self.sheet or "The table"
        if found:
            choices = [f'"{self.names[index]}"' for index in found]
            raise InputError(
                f"{quote(name)} is ambiguous: {where} has {len(found)} columns of that name. Use "
                f"one of {join_names(choices)}, or a letter, as in "
                f'"{default_column_name(self.column_positions[found[-1]])}".'
            )
        close = get_close_matches(name, self.names, 1)
        known = join_names(self.names, 12)
        hint = f'Did you mean "{close[0]}"? ' if close else ""
        message = f"{where} has no column {quote(name)}. {hint}Its columns are {known}."
        if self.separator and not close and not known.isascii():
            encoding = file_option("encoding", "cp1251")
            message += f" If those look garbled, give the file's encoding, as in {encoding}."
        raise InputError(message)

    @cached_property
    def formats(self) -> tuple[str, ...]:
        """Each column's number format, or "" if neither the file nor the text shows one."""
        stored = self.cell_formats or ("",) * len(self.names)
        return tuple(known or _format_of(self.scan(i)) for i, known in enumerate(stored))

    @cached_property
    def inferred_decimal(self) -> str:
        """The decimal mark given, or the one on which the whole table agrees, or ""."""
        if self.decimal:
            return self.decimal
        scans = (self.scan(i) for i, cells in enumerate(self.columns) if _has_typed_marks(cells))
        marks = {mark for s in scans if _mostly_numbers(s) for mark in s.decimal_marks}
        return marks.pop() if len(marks) == 1 else ""

    @cached_property
    def inferred_date_order(self) -> str:
        """The order of day and month given, or the one on which the whole table agrees, or ""."""
        scans = map(self.scan, range(len(self.names)))
        return self.dates or date_order([date for s in scans for date in s.dates.values()])


def row_address(sheet: str, position: int) -> str:
    """Return the address of a whole row: Data!3:3, or Row 3 if there is no sheet."""
    return on_sheet(sheet, f"{position + 1}:{position + 1}") if sheet else f"Row {position + 1}"


def _has_typed_marks(cells: Sequence[Cell]) -> bool:
    """Whether any text could show a decimal mark. If none does, the column need not be parsed."""
    return bool(_MARK.search("".join([cell for cell in cells if isinstance(cell, str)])))


def _mostly_numbers(column: ColumnScan) -> bool:
    return 2 * (column.row_states == NUMBER).sum() > (column.row_states >= NUMBER).sum()


def _format_of(column: ColumnScan) -> str:
    if not _mostly_numbers(column):
        return DATE_FORMAT if 2 * len(column.dates) > len(column.keys) else ""
    numbers = column.present(NUMBER)
    texts = [cell for index in numbers[:500] if isinstance(cell := column.cells[index], str)]
    places = max((len(m[1]) for text in texts if (m := _FRACTION.search(text))), default=0)
    fraction = "." + "0" * min(places, 4) if places else ""
    if PERCENT in column.units.values():
        return f"0{fraction}%"
    if column.currencies:
        sign = min(column.currencies.values())
        return f'"{sign}{" " * sign.isalpha()}"#,##0{fraction}'
    return f"#,##0{fraction}" if any(_THOUSANDS.search(text) for text in texts) else ""


_MARK = re.compile(r"[.,:]|[^\x00-\x7f]")  # others may be full-width marks
_FRACTION = re.compile(r"[.,](\d{1,2}|\d{4,})\D*$")
_THOUSANDS = re.compile(r"\d[, ]\d{3}(?!\d)")
