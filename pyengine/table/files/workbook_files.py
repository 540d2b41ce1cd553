"""Excel and OpenDocument workbooks."""

import io
import re
import zlib
from dataclasses import replace
from datetime import date, time, timedelta
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from pyengine.errors import InputError
from pyengine.table.cells.limits import HEADER_SEARCH_ROWS, refuse_too_many_cells
from pyengine.table.cells.sheets import CellRange, SheetData, Workbook
from pyengine.table.cells.values import (
    CELL_TYPES,
    DATE_FORMAT,
    UNSAVED,
    Cell,
    CellError,
    match_key,
    to_cell,
)
from pyengine.table.files.ods_parts import inspect_ods
from pyengine.table.files.signatures import COMPOUND_FILE, ZIP, damaged
from pyengine.table.files.xlsx_parts import XlsxParts

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_ODS_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
_LAST_YEAR_OF_HOURS = 1904  # calamine gives a day or more in h:mm as a date soon after the epoch
_CORRUPT_FILE_ERRORS = (
    *(calamine.CalamineError, BadZipFile, ParseError, zlib.error),
    *(EOFError, OSError, LookupError, ValueError, RuntimeError),
)


def read_workbook(name: str, content: bytes, only: str | None) -> Workbook:
    """Read a workbook's bytes. If `only` names a sheet, the others are left empty."""
    try:
        return _read(name, content, only)
    except InputError:
        raise
    except calamine.PasswordError as error:
        raise InputError(
            f"{name} is protected by a password. Open it in Excel and save a copy without one."
        ) from error
    except _CORRUPT_FILE_ERRORS as error:
        raise damaged(name) from error


def _read(name: str, content: bytes, only: str | None) -> Workbook:
    if content.startswith(COMPOUND_FILE) and _ENCRYPTED in content:
        raise calamine.PasswordError
    parts = XlsxParts(name, ZipFile(io.BytesIO(content))) if content.startswith(ZIP) else None
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {}
    for about in book.sheets_metadata:
        if about.typ == calamine.SheetTypeEnum.WorkSheet:
            wanted = only is None or match_key(only) == match_key(about.name)
            sheet = _read_sheet(book, about.name, parts) if wanted else SheetData(about.name, [])
            hidden = about.visible != calamine.SheetVisibleEnum.Visible
            sheets[about.name] = replace(sheet, hidden=hidden)
    return Workbook(sheets, parts.names(), parts.tables()) if parts else Workbook(sheets)


def _read_sheet(book: Any, name: str, parts: XlsxParts | None) -> SheetData:
    formats, unsaved = parts.inspect(name) if parts else ({}, [])
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = [CellRange(name, *first, *last) for first, last in sheet.merged_cell_ranges]
    except calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.end:
        refuse_too_many_cells(f'The sheet "{name}"', sheet.end[0] + 1, sheet.end[1] + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    if parts and parts.ods_content:
        formats, merged = inspect_ods(parts.ods_content, name)
        if b'time-value="' in parts.ods_content:
            rows = [list(map(_ods_duration, row)) for row in rows]
    for top, row in enumerate(rows[: 2 * HEADER_SEARCH_ROWS]):
        for left, value in enumerate(row):
            if isinstance(value, date):
                formats.setdefault((top, left), DATE_FORMAT)
    typed = {top: row for top, row in enumerate(rows) if not CELL_TYPES.issuperset(map(type, row))}
    durations = _durations(typed)
    for row in typed.values():
        row[:] = map(_to_cell, row)
    for top, left in unsaved:
        refuse_too_many_cells(f'The sheet "{name}"', top + 1, left + 1)
        rows.extend([] for _ in range(top + 1 - len(rows)))
        rows[top].extend([None] * (left + 1 - len(rows[top])))
        rows[top][left] = UNSAVED
    return SheetData(name, rows, formats=formats, merged=merged, durations=durations)


def _ods_duration(value: object) -> object:
    """calamine leaves a time of 24 hours or more as ISO 8601 text, such as PT57H00M00S."""
    if isinstance(value, str) and (found := _ODS_DURATION.fullmatch(value)):
        length = timedelta(hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4]))
        return -length if found[1] else length
    return value


def _durations(rows: dict[int, list[Any]]) -> list[tuple[int, int]]:
    """Return the places of the cells that show a time without a date."""
    timed = (row for row in rows.values() if not {time, timedelta}.isdisjoint(map(type, row)))
    columns = {left for row in timed for left, v in enumerate(row) if type(v) in (time, timedelta)}
    return [
        (top, left)
        for left in columns
        for top, row in rows.items()
        if isinstance(value := row[left], time | timedelta)
        or (isinstance(value, date) and value.year <= _LAST_YEAR_OF_HOURS)
    ]


def _to_cell(value: object) -> Cell:
    return CellError(value.value) if isinstance(value, calamine.CellError) else to_cell(value)
