"""Learning curves: each doubling of quantity multiplies cost by the slope."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pyengine.core import Floats, plain_name, read_share
from pyengine.errors import InputError
from pyengine.table import InputRow, Source, cell_text, read_input_rows

UNIT_THEORY, CUMULATIVE = THEORIES = ("unit", "cumulative average")
SLOPES = (0.5, 1.5)  # at 50%, cumulative average theory makes every later unit free
MAX_UNITS = 10**9
_MAX_SUMMED = 10_000  # past this unit an integral gives the sum to nine digits
_LOT_COSTS = ("Lot cost", "Average unit cost")
_HEADINGS = ("First unit", "Last unit", *_LOT_COSTS)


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
        lot = _lot_totals(math.log2(self.slope), np.array([first]), np.array([last]), self.theory)
        return self.first_unit_cost * lot.item()


@dataclass(frozen=True)
class LearningFit:
    """A fitted curve, its number of lots, and the standard errors of log cost and of the slope."""

    curve: LearningCurve
    lots: int
    scatter: float  # the standard error of a lot's log cost; NaN from two lots
    slope_error: float


def learning_curve(
    first_unit_cost: float, slope: float, theory: str = UNIT_THEORY
) -> LearningCurve:
    """Return the LearningCurve with this first unit's cost and slope.

    `slope` is the share of cost left after each doubling of quantity: 85, 0.85 or "85%". `theory`
    is "unit" (Crawford) or "cumulative average" (Wright).
    """
    share = read_share(slope)
    if not SLOPES[0] < share <= SLOPES[1]:
        raise InputError(
            f"The slope is {cell_text(slope)}. Give what is left of the cost after a doubling, "
            "above 50% and up to 150%: 85% for a saving of 15%."
        )
    if not first_unit_cost > 0:
        raise InputError(f"The first unit's cost is {first_unit_cost:g}. Give one above zero.")
    return LearningCurve(first_unit_cost, share, _theory(theory))


def _theory(name: str) -> str:
    spellings = {"crawford": UNIT_THEORY, "wright": CUMULATIVE, "cumulative": CUMULATIVE}
    theory = spellings.get(plain_name(name), plain_name(name))
    if theory not in THEORIES:
        raise InputError(f"There is no theory '{name}'. Choose {UNIT_THEORY} or {CUMULATIVE}.")
    return theory


def _lot_totals(exponent: float, first: Floats, last: Floats, theory: str) -> Floats:
    """Return each lot's total cost when unit 1 costs 1."""
    ends, power = np.array([first - 1, last], dtype=float), exponent + 1
    if theory == CUMULATIVE:
        return np.diff(ends**power, axis=0)[0]
    summed = np.minimum(ends, _MAX_SUMMED).astype(int)
    running = np.concatenate([[0], np.cumsum(np.arange(1.0, summed.max() + 1) ** exponent)])
    beyond = (np.maximum(ends, _MAX_SUMMED) + 0.5) ** power / power
    return (np.diff(running[summed], axis=0) + np.diff(beyond, axis=0))[0]


def fit_learning(lots: Source, theory: str = UNIT_THEORY) -> LearningFit:
    """Fit a learning curve to one programme's lots, and return a LearningFit.

    `lots` is a table with First unit, Last unit, and Lot cost or Average unit cost. `theory` is as
    for `learning_curve`. The fit is least squares on log cost. It uses exact lot totals, so it
    needs no lot midpoints.
    """
    from scipy.optimize import least_squares

    theory = _theory(theory)
    entries = read_input_rows(lots, "Lots", _HEADINGS, lambda _: True)
    rows = sorted(((_read_lot(entry), entry) for entry in entries), key=lambda row: row[0])
    if len(rows) < 2:
        raise InputError("Give two or more lots, with First unit, Last unit and Lot cost.")
    for (earlier, other), (later, entry) in pairwise(rows):
        if later[0] <= earlier[1]:
            raise entry.error(
                "First unit",
                f"overlaps the lot that ends at {other.address('Last unit')}. Give one programme.",
            )
    first, last, costs = np.transpose([lot for lot, _ in rows])

    def log_first_costs(exponent: float) -> Floats:
        return np.log(costs / _lot_totals(exponent, first, last, theory))

    def errors(exponents: Floats) -> Floats:
        implied = log_first_costs(exponents[0])
        return implied - implied.mean()

    bounds = np.log2(SLOPES) + np.array([1e-3, 0])
    found = least_squares(errors, [-0.2], "3-point", bounds, xtol=1e-14, ftol=1e-14, gtol=1e-14)
    exponent = found.x[0]
    if np.abs(exponent - bounds).min() < 1e-4:
        raise InputError(
            "These lots imply a slope outside 50% to 150%. Check that Lot cost is the whole lot's "
            "and Average unit cost is one unit's, in one year's money."
        )
    scatter = math.sqrt(2 * found.cost / (len(rows) - 2)) if len(rows) > 2 else math.nan
    slope = float(2**exponent)
    curve = LearningCurve(math.exp(log_first_costs(exponent).mean()), slope, theory)
    error = slope * math.log(2) * scatter / float(np.linalg.norm(found.jac))
    return LearningFit(curve, len(rows), scatter, error)


def _read_lot(entry: InputRow) -> tuple[float, float, float]:
    first, last = entry.number("First unit"), entry.number("Last unit")
    for column, unit, least in (("First unit", first, 1), ("Last unit", last, first)):
        if unit % 1 or not least <= unit <= MAX_UNITS:
            raise entry.error(column, f"is {unit:g}. Give a whole number, {least:g} or more.")
    column = next((name for name in _LOT_COSTS if entry.text(name)), _LOT_COSTS[0])
    if (cost := entry.number(column)) <= 0:
        raise entry.error(column, f"is {cost:g}. Give a cost above zero.")
    return first, last, cost if column == _LOT_COSTS[0] else cost * (last - first + 1)
