"""Solving for a CER's coefficients: least squares, log least squares, MUPE and ZMPE."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from pyengine.core import Flags, Floats
from pyengine.errors import InputError
from pyengine.methods.cer.equation import PRODUCTS, Form

LEAST_SQUARES, LOG_LEAST_SQUARES, MUPE, ZMPE = FITS = (
    "least squares",
    "log least squares",
    "mupe",
    "zmpe",
)
_LOG_LINEAR = ("power", "exponential")
_REWEIGHTINGS, _TOLERANCE = 200, 1e-9
_WORST_CONDITION = 1e9
_IMPOSSIBLE = 1e50  # the error of a row whose estimate is not a possible cost
_BIAS_WEIGHT = 30.0  # of ZMPE's constraint, beside the errors

# From estimates to each row's error, and how fast that error changes with its estimate.
Errors = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Curve:
    """A form over some projects' terms, as a function of its coefficients.

    Those are the constant (linear, triad), ln multiplier (the products), then the slopes. Each lies
    between its entries in `lower` and `upper`.
    """

    form: Form
    terms: Floats
    lower: Floats
    upper: Floats

    @cached_property
    def design(self) -> Floats:
        ones = np.ones((len(self.terms), int(self.form != "factor")))
        return np.hstack([ones, self.terms])

    @property
    def size(self) -> int:
        return len(self.lower)

    @property
    def is_bounded(self) -> bool:
        return bool(np.isfinite([self.lower, self.upper]).any())

    def are_free(self, coefficients: Floats) -> Flags:
        """Return which coefficients the data decided: those neither fixed nor on a bound."""
        return (self.lower < coefficients) & (coefficients < self.upper)

    def at(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Return the estimates, and their gradients in the coefficients."""
        design = self.design
        if self.form not in PRODUCTS:
            return design @ coefficients, design
        product = np.exp(design @ coefficients[-design.shape[1] :])
        gradient = design * product[:, None]
        if self.form != "triad":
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


def residual_df(curve: Curve, fit: str, estimated: Flags) -> int:
    """Return the residual degrees of freedom. ZMPE's constraint costs one, except in a factor."""
    count = int(estimated.sum())
    return len(curve.terms) - count - (fit == ZMPE and count > 1)


def solve(curve: Curve, fit: str, actual: Floats, weight: Floats) -> Floats:
    """Return the coefficients that minimise the errors of `fit`, or raise InputError."""
    unknown = curve.lower < curve.upper
    if residual_df(curve, fit, unknown) < 1:
        raise InputError(
            f"{len(actual)} projects leave no degrees of freedom for this {curve.form} CER, with "
            f"{unknown.sum()} coefficients. Name fewer drivers, or give more projects."
        )
    root = np.sqrt(weight)
    if not unknown.any():
        found = curve.lower
    elif curve.form not in PRODUCTS and fit == LEAST_SQUARES:
        found = _least_squares(curve.design, actual, root, curve.lower, curve.upper)
    elif curve.form in _LOG_LINEAR and fit == LOG_LEAST_SQUARES:
        found = _least_squares(curve.design, np.log(actual), root, curve.lower, curve.upper)
    else:
        # In units of a typical cost, so that the tolerances mean the same for any currency.
        unit = float(np.median(actual))
        lower, upper = (curve.times(bound, 1 / unit) for bound in (curve.lower, curve.upper))
        with np.errstate(all="ignore"):
            found = _search(replace(curve, lower=lower, upper=upper), fit, actual / unit, root)
        found = curve.times(found, unit)
    if curve.is_bounded:
        found = _onto_bounds(curve, found)
        if fit != LEAST_SQUARES and not curve.at(found)[0].min() > 0:
            raise _not_converged(curve)
    return found


def _onto_bounds(curve: Curve, found: Floats) -> Floats:
    """Put on its bound each coefficient that is too near it to change an estimate."""
    estimate, gradient = curve.at(found)
    near = 1e-8 * np.linalg.norm(estimate) / np.maximum(np.linalg.norm(gradient, axis=0), 1e-300)
    found = np.where(found - curve.lower < near, curve.lower, found)
    return np.where(curve.upper - found < near, curve.upper, found)


def _least_squares(
    design: Floats, target: Floats, root: Floats, lower: Floats, upper: Floats
) -> Floats:
    """Weighted linear least squares within bounds. `root` is the square root of the weights."""
    from scipy.optimize import lsq_linear

    found, unknown = lower.copy(), lower < upper
    target = (target - design[:, ~unknown] @ found[~unknown]) * root
    lengths = np.linalg.norm(design[:, unknown], axis=0) / (size := np.linalg.norm(target) or 1)
    design, target = design[:, unknown] / lengths * root[:, None] / size, target / size
    limits = lower[unknown] * lengths, upper[unknown] * lengths
    if not np.isfinite(design).all():
        found[unknown] = np.nan
    elif np.isfinite(limits).any():
        found[unknown] = lsq_linear(design, target, limits, "bvls", 1e-14).x / lengths
    else:
        found[unknown] = np.linalg.lstsq(design, target)[0] / lengths
    return found


