"""Makes a table of the cells under a sheet's header, with a unique name for each column."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, zip_longest

from pyengine.table.cells.limits import refuse_too_many_cells
from pyengine.table.cells.sheets import SheetData
from pyengine.table.cells.table import Finding, Table, default_column_name, name_key, row_address
from pyengine.table.cells.values import (
    CELL_TYPES,
    DATE_FORMAT,
    DATE_TYPES,
    Cell,
    cell_text,
    is_blank,
    quote,
    to_cell,
    to_cells,
)
from pyengine.table.layout.headers import NO_HEADER, count_filled, gives_units, is_word
from pyengine.table.layout.ragged_rows import refuse_overflow, refuse_shortfall

UNITS = "A row of units."
_FORMAT_SAMPLE_ROWS, _UNITS_SAMPLE_ROWS = 50, 6
_tidy_heading = lru_cache(maxsize=4096)(cell_text)


def table_under(sheet: SheetData, header: int, may_have_units: bool = False) -> Table:
    """The table whose header is this row of the sheet. Only a row of units is dropped below it."""
    above = [to_cells(row) for row in sheet.rows[: max(header, 0)]]
    skipped = [
        Finding(row_address(sheet.name, sheet.top + index), f"Above the header: {quote(first)}.")
        for index, row in enumerate(above)
        for first in [cell for cell in row if not is_blank(cell)][:1]
    ]
    start = header + 1
    first_rows = sheet.rows[start : start + _UNITS_SAMPLE_ROWS] if may_have_units and start else ()
    if first_rows and gives_units(first_rows):
        skipped.append(Finding(row_address(sheet.name, sheet.top + start), UNITS))
        start += 1
    header_cells = sheet.rows[header] if header != NO_HEADER else ()
    columns, formats = _columns(sheet, start, len(header_cells))
    if sheet.separator:
        refuse_shortfall(sheet, start, header_cells)
    headings = _headings(header_cells, above[-1] if above else (), columns)
    names = _distinct_names(headings, above, sheet.left)
    kept = [i for i, column in enumerate(columns) if headings[i] or not all(map(is_blank, column))]
    return Table(
        names=tuple([names[index] for index in kept]),
        columns=[columns[index] for index in kept],
        headings=tuple([headings[index] for index in kept]),
        row_positions=range(sheet.top + start, sheet.top + len(sheet.rows)),
        column_positions=[sheet.left + index for index in kept],
        sheet=sheet.name,
        cell_formats=tuple([formats[index] for index in kept]),
        formats_by_place=sheet.formats,
        skipped=tuple(skipped),
        separator=sheet.separator,
    )


def _columns(
    sheet: SheetData, start: int, header_width: int
) -> tuple[list[Sequence[Cell]], list[str]]:
    """The columns from this row down, and their number formats."""
    body = sheet.rows[start:]
    width = max(header_width, max(map(len, body), default=0))
    refuse_too_many_cells(sheet.name or "The table", len(body), width)
    if sheet.separator and width > header_width > 0:
        refuse_overflow(sheet, start, header_width)
    given = list(zip_longest(*body))
    given += [(None,) * len(body)] * (width - len(given))
    formats = [_usual_format(sheet, start, i) if sheet.formats else "" for i in range(width)]
    if CELL_TYPES.issuperset(map(type, chain.from_iterable(given))):
        return list(given), formats
    columns = list(map(to_cells, given))
    for index, cells in enumerate(given):
        if cells is not columns[index] and any(isinstance(cell, DATE_TYPES) for cell in cells):
            formats[index] = DATE_FORMAT
    return columns, formats


def _usual_format(sheet: SheetData, start: int, column: int) -> str:
    first = sheet.top + start
    places = ((row, sheet.left + column) for row in range(first, first + _FORMAT_SAMPLE_ROWS))
    found = Counter(filter(None, map(sheet.formats.get, places)))
    return found.most_common(1)[0][0] if found else ""


def _headings(
    header: Sequence[Cell], above: Sequence[Cell], columns: list[Sequence[Cell]]
) -> list[str]:
    """A blank heading takes the name in the row above, unless that row is only a title."""
    headings = [_tidy_heading(c) if type(c) is str else cell_text(to_cell(c)) for c in header]
    headings += [""] * (len(columns) - len(headings))
    for index, cell in enumerate(above[: len(columns)] if count_filled(above) > 1 else ()):
        if not headings[index] and is_word(cell) and count_filled(columns[index]):
            headings[index] = cell_text(cell)
    return headings


def _distinct_names(headings: list[str], above: Sequence[Sequence[Cell]], left: int) -> list[str]:
    """A repeated heading takes the name of the group above it, or else a number."""
    names = [heading or default_column_name(left + index) for index, heading in enumerate(headings)]
    keys = list(map(name_key, names))
    if len(set(keys)) == len(keys):
        return names
    group_rows = [_fill_right(row, len(names)) for row in reversed(above)]
    for repeated in [name for name, count in Counter(keys).items() if count > 1]:
        columns = [index for index, name in enumerate(keys) if name == repeated]
        choices = ([groups[index] for index in columns] for groups in group_rows)
        numbers = [str(count + 1) for count in range(len(columns))]
        labels = next((c for c in choices if len(set(map(name_key, c)) - {""}) == len(c)), numbers)
        for index, label in zip(columns, labels, strict=True):
            names[index] = f"{names[index]} ({label})"
            while list(map(name_key, names)).count(name_key(names[index])) > 1:
                names[index] += "'"
    return names


def _fill_right(row: Sequence[Cell], width: int) -> list[str]:
    """Repeat each text in the blanks to its right, since a merged cell stores it only once."""
    texts = [cell_text(cell) for cell in row] + [""] * width
    for index in range(1, width):
        texts[index] = texts[index] or texts[index - 1]
    return texts
