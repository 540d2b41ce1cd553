"""Solves a CER: from the method's options and the history to its equation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pyengine.core import Fit, Flags, Floats, Option, Rows, WorkingScale
from pyengine.errors import InputError
from pyengine.methods.cer import regression
from pyengine.methods.cer.bounds import CONSTANT, MULTIPLIER, UNBOUNDED, Bounds, read_bounds
from pyengine.methods.cer.equation import FORMS, PRODUCTS, WITH_CONSTANT, Equation, Form, Variables
from pyengine.methods.cer.regression import FITS, LEAST_SQUARES, LOG_LEAST_SQUARES, Curve
from pyengine.methods.cer.spread import SpreadTrend, fit_spread_trend
from pyengine.methods.cer.terms import offer_terms, select_terms
from pyengine.methods.stepwise import DRIVERS, STEPWISE, is_stepwise


@dataclass(frozen=True)
class Cer:
    """A solved CER, with the rows behind it."""

    rows: Rows
    scale: WorkingScale
    fit: str
    variables: Variables
    curve: Curve
    coefficients: Floats
    stepwise: bool
    with_ping: bool
    offered: Variables  # from which `variables` were taken

    @cached_property
    def estimates(self) -> Floats:
        """The fitted value of each past project, before any PING factor."""
        return self.curve.at(self.coefficients)[0]

    @cached_property
    def are_free(self) -> Flags:
        """Which coefficients are neither fixed nor on a bound."""
        return self.curve.are_free(self.coefficients)

    @property
    def df(self) -> int:
        """The residual degrees of freedom."""
        return regression.residual_df(self.curve, self.fit, self.are_free)

    @property
    def ping(self) -> float:
        """The PING factor, which turns the median of a log least squares fit into its mean."""
        squares = self.rows.weight @ np.log(self.rows.target / self.estimates) ** 2
        return float(np.exp((1 - self.are_free.sum() / len(self.rows)) * squares / self.df / 2))

    def without(self, row: int) -> Self:
        """Return the CER with the same terms and bounds, solved without one past project."""
        others = np.arange(len(self.rows)) != row
        rows, curve = self.rows.take(others), replace(self.curve, terms=self.curve.terms[others])
        rows = replace(rows, weight=rows.weight / rows.weight.mean())
        found = regression.solve(curve, self.fit, rows.target, rows.weight)
        return replace(self, rows=rows, curve=curve, coefficients=found)

    @cached_property
    def equation(self) -> Equation:
        form, found = self.curve.form, self.coefficients
        if self.with_ping:
            found = self.curve.times(found, self.ping)
        first_slope = len(found) - len(self.variables.driver)
        estimated = (self.curve.lower < self.curve.upper)[first_slope:]
        return Equation(
            form,
            "median" if self.fit == LOG_LEAST_SQUARES and not self.with_ping else "mean",
            self.variables,
            float(found[0]) if form in WITH_CONSTANT else 0.0,
            float(np.exp(found[first_slope - 1])) if form in PRODUCTS else 1.0,
            found[first_slope:],
            self.scale,
            self.variables.whitening(self.rows.values, estimated),
            SpreadTrend() if form in PRODUCTS else self._spread_trend(),
        )

    def _spread_trend(self) -> SpreadTrend:
        """The trend in the leave-one-out errors, which a linear form has in closed form."""
        rows, fitted, scale = self.rows, self.estimates, self.scale
        root = np.sqrt(rows.weight) / (1 if self.fit == LEAST_SQUARES else fitted)
        basis = np.linalg.qr(self.curve.design[:, self.are_free] * root[:, None])[0]
        leverage = np.minimum((basis**2).sum(axis=1), 0.99)
        left_out = fitted - (rows.target - fitted) * leverage / (1 - leverage)
        centre = scale.forward(np.where((left_out > 0) | (scale.form != "log"), left_out, np.nan))
        errors = (scale.forward(rows.target) - centre) * np.sqrt(1 - leverage)
        return fit_spread_trend(centre, errors, scale)


def form_and_fit(form: Any, fit: str, scale: WorkingScale) -> tuple[Form, str]:
    """Return the form and the fit that these settings of the two options stand for."""
    if form == "auto":
        form = "power" if scale.form == "log" else "linear"
    if fit == "auto":
        fit = LOG_LEAST_SQUARES if form in PRODUCTS else LEAST_SQUARES
    return form, fit


def refuse_impossible(rows: Rows, form: Form, fit: str) -> None:
    """Raise InputError if this form or fit cannot take the target."""
    if rows.target.min() <= 0 and (form in PRODUCTS or fit != LEAST_SQUARES):
        raise InputError(
            f"The target is {rows.target.min():g} on some row, and the {form} form by {fit} needs "
            "it above zero. Exclude such rows, or use a linear CER by least squares."
        )


def solve_cer(
    rows: Rows,
    scale: WorkingScale,
    form: Any,
    fit: str,
    drivers: str,
    stepwise: str,
    ping: bool,
    bounds: str = "",
) -> Cer:
    """Solve a CER. The arguments after `scale` are the method's options."""
    any_table = form == "auto" and not drivers
    form, fit = form_and_fit(form, fit, scale)
    refuse_impossible(rows, form, fit)
    if ping and fit != LOG_LEAST_SQUARES:
        raise InputError(f"PING corrects log least squares only, not {fit}. Set ping to no.")
    choosing, stated = is_stepwise(stepwise, drivers), read_bounds(bounds, rows.drivers)
    offered = offer_terms(rows, form, drivers, stated, choosing, any_table)
    terms = offered.matrix(rows.values)
    keys = zip(offered.driver.tolist(), offered.state.tolist(), strict=True)
    limits = np.reshape([stated.terms.get(key, UNBOUNDED) for key in keys], (-1, 2))
    chosen, limits = select_terms(terms, limits, rows, form, fit, choosing)
    if not len(chosen) and form in ("factor", "triad"):
        raise InputError(
            f"A {form} CER needs a numeric driver that moves with the target, and none was found. "
            "Name one with the drivers option, or use another form."
        )
    curve = Curve(form, terms[:, chosen], *np.vstack([_own_limits(form, stated), limits]).T)
    found = regression.solve(curve, fit, rows.target, rows.weight)
    return Cer(rows, scale, fit, offered.take(chosen), curve, found, choosing, ping, offered)


