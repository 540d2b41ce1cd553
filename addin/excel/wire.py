"""The protocol between the VBA and the server: the launch command, requests and replies."""

from typing import Any

from addin.hosts import ISOLATED, serving
from pyengine.table import Cell, CellError

XLWINGS_VERSION = "0.37.8"
SERVER_MODULE = "addin.excel.server"
LAUNCH_ARGUMENTS = f"{' '.join(ISOLATED)} -m {SERVER_MODULE} $(CLSID)"
JOB_ARGUMENTS = f"{' '.join(ISOLATED)} -m addin.excel.jobs"

# Excel's XlCVError numbers. COM carries them added to 0x800A0000, as a signed integer.
ERROR_NUMBERS = {
    "#NULL!": 2000,
    "#DIV/0!": 2007,
    "#VALUE!": 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    "#NUM!": 2036,
    "#N/A": 2042,
    "#GETTING_DATA": 2043,
    "#SPILL!": 2045,
    "#CONNECT!": 2046,
    "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048,
    "#FIELD!": 2049,
    "#CALC!": 2050,
}
_COM_OFFSET = 0x800A0000 - 2**32
_OMITTED = 0x80020004 - 2**32  # DISP_E_PARAMNOTFOUND, an omitted argument that IsMissing missed
_CODES = {_COM_OFFSET + number: code for code, number in ERROR_NUMBERS.items()}


def answer(name: str, dates_shifted: bool, *addresses_and_values: Any) -> list[Any]:
    """Calculate a function. Return the result's height, its width, then its cells row by row.

    The shape is sent because xlwings would flatten a single row or cell.
    """
    addresses = [address or "" for address in addresses_and_values[::2]]
    values = [_from_excel(value) for value in addresses_and_values[1::2]]
    rows = serving.answer(name, values, addresses, dates_shifted)
    return [len(rows), len(rows[0]), *(_to_excel(cell) for row in rows for cell in row)]


def _from_excel(value: Any) -> Any:
    if type(value) is tuple:
        return [_from_excel(each) if type(each) in (int, tuple) else each for each in value]
    if type(value) is int and value == _OMITTED:
        return None
    # Excel's numbers are always doubles, so an integer in COM's error range is an error cell.
    if type(value) is int and value <= _COM_OFFSET + 0xFFFF:
        return CellError(_CODES.get(value, "#VALUE!"))
    return value


def _to_excel(cell: Cell) -> Any:
    if isinstance(cell, CellError):
        # CVErr gives a cell only the seven errors that every Excel has.
        number = ERROR_NUMBERS.get(cell.code, 2015)
        return number if number <= ERROR_NUMBERS["#N/A"] else ERROR_NUMBERS["#VALUE!"]
    # Excel would show an empty variant as 0.
    return "" if cell is None else cell