def _search(curve: Curve, fit: str, actual: Floats, root: Floats) -> Floats:
    def percent_errors(estimate: Floats) -> tuple[Floats, Floats]:
        return actual / np.where(estimate > 0, estimate, 0) - 1, -actual / estimate**2

    def minimise(errors: Errors, start: Floats) -> Floats:
        return _minimise(curve, _residuals(curve, errors, root), start)

    found = _start(curve, actual, root)
    if curve.form not in _LOG_LINEAR:  # whose start is already the least in logs
        found = minimise(lambda f: (np.log(actual / f), -1 / f), found)
    if fit == LEAST_SQUARES:
        found = minimise(lambda f: (actual - f, -np.ones(len(f))), found)
    elif fit == ZMPE and curve.is_bounded:
        found = _minimise_unbiased(curve, _residuals(curve, percent_errors, root), root, found)
    elif fit == ZMPE:
        # The constraint only sets the level of the curve whose percent errors are least.
        found = minimise(percent_errors, found)
        found = curve.times(found, np.average(actual / curve.at(found)[0], weights=root**2))
    elif fit == MUPE:
        found = _reweight(curve, actual, root, found)
    gradient = curve.at(found)[1][:, curve.lower < curve.upper]
    gradient = gradient / np.linalg.norm(gradient, axis=0)
    if not (np.isfinite(gradient).all() and np.linalg.cond(gradient) < _WORST_CONDITION):
        raise _not_converged(curve)
    return found


def _start(curve: Curve, actual: Floats, root: Floats) -> Floats:
    """Starting coefficients, within the bounds, that give every row an estimate above zero."""
    lower, upper = curve.lower, curve.upper
    if curve.form in PRODUCTS:
        first = int(curve.form == "triad")
        power = _least_squares(curve.design, np.log(actual), root, lower[first:], upper[first:])
        starts = [np.append([0.0] * first, power)]
    else:
        starts = [np.eye(curve.size)[0]] * (curve.form == "linear")
        starts.append(1 / np.abs(curve.design).mean(axis=0) / curve.size)
    for start in np.clip(starts, lower, upper):
        if curve.at(start)[0].min() > 0:
            return start
    if curve.is_bounded:
        raise _not_converged(curve)
    raise InputError(
        "A factor CER's driver is zero or negative on some rows, where a percent error has no "
        "meaning. Fit it by least squares, or exclude those rows."
    )


def _reweight(curve: Curve, actual: Floats, root: Floats, found: Floats) -> Floats:
    """MUPE: least squares, with each error divided by the previous round's estimate."""
    share, last_change = 1.0, np.inf
    for _ in range(_REWEIGHTINGS):
        estimate, gradient = curve.at(found)
        room = curve.lower - found, curve.upper - found
        step = _least_squares(gradient / estimate[:, None], actual / estimate - 1, root, *room)
        change = np.abs(gradient @ step / estimate).max()
        if change < _TOLERANCE:
            return found + step
        # Whole steps can overshoot for ever, or carry an estimate below zero.
        share, last_change = (share if change < last_change / 3 else 0.7), change
        found = found + step * min(share, 0.3 / change)
        if not curve.at(found)[0].min() > 0:
            break
    raise _not_converged(curve)


def _residuals(curve: Curve, errors: Errors, root: Floats) -> Errors:
    """Return a function from coefficients to the weighted errors and their Jacobian."""

    def residuals(coefficients: Floats) -> tuple[Floats, Floats]:
        estimate, gradient = curve.at(coefficients)
        error, slope = errors(estimate)
        return np.fmin(root * error, _IMPOSSIBLE), gradient * (root * slope)[:, None]

    return residuals


def _minimise_unbiased(curve: Curve, residuals: Errors, root: Floats, found: Floats) -> Floats:
    """ZMPE within bounds, by the method of multipliers: the mean error is one more residual."""
    row, shift = _BIAS_WEIGHT * root / np.linalg.norm(root), 0.0

    def augmented(coefficients: Floats) -> tuple[Floats, Floats]:
        error, jacobian = residuals(coefficients)
        return np.append(error, row @ error + shift), np.vstack([jacobian, row @ jacobian])

    for _ in range(20):
        found = _minimise(curve, augmented, found)
        error = residuals(found)[0]
        if abs(root @ error) < 10 * _TOLERANCE * (root @ root):
            return found
        shift += float(row @ error)
    raise InputError(
        "ZMPE needs an equation without bias, and the bounds allow none. Widen them, or use MUPE."
    )


def _minimise(curve: Curve, residuals: Errors, start: Floats) -> Floats:
    from scipy.optimize import fsolve, least_squares, leastsq

    found, unknown = start.copy(), curve.lower < curve.upper

    @lru_cache(1)  # the optimiser asks for the errors, then the Jacobian, at the same point
    def at(values: bytes) -> tuple[Floats, Floats]:
        found[unknown] = np.frombuffer(values)
        return residuals(found)

    problem = lambda x: at(x.tobytes())[0], start[unknown], lambda x: at(x.tobytes())[1][:, unknown]
    tolerances = {"ftol": 1e-15, "xtol": 1e-14, "gtol": 1e-14}
    if curve.is_bounded:
        limits = curve.lower[unknown], curve.upper[unknown]
        result = least_squares(*problem, limits, x_scale="jac", max_nfev=500, **tolerances)
        values, gave_up = result.x, not result.success
    else:
        # MINPACK is several times quicker, but takes no bounds. Its status 5 is too many steps.
        values, *_, status = leastsq(
            *problem[:2], Dfun=problem[2], full_output=True, maxfev=500, **tolerances
        )
        gave_up = status == 5
        # A minimum is flat, so it fixes only half the digits. The gradient's root fixes the rest.
        root, *_ = fsolve(
            lambda x: problem[0](x) @ problem[2](x), values, xtol=1e-13, full_output=True
        )
        values = root if np.allclose(root, values, rtol=1e-4, atol=1e-6) else values
    if gave_up:
        raise _not_converged(curve)
    found[unknown] = values
    return found


def _not_converged(curve: Curve) -> InputError:
    return InputError(
        f"The {curve.form} CER did not converge: the history does not determine its coefficients. "
        f"Name fewer drivers, {'check the bounds, ' * curve.is_bounded}or use a power CER by log "
        "least squares."
    )
