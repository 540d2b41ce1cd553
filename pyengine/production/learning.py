"""Learning curves: each doubling of quantity multiplies cost by the slope."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pyengine.core import Floats, plain_name
from pyengine.errors import InputError
from pyengine.table import InputRow, Source, read_input_rows

UNIT_THEORY, CUMULATIVE = THEORIES = ("unit", "cumulative average")
SLOPES = (0.5, 1.5)  # at 50%, cumulative average theory makes every later unit free
MOST_UNITS = 10**9
_SUMMED = 10_000  # past this unit an integral gives the sum to nine digits
_LOT_COSTS = ("Lot cost", "Average unit cost")


@dataclass(frozen=True)
class LearningCurve:
    first_unit_cost: float
    slope: float
    theory: str = UNIT_THEORY

    def cost(self, first: float, last: float | None = None) -> float:
        """Of the units from first to last, both included."""
        last = first if last is None else last
        if not (1 <= first <= last <= MOST_UNITS and first % 1 == last % 1 == 0):
            raise InputError(
                f"The lot runs from unit {first:g} to {last:g}. Give whole numbers from 1 to "
                f"{MOST_UNITS:,}, the first no higher than the last."
            )
        lot = _lot_totals(math.log2(self.slope), np.array([first]), np.array([last]), self.theory)
        return self.first_unit_cost * lot.item()


@dataclass(frozen=True)
class LearningFit:
    curve: LearningCurve
    lots: int
    scatter: float  # the standard error of a lot's log cost; NaN from two lots
    slope_error: float


def learning_curve(
    first_unit_cost: float, slope: float, theory: str = UNIT_THEORY
) -> LearningCurve:
    """The slope is 85 or 0.85 alike."""
    share = slope / 100 if slope > SLOPES[1] else slope
    if not SLOPES[0] < share <= SLOPES[1]:
        raise InputError(
            f"The slope is {slope:g}. Give what is left of the cost after a doubling, above 50% "
            "and up to 150%: 85% for a saving of 15%."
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
    """With a first unit that costs 1."""
    ends, power = np.array([first - 1, last], dtype=float), exponent + 1
    if theory == CUMULATIVE:
        return np.diff(ends**power, axis=0)[0]
    summed = np.minimum(ends, _SUMMED).astype(int)
    running = np.concatenate([[0], np.cumsum(np.arange(1.0, summed.max() + 1) ** exponent)])
    beyond = (np.maximum(ends, _SUMMED) + 0.5) ** power / power
    return (np.diff(running[summed], axis=0) + np.diff(beyond, axis=0))[0]


def fit_learning(lots: Source, theory: str = UNIT_THEORY) -> LearningFit:
    """Least squares on the lots' log costs, with exact lot totals and so no lot midpoints."""
    from scipy.optimize import least_squares

    theory = _theory(theory)
    entries = read_input_rows(
        lots, "Lots", ("First unit", "Last unit", *_LOT_COSTS), lambda _: True
    )
    rows = sorted(((_read_lot(entry), entry) for entry in entries), key=lambda row: row[0])
    if len(rows) < 2:
        raise InputError("Give two or more lots, with First unit, Last unit and Lot cost.")
    for (earlier, other), (later, entry) in pairwise(rows):
        if later[0] <= earlier[1]:
            raise entry.refusal(
                "First unit",
                f"overlaps the lot that ends at {other.place('Last unit')}. Give one programme.",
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
        if unit % 1 or not least <= unit <= MOST_UNITS:
            raise entry.refusal(column, f"is {unit:g}. Give a whole number, {least:g} or more.")
    column = next((name for name in _LOT_COSTS if entry.text(name)), _LOT_COSTS[0])
    if (cost := entry.number(column)) <= 0:
        raise entry.refusal(column, f"is {cost:g}. Give a cost above zero.")
    return first, last, cost if column == _LOT_COSTS[0] else cost * (last - first + 1)
