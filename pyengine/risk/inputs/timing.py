"""When each element's money is spent, and at which prices."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from pyengine.risk import profiles
from pyengine.risk.fiscal_calendar import Calendar, SettingError, read_year
from pyengine.risk.inputs.codes import Codes
from pyengine.risk.inputs.headings import read_cell
from pyengine.risk.inputs.indices import PriceIndex, from_base_year
from pyengine.risk.inputs.wbs import Element, Wbs, tasks_named_in
from pyengine.table import PERCENT, InputRow, join_names, map_or_refuse, match_key, name_key, quote

PROFILES = ("uniform", "beta", "Rayleigh")
NO_INDEX = "none"
_BETA = re.compile(r"beta(?:\((\d+(?:\.\d+)?)[,;](\d+(?:\.\d+)?)\))?")
_BETA_LIMITS = (0.5, 50)
_ROUNDING = 1.5e-3  # so that three shares of 33.3% pass


@dataclass(frozen=True)
class Timing:
    """A spending profile, and its period: two fiscal years with their fractions, or some tasks."""

    entry: InputRow  # the row that gives the period
    profile: profiles.Profile
    period: tuple[float, float] = (0, 0)
    tasks: tuple[str, ...] = ()


def timing_by_year(entry: InputRow, amounts: Mapping[int, float]) -> Timing:
    """Return the timing that spends in proportion to each fiscal year's amount."""
    years = range(min(amounts), max(amounts) + 1)
    profile = profiles.by_year(np.array([amounts.get(year, 0) for year in years]))
    return Timing(entry, profile, (years.start, years.stop))


def read_timings(wbs: Wbs, tasks: Codes, calendar: Calendar) -> dict[str, Timing]:
    """Return the timing of each element that has one.

    An element with no period or no profile takes its parent's. A factor takes neither, as it
    follows its base, and a rate follows its own tasks.
    """
    timings = map_or_refuse(lambda each: _timing(each, wbs, tasks, calendar), wbs.elements.values())
    return {code: timing for code, timing in zip(wbs.elements, timings, strict=True) if timing}


def _timing(element: Element, wbs: Wbs, tasks: Codes, calendar: Calendar) -> Timing | None:
    ancestors = () if element.is_scaled else element.ancestors
    rows = [element.entry, *(wbs.elements[code].entry for code in ancestors)]
    shaped = next((row for row in rows if row.text("Profile")), rows[0])
    dated = next((row for row in rows if _has_period(row)), None)
    if (profile := _curve(shaped)) is None:
        return timing_by_year(shaped, _shares(shaped, dated or shaped, calendar))
    if dated and dated.text("Tasks"):
        return Timing(dated, profile, tasks=_tasks(dated, tasks))
    if dated:
        return Timing(dated, profile, _period(dated, calendar))
    if element.during:
        return Timing(element.entry, profile, tasks=element.during)
    if element.factor_on and shaped.text("Profile"):
        raise shaped.error(
            "Profile", "has no period, so this factor follows its base. Clear it, or give one."
        )
    return None


def _has_period(entry: InputRow) -> bool:
    return any(map(entry.text, ("Start", "Finish", "Tasks"))) or ":" in entry.text("Profile")


def _tasks(entry: InputRow, tasks: Codes) -> tuple[str, ...]:
    for column in ("Start", "Finish"):
        if entry.text(column):
            raise entry.error(
                column, f"is filled in as well as {entry.address('Tasks')}. Keep one."
            )
    return tasks_named_in(entry, "Tasks", tasks)


def _year_at(entry: InputRow, column: str, calendar: Calendar) -> float:
    day = read_cell(entry, column, lambda cell: calendar.edge(cell, column == "Finish"))
    return float(calendar.year_at(day))


def _period(entry: InputRow, calendar: Calendar) -> tuple[float, float]:
    for column in ("Start", "Finish"):
        if not entry.text(column):
            raise entry.error(
                column, "is blank. Give both Start and Finish, even if they are equal."
            )
    start, end = _year_at(entry, "Start", calendar), _year_at(entry, "Finish", calendar)
    if end <= start:
        raise entry.error("Finish", f"is before {entry.address('Start')}. Put them in order.")
    return start, end


