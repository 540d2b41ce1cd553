"""Worksheet function arguments: checks a formula's cells and converts them to Python values."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyengine import InputError
from pyengine.core import read_level
from pyengine.table import (
    PERCENT,
    Cell,
    CellError,
    Range,
    cell_address,
    cell_text,
    is_blank,
    parse_number,
    parse_range,
    to_cell,
)

# Calc passes a single blank cell as 0, so its server replaces every single 0 with this.
ZERO_OR_BLANK = CellError(
    "#VALUE!",
    "is blank or 0, which Calc does not tell apart. Fill it in, or for a true zero write {0} or "
    "refer to the cell as a range, such as B2:B2",
)


@dataclass(frozen=True)
class Kind:
    """An argument's type. `read(name, cells)` returns its value, or raises InputError."""

    read: Callable[[str, Range], Any]
    numeric: bool = False  # 0 is a valid value, so ZERO_OR_BLANK is ambiguous and is an error
    reference: bool = False  # Calc passes a cell range, with its blanks, errors and address


@dataclass(frozen=True)
class Argument:
    """One parameter of a worksheet function. `help` is shown in the function wizard."""

    name: str
    kind: Kind
    help: str
    optional: bool = False
    default: Any = None

    def read(self, given: Range) -> Any:
        """Convert the cells to a value. A blank optional argument gives its default."""
        if self.kind is AS_GIVEN or not is_one_cell(given):
            return self.kind.read(self.name, given)
        cell = given.rows[0][0]
        if cell is ZERO_OR_BLANK and self.kind.numeric:
            raise InputError(f"{describe_argument(self.name, given)} {ZERO_OR_BLANK.reason}.")
        if cell is ZERO_OR_BLANK or is_blank(cell):
            if self.optional:
                return self.default
            if not self.kind.reference:
                raise InputError(f"{describe_argument(self.name, given)} is blank. {self.help}")
        return self.kind.read(self.name, given)


def is_one_cell(given: Range) -> bool:
    """Return whether the range is a single cell or value."""
    return len(given.rows) == 1 and len(given.rows[0]) == 1


def filled_rows(given: Range) -> int:
    """Count the rows that are not entirely blank."""
    return sum(not all(map(is_blank, row)) for row in given.rows)


def describe_argument(name: str, given: Range) -> str:
    """Return the subject of a message, such as "The budget argument (Inputs!B2)"."""
    area = parse_range(given.address)
    if area is None:
        return f"The {name} argument"
    place = cell_address(area.sheet, area.top, area.left) if is_one_cell(given) else area
    return f"The {name} argument ({place})"


def cell_along(name: str, address: str, step: int) -> str:
    """Return the address of the cell at zero-based `step` in a one-row or one-column argument."""
    area = parse_range(address)
    if area is None:
        return f"Cell {step + 1} of the {name}"
    if area.left == area.right:
        return cell_address(area.sheet, area.top + step, area.left)
    return cell_address(area.sheet, area.top, area.left + step)


def as_number(cell: Cell) -> float | None:
    """Return the cell as a finite number, or None. Unambiguous text such as "$460" counts."""
    if isinstance(cell, str):
        written = parse_number(cell) if any(map(str.isdigit, cell)) else None
        if written is None or written.is_ambiguous or written.unit not in ("", PERCENT):
            return None
        return written.value(".")
    if cell is None or isinstance(cell, bool | CellError) or not math.isfinite(cell):
        return None
    return float(cell)


def _one_cell(name: str, given: Range) -> Cell:
    if not is_one_cell(given):
        raise InputError(
            f"{describe_argument(name, given)} must be one cell or value, not a range."
        )
    cell = to_cell(given.rows[0][0])
    if isinstance(cell, CellError):
        raise InputError(f"{describe_argument(name, given)} holds {cell.code}. Fix that cell.")
    return cell


def _text(name: str, given: Range) -> str:
    cell = _one_cell(name, given)
    # A column may be headed by a number, such as 2024.
    return cell if isinstance(cell, str) else cell_text(cell)


def _number(name: str, given: Range) -> float:
    cell = _one_cell(name, given)
    number = as_number(cell)
    if number is None:
        found = f"{'the text ' * isinstance(cell, str)}'{cell_text(cell)}'"
        raise InputError(f"{describe_argument(name, given)} must be a number, not {found}.")
    return number


def _table(name: str, given: Range) -> Range:
    if is_one_cell(given) and not is_blank(given.rows[0][0]):
        raise InputError(
            f"{describe_argument(name, given)} is the single value '{_text(name, given)}'. "
            "Select a range of cells, with its header row."
        )
    return given


def _row(name: str, given: Range) -> Range:
    if len(given.rows) == 1:
        return given
    if len(given.rows[0]) == 1:
        return Range([[row[0] for row in given.rows]], given.address)
    raise InputError(f"{describe_argument(name, given)} must be one row or one column of cells.")


AS_GIVEN = Kind(lambda name, given: given)  # a Range, even of one blank cell
TEXT = Kind(_text)
NUMBER = Kind(_number, numeric=True)
LEVEL = Kind(lambda name, given: read_level(_text(name, given)), numeric=True)  # a percentile
TABLE = Kind(_table, reference=True)  # a Range with a header row
ROW = Kind(_row, reference=True)  # a Range of one row, given as a row or a column
