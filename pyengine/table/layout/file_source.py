"""Finds the table in a file: which sheet, which area and which header row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike

from pyengine.errors import InputError, argument
from pyengine.table.cells.dates import DAY_FIRST, MONTH_FIRST
from pyengine.table.cells.limits import HEADER_SEARCH_ROWS
from pyengine.table.cells.number_formats import units_per_day
from pyengine.table.cells.sheets import SheetData, Workbook
from pyengine.table.cells.table import Table, file_option
from pyengine.table.cells.values import cell_text, is_blank, join_names, match_key, quote
from pyengine.table.files.opening import read_sheets
from pyengine.table.layout.headers import NO_HEADER, find_header, holds_number
from pyengine.table.layout.sheet_tables import table_under

_MIN_AMOUNTS = 5


@dataclass(frozen=True)
class FileSource:
    """A file, and how to find the table in it. Whatever is None is inferred from the content.

    `sheet`, `table` and `range` choose the cells, and `header_row` the header. `decimal` and
    `dates` settle ambiguous text such as 1.350 and 01/02/2024. `encoding` is for text files.
    """

    path: str | PathLike[str]
    sheet: str | None = None
    table: str | None = None  # an Excel table or a defined name
    range: str | None = None
    header_row: int | None = None  # the row's number on the sheet; 0 if there is no header
    decimal: str | None = None  # "." or ","
    dates: str | None = None  # "day-first" or "month-first"
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("decimal", (".", ",")), ("dates", (DAY_FIRST, MONTH_FIRST))):
            if (given := getattr(self, name)) not in (None, *allowed):
                choices = " or ".join(map(quote, allowed))
                raise InputError(f"{argument(name, given)} is not allowed. Use {choices}.")
        if self.table and self.range:
            raise InputError(f"Give either {argument('table')} or {argument('range')}, not both.")


def table_in_file(source: FileSource, wanted: Sequence[str], unwanted: str) -> Table:
    """Return the file's table that has the `wanted` columns, preferably without `unwanted`."""
    book = read_sheets(source.path, source.sheet, source.encoding)
    sheets = [_trimmed(sheet) for sheet in _chosen_sheets(book, source)]
    sheets = [sheet for sheet in sheets if sheet.rows]
    if not sheets:
        raise InputError(f"There are no cells to read in {source.path}, or in the part chosen.")
    if len(sheets) > 1:
        sheets = [_sheet_holding(sheets, source, wanted, unwanted)]
    table = _table_on(sheets[0], source, wanted)
    return replace(table, decimal=source.decimal or "", dates=source.dates or "", is_file=True)


def _table_on(sheet: SheetData, source: FileSource, wanted: Sequence[str]) -> Table:
    if source.header_row is None:
        header = find_header(sheet, wanted)
    elif source.header_row == 0:
        header = NO_HEADER
    elif not 0 <= (header := source.header_row - 1 - sheet.top) < len(sheet.rows):
        raise InputError(
            f"{argument('header_row', source.header_row)} is outside the table. Use 0 for no "
            f"header, or a row from {sheet.top + 1} to {sheet.top + len(sheet.rows)}."
        )
    return table_under(sheet, header, may_have_units=True)


def _chosen_sheets(book: Workbook, source: FileSource) -> list[SheetData]:
    area, name = None, source.sheet
    if reference := source.table or source.range:
        area = book.area(reference)
        if area is None or (source.table and not area.sheet):
            known = join_names([*book.tables, *book.names], 12) or "none"
            raise InputError(
                f'"{reference}" is not a range such as A1:F40, nor a table or name in '
                f"{source.path}. Its tables and names are: {known}."
            )
        name = area.sheet or name
    sheets = list(book.sheets.values())
    if name is not None:
        exact = [sheet for sheet in sheets if sheet.name == name]
        sheets = exact or [sheet for sheet in sheets if match_key(sheet.name) == match_key(name)]
        if not sheets:
            known = join_names(list(book.sheets), 12)
            raise InputError(f'{source.path} has no sheet "{name}". Its sheets are {known}.')
    sheets = [_in_hours(_fill_merged(sheet)) for sheet in sheets]
    return [sheet.cut(area) for sheet in sheets] if area else sheets


