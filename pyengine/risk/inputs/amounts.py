"""Reads an uncertain amount from a row's Distribution, Low, Most likely, High and so on."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pyengine.core import TAIL
from pyengine.risk import distributions
from pyengine.risk.distributions import Amount, Discrete, Fixed
from pyengine.table import (
    PERCENT,
    Cell,
    InputRow,
    join_names,
    match_key,
    name_key,
    parse_number,
    quote,
)

THREE_POINTS = ("Low", "Most likely", "High")
# A row that names no distribution gets the first that matches its cells. With Mean and SD it must
# name one.
_PARAMETRIC: dict[str, tuple[tuple[str, ...], Callable[..., Amount]]] = {
    "triangular": (THREE_POINTS, distributions.Triangular),
    "pert": (THREE_POINTS, distributions.Pert),
    "uniform": (("Low", "High"), distributions.Uniform),
    "normal": (("Mean", "SD"), distributions.Normal),
    "lognormal": (("Mean", "SD"), distributions.Lognormal),
}
DISTRIBUTIONS = (*_PARAMETRIC, "discrete", "percentiles", "fixed")
_PARTS = (*THREE_POINTS, "Mean", "SD", "Outcomes")
_FACTOR_UNITS = (PERCENT, "x")

ReadNumber = Callable[[InputRow, str, Cell], float]


def read_factor(entry: InputRow, column: str, cell: Cell) -> float:
    """Read a factor such as 0.1, 10% or 1.5x. A bare 1 or more is ambiguous, and is refused."""
    number = entry.number(column, cell, _FACTOR_UNITS)
    typed = match_key(entry.cell(column) if cell is None else cell)
    if abs(number) >= 1 and not typed.endswith(_FACTOR_UNITS):
        raise entry.error(
            column,
            f"holds {number:g}, which as a factor is {number:.0%}. Enter {number:g}% or "
            f"{number / 100:g} for a share, or {number:g}x for a multiple.",
        )
    return number


@dataclass(frozen=True)
class AmountColumns:
    """The columns that give one amount.

    `fixed` is the heading for a fixed amount. If `prefixed`, it also starts the other headings, as
    in "Cost low", so that one table can hold two amounts.
    """

    fixed: str
    prefixed: bool = False

    def heading(self, part: str) -> str:
        """Return this amount's heading for a part such as "Low"."""
        if not self.prefixed:
            return part
        return f"{self.fixed} {part if part.isupper() else part.lower()}"

    @cached_property
    def headings(self) -> tuple[str, ...]:
        """All of this amount's headings, except percentiles."""
        return self.fixed, *map(self.heading, ("Distribution", *_PARTS))

    @cached_property
    def _percentile(self) -> re.Pattern[str]:
        return re.compile(name_key(self.heading("P")) + r"(\d{1,2}(?:\.\d+)?)")

    def level(self, heading_key: str) -> float:
        """Return 0.8 for a column headed P80, and 0 for one that is not a percentile."""
        found = self._percentile.fullmatch(heading_key)
        level = float(found[1]) / 100 if found else 0
        return level if level >= TAIL else 0

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(heading): heading for heading in self.headings}

    @cached_property
    def _needs(self) -> dict[str, list[str]]:
        """The headings of each distribution's cells."""
        needs = {name: list(map(self.heading, parts)) for name, (parts, _) in _PARAMETRIC.items()}
        return needs | {"discrete": [self.heading("Outcomes")], "fixed": [self.fixed]}

    def filled(self, entry: InputRow) -> list[str]:
        """Return the headings of this amount's non-blank cells, with percentiles last."""
        named = [heading for found, heading in self._by_key.items() if found in entry.cells]
        others = (found for found in entry.cells if found not in self._by_key)
        return named + sorted(filter(self.level, others), key=self.level)

    def read(self, entry: InputRow, number: ReadNumber = InputRow.number) -> Amount | None:
        """Return the row's distribution, or None if all its cells are blank."""
        if not self.filled(entry):
            return None
        name, given = self.shape(entry)
        if name == "discrete":
            chances: dict[float, float] = defaultdict(float)
            for outcome, chance in self.outcomes(entry):
                chances[number(entry, given[0], outcome)] += chance
            return Discrete(*zip(*sorted(chances.items()), strict=True))
        values = [number(entry, heading, None) for heading in given]
        if name in ("normal", "lognormal"):
            return _from_mean(entry, name, given, *values)
        _require_ascending(entry, given, values)
        if values[0] == values[-1]:
            return Fixed(values[0])
        if name == "percentiles":
            levels = tuple(map(self.level, given))
            if not levels[0] < 0.5 < levels[-1] or len(set(levels)) < len(levels):
                raise entry.error(given[0], "needs different percentiles each side of P50.")
            return distributions.Percentiles(levels, tuple(values))
        return _PARAMETRIC[name][1](*values)

    def shape(self, entry: InputRow) -> tuple[str, list[str]]:
        """Return the distribution's name, and the headings of its parameters in order."""
        naming = self.heading("Distribution")
        named = match_key(entry.cell(naming))
        if named and named not in DISTRIBUTIONS:
            choices = join_names(DISTRIBUTIONS, 9)
            raise entry.error(naming, f"holds {quote(entry.cell(naming))}. Choose: {choices}.")
        given = [heading for heading in self.filled(entry) if heading != naming]
        needs = self._needs
        if given == [self.heading("Most likely")]:
            needs = needs | {"fixed": given}
        if len(given) > 1 and all(map(self.level, given)):
            needs = needs | {"percentiles": given}
        fitting = [name for name in needs if needs[name] == given and named in ("", name)]
        if fitting == ["normal", "lognormal"]:
            raise entry.error(naming, "is blank. With Mean and SD, choose normal or lognormal.")
        if fitting:
            return fitting[0], given
        if named:
            wanted = join_names(needs.get(named, ["two or more columns such as P10, P50, P90"]))
            raise entry.error(naming, f"is {named}. Fill in {wanted}, and no other amount.")
        raise entry.error(
            given[0],
            f"does not make one amount. Fill in {self.fixed} alone, or "
            f"{join_names(needs['triangular'])}, or choose a distribution.",
        )

    def outcomes(self, entry: InputRow) -> list[tuple[str, float]]:
        """Read values and chances from "Steel: 70%; Alloy: 30%", or "10; 20" if equally likely."""
        heading = self.heading("Outcomes")
        parts = [part.strip() for part in entry.text(heading).split(";") if part.strip()]
        with_chance = [":" in part for part in parts]
        if len(parts) < 2 or any(with_chance) != all(with_chance):
            raise entry.error(heading, "must list two or more outcomes, as in 10: 70%; 25: 30%.")
        if not any(with_chance):
            return [(part, 1 / len(parts)) for part in parts]
        pairs = [part.rsplit(":", 1) for part in parts]
        outcomes = [(value.strip(), entry.share(heading, p.strip())) for value, p in pairs]
        total = sum(chance for _, chance in outcomes)
        if not math.isclose(total, 1, abs_tol=1.5e-3):
            raise entry.error(heading, f"has chances that add up to {total:.1%}, not 100%.")
        return [(value, chance / total) for value, chance in outcomes]

    def require_blank_for_model(self, entry: InputRow) -> None:
        """Raise InputError if a row that names a model also gives an amount."""
        if filled := self.filled(entry):
            raise entry.error(
                filled[0], f"is filled in as well as {entry.address('Model')}. Keep one."
            )


