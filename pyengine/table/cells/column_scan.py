"""A column parsed once, so that later work is done per distinct cell and not per row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite, nan
from typing import Self

import numpy as np

from pyengine.core import Flags, Floats, Integers
from pyengine.table.cells.dates import ParsedDate, are_serials, fiscal_year, is_year, parse_date
from pyengine.table.cells.numbers import BOOLEAN, parse_number, rounded
from pyengine.table.cells.values import (
    NOT_APPLICABLE_MARKERS,
    Cell,
    cell_text,
    error_in,
    is_blank,
    is_missing_marker,
    match_key,
)

BLANK, MISSING, INAPPLICABLE, ERROR, NUMBER, TEXT = range(6)


@dataclass(frozen=True)
class ColumnScan:
    """A dictionary-encoded column.

    `cells` holds the distinct cells, the first being blank, and `codes` each row's index into it.
    The other fields, and the indices that methods take and return, refer to `cells`.
    """

    codes: Integers
    cells: list[Cell]
    state: Integers
    point: Floats  # the number, if the decimal mark is a point
    comma: Floats
    units: dict[int, str]
    currencies: dict[int, str]
    keys: dict[int, str]  # of the cells that are words
    booleans: list[int]  # TRUE and FALSE, whose numbers are 1 and 0

    def take(self, rows: Integers) -> Self:
        return replace(self, codes=self.codes[rows])

    def blanked(self, rows: Flags) -> Self:
        return replace(self, codes=np.where(rows, 0, self.codes))

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.cells))

    @cached_property
    def row_states(self) -> Integers:
        return self.state[self.codes]

    def present(self, *states: int) -> list[int]:
        """Return the distinct cells in these states that occur in some row."""
        is_wanted = np.array([state in states for state in range(TEXT + 1)])
        return self.occurring(is_wanted[self.state])

    def occurring(self, chosen: Flags) -> list[int]:
        """Return the distinct cells selected by a mask that occur in some row."""
        return (chosen & (self.counts > 0)).nonzero()[0].tolist()

    def numbers(self, decimal: str) -> Floats:
        """Return each distinct cell's number. `decimal` decides only those that are ambiguous."""
        first, second = (self.comma, self.point) if decimal == "," else (self.point, self.comma)
        return np.where(np.isnan(first), second, first)

    def rows_holding(self, chosen: Sequence[int]) -> Integers:
        wanted = np.zeros(len(self.cells), bool)
        wanted[list(chosen)] = True
        return np.flatnonzero(wanted[self.codes])

    def key(self, index: int) -> str:
        return self.keys.get(index) or match_key(self.cells[index])

    @cached_property
    def dates(self) -> dict[int, ParsedDate]:
        """The cells that are dates written as text."""
        # "4Q08" and "3Mar21" can pass for numbers with a unit.
        written = [*self.present(TEXT), *(i for i in self.units if self.counts[i])]
        parsed = ((index, parse_date(str(self.cells[index]))) for index in written)
        return {index: date for index, date in parsed if date}

    def needing_mark(self, mark: str) -> list[int]:
        """Return the distinct numbers that can be parsed only with this decimal mark."""
        otherwise = self.point if mark == "," else self.comma
        return self.occurring((self.state == NUMBER) & np.isnan(otherwise))

    @cached_property
    def decimal_marks(self) -> set[str]:
        return {mark for mark in ".," if self.needing_mark(mark)}


def scan(column: Sequence[Cell], is_money: bool = False) -> ColumnScan:
    """Find a column's distinct cells, and classify and parse each one."""
    distinct = dict.fromkeys((None, *column))
    # As keys, TRUE and 1 are the same.
    if (0 in distinct or 1 in distinct) and bool in set(map(type, column)):
        return scan([cell_text(cell) if isinstance(cell, bool) else cell for cell in column])
    cells: list[Cell] = list(distinct)
    index_of = dict(zip(cells, range(len(cells)), strict=True))
    codes = np.fromiter(map(index_of.__getitem__, column), np.int32, len(column))
    state, point, comma = [NUMBER] * len(cells), [nan] * len(cells), [nan] * len(cells)
    units, currencies, keys, booleans = {}, {}, {}, []
    for index, cell in enumerate(cells):
        if isinstance(cell, (float, int)) and isfinite(cell):
            point[index] = comma[index] = rounded(cell)
        elif isinstance(cell, str) and (written := parse_number(cell, is_money)):
            point[index], comma[index], unit, currency = written
            if unit == BOOLEAN:
                booleans.append(index)
            elif unit:
                units[index] = unit
            if currency:
                currencies[index] = currency
        elif is_blank(cell):
            state[index] = BLANK
        elif error_in(cell):
            state[index] = ERROR
        else:
            keys[index] = match_key(cell)
            state[index] = state_of_text(keys[index])
    symbols = tuple({symbol for symbol in currencies.values() if symbol[0].isalpha()})
    if (
        symbols
        and not is_money
        and any(str(cells[i]).lstrip(" (-").startswith(symbols) for i in keys)
    ):
        return scan(column, is_money=True)  # beside RM 1,500, RM 500 is an amount too
    for index, year in _fiscal_years(keys, point).items():
        state[index], point[index], comma[index] = NUMBER, year, year
    numbers = np.array(point), np.array(comma)
    return ColumnScan(
        codes, cells, np.array(state, np.int8), *numbers, units, currencies, keys, booleans
    )


def _fiscal_years(words: dict[int, str], numbers: list[float]) -> dict[int, float]:
    """Find fiscal years such as FY09, unless the column is mostly dates or amounts."""
    years = {index: year for index, text in words.items() if (year := fiscal_year(text))}
    if not years or are_serials(np.array(numbers)).any():
        return {}
    dates = sum(bool(parse_date(text)) for index, text in words.items() if index not in years)
    amounts = sum(isfinite(number) and not is_year(number) for number in numbers)
    return years if len(years) > dates + amounts else {}


def state_of_text(text_key: str) -> int:
    """Classify text, given its `match_key`, as MISSING, INAPPLICABLE or TEXT."""
    return (
        MISSING
        if is_missing_marker(text_key)
        else INAPPLICABLE
        if text_key in NOT_APPLICABLE_MARKERS
        else TEXT
    )