def _curve(entry: InputRow) -> profiles.Profile | None:
    """Return the curve that the row names, or None if it lists shares."""
    name = match_key(entry.cell("Profile"))
    if name in ("", "uniform", "rayleigh"):
        return profiles.rayleigh if name == "rayleigh" else profiles.uniform
    if found := _BETA.fullmatch(name):
        shape, (least, most) = [float(number) for number in found.groups("2")], _BETA_LIMITS
        if not least <= min(shape) <= max(shape) <= most:
            raise entry.error("Profile", f"needs two numbers from {least} to {most}: beta(2, 3).")
        return profiles.beta(*shape)
    if not re.match(r"(fy)?[-.\d]", name):
        raise entry.error(
            "Profile",
            f"holds {quote(entry.cell('Profile'))}. Choose {', '.join(PROFILES)} or beta(2, 3), or "
            "list each year's share: 20%; 50%; 30%.",
        )
    return None


def _shares(entry: InputRow, dated: InputRow, calendar: Calendar) -> dict[int, float]:
    """Read "2027: 40%; 2028: 60%", or "40%; 60%" from the year of Start on the `dated` row."""
    listed = [part.rpartition(":") for part in re.split(r";|,\s|(?<=%),", entry.text("Profile"))]
    parts = [(year.strip(), share.strip()) for year, _, share in listed if share.strip()]
    shares = [entry.number("Profile", share, [PERCENT]) for _, share in parts]
    if min(shares) < 0:
        raise entry.error("Profile", "has a share below zero.")
    if sum(shares) > 2 and PERCENT not in entry.text("Profile"):  # as in 20; 50; 30
        shares = [share / 100 for share in shares]
    if not math.isclose(sum(shares), 1, abs_tol=_ROUNDING):
        raise entry.error("Profile", f"has shares that add up to {sum(shares):.1%}, not 100%.")
    if dated.text("Tasks"):
        raise entry.error(
            "Profile",
            f"has shares by year, which cannot follow {dated.address('Tasks')}. Keep one.",
        )
    if any(year for year, _ in parts):
        years = [read_cell(entry, "Profile", read_year, year or share) for year, share in parts]
        if len(set(years)) < len(years):
            raise entry.error("Profile", "lists a year twice. Keep one share for each.")
    else:
        first = math.floor(_year_at(dated, "Start", calendar))
        years = list(range(first, first + len(parts)))
    for column, year in (("Start", min(years)), ("Finish", max(years))):
        if dated.text(column):
            at = _year_at(dated, column, calendar)
            if year != (math.floor(at) if column == "Start" else math.ceil(at) - 1):
                raise entry.error(
                    "Profile",
                    f"has shares for {min(years)} to {max(years)}, which does not match "
                    f"{dated.address(column)}. Give one share for each year.",
                )
    return dict(zip(years, shares, strict=True))


def read_prices(
    wbs: Wbs, indices: Mapping[str, PriceIndex], base_year: int | None
) -> dict[str, PriceIndex | None]:
    """Return each element's index from the base year, or None if its price is fixed.

    An element that names no index takes its parent's, or the only one. Return {} without an index.
    """
    if indices and base_year is None:
        raise SettingError(
            "There is an index but no base year. Give the year of the plan's money.", "Base year"
        )
    prices: dict[str, PriceIndex | None] = {}
    rebased = cache(lambda key: from_base_year(indices[key], indices, base_year or 0))
    choices = join_names([*(index.name for index in indices.values()), NO_INDEX], 12)
    for code in wbs.order:
        element = wbs.elements[code]
        rows = (wbs.elements[each].entry for each in (code, *element.ancestors))
        if named := next((row for row in rows if row.text("Index")), None):
            key = name_key(named.text("Index"))
            if key != NO_INDEX and key not in indices:
                fix = f"Choose: {choices}." if indices else "Give a table of indices."
                raise named.error(
                    "Index", f"names {quote(named.cell('Index'))}, not an index. {fix}"
                )
            prices[code] = rebased(key) if key in indices else None
        elif parts := element.children or element.factor_on:
            prices[code] = prices[parts[0]]  # needed only when they have nothing left to spend
        elif len(indices) > 1:
            raise element.entry.error("Index", f"is blank. Choose: {choices}.")
        else:
            prices[code] = rebased(*indices) if indices else None
    return prices if indices else {}
