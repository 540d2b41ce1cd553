"""A fitted cost estimating relationship (CER): one equation in the drivers' own units."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from pyengine.core import (
    FIRST_LEVEL,
    MOST_LEVERAGE,
    NOT_APPLICABLE,
    PLAIN_STATE,
    Driver,
    Flags,
    Floats,
    Forecast,
    Integers,
    Matrix,
    WorkingScale,
)
from pyengine.methods.cer.spread import SpreadTrend
from pyengine.methods.term_names import term_name

Form = Literal["factor", "linear", "power", "exponential", "triad"]
FORMS: tuple[Form, ...] = get_args(Form)
PRODUCTS = ("power", "exponential", "triad")
WITH_CONSTANT = ("linear", "triad")


@dataclass(frozen=True)
class Variables:
    """The equation's terms, one to an entry. With x the value of a term's `driver`, it is:

    - for PLAIN_STATE: ln((x + shift) / unit) where `logged`, and otherwise x + shift;
    - for NOT_APPLICABLE_STATE: 1 if the driver does not apply, and otherwise 0;
    - for the state FIRST_LEVEL + k: 1 if the category is its level k, and otherwise 0.

    A plain term is `unknown` if x is unknown or does not apply. A level's term is `unknown` if the
    category is unknown or unseen. A logged term has no value if x + shift is zero or less.
    """

    driver: Integers
    state: Integers
    logged: Flags
    shift: Floats
    unit: Floats
    unknown: Floats  # the term's mean in the history

    def matrix(self, values: Floats) -> Floats:
        """Return projects x terms."""
        x = values[:, self.driver]
        size = (x + self.shift) / self.unit
        number = np.where(self.logged, np.log(np.where(size > 0, size, np.nan)), size)
        is_number, is_level = self.state == PLAIN_STATE, self.state >= FIRST_LEVEL
        marked = x == np.where(is_level, self.state - FIRST_LEVEL, NOT_APPLICABLE)
        known = np.where(is_number, np.isfinite(x), ~is_level | (x >= 0) | (x == NOT_APPLICABLE))
        return np.where(known, np.where(is_number, number, marked), self.unknown)

    def whitening(self, history: Floats, estimated: Flags) -> Floats:
        """Return W such that |(terms - means) @ W|² is the leverage of the `estimated` terms."""
        apart = (self.matrix(history) - self.unknown) * estimated
        length = np.linalg.norm(apart, axis=0)
        length[length == 0] = 1
        squares, directions = np.linalg.eigh((apart / length).T @ (apart / length))
        return directions * (estimated / length)[:, None] / np.sqrt(np.maximum(squares, 1e-9))

    def take(self, chosen: Integers) -> "Variables":
        return Variables(*(part[chosen] for part in vars(self).values()))

    def names(self, drivers: Sequence[Driver]) -> list[str]:
        """Return each term's name. For a logged term, it names the quantity that is raised."""
        names = []
        for index, state, shift, unit in zip(
            self.driver, self.state, self.shift, self.unit, strict=True
        ):
            name = term_name(drivers[index], state)
            name = f"({name} {'+' if shift > 0 else '-'} {abs(shift):g})" if shift else name
            names.append(f"({name} / {unit:g})" if unit != 1 else name)
        return names


@dataclass(frozen=True)
class Equation:
    """A fitted CER. With s the sum of `slopes` times the terms, the estimate is:

    - factor and linear: constant + s. A factor's constant is 0.
    - the others: constant + multiplier * exp(s). Only a triad has a constant.

    A project gets no estimate if that value is impossible on the working scale.
    """

    form: Form
    gives: Literal["mean", "median"]
    variables: Variables
    constant: float
    multiplier: float
    slopes: Floats
    scale: WorkingScale
    # The terms less their means, times this, have a squared length that is the project's leverage.
    whitening: Matrix
    spread_trend: SpreadTrend = field(default_factory=SpreadTrend)

    def drivers_used(self) -> Integers:
        """Return the sorted indices of the drivers that can change the forecast."""
        return np.unique(self.variables.driver)

    def value(self, values: Floats) -> Floats:
        """Return the equation's value for each project, in the target's units."""
        total = (self.variables.matrix(values) * self.slopes).sum(axis=1)
        with np.errstate(over="ignore"):
            varying = self.multiplier * np.exp(total) if self.form in PRODUCTS else total
        return self.constant + varying

    def forecast(self, values: Floats) -> Forecast:
        value = self.value(values)
        possible = value > 0 if self.scale.form == "log" else value >= 0
        possible = np.isfinite(value) & (possible | (not self.scale.never_negative))
        leverage = np.minimum((self.error_loadings(values) ** 2).sum(axis=1), MOST_LEVERAGE)
        centre = self.scale.forward(np.where(possible, value, np.nan))
        spread = np.sqrt(1 + leverage) * self.spread_trend.at(centre, self.scale)
        return Forecast(centre, spread[:, None])

    def refusal(self, project: Floats, drivers: Sequence[Driver]) -> str:
        """Why a project has no estimate."""
        unloggable = self.variables.driver[np.isnan(self.variables.matrix(project[None])[0])]
        if len(unloggable):
            return (
                f"{drivers[unloggable[0]].column} is {project[unloggable[0]]:g}, and the CER takes "
                "its logarithm. Enter a value above zero, or use a linear CER."
            )
        return (
            f"The CER gives {self.value(project[None])[0]:.6g}, which is not a possible cost: it "
            "does not hold for this project. Check the inputs, or use a power CER."
        )

    def text(self, target: str, drivers: Sequence[Driver]) -> str:
        """Return the equation as a reader would write it."""
        terms = list(zip(self.variables.names(drivers), self.slopes.tolist(), strict=True))
        digits = self._digits()
        if self.form in PRODUCTS:
            factors = [
                f"{name}^{slope:.6g}" if logged else f"exp({slope:.6g} × {name})"
                for (name, slope), logged in zip(terms, self.variables.logged, strict=True)
            ]
            parts = [" × ".join([f"{self.multiplier:.6g}", *factors])]
        else:
            parts = [f"{slope:.{digits}g} × {name}" for name, slope in terms]
        if self.form in WITH_CONSTANT:
            parts.insert(0, f"{self.constant:.{digits}g}")
        added = (f"- {part[1:]}" if part[0] == "-" else f"+ {part}" for part in parts[1:])
        return " ".join([target, "=", parts[0], *added])

    def _digits(self) -> int:
        """Significant digits to show: six, and more where the terms nearly cancel."""
        if self.form in PRODUCTS:
            return 6
        parts = np.append(self.slopes * self.variables.unknown, self.constant)
        cancelled = np.abs(parts).sum() / (abs(parts.sum()) or np.inf)
        return 6 + int(np.log10(np.clip(cancelled, 1, 1e9)))

    def error_loadings(self, values: Floats) -> Floats:
        """Return projects x factors: the errors in the slopes, in residual SDs."""
        return (
            np.nan_to_num(self.variables.matrix(values) - self.variables.unknown) @ self.whitening
        )