def _fill_merged(sheet: SheetData) -> SheetData:
    """Copy text merged down a column into each row. Amounts are not, as they would count twice."""
    rows = list(sheet.rows)
    for area in sheet.merged:
        corner = rows[area.top][area.left :] if area.top < len(rows) else ()
        if area.left == area.right and corner and not holds_number(corner[0]):
            for index in range(area.top + 1, min(area.bottom + 1, len(rows))):
                rows[index] = [*rows[index][: area.left], corner[0], *rows[index][area.left + 1 :]]
    return replace(sheet, rows=rows)


def _in_hours(sheet: SheetData) -> SheetData:
    """Convert times from days to the hours that they show, or the minutes under [mm]:ss."""
    if not sheet.durations:
        return sheet
    rows, formats = [list(row) for row in sheet.rows], dict(sheet.formats)
    per_day: dict[int, int] = {}
    for top, left in sheet.durations:
        if left not in per_day:
            per_day[left] = units_per_day(formats.get((top, left), ""))
        if isinstance(days := rows[top][left], float):
            rows[top][left] = round(days * per_day[left], 9)
            formats[top, left] = "#,##0.00"
    return replace(sheet, rows=rows, formats=formats)


def _trimmed(sheet: SheetData) -> SheetData:
    end = len(sheet.rows)
    while end and all(map(is_blank, sheet.rows[end - 1])):
        end -= 1
    return replace(sheet, rows=sheet.rows[:end])


def _sheet_holding(
    sheets: list[SheetData], source: FileSource, wanted: Sequence[str], unwanted: str
) -> SheetData:
    if not wanted:
        return next((sheet for sheet in sheets if not sheet.hidden), sheets[0])

    def preview(sheet: SheetData) -> Table:
        if (source.header_row or 0) > sheet.top + len(sheet.rows):
            return table_under(sheet, NO_HEADER)
        length = (source.header_row or 0) + 3 * HEADER_SEARCH_ROWS
        return _table_on(replace(sheet, rows=sheet.rows[:length]), source, wanted)

    def score(sheet: SheetData, table: Table) -> tuple[int, ...]:
        found = [columns for name in wanted if (columns := table.matches(name))]
        spellings = {cell_text(name).casefold() for name in (*table.names, *table.headings)}
        return (
            len(found),
            not (unwanted and table.matches(unwanted)),
            bool(unwanted) or _is_long_enough(table, found),
            not sheet.hidden,
            sum(cell_text(name).casefold() in spellings for name in wanted),
        )

    tables = [preview(sheet) for sheet in sheets]
    scores = [score(sheet, table) for sheet, table in zip(sheets, tables, strict=True)]
    best = [index for index, each in enumerate(scores) if each == max(scores)]
    if not max(scores)[0]:
        return max(sheets, key=lambda sheet: len(sheet.rows))
    if len(best) > 1:
        names = join_names([f'"{sheets[index].name}"' for index in best], 12)
        repeats = len(tables[best[0]].matches(wanted[0]))
        also = f" The name is ambiguous too: the first has it {repeats} times." * (repeats > 1)
        raise InputError(
            f"{len(best)} sheets have a column {quote(wanted[0])}: {names}. Choose one, as in "
            f"{file_option('sheet', sheets[best[0]].name)}.{also}"
        )
    return sheets[best[0]]


def _is_long_enough(table: Table, found: list[list[int]]) -> bool:
    """Tell a history from a summary sheet or an empty form with the same column name."""
    columns = (table.columns[index] for indexes in found for index in indexes)
    return any(sum(map(holds_number, column)) >= _MIN_AMOUNTS for column in columns)
