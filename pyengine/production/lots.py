"""Reads tables of lots: a programme's past lots, a buy schedule, and analogous programmes."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.errors import InputError
from pyengine.production.learning import MAX_UNITS
from pyengine.table import (
    Cell,
    InputRow,
    Source,
    fiscal_year,
    is_total_label,
    match_key,
    read_input_rows,
)

MAX_LOTS = 200  # of one programme or one buy
_COSTS = ("Lot cost", "Average unit cost")
_BUY_HEADINGS = ("Quantity", "First unit", "Last unit", "Fiscal year", "Lot", "Programme", *_COSTS)
LOT_HEADINGS = (*_BUY_HEADINGS, "Exclude")
_NOT_EXCLUDED = ("", "no", "n", "none", "false", "0")
_ROUNDING = 0.05  # how far a rounded unit cost may be from the lot's cost over its quantity


@dataclass(frozen=True)
class Lot:
    """One lot. `cost` is the whole lot's, or NaN if it was not given."""

    first: int
    last: int
    cost: float
    year: int | None
    excluded: bool
    entry: InputRow

    @property
    def quantity(self) -> int:
        return self.last - self.first + 1

    @property
    def name(self) -> str:
        """The lot's label or, without one, its units."""
        units = f"Unit {self.first}" if self.quantity == 1 else f"Units {self.first} to {self.last}"
        return self.entry.text("Lot") or units


def unit_ranges(lots: Sequence[Lot]) -> tuple[Floats, Floats]:
    """Return the lots' first units and last units."""
    return np.array([lot.first for lot in lots], float), np.array([lot.last for lot in lots], float)


def lot_numbers(lots: Sequence[Lot]) -> Integers:
    """Number lots from 1. Units that no lot holds count as lots of their neighbours' size."""
    skipped = [(b.first - a.last - 1) * 2 / (a.quantity + b.quantity) for a, b in pairwise(lots)]
    return np.cumsum(1 + np.round([0, *skipped]).astype(int))[: len(lots)]


def read_lots(source: Source | None, prior_units: int = 0) -> list[Lot]:
    """Return one programme's past lots in order of production, with those that are excluded."""
    entries = read_input_rows(source, "Lots", LOT_HEADINGS)
    return _programme(entries, prior_units, f"there are {prior_units:,} prior units")


def read_buy(source: Source, built: int) -> list[Lot]:
    """Return the lots to buy in order of production. They follow the `built` units."""
    entries = read_input_rows(source, "Buy", _BUY_HEADINGS)
    lots = _programme(entries, built, f"{built:,} units are already built", needs_cost=False)
    if not lots:
        raise InputError("The buy has no lots. Give each a Quantity, or a First and a Last unit.")
    return lots


def read_analogues(source: Source | None) -> dict[str, list[Lot]]:
    """Return each analogous programme's lots, without the excluded ones, by `match_key`."""
    entries = defaultdict(list)
    for entry in read_input_rows(source, "Analogues", ("Programme", *LOT_HEADINGS)):
        entries[match_key(entry.required("Programme"))].append(entry)
    return {
        name: [lot for lot in _programme(rows, 0, "") if not lot.excluded]
        for name, rows in entries.items()
    }


def copy_lots(source: Source, title: str) -> list[dict[str, Cell]]:
    """Return each row's filled cells by heading, with numbers parsed, to fill in a workbook."""

    def cell(entry: InputRow, heading: str) -> Cell:
        with suppress(InputError):  # text stays, as in an excluded lot's cost
            if heading not in ("Lot", "Programme", "Exclude"):
                return entry.number(heading)
        return entry.cell(heading)

    return [
        {heading: cell(entry, heading) for heading in LOT_HEADINGS if entry.text(heading)}
        for entry in read_input_rows(source, title, LOT_HEADINGS)
    ]


def _programme(
    entries: list[InputRow], built: int, why_built: str, needs_cost: bool = True
) -> list[Lot]:
    """Number a programme's units. A lot with only a quantity follows the one before it."""
    if len(entries) > MAX_LOTS:
        raise entries[MAX_LOTS].error("Lot", f"is past the {MAX_LOTS} lots a programme can have.")
    _refuse_other_rows(entries)
    entries, years = _by_label(entries), {entry: _year(entry) for entry in entries}
    if None not in years.values():
        entries = sorted(entries, key=lambda entry: years[entry] or 0)
    elif any(years.values()):
        for entry in entries:
            if years[entry] is None and not entry.text("First unit"):
                raise entry.error("Fiscal year", "is blank. Give every lot a year, or none.")
    lots: list[Lot] = []
    for entry in entries:
        first, last = _units(entry, lots[-1].last if lots else built)
        excluded = match_key(entry.text("Exclude")) not in _NOT_EXCLUDED
        if last < first:  # a year in which nothing was bought
            if not excluded and any(entry.text(name) and entry.number(name) for name in _COSTS):
                raise entry.error("Quantity", "is 0, with a cost. Move that to the lot it bought.")
            continue
        if first <= built:
            raise entry.error(
                "First unit", f"is {first}, but {why_built}. Number from {built + 1:,} on."
            )
        cost = _cost(entry, last - first + 1, needs_cost and not excluded)
        lots.append(Lot(first, last, cost, years[entry], excluded, entry))
    _refuse_sum(lots)
    lots.sort(key=lambda lot: lot.first)
    for earlier, later in pairwise(lot for lot in lots if not lot.excluded):
        if later.first <= earlier.last:
            raise later.entry.error(
                "First unit",
                f"overlaps the lot that ends at {earlier.entry.address('Last unit')}. Give one "
                "programme.",
            )
    return lots