def _from_mean(
    entry: InputRow, name: str, given: list[str], mean: float, deviation: float
) -> Amount:
    if deviation < 0:
        raise entry.error(given[1], "is negative. A standard deviation is 0 or more.")
    if name == "lognormal" and mean <= 0:
        raise entry.error(given[0], "must be above zero for a lognormal.")
    return _PARAMETRIC[name][1](mean, deviation) if deviation else Fixed(mean)


def _require_ascending(entry: InputRow, given: list[str], values: list[float]) -> None:
    for (lower, low), (upper, high) in pairwise(zip(given, values, strict=True)):
        if low > high:
            raise entry.error(
                lower, f"is {low:g}, above {entry.address(upper)}, {high:g}. Put them in order."
            )


def refuse_two_currencies(costs: Iterable[tuple[InputRow, str]]) -> None:
    """Raise InputError if these cells are typed with more than one currency sign."""
    first = place = ""
    for entry, column in costs:
        for currency in _currencies(entry.cell(column)):
            if not first:
                first, place = currency, entry.address(column)
            elif currency != first:
                raise entry.error(
                    column,
                    f"is in {currency}, but {place} is in {first}. Convert them to one currency.",
                )


def _currencies(cell: Cell) -> list[str]:
    """Return the currencies in an amount typed as text, or in a list of outcomes."""
    parts = re.split("[;:]", cell) if isinstance(cell, str) else []
    numbers = (parse_number(part.strip()) for part in parts)
    return [number.currency for number in numbers if number and number.currency]