def _own_limits(form: Form, bounds: Bounds) -> Floats:
    """A row of bounds for the constant and one for ln multiplier, where the form has them."""
    names = [CONSTANT] * (form in WITH_CONSTANT) + [MULTIPLIER] * (form in PRODUCTS)
    for name in bounds.own.keys() - names:
        raise InputError(f"The {form} form has no {name}. Take it out of the bounds.")
    limits = np.reshape([bounds.own.get(name, UNBOUNDED) for name in names], (-1, 2))
    if form in PRODUCTS:
        with np.errstate(divide="ignore"):
            limits[-1] = np.log(np.maximum(limits[-1], 0))
    return limits


def fit_cer(rows: Rows, scale: WorkingScale, **options: Any) -> Fit:
    """Solve a CER, and keep only its equation."""
    equation = solve_cer(rows, scale, **options).equation
    return Fit(equation, gives_mean=equation.gives == "mean")


OPTIONS = (
    Option(
        "form",
        "auto",
        "The equation's shape. auto is power, or linear if some target is zero or negative.",
        choices=("auto", *FORMS),
    ),
    Option(
        "fit",
        "auto",
        "The errors to minimise. auto is least squares for factor and linear, and log least "
        "squares for the other forms.",
        choices=("auto", *FITS),
    ),
    DRIVERS,
    STEPWISE,
    Option(
        "bounds",
        "",
        "Limits on coefficients or exponents, such as: Mass between 0.5 and 1; Constant = 0.",
    ),
    Option("ping", False, "Multiplies a log least squares fit by PING, to give the mean."),
)


def solve_again(rows: Rows, scale: WorkingScale, options: Mapping[str, Any]) -> Cer:
    """Solve the CER of a model with these options. A model keeps only the equation."""
    return solve_cer(rows, scale, **{o.name: options.get(o.name, o.default) for o in OPTIONS})
