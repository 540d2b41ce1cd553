"""Converts amounts between dollar years, with the analyst's own index."""

import re
from dataclasses import replace
from itertools import pairwise

from pyengine.errors import InputError
from pyengine.table import Source, locate_table, read_input_rows

_MAX_RATE = 0.25
_STEEP_FALL = 0.6  # ratio to the year before: common in rates, and rare in prices
_RATE_HEADING = re.compile(r"%|percent|\brates?\b", re.IGNORECASE)


def read_index(source: Source) -> dict[float, float]:
    """Return the price index by year, from a table with two columns: year and index."""
    table = locate_table(source, ("Year",))
    if len(table.names) != 2:
        raise InputError("Give the index as two columns under a header: the year, then its index.")
    index: dict[float, float] = {}
    entries = read_input_rows(replace(table, names=("Year", "Index")), "Index", ("Year", "Index"))
    for entry in entries:
        year, value = entry.number("Year"), entry.number("Index")
        if year in index:
            raise entry.error("Year", f"repeats {year:g}. Keep one row for each year.")
        if value <= 0:
            raise entry.error("Index", f"is {value:g}. An index is above zero.")
        index[year] = value
    if not index:
        raise InputError("The index has no years. Select it with its header row.")
    if _are_yearly_rates(table.names[1], [index[year] for year in sorted(index)]):
        raise entries[0].error(
            "Index", "looks like a yearly rate. Compound the rates into an index: 1, 1.03, 1.06."
        )
    return index


def _are_yearly_rates(heading: str, values: list[float]) -> bool:
    """Return whether the values look like yearly rates (0.03, 3 or 1.03) and not an index."""
    least, most = min(values), max(values)
    steepest_fall = min((after / before for before, after in pairwise(values)), default=1)
    says_rate = bool(_RATE_HEADING.search(heading)) and "index" not in heading.lower()
    as_percent = most < 100 * _MAX_RATE and (says_rate or steepest_fall < _STEEP_FALL)
    as_factor = least > 1 and most < 1 + _MAX_RATE and steepest_fall < 1
    return most < _MAX_RATE or as_percent or as_factor


def inflate(amount: float, from_year: float, to_year: float, index: Source) -> float:
    """Convert `amount` from the money of `from_year` to that of `to_year`.

    `index` is a table with a header row and two columns: the year and its price index. A year that
    it lacks raises InputError: none is interpolated or extrapolated.
    """
    values = read_index(index)
    for year in (from_year, to_year):
        if year not in values:
            raise InputError(
                f"The index has no year {year:g}. It runs from {min(values):g} to "
                f"{max(values):g}. Add that year to it."
            )
    return amount * values[to_year] / values[from_year]
