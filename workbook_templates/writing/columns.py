"""Table columns, and estimates of the width that they need."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from pyengine.table import is_date_format
from workbook_templates.writing.styles import Style

WIDEST = 48
MOST_MEASURED = 2000  # cells sampled to fit a width


@dataclass(frozen=True)
class TableColumn:
    """A column to write: its header, cells, style and width in characters."""

    header: str
    cells: Sequence[Any] | np.ndarray
    style: Style = field(default_factory=dict)
    width: float | None = None  # fitted to the cells if not given
    least: float = 8  # the minimum fitted width

    def fitting_width(self) -> float:
        """Return a width that fits the cells, and the header on at most three lines."""
        longest_word = max(map(len, self.header.split()), default=0)
        header = max(longest_word, math.ceil(len(self.header) / 2.5))
        cells = [cell for cell in self.cells[:MOST_MEASURED] if cell is not None]
        shown = self.style.get("num_format", "")
        longest = max((shown_length(cell, shown) for cell in cells), default=0)
        indent = 1.5 * self.style.get("indent", 0)
        return min(WIDEST, max(self.least, 1.05 * header + 1, longest + 1) + indent)


def shown_length(cell: Any, number_format: str) -> int:
    """Estimate how many characters a cell displays in `number_format`."""
    if isinstance(cell, str):
        return len(cell)
    cell = getattr(cell, "value", cell)  # a Formula's stored value
    if not isinstance(cell, int | float | np.number):
        return 8
    if number_format in ("", "General", "@"):
        return len(f"{cell:.11g}")
    digits, extras = _format_width(number_format)
    return digits * len(f"{cell * (100 if '%' in number_format else 1):,.0f}") + extras


@cache
def _format_width(number_format: str) -> tuple[bool, int]:
    """Return whether the format shows the integer part, and how many characters it adds."""
    first = re.sub(r'["\\]|\[[^]$]*]|\[\$|-\w+]|\*.|_', "", number_format.split(";")[0])
    if is_date_format(number_format):
        return False, len(re.sub("mmmm|dddd", "September", first)) + 2
    if "E+" in first:
        return False, len(first) + 1
    return True, len(re.sub("[#,]*0", "", first, count=1))