def _by_label(entries: list[InputRow]) -> list[InputRow]:
    """Sort lots whose labels count them, such as Lot 1 and Lot 2, but not FY99 and FY00."""
    labels = [re.fullmatch(r"(\D*)(\d{1,9})", match_key(entry.text("Lot"))) for entry in entries]
    if len({label and label[1] for label in labels}) != 1 or not labels[0]:
        return entries
    numbers = [int(label[2]) for label in labels if label]
    if max(numbers) - min(numbers) > 2 * len(numbers):
        return entries
    return [entries[row] for row in np.argsort(numbers, kind="stable")]


def refuse_earlier_years(buy: Sequence[Lot], past: Sequence[Lot]) -> None:
    """Refuse a buy that starts before the last past lot, since it may list past lots again."""
    latest, first = max((lot.year or 0 for lot in past), default=0), buy[0]
    if first.year and first.year < latest and not first.entry.text("First unit"):
        raise first.entry.error(
            "Fiscal year", f"is before {latest}, the last past lot's year. List only future lots."
        )


def _refuse_other_rows(entries: list[InputRow]) -> None:
    named = [entry for entry in entries if entry.text("Programme")]
    for entry in named:
        if match_key(entry.text("Programme")) != match_key(named[0].text("Programme")):
            raise entry.error("Programme", "is a second programme. Give the others as analogues.")
    for entry in entries:
        if is_total_label(entry.text("Lot")):
            raise entry.error("Lot", "is a total, which would count as a lot. Leave that row out.")


def _refuse_sum(lots: list[Lot]) -> None:
    """Refuse a last row that adds up the others, whatever its label."""
    if len(lots) < 3 or lots[-1].excluded:
        return
    *others, last = lots
    adds_costs = math.isclose(last.cost, sum(lot.cost for lot in others), rel_tol=1e-4)
    adds_units = last.quantity == sum(lot.quantity for lot in others)
    if adds_units and adds_costs and not last.entry.text("First unit"):
        raise last.entry.error(
            "Quantity", "is the sum of the rows above. Leave a total out, or give its First unit."
        )


def _year(entry: InputRow) -> int | None:
    if not (text := entry.text("Fiscal year")):
        return None
    year = int(text) if text.isdecimal() else fiscal_year(text) or 0
    if not 1000 <= year < 3000:
        raise entry.error("Fiscal year", f"holds '{text}'. Enter a year, such as 2027 or FY27.")
    return int(year)


def _whole(entry: InputRow, column: str, least: int) -> int:
    number = entry.number(column)
    if number % 1 or not least <= number <= MAX_UNITS:
        raise entry.error(
            column, f"is {number:g}. Give a whole number from {least:,} to {MAX_UNITS:,}."
        )
    return int(number)


def _units(entry: InputRow, built: int) -> tuple[int, int]:
    first = _whole(entry, "First unit", 1) if entry.text("First unit") else None
    if not entry.text("Last unit"):
        first = first or built + 1
        return first, first + _whole(entry, "Quantity", 0) - 1
    if not entry.text("Quantity"):
        first = first or built + 1
        return first, _whole(entry, "Last unit", first)
    quantity = _whole(entry, "Quantity", 1)
    last = _whole(entry, "Last unit", first or quantity)
    if first and last - first + 1 != quantity:
        raise entry.error(
            "Quantity",
            f"is {quantity}, but units {first} to {last} are {last - first + 1}. Fix one.",
        )
    return last - quantity + 1, last


def _cost(entry: InputRow, quantity: int, required: bool) -> float:
    if not required:
        return math.nan
    costs = []
    for column in [name for name in _COSTS if entry.text(name)] or _COSTS[:1]:
        if (cost := entry.number(column)) <= 0:
            raise entry.error(column, f"is {cost:g}. Give a cost above zero, or fill in Exclude.")
        costs.append(cost if column == _COSTS[0] else cost * quantity)
    if not math.isclose(costs[0], costs[-1], rel_tol=_ROUNDING):
        raise entry.error(
            _COSTS[1], f"makes the lot cost {costs[1]:g}, not {costs[0]:g}. Fix or clear one."
        )
    return costs[0]


def has_cost(lot: Lot) -> bool:
    """Return whether a cost was typed in the lot's row."""
    return any(map(lot.entry.text, _COSTS))
