"""Learning curves: each doubling of quantity multiplies cost by the slope."""

import math
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats, plain_name, read_share
from pyengine.errors import InputError
from pyengine.table import cell_text, to_cell

UNIT_THEORY, CUMULATIVE = THEORIES = ("unit", "cumulative average")
SLOPES = (0.5, 1.5)  # at 50%, cumulative average theory makes every later unit free
MAX_UNITS = 10**9
_MAX_SUMMED = 10_000  # past this unit an integral gives the sum to nine digits


@dataclass(frozen=True)
class LearningCurve:
    """A learning curve: the cost of unit 1, the slope (0.85 for 85%) and the theory."""

    first_unit_cost: float
    slope: float
    theory: str = UNIT_THEORY

    def cost(self, first: float, last: float | None = None) -> float:
        """Return the total cost of units `first` to `last` inclusive, or of unit `first` alone."""
        last = first if last is None else last
        if not (1 <= first <= last <= MAX_UNITS and first % 1 == last % 1 == 0):
            raise InputError(
                f"The lot runs from unit {first:g} to {last:g}. Give whole numbers from 1 to "
                f"{MAX_UNITS:,}, the first no higher than the last."
            )
        lot = lot_totals(math.log2(self.slope), np.array([first]), np.array([last]), self.theory)
        return self.first_unit_cost * lot.item()


def learning_curve(
    first_unit_cost: float, slope: float, theory: str = UNIT_THEORY
) -> LearningCurve:
    """Return the LearningCurve with this first unit's cost and slope.

    `slope` is the share of cost left after each doubling of quantity: 85, 0.85 or "85%". `theory`
    is "unit" (Crawford) or "cumulative average" (Wright).
    """
    share = read_slope(slope)
    if not first_unit_cost > 0:
        raise InputError(f"The first unit's cost is {first_unit_cost:g}. Give one above zero.")
    return LearningCurve(first_unit_cost, share, read_theory(theory))


def read_slope(slope: object, name: str = "slope") -> float:
    """Return a slope as a share, from 85, 0.85 or "85%"."""
    share = read_share(slope)
    if not SLOPES[0] < share <= SLOPES[1]:
        raise InputError(
            f"The {name} is {cell_text(to_cell(slope))}. Give what is left of the cost after a "
            "doubling, above 50% and up to 150%: 85% for a saving of 15%."
        )
    return share


def read_theory(name: str) -> str:
    """Return one of THEORIES, from its name or its author's."""
    spellings = {"crawford": UNIT_THEORY, "wright": CUMULATIVE, "cumulative": CUMULATIVE}
    theory = spellings.get(plain_name(name), plain_name(name))
    if theory not in THEORIES:
        raise InputError(f"There is no theory '{name}'. Choose {UNIT_THEORY} or {CUMULATIVE}.")
    return theory


def lot_totals(exponent: float, first: Floats, last: Floats, theory: str) -> Floats:
    """Return each lot's total cost when unit 1 costs 1."""
    ends, power = np.array([first - 1, last], dtype=float), exponent + 1
    if theory == CUMULATIVE:
        return np.diff(ends**power, axis=0)[0]
    summed = np.minimum(ends, _MAX_SUMMED).astype(int)
    running = np.concatenate(
        [[0], np.cumsum(np.arange(1.0, summed.max(initial=0) + 1) ** exponent)]
    )
    beyond = (np.maximum(ends, _MAX_SUMMED) + 0.5) ** power / power
    return (np.diff(running[summed], axis=0) + np.diff(beyond, axis=0))[0]


def midpoints(exponent: float, first: Floats, last: Floats) -> Floats:
    """Return the unit in each lot whose cost, under unit theory, is the lot's average."""
    if abs(exponent) < 1e-6:
        return np.exp(linearise(0, first, last, UNIT_THEORY)[1])
    return (lot_totals(exponent, first, last, UNIT_THEORY) / (last - first + 1)) ** (1 / exponent)


def linearise(exponent: float, first: Floats, last: Floats, theory: str) -> tuple[Floats, Floats]:
    """Return the log of `lot_totals`, and its derivative in the exponent.

    The derivative plays the part of the log of the lot's midpoint.
    """
    step = 1e-4
    below, at, above = (
        np.log(lot_totals(exponent + shift, first, last, theory)) for shift in (-step, 0, step)
    )
    return at, (above - below) / (2 * step)
