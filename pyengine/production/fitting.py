"""Fits a production curve to past lots, alone or with analogous programmes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Option, read_confidence
from pyengine.errors import InputError
from pyengine.prediction import Estimates
from pyengine.production.analogues import Panel, fit_prior
from pyengine.production.backtest import ForecastErrors, calibrate
from pyengine.production.curve import NO_INTERVAL, ProductionCurve
from pyengine.production.forecast import t_quantile
from pyengine.production.learning import (
    MAX_UNITS,
    UNIT_THEORY,
    LearningCurve,
    read_slope,
    read_theory,
)
from pyengine.production.lots import Lot, read_analogues, read_lots
from pyengine.production.own_lots import USUAL_SLOPES, confounding_note, fit_own_lots
from pyengine.production.regression import is_out_of_bounds, regress
from pyengine.table import Source, is_blank, join_names, match_key, pluralise

RATE = Option(
    "rate",
    "auto",
    "Whether unit cost also depends on the lot's quantity. With auto, it does if there are "
    "analogues, or if the lots clearly show it.",
    choices=("auto", "yes", "no"),
)
PRIOR_UNITS = Option(
    "prior units", 0, "Units built before the first lot, such as prototypes.", (0, MAX_UNITS)
)
FirstUnit = float | Sequence[float] | Estimates
_CHECK_COSTS = (
    "Check that Lot cost is the whole lot's and Average unit cost is one unit's, in one year's "
    "money."
)
_IMPOSSIBLE_SLOPE = f"These lots imply a slope outside 50% to 150%. {_CHECK_COSTS}"
_FEW_ANALOGUES = 10
_NEARLY_NORMAL = 1e6  # degrees of freedom


def fit_lots(
    lots: Source | None,
    analogues: Source | None = None,
    *,
    theory: str = UNIT_THEORY,
    rate: str | bool = "auto",
    learning_slope: float | None = None,
    rate_slope: float | None = None,
    prior_units: int = 0,
    first_unit: FirstUnit | None = None,
    first_unit_confidence: float = DEFAULT_CONFIDENCE,
) -> ProductionCurve:
    """Fit a learning and rate curve to one programme's lots, and return a ProductionCurve.

    `lots` is a table with Quantity (or First unit and Last unit) and Lot cost (or Average unit
    cost), in one year's money. It may have Lot, Fiscal year and Exclude. `analogues` holds other
    programmes' lots under the same columns and Programme. They draw the slopes toward theirs, and
    size the intervals.

    `theory` is "unit" or "cumulative average". `rate` is "auto", "yes" or "no". A `learning_slope`
    or `rate_slope` is fixed, not fitted. `prior_units` were built before the first lot.

    With no lots, give `first_unit`: a cost, or (estimate, low, high), or a model's prediction for
    one project. That interval's confidence is `first_unit_confidence`.
    """
    theory, with_rate = read_theory(theory), str(RATE.read(rate))
    prior_count = int(PRIOR_UNITS.read(prior_units))
    listed = read_lots(lots, prior_count)
    past = [lot for lot in listed if not lot.excluded]
    excluded = [f"{lot.name} ({lot.entry.text('Exclude')})" for lot in listed if lot.excluded]
    notes = [f"Excluded from the fit: {join_names(excluded)}."] if excluded else []
    level, half_width = _read_first_unit(first_unit)
    if not past and level is None:
        raise InputError(
            "There are no past lots to fit. Give lots with Quantity and Lot cost, or else the "
            "first unit's cost."
        )
    learning = _exponent(learning_slope, "learning slope")
    rate_exponent = _exponent(rate_slope, "rate slope")
    if with_rate == "no" and rate_exponent:
        raise InputError("There is a rate slope, but rate is 'no'. Clear one of them.")
    # A quoted slope or first-unit cost is for learning alone: a rate term would count it twice.
    if with_rate == "no" or (with_rate == "auto" and (learning is not None or not past)):
        rate_exponent = rate_exponent or 0.0
    fixed = [None if past else level, learning, rate_exponent]
    prior = None
    if others := _usable_analogues(analogues, past, notes):
        panel = Panel.of(others, theory, with_rate=rate_exponent != 0)
        prior, held_out_means = fit_prior(panel)
        fit = regress(past, theory, fixed, prior)
        calibration = calibrate(panel, prior, held_out_means, len(past))
        if learning is None and rate_exponent is None:
            notes += confounding_note(past, theory, "The analogues help to divide the effect.")
    else:
        fit = fit_own_lots(past, theory, fixed, with_rate == "yes", notes)
        calibration = ForecastErrors(fit.degrees_of_freedom or _NEARLY_NORMAL)
    if is_out_of_bounds(fit):
        raise InputError(_IMPOSSIBLE_SLOPE)
    reach = t_quantile(calibration.degrees_of_freedom, read_confidence(first_unit_confidence))
    first_unit_sd = 0 if past else half_width / reach
    built = max((lot.last for lot in listed), default=prior_count)
    curve = ProductionCurve(theory, listed, built, fit, calibration, prior, first_unit_sd, notes)
    notes += _cautions(curve, learning is not None, level is not None)
    return curve


def _exponent(slope: float | None, name: str) -> float | None:
    return None if slope is None else math.log2(read_slope(slope, name))


def _read_first_unit(given: FirstUnit | None) -> tuple[float | None, float]:
    """Return the log of the first unit's cost, and half the width of its interval in logs."""
    if isinstance(given, Estimates):
        given = [*given.estimate, *given.low, *given.high]
    cells = np.ravel(np.array(given, dtype=object)).tolist()
    while cells and is_blank(cells[-1]):
        cells.pop()
    if not cells:
        return None, 0
    try:
        estimate, low, high = np.broadcast_to(np.array(cells, dtype=float), 3)
    except (TypeError, ValueError):
        estimate = low = high = math.nan
    if not 0 < low <= estimate <= high < math.inf:
        raise InputError(
            "Give the first unit's cost as one number above zero, or as one estimate followed by "
            "its low and its high."
        )
    return math.log(estimate), math.log(high / low) / 2


