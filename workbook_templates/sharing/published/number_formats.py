"""How the sheets behind a live workbook are shown and printed."""

from typing import Any

import numpy as np

from workbook_templates.writing import styles
from workbook_templates.writing.styles import Style

LABEL_WIDTH, NUMBER_WIDTH = 52, 14
PRINTED_COLUMNS, PRINTED_ROWS = 6, 40
_SAMPLE, _ROUNDING_NOISE = 200, 1e-12


def number_style(values: Any) -> Style:
    """Even decimals, unless the numbers are whole, or too large or small for them."""
    numbers = np.asarray(values)
    if numbers.dtype != float:
        return styles.RIGHT
    sizes = np.abs(numbers[np.isfinite(numbers)][:_SAMPLE])
    would_vanish = (sizes > _ROUNDING_NOISE) & (sizes < 1e-5)
    is_even = (sizes % 1).any() and sizes.max() < 100 and not would_vanish.any()
    return styles.RIGHT | styles.number("0.000000" if is_even else "")
