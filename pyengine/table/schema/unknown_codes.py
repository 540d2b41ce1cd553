"""Numbers that stand for unknown, such as -999, as databases and surveys export them."""

import re

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.table.cells.values import cell_text

_NINES = re.compile(r"-?9{2,}(\.9+)?")
_MIN_OTHERS = 4  # distinct values
_FAR = 10  # times the largest of the others


def find_unknown_codes(values: Floats, counts: Integers, may_be_large: bool) -> list[int]:
    """Return which of a column's distinct values are codes for unknown.

    A code is -1 or all nines, and is set apart from the other values by its sign or its size.
    """
    known = np.isfinite(values) & (counts > 0)
    if known.sum() <= _MIN_OTHERS:
        return []
    codes = []
    for code in (float(values[known].min()), float(values[known].max())):
        holders = known & (values == code)
        others, recurs = values[known & ~holders], counts[holders].sum() > 1
        if len(others) < _MIN_OTHERS or not (code == -1 or _NINES.fullmatch(cell_text(code))):
            continue
        is_far = abs(code) > _FAR * abs(others).max()
        if code == -1:
            is_code = recurs and others.min() > 1  # -1, 0, 1, 2 is a scale
        elif code < 0:
            is_code = is_far or (others.min() >= 0 and (recurs or code <= -999))
        else:
            is_code = may_be_large and is_far and (recurs or code >= 9999)
        codes += np.flatnonzero(holders).tolist() if is_code else []
    return codes