def _usable_analogues(source: Source | None, past: list[Lot], notes: list[str]) -> list[list[Lot]]:
    """Return the analogues with two lots or more, leaving out the programme itself."""

    def content(lots: list[Lot]) -> list[tuple[int, float]]:
        return [(lot.quantity, lot.cost) for lot in lots[: len(past)]]

    programmes, usable = read_analogues(source), []
    own_names = {match_key(lot.entry.text("Programme")) for lot in past}
    for name, lots in programmes.items():
        if lots and (name in own_names or (past and content(lots) == content(past))):
            notes.append(
                f"Left out: the analogue {lots[0].entry.text('Programme')} is this programme."
            )
        elif len(lots) > 1:
            usable.append(lots)
    if short := sum(len(lots) < 2 for lots in programmes.values()):
        notes.append(f"Left out: {pluralise(short, 'analogue')} with fewer than two lots.")
    return usable


def _cautions(curve: ProductionCurve, slope_fixed: bool, first_unit_given: bool) -> list[str]:
    cautions, measured = [], not math.isnan(curve.regression.scatter)
    if curve.learning_slope > 1.005 and not slope_fixed:
        cautions.append("Unit cost rises with quantity. Check that costs are in one year's money.")
    if curve.learning_slope < USUAL_SLOPES[0] and not slope_fixed:
        cautions.append(f"The learning slope is unusually steep. {_CHECK_COSTS}")
    if slope_fixed:
        cautions.append("The learning slope is fixed, so the intervals allow for no error in it.")
    if first_unit_given and curve.fitted_lots:
        cautions.append("The first unit's cost that was given is not used: past lots replace it.")
    elif first_unit_given and not curve.first_unit_sd:
        cautions.append("The first unit's cost has no low and high, so it is taken as certain.")
    if curve.prior:
        if (count := curve.calibration.programmes) < _FEW_ANALOGUES:
            cautions.append(f"{pluralise(count, 'analogue')} cannot confirm the intervals' width.")
    elif measured:
        cautions.append("Without analogues, only these lots' own scatter sizes the intervals.")
    elif curve.first_unit_sd:
        cautions.append("Without analogues, the intervals hold only the first unit's error.")
    else:
        cautions.append(NO_INTERVAL)
    return cautions


@dataclass(frozen=True)
class LearningFit:
    """A fitted curve, its number of lots, and the standard errors of log cost and of the slope."""

    curve: LearningCurve
    lots: int
    scatter: float  # the standard error of a lot's log cost; NaN from two lots
    slope_error: float


def fit_learning(lots: Source, theory: str = UNIT_THEORY) -> LearningFit:
    """Fit learning alone to one programme's lots, which are as for `fit_lots`."""
    fit = fit_lots(lots, theory=theory, rate="no")
    if not fit.regression.is_least_squares:
        raise InputError(_IMPOSSIBLE_SLOPE)
    curve = LearningCurve(fit.first_unit, fit.learning_slope, fit.theory)
    return LearningFit(curve, len(fit.fitted_lots), fit.regression.scatter, fit.standard_errors[1])
