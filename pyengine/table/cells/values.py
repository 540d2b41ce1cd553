"""Single cells: their types, the markers of a missing value, and how text is shown and compared."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class CellError:
    """A spreadsheet error such as #VALUE!, and its cause where that is known."""

    code: str
    reason: str = field(default="", compare=False)


Cell = None | bool | float | str | CellError

UNSAVED = CellError("#UNSAVED!", "a formula that was saved without its value")
MAX_TEXT = 255  # Excel's limit for text in an array that VBA returns
RULE_MARKS = "-_=–—`~"
DATE_FORMAT = "yyyy-mm-dd"
CELL_TYPES = frozenset({type(None), bool, int, float, str, CellError})
DATE_TYPES = (date, np.datetime64)

# Keys, as match_key() makes them. "None" is absent because it is a rating.
MISSING_MARKERS = frozenset(
    {"null", "n/a", "n.a", "na", "nan", "nat", "<na>", "\\n", "tbd", "tbc", "unknown", "missing"}
    | {"notavailable", "notknown", "(blank)", "(null)"}
)
NOT_APPLICABLE_MARKERS = frozenset({"notapplicable", "doesnotapply"})

_ERROR = re.compile(
    r"#(?:N/A|NAME\?|GETTING_DATA|(?:DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT"
    r"|BUSY|UNKNOWN|PYTHON|UNSAVED|ERROR|WERT|BEZUG|ZAHL|VALEUR|NOMBRE)!|NV|#{3,})|Err:\d{3}"
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_DASHES = str.maketrans("‐‑‒–—−", "------")
_BOOLEANS = {"true": "1", "false": "0"}
_EXCEL_EPOCH = datetime(1899, 12, 30)
_FIRST_TRUE_SERIAL = 61  # Excel counts a 29 February 1900 that never was


def serial(moment: date) -> float:
    """Return a date as an Excel serial number."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    days = (moment.replace(tzinfo=None) - _EXCEL_EPOCH) / timedelta(days=1)
    return days - 1 if 1 < days < _FIRST_TRUE_SERIAL else days


def format_date(days: float) -> str:
    """Return an Excel serial number as an ISO date, such as 2024-01-31."""
    try:
        return (_EXCEL_EPOCH + timedelta(days + (0 < days < 60))).date().isoformat()
    except OverflowError:
        return cell_text(days)


def to_cell(value: object) -> Cell:
    """Convert a Python, numpy or pandas value to a `Cell`. Dates become serial numbers."""
    if type(value) in CELL_TYPES:
        return value  # type: ignore[return-value]
    if isinstance(value, np.datetime64):
        return to_cell(value.astype("datetime64[us]").item())
    if isinstance(value, np.floating):
        return float(str(value))  # a float32 0.1 means 0.1
    if isinstance(value, np.generic):
        return to_cell(value.item())
    if isinstance(value, date):
        return serial(value) if value == value else None  # pandas' NaT is a date
    if isinstance(value, time):
        return serial(datetime.combine(_EXCEL_EPOCH, value))
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if isinstance(value, Real | Decimal):
        return float(value)
    return value if isinstance(value, CellError) else str(value)


def to_cells(values: Sequence[Any]) -> Sequence[Cell]:
    """Apply `to_cell` to each value. If none needs it, return the same sequence."""
    return values if CELL_TYPES.issuperset(map(type, values)) else tuple(map(to_cell, values))


def is_blank(cell: Cell) -> bool:
    """Return whether a cell is None, NaN, empty or only spaces."""
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is None or cell != cell


def is_blank_or_rule(cell: Cell) -> bool:
    """Return whether a cell is blank, or is a line drawn with dashes or the like."""
    return not cell.strip().strip(RULE_MARKS + " ") if isinstance(cell, str) else is_blank(cell)


def error_in(cell: Cell) -> CellError | None:
    """Return the error that a cell holds, even as text such as "#N/A", or else None."""
    if isinstance(cell, str):
        return CellError(cell.strip()) if _ERROR.fullmatch(cell.strip()) else None
    if isinstance(cell, float) and not isfinite(cell) and cell == cell:
        return CellError("#NUM!")
    return cell if isinstance(cell, CellError) else None


def describe_error(error: CellError) -> str:
    """Return the rest of a message that starts with the address of an error cell."""
    if error == UNSAVED:
        return f"holds {UNSAVED.reason}. Open the workbook, recalculate it and save it."
    return f"holds the error {error.code}. Fix the cell or clear it."


def cell_text(cell: Cell) -> str:
    """Return a cell as one line of text, with numbers to 15 digits."""
    if isinstance(cell, str):
        return " ".join((cell if cell.isprintable() else _INVISIBLE.sub("", cell)).split())
    if isinstance(cell, CellError):
        return cell.code
    if isinstance(cell, bool):
        return str(cell).upper()
    return "" if cell is None or cell != cell else f"{cell + 0.0:.15g}"


def format_number(number: float) -> str:
    """Format a number for a sentence, as in 12,346 or 0.123457."""
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e15 else f"{number + 0.0:.6g}"


def quote(cell: Cell) -> str:
    """Return a cell's text in quotation marks, cut to 40 characters."""
    text = cell_text(cell)
    return f'"{text}"' if len(text) <= 40 else f'"{text[:39]}…"'


def normalise_text(text: str) -> str:
    """Return text without full-width forms, odd spaces, typographic dashes or invisible marks."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return cell_text(unicodedata.normalize("NFKC", text).translate(_DASHES))


def match_key(cell: Cell) -> str:
    """Return the text by which cells are compared: case, spaces and a final stop are ignored."""
    if isinstance(cell, str):
        text = normalise_text(cell).casefold().replace(" ", "").rstrip(".")
        return _BOOLEANS.get(text, text)
    return cell_text(float(cell) if isinstance(cell, bool) else cell)


def is_missing_marker(text_key: str) -> bool:
    """Return whether a `match_key` stands for a missing value, as "n/a" and "-" do."""
    return text_key in MISSING_MARKERS or not text_key.strip("-?_")


def join_names(names: Sequence[str], most: int = 6) -> str:
    """Join names with commas. Those past the first `most` are only counted."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def pluralise(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def truncate(text: str, limit: int = MAX_TEXT) -> str:
    """Cut text to `limit` characters as Excel counts them, ending it with an ellipsis."""
    # Excel counts UTF-16 units, of which an emoji takes two.
    if 2 * len(text) <= limit:
        return text
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * limit:
        return text
    return units[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
