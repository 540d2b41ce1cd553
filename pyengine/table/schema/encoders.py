"""Encoding a column's cells as driver values: fitted on the history, applied to new projects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from pyengine.core import NOT_APPLICABLE, UNKNOWN, UNSEEN, Driver
from pyengine.table.cells.column_scan import INAPPLICABLE, MISSING, state_of_text
from pyengine.table.cells.dates import (
    DAY_FIRST,
    EARLIEST_SERIAL,
    LATEST_SERIAL,
    MONTH_FIRST,
    ParsedDate,
    fiscal_year,
    is_year,
    parse_date,
)
from pyengine.table.cells.numbers import (
    BOOLEAN,
    PERCENT,
    SCALED,
    ParsedNumber,
    is_unit_of,
    parse_number,
    rounded,
    rounded_all,
)
from pyengine.table.cells.ratings import Scale, ranks_on, rating_key
from pyengine.table.cells.table import Table
from pyengine.table.cells.values import (
    Cell,
    cell_text,
    describe_error,
    error_in,
    format_date,
    format_number,
    is_blank,
    join_names,
    match_key,
    quote,
)
from pyengine.table.schema.free_text import words_in

_ANSWERS = {"no": 0.0, "yes": 1.0}
_MANY_ROWS = 20
_MAX_SCALED_RATIO = 2  # times the history's largest


class Encoded(NamedTuple):
    """A cell's value, with any note or problem. Both are worded to follow the cell's address."""

    value: float
    note: str = ""
    problem: str = ""


def _refused(problem: str) -> Encoded:
    return Encoded(UNKNOWN, problem=problem)


@dataclass(frozen=True)
class ColumnEncoder:
    """Converts one column of new projects to driver values, as was done for the history.

    Its fields are saved with the model.
    """

    name: str
    kind: str
    scale: Scale = ()  # the spellings of each rank of a rating, or of each category
    words: tuple[str, ...] = ()
    low: float = 0.0  # the range in the history, of numbers or of ranks
    high: float = 0.0
    unit: str = ""
    currency: str = ""
    convention: str = ""  # the decimal mark, or the order of day and month
    codes: tuple[str, ...] = ()  # match keys of text, or of -999 and the like, among the numbers
    applies_to: tuple[int, ...] = ()  # levels of the selector column; none means all
    slots: tuple[int, ...] = ()  # indices of drivers() in Schema.drivers; none if constant
    is_empty: bool = False
    always_applied: bool = False  # no past project has "does not apply" here
    blank: str = ""  # what a blank means: "none", "unknown", or "" if not stated, which is unknown
    is_used: bool = True  # by the fitted method

    def drivers(self) -> list[Driver]:
        """Return the drivers that this column gives: one, or several for free text."""
        words = [Driver(self.name, "word", (word,)) for word in self.words]
        if self.kind in ("number", "date"):
            return [Driver(self.name, "number", blank=self.blank, is_date=self.kind == "date")]
        if self.kind == "rating":
            return [Driver(self.name, "rating", self.levels, self.blank)]
        category = Driver(self.name, "category", self.levels, self.blank)
        return [category, *words] if self.scale else words

    @property
    def is_needed(self) -> bool:
        """Whether the column can move an estimate, so that new projects must have it."""
        return bool(self.slots) and self.is_used

    def not_levels(self, cells: Sequence[Cell]) -> list[Cell]:
        """Return the distinct cells that are none of this column's levels."""
        others = set(cells).difference(self._exact_levels)
        return [cell for cell in others if match_key(cell) not in self._positions] if others else []

    @property
    def unit_name(self) -> str:
        return "" if self.unit in (PERCENT, SCALED) else self.unit

    @property
    def accepts_booleans(self) -> bool:
        """Whether TRUE and FALSE are valid. In a column of amounts or dates they are not."""
        is_flag = {self.low, self.high} <= {0, 1} and {"0", "1"}.isdisjoint(self.codes)
        return is_flag or self.kind not in ("number", "date")

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(spellings[0] for spellings in self.scale)

    @cached_property
    def _positions(self) -> dict[str, int]:
        if self.kind == "rating":
            return ranks_on(self.scale)
        return {match_key(level): position for position, level in enumerate(self.levels)}

    @cached_property
    def _exact_levels(self) -> dict[Cell, float]:
        """The levels that need no note, by their exact spelling, as a dropdown gives them."""
        if self.kind != "rating":
            return {level: float(position) for position, level in enumerate(self.levels)}
        read = {level: self._read_level(level, match_key(level)) for level in self.levels}
        return {level: float(each.value) for level, each in read.items() if not each.note}

    @cached_property
    def _range_text(self) -> str:
        shown = format_date if self.kind == "date" else format_number
        return f"{shown(self.low)} to {shown(self.high)}"

    @cached_property
    def _numeric_levels(self) -> dict[float, int]:
        """The levels by their numeric value, since a spreadsheet turns the code 007 into 7."""
        numbers = [(parse_number(level), position) for position, level in enumerate(self.levels)]
        return {n.point: position for n, position in reversed(numbers) if n and not n.unit}

    def read_column(
        self, cells: Sequence[Cell], table: Table, selected: Sequence[float]
    ) -> tuple[list[float], dict[int, Encoded]]:
        """Return each row's value and, by row, the cells that have a note or a problem.

        `selected` holds each row's level of the selector column.
        """
        values, unread = self._plain_values(cells)
        remarks = {}
        known: dict[Cell, Encoded] = {}
        for row in unread:
            cell = cell_text(cells[row]) if isinstance(cells[row], bool) else cells[row]
            read = known.get(cell) or known.setdefault(cell, self._read(cell, table))
            values[row] = read.value
            if read.note or read.problem:
                remarks[row] = read
        for row, selector in enumerate(selected if self.applies_to else ()):
            if selector >= 0 and selector not in self.applies_to:
                values[row] = NOT_APPLICABLE
                remarks.pop(row, None)
        return values, remarks

    def _plain_values(self, cells: Sequence[Cell]) -> tuple[list[Any], Sequence[int]]:
        """Encode in one step the known levels or the numbers in range. Also return other rows."""
        low, high = self.low, self.high
        if self.kind not in ("number", "date") or self.is_empty:
            values = list(map(self._exact_levels.get, cells))
        elif len(cells) < _MANY_ROWS:
            values = [rounded(c) if type(c) is float and low <= c <= high else None for c in cells]
        else:
            numbers = np.array([cell if type(cell) is float else UNKNOWN for cell in cells])
            in_range = (low <= numbers) & (numbers <= high)
            return rounded_all(np.where(in_range, numbers, 0)), np.flatnonzero(~in_range).tolist()
        return values, [row for row, v in enumerate(values) if v is None] if None in values else ()

    def _read(self, cell: Cell, table: Table) -> Encoded:
        is_quantity = self.kind in ("number", "date")
        if is_quantity and isinstance(cell, (float, int)) and isfinite(cell):
            return self._check_range(rounded(cell))
        if self.kind == "rating" and cell in self.levels:
            return self._read_level(cell, match_key(cell))
        if is_blank(cell):
            none = Encoded(0.0 if is_quantity else NOT_APPLICABLE)
            return none if self.blank == "none" else self._unknown("is blank")
        if error := error_in(cell):
            return _refused(describe_error(error))
        text = match_key(cell)
        state = state_of_text(text)
        if state == INAPPLICABLE and self.always_applied:
            return self._unknown(f"is {quote(cell)}, which no past project is")
        if state == INAPPLICABLE:
            return Encoded(NOT_APPLICABLE)
        if state == MISSING and text not in self._positions:
            return self._unknown(f"is {quote(cell)}")
        if self.is_empty:
            return self._check_range(UNKNOWN)
        return (
            self._read_quantity(str(cell), table) if is_quantity else self._read_level(cell, text)
        )

    def word_columns(self, cells: Sequence[Cell], levels: list[float]) -> list[Sequence[float]]:
        """The values of a text column's drivers, given what read_column() made of its cells."""
        words = {cell: words_in(cell_text(cell)) for cell in set(cells)}
        rows = [
            (words[cell], level, isfinite(level)) for cell, level in zip(cells, levels, strict=True)
        ]
        columns: list[Sequence[float]] = [levels] if self.scale else []
        return columns + [
            [word in held if known else gap for held, gap, known in rows] for word in self.words
        ]

    def _unknown(self, what: str) -> Encoded:
        return Encoded(UNKNOWN, f"{what}, so it is taken as unknown." if self.is_needed else "")

    def _read_level(self, cell: Cell, text: str) -> Encoded:
        position = self._positions.get(rating_key(text) if self.kind == "rating" else text)
        if position is None and (number := parse_number(cell_text(cell))) and not number.unit:
            position = self._numeric_levels.get(number.point)
        if position is not None:
            if self.kind != "rating" or self.low <= position <= self.high:
                return Encoded(position)
            ends = self.levels[int(self.low)], self.levels[int(self.high)]
            return Encoded(
                position, f"is {quote(cell)}, outside the history ({' to '.join(ends)})."
            )
        if self.kind == "text":
            familiar = not words_in(cell_text(cell)).isdisjoint(self.words)
            return Encoded(UNSEEN, "" if familiar else "has none of the history's commoner words.")
        if self.kind == "rating":
            used = join_names(self.levels[int(self.low) : int(self.high) + 1], 8)
            return Encoded(
                UNKNOWN, f"is {quote(cell)}, not on its scale ({used}): taken as unknown."
            )
        first = [quote(level)[1:-1] for level in self.levels[:5]]
        known = join_names([*first, *self.levels[5:]], 5)
        return Encoded(UNSEEN, f"is {quote(cell)}, which is not in the history ({known}).")

    def _read_quantity(self, text: str, table: Table) -> Encoded:
        number = parse_number(text, is_money=bool(self.currency))
        if number and self._accepts_unit(number):
            return self._read_number(number, table)
        if is_year(self.low) and is_year(self.high) and (year := fiscal_year(text)):
            return self._check_range(year)
        holds_serials = self.low >= EARLIEST_SERIAL and self.high <= LATEST_SERIAL
        if (self.kind == "date" or holds_serials) and (date := parse_date(text)):
            return self._read_date(date, table)
        if match_key(text) in self.codes:
            return self._unknown(f"is the code {quote(text)}")
        if match_key(text) in _ANSWERS and (self.low, self.high) == (0, 1):
            return Encoded(_ANSWERS[match_key(text)])
        if not self.slots:
            return self._check_range(UNKNOWN)
        if number and number.unit == SCALED:
            return _refused(
                f"holds {quote(text)}, but the history only reaches {format_number(self.high)}. "
                "Enter it as a plain number, in the history's unit."
            )
        unit = self.unit_name and f" of {self.unit_name}"
        return _refused(f"holds {quote(text)}. Enter a {self.kind}{unit}, or leave it blank.")

    def _accepts_unit(self, number: ParsedNumber) -> bool:
        """Check the unit. $1.2M far above the history fails, as the column may be in thousands."""
        if number.unit == BOOLEAN:
            return self.accepts_booleans
        if number.unit in ("", self.unit, PERCENT):
            return True
        if not self.unit and is_unit_of(self.name, number.unit):
            return True
        largest = max(abs(self.low), abs(self.high))
        is_near = abs(number.value(self.convention)) <= _MAX_SCALED_RATIO * largest
        return number.unit == SCALED and is_near

    def _read_number(self, number: ParsedNumber, table: Table) -> Encoded:
        if number.currency and self.currency not in ("", number.currency):
            return _refused(f"is in {number.currency}. Convert it to {self.currency}.")
        decimal = self._decimal_mark(number, table) if number.is_ambiguous else "."
        if not decimal:
            either = f"{cell_text(number.point)} or {cell_text(number.comma)}"
            fix = f"Store it as a number{table.or_option('decimal')}"
            return _refused(f"could be {either}. {fix}.")
        return self._check_range(number.value(decimal))

    def _read_date(self, date: ParsedDate, table: Table) -> Encoded:
        order = (table.inferred_date_order or self.convention) if date.is_ambiguous else DAY_FIRST
        if order not in (DAY_FIRST, MONTH_FIRST):
            either = " or ".join(map(format_date, date))
            fix = f"Write the year first{table.or_option('dates')}"
            return _refused(f"could be {either}. {fix}.")
        return self._check_range(date.value(order))

    def _decimal_mark(self, number: ParsedNumber, table: Table) -> str:
        """Return the decimal mark for an ambiguous number, or "" if the evidence conflicts."""
        shown = table.inferred_decimal
        if table.decimal or (shown and table.separator):
            return shown
        if table.separator == ";" or {shown, self.convention} == {".", ","}:
            return ""
        return shown or self.convention or ("" if number.may_be_thousands else ".")

    def _check_range(self, value: float) -> Encoded:
        if self.is_empty:
            return Encoded(value, "is blank throughout the history, so it has no effect.")
        if self.low <= value <= self.high:
            return Encoded(value)
        if value not in (0, 1) and cell_text(value) in self.codes:  # TRUE's key is 1 too
            return self._unknown(f"is the code {cell_text(value)}")
        shown = format_date if self.kind == "date" else format_number
        if not self.slots:
            return Encoded(value, f"has no effect: it is {shown(self.low)} throughout the history.")
        span = self._range_text
        if value < 0 < self.low:
            return _refused(
                f"is {format_number(value)}, but the history runs from {span}. Enter zero or "
                "more, or leave it blank if it is unknown."
            )
        if self.kind == "date" and value < EARLIEST_SERIAL <= self.low:
            return _refused(f"holds {format_number(value)}. Enter a whole date, or leave it blank.")
        return Encoded(value, f"is {shown(value)}, outside the history ({span}).")
