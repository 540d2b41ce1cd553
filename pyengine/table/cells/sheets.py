"""Grids of cells, and the addresses by which messages name them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, Self

from pyengine.errors import InputError
from pyengine.table.cells.values import Cell

_LAST_ROW, _LAST_COLUMN = 1_048_575, 16_383
_CORNER = r"\$?([A-Za-z]{1,3})?\$?([1-9][0-9]{0,6})?"
_AREA = re.compile(rf"{_CORNER}(?::{_CORNER})?")


@dataclass(frozen=True)
class Range:
    """Rows with the header first, and where they sit, such as "Inputs!A5:P205"."""

    rows: Sequence[Sequence[Cell]]
    address: str = ""
    formats: dict[tuple[int, int], str] = field(default_factory=dict)  # as Sheet's, if known


class CellRange(NamedTuple):
    """A block of cells, counted from 0 with both ends included."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        first = cell_address(self.sheet, self.top, self.left)
        return f"{first}:{cell_address('', self.bottom, self.right)}"


@lru_cache(maxsize=1024)
def column_letters(index: int) -> str:
    """Return a column's letters: A for 0, AA for 26."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def column_index(letters: str) -> int:
    """Return a column's index: 0 for A, 26 for AA."""
    return sum(26**place * (ord(c) - 64) for place, c in enumerate(reversed(letters.upper()))) - 1


def on_sheet(sheet: str, place: str) -> str:
    """Prefix an address with its sheet's name, quoted if need be."""
    return _prefix(sheet) + place if sheet else place


@lru_cache(maxsize=64)
def _prefix(sheet: str) -> str:
    return f"{sheet}!" if re.fullmatch(r"[\w.]+", sheet) else f"'{sheet}'!"


def cell_address(sheet: str, row: int, column: int) -> str:
    """Return an address such as Data!B3, from a row and a column counted from 0."""
    return on_sheet(sheet, f"{column_letters(column)}{row + 1}")


@lru_cache(maxsize=1024)
def parse_range(address: str) -> CellRange | None:
    """Parse an Excel or Calc address, such as 'My sheet'!$A$5:$P$205 or A:F, or return None."""
    sheet, _, cells = address.strip().lstrip("=").rpartition("!" if "!" in address else ".")
    found = _AREA.fullmatch(cells)
    if not found:
        return None
    left, top, right, bottom = found.groups()
    if ":" not in cells:
        right, bottom = left, top
    if not ((left and right and top and bottom) or (":" in cells and (left or top))):
        return None
    sheet = re.sub(r"^.*\]", "", sheet.lstrip("$").strip("'")).replace("''", "'")
    rows = int(top or 1) - 1, int(bottom) - 1 if bottom else _LAST_ROW
    columns = column_index(left or "A"), column_index(right) if right else _LAST_COLUMN
    if max(rows) > _LAST_ROW or max(columns) > _LAST_COLUMN:
        return None
    return CellRange(sheet, min(rows), min(columns), max(rows), max(columns))


@dataclass(frozen=True)
class SheetData:
    """Raw cells. `rows[0][0]` sits at `top`, `left`: A1, unless the sheet was cut down."""

    name: str
    rows: Sequence[Sequence[Cell]]
    top: int = 0
    left: int = 0
    formats: dict[tuple[int, int], str] = field(default_factory=dict)  # of the first rows
    merged: Sequence[CellRange] = ()
    durations: Sequence[tuple[int, int]] = ()  # cells shown as a time, which hold days
    hidden: bool = False
    separator: str = ""  # of a text file

    def cut(self, area: CellRange) -> Self:
        rows = [row[area.left : area.right + 1] for row in self.rows[area.top : area.bottom + 1]]
        return replace(self, rows=rows, top=area.top, left=area.left)


@dataclass(frozen=True)
class Workbook:
    """The sheets of a file, with its defined names and Excel tables."""

    sheets: dict[str, SheetData]
    names: dict[str, str] = field(default_factory=dict)  # defined name -> "Inputs!$A$5:$P$205"
    tables: dict[str, str] = field(default_factory=dict)  # Excel table -> address, with header

    def area(self, reference: str) -> CellRange | None:
        """Where an Excel table, a defined name or an address is."""
        known = {name.casefold(): place for name, place in (self.names | self.tables).items()}
        return parse_range(known.get(reference.strip().casefold(), reference))

    def range(self, reference: str) -> Range:
        """The cells of an Excel table, a defined name or an address that names its sheet."""
        area = self.area(reference)
        if area is None or area.sheet not in self.sheets:
            raise InputError(f'The workbook has no table, name or range "{reference}".')
        width = area.right - area.left + 1
        rows = list(self.sheets[area.sheet].cut(area).rows)
        if area.bottom < _LAST_ROW:
            rows += [[]] * (area.bottom - area.top + 1 - len(rows))
        if area.right < _LAST_COLUMN:
            rows = [[*row, *[None] * (width - len(row))] for row in rows]
        return Range(rows, str(area))
