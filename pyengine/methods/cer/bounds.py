"""Bounds on a CER's coefficients, as analysts type them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from pyengine.core import FIRST_LEVEL, PLAIN_STATE, Driver
from pyengine.errors import InputError
from pyengine.methods.term_names import term_name
from pyengine.table import name_key

CONSTANT, MULTIPLIER = "Constant", "Multiplier"
UNBOUNDED = -inf, inf
Term = tuple[int, int]  # a driver's index, and its state
Limits = tuple[float, float]

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_LOW, _HIGH, _NAME = f"(?P<low>{_NUMBER})", f"(?P<high>{_NUMBER})", "(?P<name>.+?)"
_PATTERNS = (
    f"{_NAME} (?:is )?between {_LOW} and {_HIGH}",
    f"(?:{_LOW} ?(?:<=?|≤) ?)?{_NAME} ?(?:<=?|≤) ?{_HIGH}",
    f"{_NAME} ?(?:>=?|≥) ?{_LOW}",
    f"{_NAME} ?= ?(?P<low>{_HIGH})",
)
_EXAMPLES = "Mass between 0.5 and 1; Power >= 0; Constant = 0"


@dataclass(frozen=True)
class Bounds:
    """The least and the most that each bounded coefficient may be."""

    terms: dict[Term, Limits]
    own: dict[str, Limits]  # of CONSTANT and MULTIPLIER


def read_bounds(text: str, drivers: Sequence[Driver]) -> Bounds:
    """Read bounds with semicolons between them, or raise InputError."""
    bounds = Bounds({}, {})
    for statement in filter(None, (" ".join(part.split()) for part in text.split(";"))):
        name, limits = _parse(statement)
        if term := _find_term(name, drivers):
            bounds.terms[term] = _overlap(name, limits, bounds.terms.get(term, UNBOUNDED))
        elif (own := name.title()) in (CONSTANT, MULTIPLIER):
            bounds.own[own] = _overlap(name, limits, bounds.own.get(own, UNBOUNDED))
        else:
            raise InputError(
                f"The bounds name '{name}'. Name a numeric driver, a term such as [Site is North], "
                f"{CONSTANT} or {MULTIPLIER}, with semicolons between bounds: {_EXAMPLES}."
            )
    if bounds.own.get(MULTIPLIER, UNBOUNDED)[1] <= 0:
        raise InputError("The bounds must let the Multiplier be above zero.")
    return bounds


def _parse(statement: str) -> tuple[str, Limits]:
    for pattern in _PATTERNS:
        if found := re.fullmatch(pattern, statement, re.IGNORECASE):
            ends = found.groupdict()
            return found["name"], (float(ends.get("low") or -inf), float(ends.get("high") or inf))
    raise InputError(f"Cannot read the bound '{statement}'. Write bounds like this: {_EXAMPLES}.")


def _find_term(name: str, drivers: Sequence[Driver]) -> Term | None:
    wanted = name_key(name)
    for index, driver in enumerate(drivers):
        levels = range(FIRST_LEVEL, FIRST_LEVEL + len(driver.levels))
        for state in levels if driver.kind == "category" else [PLAIN_STATE]:
            names = [term_name(driver, state)]
            if driver.kind in ("number", "rating"):
                names += [driver.column, f"{driver.column} exponent"]
            if wanted in map(name_key, names):
                return index, state
    return None


def _overlap(name: str, first: Limits, second: Limits) -> Limits:
    low, high = max(first[0], second[0]), min(first[1], second[1])
    if low > high or low == inf or high == -inf:
        raise InputError(f"No value of {name} meets its bounds. Give the lower bound first.")
    return low, high
