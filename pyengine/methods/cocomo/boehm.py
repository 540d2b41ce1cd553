"""Boehm's published software cost models: COCOMO 81 and COCOMO II.2000 (post-architecture)."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from pyengine.errors import InputError

RATINGS = ("Very low", "Low", "Nominal", "High", "Very high", "Extra high")
_SPELLINGS = (
    "verylow vl vlow",
    "low l lo",
    "nominal n nom normal medium m med average",
    "high h hi",
    "veryhigh vh vhigh",
    "extrahigh xh eh",
)
NOMINAL = RATINGS.index("Nominal")

# A value for each of RATINGS, or None where the model has no such rating.
Values = tuple[float | None, ...]


class Mode(NamedTuple):
    constant: float
    basic_constant: float
    exponent: float
    schedule_exponent: float


MODES = {
    "organic": Mode(3.2, 2.4, 1.05, 0.38),
    "semidetached": Mode(3.0, 3.0, 1.12, 0.35),
    "embedded": Mode(2.8, 3.6, 1.20, 0.32),
}
SCHEDULE_81 = 2.5
MULTIPLIERS_81: dict[str, Values] = {
    "RELY": (0.75, 0.88, 1, 1.15, 1.40, None),
    "DATA": (None, 0.94, 1, 1.08, 1.16, None),
    "CPLX": (0.70, 0.85, 1, 1.15, 1.30, 1.65),
    "TIME": (None, None, 1, 1.11, 1.30, 1.66),
    "STOR": (None, None, 1, 1.06, 1.21, 1.56),
    "VIRT": (None, 0.87, 1, 1.15, 1.30, None),
    "TURN": (None, 0.87, 1, 1.07, 1.15, None),
    "ACAP": (1.46, 1.19, 1, 0.86, 0.71, None),
    "AEXP": (1.29, 1.13, 1, 0.91, 0.82, None),
    "PCAP": (1.42, 1.17, 1, 0.86, 0.70, None),
    "VEXP": (1.21, 1.10, 1, 0.90, None, None),
    "LEXP": (1.14, 1.07, 1, 0.95, None, None),
    "MODP": (1.24, 1.10, 1, 0.91, 0.82, None),
    "TOOL": (1.24, 1.10, 1, 0.91, 0.83, None),
    "SCED": (1.23, 1.08, 1, 1.04, 1.10, None),
}

A, B, C, D = 2.94, 0.91, 3.67, 0.28
SCALE_FACTORS: dict[str, Values] = {
    "PREC": (6.20, 4.96, 3.72, 2.48, 1.24, 0),
    "FLEX": (5.07, 4.05, 3.04, 2.03, 1.01, 0),
    "RESL": (7.07, 5.65, 4.24, 2.83, 1.41, 0),
    "TEAM": (5.48, 4.38, 3.29, 2.19, 1.10, 0),
    "PMAT": (7.80, 6.24, 4.68, 3.12, 1.56, 0),
}
MULTIPLIERS_II: dict[str, Values] = {
    "RELY": (0.82, 0.92, 1, 1.10, 1.26, None),
    "DATA": (None, 0.90, 1, 1.14, 1.28, None),
    "CPLX": (0.73, 0.87, 1, 1.17, 1.34, 1.74),
    "RUSE": (None, 0.95, 1, 1.07, 1.15, 1.24),
    "DOCU": (0.81, 0.91, 1, 1.11, 1.23, None),
    "TIME": (None, None, 1, 1.11, 1.29, 1.63),
    "STOR": (None, None, 1, 1.05, 1.17, 1.46),
    "PVOL": (None, 0.87, 1, 1.15, 1.30, None),
    "ACAP": (1.42, 1.19, 1, 0.85, 0.71, None),
    "PCAP": (1.34, 1.15, 1, 0.88, 0.76, None),
    "PCON": (1.29, 1.12, 1, 0.90, 0.81, None),
    "APEX": (1.22, 1.10, 1, 0.88, 0.81, None),
    "PLEX": (1.19, 1.09, 1, 0.91, 0.85, None),
    "LTEX": (1.20, 1.09, 1, 0.91, 0.84, None),
    "TOOL": (1.17, 1.09, 1, 0.90, 0.78, None),
    "SITE": (1.22, 1.09, 1, 0.93, 0.86, 0.80),
    "SCED": (1.43, 1.14, 1, 1.00, 1.00, None),
}
SCHEDULE_SHARES = (0.75, 0.85, 1.0, 1.3, 1.6)  # of the nominal schedule, for each rating of SCED
COST_DRIVERS = {"81": MULTIPLIERS_81, "ii": SCALE_FACTORS | MULTIPLIERS_II}
_LEEWAY = 0.25  # how far a multiplier given as a number may lie past the published ones


@dataclass(frozen=True)
class CocomoEstimate:
    """The effort and schedule that a published COCOMO model gives."""

    effort: float  # person-months
    months: float
    exponent: float
    adjustment: float  # the product of the effort multipliers


def letters(text: object) -> str:
    """Return only the letters and digits of a text, in lower case."""
    return "".join(filter(str.isalnum, str(text).lower()))


def rank_of(rating: str) -> int | None:
    """Return a rating's position in RATINGS, or None if it is not one."""
    return next((r for r, names in enumerate(_SPELLINGS) if letters(rating) in names.split()), None)


