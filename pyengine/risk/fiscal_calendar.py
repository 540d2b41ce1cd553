"""Converts between dates, fiscal years, and times from the project's start.

A day is a spreadsheet's serial number. Fiscal year 2027 runs from 2027.0 to 2028.0, in twelve equal
months, and is named for the calendar year in which it ends.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyengine.core import Floats
from pyengine.errors import InputError
from pyengine.table import cell_text, fiscal_year, format_date, match_key, parse_date, to_cell

FIRST_YEAR, LAST_YEAR = 1950, 2200
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
MONTHS_IN, DAYS_IN = {"month": 1, "quarter": 3, "year": 12}, {"day": 1, "week": 7}
_MONTH_NUMBERS = np.arange(12 * (FIRST_YEAR - 1), 12 * (LAST_YEAR + 2))
_FIRST_DAYS = (
    (_MONTH_NUMBERS - 12 * 1970).astype("datetime64[M]") - np.datetime64("1899-12-30")
).astype(float)


class SettingError(InputError):
    """A setting is missing or unusable. Its label lets a workbook name the cell."""

    def __init__(self, message: str, label: str = "") -> None:
        super().__init__(message)
        self.label = label


def read_date(given: object, is_end: bool = False) -> float:
    """Return a fiscal year such as 2027 or "FY27" as that year, and a date as its day.

    A month such as "Mar 2027" is its first day or, if `is_end`, its last.
    """
    cell = to_cell(given)
    if isinstance(cell, str):
        if year := int(cell) if cell.strip().isdecimal() else fiscal_year(cell):
            cell = year
        elif written := parse_date(cell):
            if written.is_ambiguous:
                either = " or ".join(map(format_date, written))
                raise InputError(f"'{cell}' could be {either}. Write the one that you mean.")
            fields = re.findall(r"\d+|[a-z]+", cell.lower())
            if "q" in fields:
                raise InputError(f"'{cell}' could be a fiscal or a calendar quarter. Give a month.")
            cell = written.value("")
            if is_end and len(fields) == 2:
                cell = float(_days(_months(cell) + 1)) - 1
    number = int(cell) if isinstance(cell, int | float) and abs(cell) < _FIRST_DAYS[-12] else 0
    if number >= _FIRST_DAYS[12] or (number == cell and FIRST_YEAR <= number <= LAST_YEAR):
        return float(number)
    raise InputError(
        f"'{cell_text(cell)}' is not a fiscal year or a date. Enter one such as 2027 or 2027-03-31."
    )


def read_end_date(given: object) -> float:
    """Return a finish, a deadline or a status date, as `read_date` does."""
    return read_date(given, is_end=True)


def read_year(given: object) -> int:
    """Return a fiscal year typed as 2027 or "FY27"."""
    if (year := read_date(given)) > LAST_YEAR:
        raise InputError(f"{format_date(year)} is a date. Enter a fiscal year, such as 2027.")
    return int(year)


def date_text(date: float) -> str:
    """Return what `read_date` gave, as a year or an ISO date."""
    return format_date(date) if date > LAST_YEAR else cell_text(date)


def read_month(given: object) -> int:
    """Return the number of a month that is given as 10, "Oct" or "October"."""
    typed = match_key(to_cell(given))
    for number, name in enumerate(MONTHS, 1):
        if typed in (str(number), name.lower(), name.lower()[:3]):
            return number
    raise InputError(f"'{typed}' is not a month. Enter its name, or a number from 1 to 12.")


def time_unit_key(unit: str) -> str:
    """Return "month" for "Months"."""
    return match_key(unit).removesuffix("s")


@dataclass(frozen=True)
class Calendar:
    """The fiscal year and the project's dates. Its dates are as `read_date` returns them."""

    first_month: int
    time_unit: str
    start_date: float | None
    status_date: float | None

    def days(self, date: float) -> tuple[float, float]:
        """Return the first day of a date or a fiscal year, and the day after its last."""
        if date > LAST_YEAR:
            return date, date + 1
        first, after = _days(12 * np.array([date, date + 1]) - self._lead)
        return first, after

    def edge(self, given: object, is_end: bool) -> float:
        """Return the first day of a typed date, month or year or, if `is_end`, the day after it."""
        return self.days(read_date(given, is_end))[is_end]

    def year_at(self, day: Floats | float) -> Any:
        """Return the fiscal year, with its fraction, at the start of a day."""
        return (_months(day) + self._lead) / 12

    def year_after(self, time: Floats | float) -> Any:
        """Return the fiscal year, with its fraction, at a time from the start."""
        if months := MONTHS_IN.get(self._unit):
            return (_months(self._start) + self._lead + months * np.asarray(time)) / 12
        return self.year_at(self._start + DAYS_IN[self._unit] * np.asarray(time))

    def last_day(self, time: float) -> float:
        """Return the day on which work finishes, if it takes `time` from the start."""
        if months := MONTHS_IN.get(self._unit):
            end = _days(_months(self._start) + months * time)
        else:
            end = self._start + DAYS_IN[self._unit] * time
        return max(self._start, float(np.ceil(end - 1e-6)) - 1)

    def time_until(self, day: float) -> float:
        """Return the time from the project's start to the start of a day."""
        if months := MONTHS_IN.get(self._unit):
            return float(_months(day) - _months(self._start)) / months
        return (day - self._start) / DAYS_IN[self._unit]

    @cached_property
    def status_year(self) -> float | None:
        """The fiscal year, with its fraction, at the end of the status date."""
        return self.status_date and float(self.year_at(self.days(self.status_date)[1]))

    @cached_property
    def _lead(self) -> int:
        """The months by which a fiscal year starts before the calendar year of its name."""
        return (13 - self.first_month) % 12

    @cached_property
    def _start(self) -> float:
        if self.start_date is None:
            raise SettingError(
                "The schedule has no start date. Give one, so that its tasks have dates.",
                "Start date",
            )
        return self.days(self.start_date)[0]

    @cached_property
    def _unit(self) -> str:
        if (unit := time_unit_key(self.time_unit)) not in MONTHS_IN | DAYS_IN:
            raise SettingError(
                f"The time unit is '{self.time_unit}', which cannot be turned into dates. Use days "
                "(counting every day), weeks, months, quarters or years.",
                "Time unit",
            )
        return unit


def _months(day: Floats | float) -> Any:
    return np.interp(day, _FIRST_DAYS, _MONTH_NUMBERS)


def _days(months: Floats | float) -> Any:
    return np.interp(months, _MONTH_NUMBERS, _FIRST_DAYS)
