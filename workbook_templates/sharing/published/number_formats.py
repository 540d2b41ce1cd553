"""Widths, number formats and print limits for a live workbook's calculation sheets."""

from typing import Any

import numpy as np

from workbook_templates.writing import Style, styles

LABEL_WIDTH, NUMBER_WIDTH = 52, 14
PRINTED_COLUMNS, PRINTED_ROWS = 6, 40
_SAMPLE, _ROUNDING_NOISE = 200, 1e-12


def number_style(values: Any) -> Style:
    """Return a style with six decimals, or General for whole, very large or very small numbers."""
    numbers = np.asarray(values)
    if numbers.dtype != float:
        return styles.RIGHT
    sizes = np.abs(numbers[np.isfinite(numbers)][:_SAMPLE])
    would_vanish = (sizes > _ROUNDING_NOISE) & (sizes < 1e-5)
    is_even = (sizes % 1).any() and sizes.max() < 100 and not would_vanish.any()
    return styles.RIGHT | styles.number("0.000000" if is_even else "")
