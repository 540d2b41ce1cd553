"""Reads a table whose headings are worded as analysts word them, such as "Optimistic ($k)"."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pyengine.errors import InputError
from pyengine.risk.fiscal_calendar import DAYS_IN, MONTHS_IN, time_unit_key
from pyengine.table import (
    PERCENT,
    REMARKS,
    Cell,
    InputRow,
    Source,
    locate_table,
    name_key,
    parse_number,
    read_input_rows,
    refuse_misleading_formats,
)

T = TypeVar("T")
SHARES = ("Probability", "Percent complete")
# Columns whose cells may be formatted as dates or percentages.
_ANY_FORMAT = (
    *SHARES,
    "Start",
    "Finish",
    "Actual start",
    "Actual finish",
    "Profile",
    "Learning slope",
)
_SYNONYMS = {
    "low": "optimistic|best case|minimum|min",
    "likely": "most likely|most probable|mode",
    "high": "pessimistic|worst case|maximum|max",
    "sd": "standard deviation|std dev|stdev",
    "delay": "schedule impact",
    "cost": "cost impact|impact",
}
_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]|(.+?)\s*(%)")


@dataclass(frozen=True)
class TableLayout:
    """A table's title and headings. The first heading locates the header row."""

    title: str
    headings: Sequence[str]
    aliases: Mapping[str, str] = field(default_factory=dict)  # heading -> others, split by "|"
    also_known: Callable[[str], object] = lambda heading: False
    # What its amounts are, which a heading may add: "Low cost". A driver's can be anything.
    measure: str = ""

    @property
    def first_headings(self) -> list[str]:
        """The headings by which the header row is found."""
        first = self.headings[0]
        return [first, *self.aliases.get(first, first).split("|")]

    def read(self, source: Source | None) -> list[InputRow]:
        """Return the non-blank rows of `source`, under this layout's own headings."""
        if source is None:
            return []
        table = locate_table(source, self.first_headings)
        names, taken = list(table.names), set(map(name_key, table.names))
        for index, name in enumerate(names):
            # A second column of the same meaning keeps its heading, and so is refused.
            if (meant := self._meant(name)) and name_key(meant) not in taken:
                names[index] = meant
                taken.add(name_key(meant))
            elif name.lower().removesuffix("s").endswith(REMARKS) and " " in name:
                names[index] = f"Note: {name}"  # such as "Risk owner"
        renamed = replace(table, names=tuple(names), headings=table.names)
        entries = read_input_rows(renamed, self.title, self.headings, self.also_known)
        free = set(map(name_key, _ANY_FORMAT))
        for entry in entries if self.measure else ():
            checked = {name: cell for name, cell in entry.cells.items() if name not in free}
            refuse_misleading_formats(replace(entry, cells=checked))
        for heading in SHARES:
            entries = _with_percent_signs(entries, heading)
        return entries

    def _meant(self, name: str) -> str:
        """Return the heading that `name` stands for, or "" if there is none."""
        if name_key(name) in map(name_key, self.headings):
            return ""
        stem, unit = _split_unit(name)
        if self.also_known(name_key(stem)):
            return stem if unit != PERCENT else ""
        meanings = {_words(heading): heading for heading in self.headings}
        for heading, others in self.aliases.items():
            meanings |= dict.fromkeys(map(_words, others.split("|")), heading)
        words = _words(stem)
        meant = meanings.get(words) or meanings.get(words - {self.measure}, "")
        if meant.lower().startswith("cost") and _is_time(unit) and "cost" not in stem.lower():
            return ""  # in a register, "High (weeks)" is not a cost
        return meant if not unit or (unit == PERCENT) == (meant in SHARES) else ""


def _words(heading: str) -> frozenset[str]:
    text = " ".join(re.findall(r"[^\W_]+|%", heading.lower()))
    for word, others in _SYNONYMS.items():
        text = re.sub(rf"\b({others})\b", word, text)
    return frozenset(text.split())


def _split_unit(heading: str) -> tuple[str, str]:
    """Split off a unit of money or time, or %. Anything else, as in "Low (P10)", is no unit."""
    if not (found := _UNIT.fullmatch(heading)):
        return heading, ""
    stem, unit = filter(None, found.groups())
    is_money = any(unicodedata.category(sign) == "Sc" for sign in unit) or any(
        (number := parse_number(f"1 {word[-3:]}")) and number.currency for word in unit.split()
    )
    return (stem, unit) if is_money or _is_time(unit) or unit == PERCENT else (heading, "")


def _is_time(unit: str) -> bool:
    return time_unit_key(unit) in (*MONTHS_IN, *DAYS_IN, "hour")


def _with_percent_signs(entries: list[InputRow], heading: str) -> list[InputRow]:
    """Read 30 as 30%, if the heading says percent and the column's numbers go above 1."""
    key = name_key(heading)
    bare = {
        entry: entry.number(heading, units=[PERCENT])
        for entry in entries
        if key in entry.cells
        and PERCENT
        not in entry.text(heading) + entry.table.format_at(entry.row, entry.columns[key])
    }
    if max(bare.values(), default=0) <= 1:
        return entries
    if not re.search("%|percent", _as_written(entries[0], key).lower()):
        return entries
    for entry, number in bare.items():
        if 0 < number <= 1:
            raise entry.error(
                heading, f"could be {number:g}% or {number:.0%}. Type it with its % sign."
            )
    return [
        replace(entry, cells={**entry.cells, key: bare[entry] / 100}) if entry in bare else entry
        for entry in entries
    ]


def _as_written(entry: InputRow, column: str) -> str:
    return entry.table.headings[entry.columns[name_key(column)]]


def refuse_two_units(columns: Iterable[tuple[InputRow, str]], expected: str = "") -> None:
    """Raise InputError if the headings of these cells name two units, or not the `expected` one."""
    seen, source = set(), "the time unit"
    for entry, column in columns:
        if (heading := _as_written(entry, column)) not in seen and (
            unit := _split_unit(heading)[1]
        ):
            if not expected:
                expected, source = unit, entry.address(column)
            if time_unit_key(unit) != time_unit_key(expected):
                raise entry.error(
                    column,
                    f"is in {unit}, but {source} is in {expected}. Convert them to one unit.",
                )
        seen.add(heading)


def read_cell(entry: InputRow, column: str, read: Callable[[Cell], T], part: Cell = None) -> T:
    """Return `read` of a cell, or of a `part` of it. Any InputError names the cell."""
    cell = part or entry.required(column)
    try:
        return read(cell)
    except InputError as error:
        raise InputError(f"{entry.address(column)}: {error}") from error
