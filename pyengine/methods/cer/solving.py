"""Chooses a CER's terms and solves for its coefficients."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pyengine.core import (
    FIRST_LEVEL,
    NOT_APPLICABLE,
    NOT_APPLYING,
    PLAIN,
    Fit,
    Floats,
    Integers,
    Option,
    Rows,
    WorkingScale,
    log_shift,
)
from pyengine.errors import InputError
from pyengine.methods.cer import regression
from pyengine.methods.cer.equation import PRODUCTS, Equation, Form, Variables
from pyengine.methods.cer.regression import FITS, LEAST_SQUARES, LOG_LEAST_SQUARES, Curve
from pyengine.methods.stepwise import DRIVERS, STEPWISE, choose_terms, is_stepwise, named_drivers

_MOST_LEVELS = 100  # of one category, the commonest first
_NEARLY_NOTHING = 0.01  # of the median: the next project may well have none of such a driver
_NARROW = 0.005  # a log's deviation over its mean, under which a bare power of it would overflow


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

    @property
    def df(self) -> int:
        """The residual degrees of freedom."""
        return regression.residual_df(self.curve, self.fit)

    @property
    def ping(self) -> float:
        """The PING factor, which turns the median of a log least squares fit into its mean."""
        squares = self.rows.weight @ np.log(self.rows.target / self.estimates) ** 2
        return float(np.exp((1 - self.curve.size / len(self.rows)) * squares / self.df / 2))

    @cached_property
    def equation(self) -> Equation:
        form, found = self.curve.form, self.coefficients
        if self.with_ping:
            found = self.curve.times(found, self.ping)
        first_slope = len(found) - len(self.variables.driver)
        return Equation(
            form,
            "median" if self.fit == LOG_LEAST_SQUARES and not self.with_ping else "mean",
            self.variables,
            float(found[0]) if form in ("linear", "triad") else 0.0,
            float(np.exp(found[first_slope - 1])) if form in PRODUCTS else 1.0,
            found[first_slope:],
            self.scale,
            self.variables.whitening(self.rows.values),
        )


def solve_cer(
    rows: Rows, scale: WorkingScale, form: Any, fit: str, drivers: str, stepwise: str, ping: bool
) -> Cer:
    """Solve a CER. The arguments after `scale` are the method's options."""
    positive, any_table = rows.target.min() > 0, form == "auto" and not drivers
    if form == "auto":
        form = "power" if scale.form == "log" else "linear"
    if fit == "auto":
        fit = LOG_LEAST_SQUARES if form in PRODUCTS else LEAST_SQUARES
    if not positive and (form in PRODUCTS or fit != LEAST_SQUARES):
        raise InputError(
            f"The target is {rows.target.min():g} on some row, and a {form} CER by {fit} needs it "
            "above zero. Exclude such rows, or use a linear CER by least squares."
        )
    if ping and fit != LOG_LEAST_SQUARES:
        raise InputError(f"PING corrects log least squares only, not {fit}. Set ping to no.")
    choosing = is_stepwise(stepwise, drivers)
    offered = _variables(rows, form, drivers, choosing, any_table)
    variables = offered.take(_choose(offered.matrix(rows.values), rows, form, fit, choosing))
    if not len(variables.driver) and form in ("factor", "triad"):
        raise InputError(
            f"A {form} CER needs a numeric driver that moves with the target, and none was found. "
            "Name one with the drivers option, or use another form."
        )
    curve = Curve(form, variables.matrix(rows.values))
    coefficients = regression.solve(curve, fit, rows.target, rows.weight)
    return Cer(rows, scale, fit, variables, curve, coefficients, choosing, ping, offered)


def _choose(terms: Floats, rows: Rows, form: Form, fit: str, stepwise: bool) -> Integers:
    if form in PRODUCTS:
        return choose_terms(terms, np.log(rows.target), rows.weight, stepwise)
    weight = rows.weight if fit == LEAST_SQUARES else rows.weight / rows.target**2
    if form == "linear" or not stepwise:
        return choose_terms(terms, rows.target, weight, stepwise, constant=form == "linear")
    # A factor has no constant: it takes the one driver that is most nearly in proportion.
    explained = ((weight * rows.target) @ terms) ** 2 / np.maximum(weight @ terms**2, 1e-300)
    return np.argsort(-explained, kind="stable")[: int(explained.any())]


