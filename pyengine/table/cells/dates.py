"""Dates in their usual spellings, as Excel serials."""

import re
from datetime import datetime
from math import isnan, nan
from typing import NamedTuple

from pyengine.core import Flags, Floats
from pyengine.table.cells.numbers import rounded
from pyengine.table.cells.values import normalise_text, serial

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
# 1927 to 2118. A smaller number among dates is a year or a count, not a serial.
EARLIEST_SERIAL, LATEST_SERIAL = 10_000, 80_000
EARLIEST_YEAR, LATEST_YEAR = 1800, 2199

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
_YEAR = r"(?P<year>(?:1[89]|2[01])\d\d)"
_ANY_YEAR = r"(?P<year>(?:1[89]|2[01])?\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_WEEKDAY = r"(?:[a-z]+, |(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* )?"
_TIME = (
    r"(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?P<half>am|pm)? ?(?:z|utc|gmt|[-+]\d\d:?\d\d)?)?"
)
_SPELLINGS = [
    re.compile(spelling + _TIME)
    for spelling in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"(?P<either>\d\d?)[-/](?P<other>\d\d?)[-/]{_ANY_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAME}[-/, ]*{_ANY_YEAR}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}[-/, ]+{_ANY_YEAR}",
        rf"{_NAME}[-/, ]*'?{_ANY_YEAR}",
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_YEAR}[-/](?P<month>\d\d)",
        rf"(?P<month>\d\d?)[-/]{_YEAR}",
        rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
        rf"(?P<quarter>[1-4])q[-/ ]?{_ANY_YEAR}",
        rf"{_YEAR}[-/ ]?q(?P<quarter>[1-4])",
    )
]
_TWO_DIGITS = re.compile(r"\d\d")
_FISCAL_YEAR = re.compile(rf"(?P<mark>fy ?'?)?{_ANY_YEAR}(?: ?[-/] ?(?P<end>\d\d|\d{{4}}))?")


class ParsedDate(NamedTuple):
    """A serial under each order of day and month, NaN where that order gives no date."""

    day_first: float
    month_first: float

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.day_first - self.month_first) > 0

    @property
    def has_one_order(self) -> bool:
        return isnan(self.day_first) or isnan(self.month_first)

    def value(self, order: str) -> float:
        first, second = self if order == DAY_FIRST else reversed(self)
        return second if isnan(first) else first


def parse_date(text: str) -> ParsedDate | None:
    """Parse a date written as text. Return None if it is not one."""
    if len(text) > 45 or not _TWO_DIGITS.search(text):
        return None
    text = normalise_text(text).lower()
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text):
            break
    else:
        return None
    parts = {name: part for name, part in found.groupdict().items() if part}
    if "either" in parts:
        either, other = int(parts["either"]), int(parts["other"])
        written = ParsedDate(_serial(parts, other, either), _serial(parts, either, other))
    else:
        if "quarter" in parts:
            month = 3 * int(parts["quarter"]) - 2
        else:
            month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["month"])
        days = _serial(parts, month, int(parts.get("day", 1)))
        written = ParsedDate(days, days)
    return None if all(map(isnan, written)) else written


def fiscal_year(text: str) -> float | None:
    """Return the year in which a fiscal year ends (2009 for FY09 or 2008-09), or else None."""
    could_be_one = len(text) < 16 and text.lstrip()[:1] in "fF12"
    found = _FISCAL_YEAR.fullmatch(normalise_text(text).lower()) if could_be_one else None
    if not found or not (found["mark"] or (found["end"] and len(found["year"]) == 4)):
        return None
    year = _full_year(found["year"]) + bool(found["end"])
    return float(year) if str(year).endswith(found["end"] or "") else None


def is_year(number: float) -> bool:
    """Return whether a number could be a calendar year."""
    return EARLIEST_YEAR <= number <= LATEST_YEAR and number % 1 == 0


def _full_year(digits: str) -> int:
    year = int(digits)
    return year if year >= 100 else year + (2000 if year < 50 else 1900)


def _serial(parts: dict[str, str], month: int, day: int) -> float:
    year = _full_year(parts["year"])
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    try:
        return rounded(serial(datetime(year, month, day, hour, minute, second)))
    except ValueError:
        return nan


def are_serials(numbers: Floats) -> Flags:
    """Return which numbers are in the range of plausible date serials."""
    return (numbers >= EARLIEST_SERIAL) & (numbers <= LATEST_SERIAL)


def date_order(dates: list[ParsedDate]) -> str:
    """The order that the unambiguous dates show, or "" if they show none or both."""
    day_first = any(isnan(date.month_first) for date in dates)
    month_first = any(isnan(date.day_first) for date in dates)
    return "" if day_first == month_first else DAY_FIRST if day_first else MONTH_FIRST


def is_date_format(number_format: str) -> bool:
    """Return whether an Excel number format shows a date."""
    codes = re.sub(r'"[^"]*"|\[[^]]*]|[\\_*].', "", number_format).lower()
    return "yy" in codes or ("d" in codes and "m" in codes)