def rated(values: Values, rating: str) -> float | None:
    """Return a cost driver's value at a rating, or None if it has no such rating."""
    rank = rank_of(rating)
    return None if rank is None else values[rank]


def number_limits(name: str, values: Values) -> tuple[float, float]:
    """Return the range of values accepted as numbers, which excludes ratings coded 1 to 6."""
    known = [value for value in values if value is not None]
    leeway = 0 if name in SCALE_FACTORS else _LEEWAY
    return round(min(known) - leeway, 2), round(max(known) + leeway, 2)


def not_a_rating(name: str, values: Values, given: object) -> str:
    """Return the message that refuses a cost driver's entry."""
    known = [rating for rating, value in zip(RATINGS, values, strict=True) if value is not None]
    least, most = number_limits(name, values)
    return (
        f"{name} is '{given}'. Give a rating from {known[0]} to {known[-1]}, or its value in the "
        f"model, from {least:g} to {most:g}."
    )


def _read(version: str, ratings: Iterable[tuple[str, str | float]]) -> dict[str, float]:
    """Each cost driver's value. One that is not given is nominal."""
    table, found = COST_DRIVERS[version], {}
    for label, given in ratings:
        name = letters(label).upper()
        if name not in table:
            raise InputError(
                f"COCOMO {version.upper()} has no cost driver '{label}'. It has {', '.join(table)}."
            )
        if name in found:
            raise InputError(f"{name} is given twice. Keep one.")
        value = rated(table[name], given) if isinstance(given, str) else given
        least, most = number_limits(name, table[name])
        if value is None or not least <= value <= most:
            raise InputError(not_a_rating(name, table[name], given))
        found[name] = value
    return {name: values[NOMINAL] or 0 for name, values in table.items()} | found


def _check_size(ksloc: float) -> None:
    if not ksloc > 0:
        raise InputError(f"The size is {ksloc:g}. Give thousands of source lines, above zero.")


def cocomo_81(
    ksloc: float, mode: str, ratings: Iterable[tuple[str, str | float]] = (), basic: bool = False
) -> CocomoEstimate:
    """Estimate by intermediate COCOMO 81, or by the basic model. A missing rating is nominal."""
    _check_size(ksloc)
    if letters(mode) not in MODES:
        raise InputError(f"The mode is '{mode}'. Give one of: {', '.join(MODES)}.")
    constants, adjustment = MODES[letters(mode)], prod(_read("81", ratings).values())
    if basic and adjustment != 1:
        raise InputError("Basic COCOMO takes no ratings. Leave them out, or use intermediate.")
    constant = constants.basic_constant if basic else constants.constant
    effort = constant * ksloc**constants.exponent * adjustment
    months = SCHEDULE_81 * effort**constants.schedule_exponent
    return CocomoEstimate(effort, months, constants.exponent, adjustment)


def cocomo_ii(ksloc: float, ratings: Iterable[tuple[str, str | float]] = ()) -> CocomoEstimate:
    """Estimate by COCOMO II.2000. A missing rating is nominal."""
    _check_size(ksloc)
    ratings = list(ratings)
    values = _read("ii", ratings)
    exponent = B + 0.01 * sum(values[name] for name in SCALE_FACTORS)
    adjustment = prod(values[name] for name in MULTIPLIERS_II)
    effort = A * ksloc**exponent * adjustment
    # The schedule comes from the effort without SCED, and is then stretched or squeezed by it.
    nominal = C * (effort / values["SCED"]) ** (D + 0.2 * (exponent - B))
    pace = next((given for label, given in ratings if letters(label) == "sced"), 1.0)
    return CocomoEstimate(effort, nominal * _schedule_share(pace), exponent, adjustment)


def _schedule_share(pace: str | float) -> float:
    multipliers = MULTIPLIERS_II["SCED"]
    if isinstance(pace, str):
        return SCHEDULE_SHARES[rank_of(pace) or 0]
    if pace not in multipliers:
        raise InputError(f"SCED is {pace:g}, which sets no schedule. Give its rating, such as Low.")
    return SCHEDULE_SHARES[multipliers.index(pace)]
