"""A CER's classical statistics, from its linearisation at the solution."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyengine.core import Floats
from pyengine.methods.cer.regression import LEAST_SQUARES, LOG_LEAST_SQUARES, Curve
from pyengine.methods.cer.solving import Cer

_ROUNDING = 1e-13


@dataclass(frozen=True)
class CerStatistics:
    """Errors are in the fit's own terms: amounts, logs or shares of the estimate.

    All of this is exact for a linear CER by least squares and a power CER by log least squares, and
    otherwise the usual large-sample approximation. NaN marks a figure that has no meaning. A
    coefficient that is fixed, or rests on a bound, counts as known.
    """

    cer: Cer

    def _gradient(self, curve: Curve) -> Floats:
        estimate, gradient = curve.at(self.cer.coefficients)
        gradient = gradient[:, self.cer.are_free]
        return gradient if self.cer.fit == LEAST_SQUARES else gradient / estimate[:, None]

    @cached_property
    def _root(self) -> Floats:
        """R such that R Rᵀ times the error variance is the coefficients' covariance."""
        weighted = self._gradient(self.cer.curve) * np.sqrt(self.cer.rows.weight)[:, None]
        return np.linalg.inv(np.linalg.qr(weighted, mode="r"))

    def errors_of(self, estimate: Floats | float) -> Floats:
        actual, fit = self.cer.rows.target, self.cer.fit
        if fit == LOG_LEAST_SQUARES:
            errors = np.log(actual / estimate)
        else:
            errors = (actual - estimate) / (1 if fit == LEAST_SQUARES else self.cer.estimates)
        # An exact fit leaves only rounding, whose t and Cook's distance would look like findings.
        is_exact = np.allclose(estimate, actual, rtol=0, atol=_ROUNDING * np.abs(actual).max())
        return (0 if is_exact else 1) * errors * np.sqrt(self.cer.rows.weight)

    @cached_property
    def errors(self) -> Floats:
        return self.errors_of(self.cer.estimates)

    @property
    def standard_error(self) -> float:
        return float(np.sqrt(self.errors @ self.errors / self.cer.df))

    @property
    def coefficient_errors(self) -> Floats:
        errors = np.full(self.cer.curve.size, np.nan)
        errors[self.cer.are_free] = self.standard_error * np.linalg.norm(self._root, axis=1)
        return errors

    @property
    def t(self) -> Floats:
        return _ratio(self.cer.coefficients, self.coefficient_errors)

    @property
    def p(self) -> Floats:
        from scipy.special import stdtr

        return 2 * stdtr(self.cer.df, -np.abs(self.t))

    @cached_property
    def _total_squares(self) -> float:
        """The total sum of squares: about the mean."""
        cer = self.cer
        actual, weight = cer.rows.target, cer.rows.weight
        if cer.fit == LOG_LEAST_SQUARES:
            level = np.exp(np.average(np.log(actual), weights=weight))
        else:
            weight = weight if cer.fit == LEAST_SQUARES else weight / cer.estimates**2
            level = np.average(actual, weights=weight)
        return float((self.errors_of(level) ** 2).sum())

    def r2_of(self, errors: Floats) -> float:
        """Return the centred R² of these errors, for every form."""
        return float(1 - _ratio(errors @ errors, self._total_squares))

    @property
    def adjusted_r2(self) -> float:
        """The adjusted R² of amounts, which can be compared across forms and fits."""
        rows = self.cer.rows
        errors = rows.target - self.cer.equation.value(rows.values)
        apart = rows.target - np.average(rows.target, weights=rows.weight)
        variance = rows.weight @ apart**2 / (len(rows) - 1)
        return float(1 - _ratio(rows.weight @ errors**2 / self.cer.df, variance))

    @property
    def tests_against_zero(self) -> bool:
        """Whether F compares the equation with zero, as it cannot be a constant."""
        return self.cer.curve.form == "factor" and self.cer.fit != LOG_LEAST_SQUARES

    @property
    def f(self) -> tuple[float, float]:
        """F, and its p. There is none if bounds shaped the equation."""
        from scipy.special import fdtrc

        cer = self.cer
        if not cer.are_free.all():
            return np.nan, np.nan
        tested = cer.curve.size - (not self.tests_against_zero)
        total = (self.errors_of(0.0) ** 2).sum() if self.tests_against_zero else self._total_squares
        explained = total - self.errors @ self.errors
        f = float(_ratio(explained, tested * self.standard_error**2))
        return f, float(fdtrc(tested, cer.df, max(f, 0)))

    @cached_property
    def _percent_errors(self) -> Floats:
        estimate = self.cer.equation.value(self.cer.rows.values)
        return _ratio(self.cer.rows.target - estimate, np.abs(estimate))

    @property
    def spe(self) -> float:
        return float(np.sqrt(self.cer.rows.weight @ self._percent_errors**2 / self.cer.df))

    @property
    def bias(self) -> float:
        """The mean percent error. Above zero, estimates run high."""
        bias = -np.average(self._percent_errors, weights=self.cer.rows.weight)
        return 0.0 if abs(bias) < 1e-7 else float(bias)  # what MUPE and ZMPE leave is rounding

    def _fit_variance(self, curve: Curve) -> Floats:
        return ((self._gradient(curve) @ self._root) ** 2).sum(axis=1)

    @cached_property
    def leverage(self) -> Floats:
        return self.cer.rows.weight * self._fit_variance(self.cer.curve)

    @property
    def _left(self) -> Floats:
        """1 - leverage, or NaN for a row that alone determines a coefficient."""
        return np.where(self.leverage < 1 - 1e-9, 1 - self.leverage, np.nan)

    @property
    def studentised(self) -> Floats:
        return _ratio(self.errors, self.standard_error * np.sqrt(self._left))

    @property
    def cooks_distance(self) -> Floats:
        return _ratio(self.studentised**2 * self.leverage / self._left, self.cer.are_free.sum())

    @property
    def vif(self) -> Floats:
        """Each term's variance inflation factor: uncentred for a factor CER."""
        curve, weight = self.cer.curve, self.cer.rows.weight
        centre = np.average(curve.terms, axis=0, weights=weight) * (curve.form != "factor")
        free = self.cer.are_free[curve.size - len(centre) :]
        apart = (curve.terms - centre)[:, free] * np.sqrt(weight)[:, None]
        unit = _ratio(apart, np.linalg.norm(apart, axis=0))
        vif = np.full(len(free), np.nan)
        vif[free] = np.linalg.inv(unit.T @ unit).diagonal()
        return vif

    def interval(self, values: Floats, confidence: float) -> tuple[Floats, Floats]:
        """Return the textbook prediction interval, which assumes the form and the drivers."""
        from scipy.special import stdtrit

        cer = self.cer
        curve = replace(cer.curve, terms=cer.variables.matrix(values))
        centre = curve.at(cer.coefficients)[0]
        t = stdtrit(cer.df, (1 + confidence) / 2)
        reach = t * self.standard_error * np.sqrt(1 + self._fit_variance(curve))
        if cer.fit == LOG_LEAST_SQUARES:
            return centre * np.exp(-reach), centre * np.exp(reach)
        reach *= 1 if cer.fit == LEAST_SQUARES else centre
        return centre - reach, centre + reach


def _ratio(top: Floats | float, bottom: Floats | float) -> Floats:
    return top / np.where(bottom != 0, bottom, np.nan)
