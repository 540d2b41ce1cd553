"""The extension's functions. LibreOffice's own Python runs this, so it cannot import Costgrove.

It passes each call to `addin.calc.server` through a pipe, pickled: JSON took longer over a large
history than everything else together.
"""

from __future__ import annotations

import json
import pickle
import struct
import subprocess
import time
from datetime import date
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import unohelper
from com.sun.star.lang import XServiceInfo
from com.sun.star.util.NumberFormat import DATE
from org.costgrove import XFunctions

SERVICE = "org.costgrove.Functions"
SECONDS_BETWEEN_FAILED_STARTS = 10
PICKLE_PROTOCOL = 4  # the two Pythons may be of different versions
WHOLE_COLUMN = 1_048_576
USUAL_EPOCH = date(1899, 12, 30)
ERROR_NUMBERS = {
    "#NUM!": 503,
    "#VALUE!": 519,
    "#NULL!": 521,
    "#REF!": 524,
    "#NAME?": 525,
    "#DIV/0!": 532,
    "#N/A": 32767,
}
ERROR_CODES = {number: code for code, number in ERROR_NUMBERS.items()}
UNREACHABLE = "Costgrove cannot reach its Python. Choose Check installation in its menu."

# A value or rows of them, their address, and the row, column and code of each error among them.
CalcArgument = tuple[Any, str, list[tuple[int, int, str]]]


class Server:
    """The child process that runs `addin.calc.server`, started on first use."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process: Any = None
        self.not_before = 0.0

    def ask(self, name: str, arguments: list[CalcArgument], dates_shifted: bool) -> Any:
        """Return the function's rows, or None on failure. A dead process is restarted once."""
        if time.monotonic() < self.not_before:
            return None
        request = pickle.dumps((name, arguments, dates_shifted), PICKLE_PROTOCOL)
        reply = (self.process and self._attempt(request)) or self._attempt(request)
        if not reply:
            self.not_before = time.monotonic() + SECONDS_BETWEEN_FAILED_STARTS
        return reply

    def _attempt(self, request: bytes) -> Any:
        try:
            self.process = self.process or subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self.process.stdin.write(request)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            if self.process:
                self.process.kill()
                self.process.wait()
            self.process = None
            return None


class Functions(unohelper.Base, XFunctions, XServiceInfo):
    """The UNO service that Calc calls, with one method for each worksheet function."""

    def __init__(self, context: Any) -> None:
        settings = json.loads(Path(__file__).with_name("settings.json").read_text())
        self.server = Server(settings["command"])
        for method, name in settings["functions"].items():
            setattr(self, method, partial(self._calculate, name))

    def _calculate(self, name: str, document: Any, *arguments: Any) -> Any:
        given = [_from_calc(argument) for argument in arguments]
        sent = [_with_usual_dates(document, *each) for each in zip(arguments, given, strict=True)]
        rows = self.server.ask(name, sent, sent != given)
        if rows is None:
            rows = [[UNREACHABLE if name == "COST_WHY" else {"error": "#N/A"}]]
        return tuple(tuple(_to_calc(cell) for cell in row) for row in rows)

    def getImplementationName(self) -> str:
        return SERVICE

    def getSupportedServiceNames(self) -> tuple[str, ...]:
        return SERVICE, "com.sun.star.sheet.AddIn"

    def supportsService(self, name: str) -> bool:
        return name in self.getSupportedServiceNames()


def _from_calc(argument: Any) -> CalcArgument:
    if not hasattr(argument, "getDataArray"):
        is_whole = isinstance(argument, tuple) and len(argument) >= WHOLE_COLUMN
        return _without_blank_end(argument) if is_whole else argument, "", []
    cells = _used_part(argument)
    rows = cells.getDataArray()
    errors = [
        (top, left, _error_code(cells.getCellByPosition(left, top)))
        for top, row in enumerate(rows)
        if None in row
        for left, cell in enumerate(row)
        if cell is None
    ]
    return rows, cells.AbsoluteName, errors


def _with_usual_dates(document: Any, argument: Any, given: CalcArgument) -> CalcArgument:
    """Move a range's dates to the 1900 date system, if the workbook counts from another day."""
    values, address, errors = given
    if not address:
        return given
    epoch = document.NullDate
    shift = (date(epoch.Year, epoch.Month, epoch.Day) - USUAL_EPOCH).days
    if not shift:
        return given
    rows, corner = [list(row) for row in values], argument.RangeAddress
    for block in _used_part(argument).CellFormatRanges:
        if document.NumberFormats.getByKey(block.NumberFormat).Type & DATE:
            where = block.RangeAddress
            columns = range(where.StartColumn, where.EndColumn + 1)
            for top, left in product(range(where.StartRow, where.EndRow + 1), columns):
                row, column = rows[top - corner.StartRow], left - corner.StartColumn
                if isinstance(row[column], float):
                    row[column] += shift
    return tuple(map(tuple, rows)), address, errors


def _used_part(cells: Any) -> Any:
    """Trim whole columns to the sheet's last used row."""
    where = cells.getRangeAddress()
    if where.StartRow > 0 or where.EndRow + 1 < WHOLE_COLUMN:
        return cells
    cursor = cells.Spreadsheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    last = cursor.getRangeAddress().EndRow
    return cells.getCellRangeByPosition(0, 0, where.EndColumn - where.StartColumn, last)


def _without_blank_end(rows: tuple[Any, ...]) -> tuple[Any, ...]:
    end, blank = len(rows), ("",) * len(rows[0])
    while end > 1 and rows[end - 1] == blank:
        end -= 1
    return rows[:end]


def _error_code(cell: Any) -> str:
    number = cell.getError()
    return ERROR_CODES.get(number, f"Err:{number}")


def _to_calc(cell: Any) -> Any:
    if isinstance(cell, dict):
        # Calc's errors are NaNs that carry the error's number.
        number = ERROR_NUMBERS.get(cell["error"], ERROR_NUMBERS["#VALUE!"])
        return struct.unpack("<d", struct.pack("<Q", 0x7FF8_0000_0000_0000 | number))[0]
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else float(cell)


g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(Functions, SERVICE, (SERVICE, "com.sun.star.sheet.AddIn"))
