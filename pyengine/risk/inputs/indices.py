"""The analyst's price indices, which convert amounts from one year's money to another's."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Real

from pyengine.errors import InputError
from pyengine.risk.fiscal_calendar import read_year
from pyengine.risk.inputs.headings import read_cell
from pyengine.table import (
    REMARKS,
    Cell,
    InputRow,
    Source,
    cell_text,
    locate_table,
    name_key,
    read_input_rows,
)

_YEARS = ("year", "fiscalyear", "fy")
_MAX_RATE = 0.25
_NEAR_BASE = (0.95, 1.15)  # a few years' inflation at most
_STEEP_FALL = 0.6  # ratio to the year before: common in rates, and rare in prices
_RATE_HEADING = re.compile(r"%|percent|\brates?\b", re.IGNORECASE)
_RATE_OR_INDEX_HEADING = re.compile("inflation|escalation", re.IGNORECASE)


@dataclass(frozen=True)
class PriceIndex:
    """One column of an index table."""

    name: str
    values: Mapping[int, float]  # by year

    def lacks(self, year: float) -> str:
        """Return the message for a year that the index does not have."""
        subject = "The index" if name_key(self.name) == "index" else f"The index {self.name}"
        return (
            f"{subject} has no year {year:g}. It runs from {min(self.values)} to "
            f"{max(self.values)}. Add that year to it."
        )

    def at(self, year: float) -> float:
        """Return a year's index. None is interpolated or extrapolated."""
        if year not in self.values:
            raise InputError(self.lacks(year))
        return self.values[int(year)]

    @property
    def is_weighted(self) -> bool:
        """Whether its heading says that it allows for money being spent after its budget year."""
        return "weighted" in re.findall(r"[a-z]+", self.name.lower())


def read_years(
    source: Source | None, title: str, read: Callable[[Cell], int] = read_year
) -> dict[int, InputRow]:
    """Return a table's rows by year, from the column headed Year or else the first.

    A dict or a Series may also map years to values.
    """
    if source is None:
        return {}
    pairs = [*getattr(source, "items", list)()]
    if pairs and all(isinstance(year, Real) for year, _ in pairs):
        source = [["Year", title], *pairs]
    table = locate_table(source, ("Year",))
    names = list(table.names)
    names[next((i for i, name in enumerate(names) if name_key(name) in _YEARS), 0)] = "Year"
    rows: dict[int, InputRow] = {}
    for entry in read_input_rows(replace(table, names=(*names,)), title, ["Year"], lambda _: True):
        if rows.setdefault(year := read_cell(entry, "Year", read), entry) is not entry:
            raise entry.error("Year", f"repeats {year}. Keep one row for each year.")
    return rows


def _year(cell: Cell) -> int:
    """A price index may go back further than the calendar does."""
    return int(text) if re.fullmatch(r"\d{1,4}", text := cell_text(cell)) else read_year(cell)


def read_indices(source: Source | None) -> dict[str, PriceIndex]:
    """Return each filled column of a table of years and price indices, by `name_key`."""
    rows, indices = sorted(read_years(source, "Index", _year).items()), {}
    for key in rows[0][1].columns if rows else ():
        filled = {year: entry for year, entry in rows if key in entry.cells}
        if key == "year" or key.startswith(REMARKS) or not filled:
            continue
        values = {year: entry.number(key) for year, entry in filled.items()}
        for year, value in values.items():
            if value <= 0:
                raise filled[year].error(key, f"is {value:g}. An index is above zero.")
        first = filled[min(filled)]
        name = first.table.names[first.columns[key]]
        if _are_yearly_rates(name, list(values.values())):
            raise first.error(
                key, "looks like a yearly rate. Compound the rates into an index: 1, 1.03, 1.06."
            )
        indices[key] = PriceIndex(name, values)
    return indices


def raw_index(index: PriceIndex, indices: Mapping[str, PriceIndex]) -> PriceIndex | None:
    """Return the raw index: itself, or for "RDT&E weighted" the column "RDT&E" or "RDT&E raw"."""
    alike = (each for each in indices.values() if _subject(each.name) == _subject(index.name))
    return (
        next((each for each in alike if not each.is_weighted), None) if index.is_weighted else index
    )


def _subject(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.lower())) - {"raw", "weighted", "index"}


def from_base_year(
    index: PriceIndex, indices: Mapping[str, PriceIndex], base_year: int
) -> PriceIndex:
    """Return the index as the factor from base-year money to each year's money.

    A weighted index is divided by its raw index in the base year, and not by itself, which would
    cancel the weighting. Without a raw index, it must be relative to the base year already.
    """
    raw = raw_index(index, indices)
    if raw is None and not _NEAR_BASE[0] <= index.at(base_year) <= _NEAR_BASE[1]:
        raise InputError(
            f"The index {index.name} is {index.at(base_year):g} in {base_year}, so it has another "
            "base. Add its raw index, under the same heading without the word weighted."
        )
    base = raw.at(base_year) if raw else 1
    return PriceIndex(index.name, {year: value / base for year, value in index.values.items()})


def _are_yearly_rates(heading: str, values: list[float]) -> bool:
    """Return whether the values look like yearly rates (0.03, 3 or 1.03) and not an index."""
    least, most = min(values), max(values)
    steepest_fall = min((after / before for before, after in pairwise(values)), default=1)
    has_base_year = any(_NEAR_BASE[0] <= value <= _NEAR_BASE[1] for value in values)
    says_rate = "index" not in heading.lower() and bool(
        _RATE_HEADING.search(heading)
        or (_RATE_OR_INDEX_HEADING.search(heading) and not has_base_year)
    )
    is_constant = len(values) > 1 and least == most != 1
    as_percent = most < 100 * _MAX_RATE and (
        says_rate or is_constant or steepest_fall < _STEEP_FALL
    )
    as_factor = least > 1 and most < 1 + _MAX_RATE and steepest_fall < 1
    return most < _MAX_RATE or as_percent or as_factor


def inflate(amount: float, from_year: float, to_year: float, index: Source) -> float:
    """Convert `amount` from the money of `from_year` to that of `to_year`.

    `index` is a table with a header row and two columns: the year and its price index. A year that
    it lacks raises InputError: none is interpolated or extrapolated.
    """
    table = locate_table(index, ("Year",))
    if len(table.names) != 2:
        raise InputError("Give the index as two columns under a header: the year, then its index.")
    for prices in read_indices(table).values():
        return amount * prices.at(to_year) / prices.at(from_year)
    raise InputError("The index has no years. Select it with its header row.")
