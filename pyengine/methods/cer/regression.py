"""Solving for a CER's coefficients: least squares, log least squares, MUPE and ZMPE."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats
from pyengine.errors import InputError
from pyengine.methods.cer.equation import PRODUCTS, Form

LEAST_SQUARES, LOG_LEAST_SQUARES, MUPE, ZMPE = FITS = (
    "least squares",
    "log least squares",
    "mupe",
    "zmpe",
)
_REWEIGHTINGS, _TOLERANCE = 200, 1e-9
_WORST_CONDITION = 1e9

# From estimates to each row's error, and how fast that error changes with its estimate.
Errors = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Curve:
    """A form over some projects' terms, as a function of its coefficients.

    Those are the constant (linear, triad), ln multiplier (power, triad), then the slopes.
    """

    form: Form
    terms: Floats

    @property
    def design(self) -> Floats:
        ones = np.ones((len(self.terms), int(self.form != "factor")))
        return np.hstack([ones, self.terms])

    @property
    def size(self) -> int:
        return self.design.shape[1] + (self.form == "triad")

    def at(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Return the estimates, and their gradients in the coefficients."""
        design = self.design
        if self.form not in PRODUCTS:
            return design @ coefficients, design
        product = np.exp(design @ coefficients[-design.shape[1] :])
        gradient = design * product[:, None]
        if self.form == "power":
            return product, gradient
        return coefficients[0] + product, np.hstack([design[:, :1], gradient])

    def times(self, coefficients: Floats, factor: float) -> Floats:
        """Return the coefficients of the curve multiplied by `factor`."""
        if self.form not in PRODUCTS:
            return coefficients * factor
        scaled, is_triad = coefficients.copy(), int(self.form == "triad")
        scaled[:is_triad] *= factor
        scaled[is_triad] += np.log(factor)
        return scaled


def residual_df(curve: Curve, fit: str) -> int:
    """Return the residual degrees of freedom. ZMPE's constraint costs one, except in a factor."""
    return len(curve.terms) - curve.size - (fit == ZMPE and curve.size > 1)


def solve(curve: Curve, fit: str, actual: Floats, weight: Floats) -> Floats:
    """Return the coefficients that minimise the errors of `fit`, or raise InputError."""
    if residual_df(curve, fit) < 1:
        raise InputError(
            f"{len(actual)} projects leave no degrees of freedom for a {curve.form} CER with "
            f"{curve.size} coefficients. Name fewer drivers, or give more projects."
        )
    root = np.sqrt(weight)
    if curve.form not in PRODUCTS and fit == LEAST_SQUARES:
        return _least_squares(curve.design, actual, root)
    if curve.form == "power" and fit == LOG_LEAST_SQUARES:
        return _least_squares(curve.design, np.log(actual), root)
    # In units of a typical cost, so that the search's tolerances mean the same for any currency.
    unit = float(np.median(actual))
    with np.errstate(all="ignore"):
        return curve.times(_search(curve, fit, actual / unit, root), unit)


def _least_squares(design: Floats, target: Floats, root: Floats) -> Floats:
    """Weighted linear least squares. `root` is the square root of the weights."""
    lengths = np.linalg.norm(design, axis=0)
    return np.linalg.lstsq(design / lengths * root[:, None], target * root)[0] / lengths


def _search(curve: Curve, fit: str, actual: Floats, root: Floats) -> Floats:
    def minimise(errors: Errors, start: Floats) -> Floats:
        return _minimise(curve, errors, root, start)

    found = minimise(lambda f: (np.log(actual / f), -1 / f), _start(curve, actual, root))
    if fit == LEAST_SQUARES:
        found = minimise(lambda f: (actual - f, -np.ones(len(f))), found)
    elif fit == ZMPE:
        # The constraint only sets the level of the curve whose percent errors are least.
        found = minimise(lambda f: (actual / np.where(f > 0, f, 0) - 1, -actual / f**2), found)
        found = curve.times(found, np.average(actual / curve.at(found)[0], weights=root**2))
    elif fit == MUPE:
        found = _reweight(curve, actual, root, found)
    gradient = curve.at(found)[1]
    if not np.linalg.cond(gradient / np.linalg.norm(gradient, axis=0)) < _WORST_CONDITION:
        raise _not_converged(curve)
    return found


def _start(curve: Curve, actual: Floats, root: Floats) -> Floats:
    """Starting coefficients that give every row an estimate above zero."""
    if curve.form in PRODUCTS:
        power = _least_squares(curve.design, np.log(actual), root)
        return np.append([0.0] * (curve.form == "triad"), power)
    if curve.form == "linear":
        return np.append(1.0, np.zeros(curve.size - 1))
    start = 1 / np.abs(curve.terms).mean(axis=0) / curve.size
    if (curve.terms @ start).min() <= 0:
        raise InputError(
            "A factor CER's driver is zero or negative on some rows, where a percent error has no "
            "meaning. Fit it by least squares, or exclude those rows."
        )
    return start


def _reweight(curve: Curve, actual: Floats, root: Floats, found: Floats) -> Floats:
    """MUPE: least squares, with each error divided by the previous round's estimate."""
    for _ in range(_REWEIGHTINGS):
        estimate, gradient = curve.at(found)
        step = _least_squares(gradient / estimate[:, None], actual / estimate - 1, root)
        change = np.abs(gradient @ step / estimate).max()
        if change < _TOLERANCE:
            return found + step
        # Whole steps can overshoot for ever, or carry an estimate below zero.
        found = found + step * min(0.7, 0.3 / change)
        if not curve.at(found)[0].min() > 0:
            break
    raise _not_converged(curve)


def _minimise(curve: Curve, errors: Errors, root: Floats, start: Floats) -> Floats:
    from scipy.optimize import least_squares

    def residuals(coefficients: Floats) -> Floats:
        return root * errors(curve.at(coefficients)[0])[0]

    def jacobian(coefficients: Floats) -> Floats:
        estimate, gradient = curve.at(coefficients)
        return gradient * (root * errors(estimate)[1])[:, None]

    tolerances = {"ftol": 1e-15, "xtol": 1e-14, "gtol": 1e-14}
    result = least_squares(residuals, start, jacobian, x_scale="jac", max_nfev=500, **tolerances)
    if not result.success:
        raise _not_converged(curve)
    return result.x


def _not_converged(curve: Curve) -> InputError:
    return InputError(
        f"The {curve.form} CER did not converge: the history does not determine its coefficients. "
        "Name fewer drivers, or use a power CER by log least squares."
    )
