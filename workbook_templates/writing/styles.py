"""Colours, styles and number formats.

A style is a dict of XlsxWriter format properties. Combine styles with |.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyengine.table import DATE_FORMAT, is_date_format

Style = dict[str, Any]

GREEN = "#1F5C4A"
PALE_GREEN = "#E7F1EC"
SLATE = "#44546A"
GREY = "#6B7280"
PALE_GREY = "#E3E5E8"
RULE = "#CFD4DA"
AMBER = "#B45309"

TEXT: Style = {"valign": "vcenter"}
WRAPPED = TEXT | {"text_wrap": True}
TITLE = TEXT | {"bold": True, "font_size": 16, "font_color": GREEN}
HEADING = TEXT | {"bold": True, "font_size": 12, "font_color": GREEN}
LABEL = TEXT | {"bold": True}
HELP = WRAPPED | {"font_color": GREY}
CAUTION = WRAPPED | {"font_color": AMBER}
BANNER = WRAPPED | {"bold": True, "font_color": GREEN, "bg_color": PALE_GREEN, "indent": 1}
LEFT: Style = {"align": "left", "indent": 1}
RIGHT: Style = {"align": "right", "indent": 1}

HEADER = WRAPPED | {"bold": True, "font_color": "#FFFFFF", "bg_color": GREEN}
INPUT_HEADER = HEADER | {"bg_color": SLATE}
BODY = TEXT | {"bottom": 1, "bottom_color": RULE}
YELLOW_BOX: Style = {"bg_color": "#FFFBE6", "border": 1, "border_color": RULE}
INPUT = TEXT | YELLOW_BOX | {"font_color": "#1D4ED8", "locked": False}
RESULT = BODY | {"bg_color": PALE_GREEN}
PROSE = LEFT | {"text_wrap": True}
NOTE = PROSE | {"font_size": 9}

# Formats that follow the reader's regional settings, by the codes that openpyxl gives their ids.
BUILT_IN_FORMATS = {
    "mm-dd-yy": 14,
    "m/d/yy h:mm": 22,
    r'_("$"* #,##0.00_)_("$"* \(#,##0.00\)_("$"* "-"??_)_(@_)': 44,
}

# For conditional formats.
GREYED_OUT: Style = {"font_color": "#A3A8B0", "bg_color": PALE_GREY}
FLAGGED: Style = {"font_color": AMBER, "bg_color": "#FDE9CF"}


def number(number_format: str) -> Style:
    """Return a style with this number format, or an empty style if it is ""."""
    return {"num_format": number_format} if number_format else {}


def of_kind(kind: str, number_format: str = "") -> Style:
    """Return the style for a column whose type on the Columns sheet is `kind`."""
    if kind == "date":
        return RIGHT | number(number_format if is_date_format(number_format) else DATE_FORMAT)
    return (RIGHT if kind == "number" else LEFT) | number(number_format)


def useful_decimals(values: ArrayLike) -> int:
    """Return the decimals that show the lower quartile of the values to 3 significant digits."""
    sizes = np.abs(np.asarray(values, dtype=float))
    sizes = sizes[(sizes > 0) & np.isfinite(sizes)]
    return max(0, 2 - math.floor(math.log10(np.quantile(sizes, 0.25)))) if len(sizes) else 0


def driver_format(values: ArrayLike) -> str:
    """Return a number format for a driver's values: no needless decimals, no comma in a year."""
    numbers = np.asarray(values, dtype=float)
    most = max(2, useful_decimals(numbers))
    decimals = next((n for n in range(most) if (numbers.round(n) == numbers).all()), most)
    whole = "#,##0" if np.abs(numbers).max(initial=0) >= 10_000 else "0"
    return f"{whole}.{'0' * decimals}".rstrip(".")


def amount_format(own_format: str, values: ArrayLike) -> str:
    """Return the target's own number format or, if it has none, one that suits its values."""
    if own_format not in ("", "General", "@"):
        return own_format
    return f"#,##0.{'0' * useful_decimals(values)}".rstrip(".")


def as_text(value: float, number_format: str) -> str:
    """Format a number as text. Only simple formats work, such as #,##0.00 or 0.0%."""
    decimals = number_format.partition(".")[2].count("0")
    return f"{value:,.{decimals}{'%' if '%' in number_format else 'f'}}"
