"""Fits one programme's curve: least squares on log cost, with exact lot totals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import Flags, Floats
from pyengine.production.analogues import ErrorModel, Panel, ProgrammePrior, cross_products
from pyengine.production.learning import SLOPES, linearise
from pyengine.production.lots import Lot, lot_numbers, unit_ranges

_LEARNING_BOUNDS = np.log2(SLOPES) + np.array([1e-3, 0])
_MAX_STEPS = 100


@dataclass(frozen=True)
class LotRegression:
    """A fit. Its coefficients are the log of the first unit's cost, and the two exponents."""

    coefficients: Floats
    covariance: Floats  # in units of the scatter squared; zero for a coefficient that is fixed
    scatter: float  # NaN if the lots are too few to measure it
    degrees_of_freedom: int  # the lots, less the coefficients fitted
    errors: ErrorModel

    @property
    def free(self) -> Flags:
        """Which coefficients were fitted."""
        return self.covariance.diagonal() > 0

    @property
    def is_least_squares(self) -> bool:
        """Whether it is ordinary least squares, with no prior."""
        return self.errors == ErrorModel()

    @property
    def slopes(self) -> Floats:
        return 2 ** self.coefficients[1:]

    @property
    def standard_errors(self) -> Floats:
        return np.where(self.free, self.scatter * np.sqrt(self.covariance.diagonal()), 0)


def is_out_of_bounds(fit: LotRegression) -> bool:
    """Return whether the learning slope was fitted, and lies outside SLOPES."""
    return fit.free[1] and not _LEARNING_BOUNDS[0] < fit.coefficients[1] < _LEARNING_BOUNDS[1]


def log_costs(coefficients: Floats, lots: Sequence[Lot], theory: str) -> tuple[Floats, Floats]:
    """Return the lots' log costs on the curve, and their derivatives in the coefficients."""
    first, last = unit_ranges(lots)
    totals, midpoints = linearise(coefficients[1], first, last, theory)
    rates = np.log(last - first + 1)
    design = np.column_stack([np.ones(len(lots)), midpoints, rates])
    return coefficients[0] + totals + coefficients[2] * rates, design


def regress(
    lots: Sequence[Lot],
    theory: str,
    fixed: Sequence[float | None],
    prior: ProgrammePrior | None = None,
) -> LotRegression:
    """Fit the coefficients that are None in `fixed`, by Gauss-Newton steps.

    With a `prior`, it is generalised least squares, with the exponents drawn toward its means.
    """
    free = np.array([value is None for value in fixed])
    centre = np.array([0, *(prior.means if prior else (0, 0))], dtype=float)
    centre[~free] = [value for value in fixed if value is not None]
    penalty, errors, variance = np.zeros((3, 3)), ErrorModel(), math.nan
    if prior:
        errors = prior.errors
        variance = _variance(lots, theory, replace(prior, sds=prior.sds * free[1:]), centre[1:])
        penalty = np.diag([0, *variance / prior.sds**2])
    weights = np.linalg.inv(errors.covariance(lot_numbers(lots)))
    actual, coefficients = np.log([lot.cost for lot in lots]), centre.copy()
    covariance = np.zeros((3, 3))
    for _ in range(_MAX_STEPS):
        coefficients[1] = np.clip(coefficients[1], *_LEARNING_BOUNDS) if free[1] else centre[1]
        fitted, design = log_costs(coefficients, lots, theory)
        residuals, moved = actual - fitted, coefficients - centre
        precision = (design.T @ weights @ design + penalty)[np.ix_(free, free)]
        covariance[np.ix_(free, free)] = np.linalg.inv(precision)
        step = covariance @ (design.T @ weights @ residuals - penalty @ moved)
        if np.abs(step).max() < 1e-11:
            break
        # Short steps in the exponent keep clear of the pole of cumulative average theory at 50%.
        coefficients = coefficients + step / max(1, abs(step[1]) / 0.2)
    freedom = len(lots) - int(free.sum())
    if not prior and freedom > 0:
        variance = float(residuals @ residuals) / freedom
    return LotRegression(coefficients, covariance, math.sqrt(variance), freedom, errors)


def _variance(lots: Sequence[Lot], theory: str, prior: ProgrammePrior, means: Floats) -> float:
    """Return the programme's scatter squared, judged from its lots and the analogues'."""
    if not lots:
        return prior.scatter**2
    panel = Panel.of([lots], theory, with_rate=True)
    products = cross_products(panel.whitened(prior.errors, lot_numbers(lots))[0])
    return prior.weigh(products, panel.lots, means[None])[1].item()