def _variables(rows: Rows, form: Form, named: str, choosing: bool, any_table: bool) -> Variables:
    """The candidate terms of the named drivers."""
    terms: list[tuple[int, int, bool, float, float]] = []
    for index in named_drivers(rows.drivers, named).tolist():
        driver, column = rows.drivers[index], rows.values[:, index]
        if form == "factor" and driver.kind != "number":
            if named:
                raise InputError(
                    f"A factor CER takes numbers only, and {driver.column} is not one."
                )
            continue
        known = column[np.isfinite(column)]
        if driver.kind == "category":
            terms += [(index, FIRST_LEVEL + k, False, 0, 1) for k in _levels(known, choosing)]
        elif form not in PRODUCTS or driver.kind != "number" or np.isin(known, (0, 1)).all():
            terms.append((index, PLAIN, False, 0, 1))
        elif named and known.min() <= 0:
            raise InputError(
                f"{driver.column} is {known.min():g} on some row, and a {form} CER takes its "
                "logarithm. Exclude such rows, leave the driver out, or use a linear CER."
            )
        else:
            terms.append((index, PLAIN, *_log_transform(known, any_table)))
        if not (form == "factor" and choosing) and (column == NOT_APPLICABLE).any():
            terms.append((index, NOT_APPLYING, False, 0, 1))
    place, state, logged, shift, unit = np.array(terms, dtype=float).reshape(-1, 5).T
    gaps = np.full(len(terms), np.nan)
    variables = Variables(place.astype(int), state.astype(int), logged > 0, shift, unit, gaps)
    matrix = variables.matrix(rows.values)
    means = np.nansum(matrix, axis=0) / np.maximum(np.isfinite(matrix).sum(axis=0), 1)
    return replace(variables, unknown=means)


def _log_transform(known: Floats, any_table: bool) -> tuple[bool, float, float]:
    """Whether a number is logged, the shift that allows for zeros, and its unit."""
    least = known.min()
    if least < 0:
        return False, 0, 1
    if least == 0:
        return True, float(f"{log_shift(known):.1g}"), 1
    if any_table and least <= _NEARLY_NOTHING * np.median(known):
        return True, float(f"{least / 10:.1g}"), 1
    logs = np.log(known)
    narrow = logs.std() < _NARROW * abs(logs.mean())
    return True, 0, float(f"{known.mean():.3g}") if narrow else 1


def _levels(known: Floats, choosing: bool) -> list[int]:
    """The levels that may get a term. Stepwise never chooses one that occurs once."""
    counts = np.bincount(known[known >= 0].astype(int))
    commonest = np.argsort(-counts, kind="stable")[: (counts > choosing).sum()]
    # The commonest level is the base, unless stepwise may find that it alone differs.
    return commonest[:_MOST_LEVELS].tolist() if choosing else commonest[1:].tolist()


def fit_cer(rows: Rows, scale: WorkingScale, **options: Any) -> Fit:
    """Solve a CER, and keep only its equation."""
    equation = solve_cer(rows, scale, **options).equation
    return Fit(equation, gives_mean=equation.gives == "mean")


OPTIONS = (
    Option(
        "form",
        "auto",
        "The equation's shape. auto is power, or linear if some target is zero or negative.",
        choices=("auto", "factor", "linear", "power", "triad"),
    ),
    Option(
        "fit",
        "auto",
        "The errors to minimise. auto is log least squares for power and triad, and least "
        "squares for factor and linear.",
        choices=("auto", *FITS),
    ),
    DRIVERS,
    STEPWISE,
    Option("ping", False, "Multiplies a log least squares fit by PING, to give the mean."),
)


def solve_again(rows: Rows, scale: WorkingScale, options: Mapping[str, Any]) -> Cer:
    """Solve the CER of a model with these options. A model keeps only the equation."""
    return solve_cer(rows, scale, **{o.name: options.get(o.name, o.default) for o in OPTIONS})
