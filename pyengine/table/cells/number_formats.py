"""The units that an Excel number format shows and a cell's value lacks: currencies and times."""

import re
from functools import lru_cache

from pyengine.table.cells.currencies import usual_sign
from pyengine.table.cells.dates import is_date_format
from pyengine.table.cells.numbers import parse_number

TIME = "a time"
NOT_IN_HOURS = (
    "is formatted as a time, which formulas take for a number of days. Format it as a number, and "
    "enter 37:30 as 37.5."
)
_PER_DAY = {"h": 24, "m": 24 * 60, "s": 24 * 60 * 60}
_LARGEST_TIME_UNIT = re.compile(r"([hms])(?:]|:[ms])")
_NAMED_CURRENCY = re.compile(r"\[\$([^]-]+)")
_CODES = re.compile(r'\[[^]]*]|[_*].|[-+#0?,.()"\\ ]')


@lru_cache(maxsize=1024)
def unit_of_format(number_format: str) -> str:
    """Return the currency that a number format shows, TIME for a time without a date, or ""."""
    positive = number_format.partition(";")[0]
    if named := _NAMED_CURRENCY.search(positive):
        return usual_sign(named[1].strip())
    if _LARGEST_TIME_UNIT.search(positive.lower()) and not is_date_format(positive):
        return TIME
    written = parse_number(f"1 {_CODES.sub('', positive)}")
    return written.currency if written else ""


def units_per_day(time_format: str) -> int:
    """Return 24 for a time shown in hours, 1,440 for one in minutes, and so on."""
    unit = _LARGEST_TIME_UNIT.search(time_format.lower())
    return _PER_DAY[unit[1] if unit else "h"]
