"""Fits a programme with no analogues, and decides which slopes its own lots can support."""

import math
import statistics
from collections.abc import Sequence

import numpy as np

from pyengine.core import Floats
from pyengine.errors import InputError
from pyengine.production.analogues import DEFAULT_PRIOR
from pyengine.production.forecast import t_quantile
from pyengine.production.learning import SLOPES
from pyengine.production.lots import Lot
from pyengine.production.regression import LotRegression, is_out_of_bounds, log_costs, regress

_CONFOUNDED = 0.8  # the correlation at which standard errors have grown by two thirds
USUAL_SLOPES = (0.7, 1.02)  # a slope outside these must be measured precisely to be believed
_PRECISE = 0.03  # an exponent's 95% margin: two points of slope
_SIGNIFICANCE = 0.95


def _correlation(lots: Sequence[Lot], theory: str) -> float:
    """Of log midpoint and log quantity, or NaN if the quantity never varies."""
    if len({lot.quantity for lot in lots}) < 2:
        return math.nan
    _, midpoints, rates = log_costs(np.zeros(3), lots, theory)[1].T.tolist()
    return statistics.correlation(midpoints, rates)


def confounding_note(lots: Sequence[Lot], theory: str, consequence: str) -> list[str]:
    """Return a note if the lots' quantities move with their unit numbers, or else none."""
    correlation = _correlation(lots, theory)
    if not abs(correlation) > _CONFOUNDED:
        return []
    return [
        "Learning and rate are confounded: the lots' quantities move with their unit numbers "
        f"(correlation {correlation:.2f}). {consequence}"
    ]


def fit_own_lots(
    lots: Sequence[Lot],
    theory: str,
    fixed: Sequence[float | None],
    rate_wanted: bool,
    notes: list[str],
) -> LotRegression:
    """Fit by least squares, adding to `notes`. See `regress` for `fixed`.

    A rate term that is not fixed is kept if its slopes are plausible and, unless `rate_wanted`,
    if it is significant too.
    """
    level, learning, rate = fixed
    needed = (level is None) + (learning is None)
    if len(lots) < needed:
        raise InputError(
            "Give two or more lots to fit a slope. With fewer, fix the slope, or give analogues "
            "that have two lots or more."
        )
    plain = regress(lots, theory, [level, learning, rate or 0.0])
    if is_out_of_bounds(plain) and _could_be_usual(plain):
        notes.append(
            "The lots are too erratic to measure a slope, so it is drawn toward 100%. Exclude any "
            "lot that is not comparable, or give analogues."
        )
        return regress(lots, theory, [level, learning, rate or 0.0], DEFAULT_PRIOR)
    if rate is not None:
        return plain
    correlation = _correlation(lots, theory)
    separable = abs(correlation) < (1 - 1e-9 if learning is None else math.inf)
    reason = "the lots are too few, or too alike in quantity"
    if separable and len(lots) > needed + (1 if rate_wanted else 2):
        both = regress(lots, theory, fixed)
        margins = _margins(both)
        significant = abs(both.coefficients[2]) > max(margins[1], 1e-6)
        if all(map(_is_plausible, both.slopes, margins)) and (rate_wanted or significant):
            if learning is None:
                notes += confounding_note(lots, theory, "Do not use either slope by itself.")
            return both
        reason = "it gave implausible slopes, {:.0%} for learning and {:.0%} for rate".format(
            *both.slopes
        )
    if rate_wanted:
        notes.append(f"The rate term is left out: {reason}. Give analogues, or fix a slope.")
    if learning is None:
        notes += confounding_note(lots, theory, "The learning slope holds both effects.")
    return plain


def _margins(fit: LotRegression) -> Floats:
    """Return half the width of each exponent's confidence interval."""
    return t_quantile(fit.degrees_of_freedom, _SIGNIFICANCE) * fit.standard_errors[1:]


def _could_be_usual(fit: LotRegression) -> bool:
    """Return whether the learning slope's confidence interval reaches the usual slopes."""
    exponent = fit.coefficients[1]
    return abs(exponent - np.clip(exponent, *np.log2(USUAL_SLOPES))) < _margins(fit)[0]


def _is_plausible(slope: float, margin: float) -> bool:
    least, most = SLOPES if margin < _PRECISE else USUAL_SLOPES
    return least < slope <= most
