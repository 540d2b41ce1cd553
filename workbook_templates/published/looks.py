"""How the sheets behind a live workbook are shown and printed."""

from typing import Any

import numpy as np

from workbook_templates import styles
from workbook_templates.styles import Style
from workbook_templates.writing import Sheet

LABEL_WIDTH, NUMBER_WIDTH = 52, 14
PRINTED_COLUMNS, PRINTED_ROWS = 6, 40


def number_style(values: Any) -> Style:
    """Even decimals, unless the numbers are whole, or too large or small for them."""
    numbers = np.asarray(values)
    if numbers.dtype != float:
        return styles.RIGHT
    numbers = numbers[np.isfinite(numbers)]
    is_even = (numbers % 1).any() and 1e-3 <= np.abs(numbers).max() < 100
    return styles.RIGHT | styles.number("0.000000" if is_even else "")


def print_only(sheet: Sheet, rows: int, columns: int, part: str) -> None:
    """The whole would print too small to read, or run to hundreds of pages."""
    sheet.worksheet.print_area(0, 0, rows - 1, columns - 1)
    sheet.worksheet.set_footer(f"&L&F, &A: {part} only&RPage &P of &N")
