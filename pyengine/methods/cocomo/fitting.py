"""COCOMO as a method: the published multipliers, with the level calibrated to local history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pyengine.core import (
    Driver,
    Fit,
    Floats,
    Forecast,
    Integers,
    Option,
    Rows,
    WorkingScale,
    plain_forecast,
)
from pyengine.errors import InputError
from pyengine.methods.cocomo import boehm
from pyengine.methods.cocomo.boehm import COST_DRIVERS, MODES, SCALE_FACTORS, letters
from pyengine.methods.stepwise import named_drivers

_SIZE_NAMES = ("kloc", "sloc", "kdsi", "linesofcode", "loc", "size")
_LINES_FROM = 1000  # a typical size above this counts lines, not thousands of them
_EXPONENT_PRIOR_SD = 0.1  # how far a local exponent is expected to lie from the published one


@dataclass(frozen=True)
class Factor:
    """What one driver gives: a multiplier of the effort, or an addition to the exponent.

    For a rating or category it is `by_level[value]`, and NaN there means no estimate. For a number,
    `by_level` is empty and it is value * `unit`, with no estimate for a value outside `limits`.
    It is `unknown` if the value is unknown, unseen or does not apply.
    """

    name: str
    driver: int
    acts_on: Literal["effort", "exponent"]
    by_level: Floats
    unit: float
    limits: tuple[float, float]
    unknown: float

    def at(self, values: Floats) -> Floats:
        given = values[:, self.driver]
        if len(self.by_level):
            level = np.where(given >= 0, given, 0).astype(int)
            return np.where(given >= 0, self.by_level[level], self.unknown)
        possible = (self.limits[0] <= given) & (given <= self.limits[1])
        number = np.where(possible, given * self.unit, np.nan)
        return np.where(np.isfinite(given), number, self.unknown)


@dataclass(frozen=True)
class Cocomo:
    """effort = constant * KSLOC ^ (exponent + the exponent factors) * the effort factors.

    KSLOC is the `size` driver times `size_unit`, or `unknown_size` if it is unknown. A size of zero
    or less has no estimate.
    """

    version: Literal["81", "ii"]
    size: int
    size_unit: float
    unknown_size: float
    factors: tuple[Factor, ...]
    constant: float
    exponent: float
    scale: WorkingScale

    def log_size(self, values: Floats) -> Floats:
        size = values[:, self.size] * self.size_unit
        size = np.where(np.isfinite(size), size, self.unknown_size)
        return np.log(np.where(size > 0, size, np.nan))

    def terms(self, values: Floats) -> Floats:
        """The parts of ln(effort / constant): exponent * ln KSLOC, then one for each factor.

        That is ln(factor) for one that acts on effort, and factor * ln KSLOC for the others.
        """
        size = self.log_size(values)
        parts = [
            np.log(factor.at(values)) if factor.acts_on == "effort" else factor.at(values) * size
            for factor in self.factors
        ]
        return np.column_stack([self.exponent * size, *parts])

    def forecast(self, values: Floats) -> Forecast:
        level = np.log(self.constant / self.scale.unit)
        return plain_forecast(level + self.terms(values).sum(axis=1))

    def refusal(self, project: Floats, drivers: Sequence[Driver]) -> str:
        """Why a project has no estimate."""
        for factor in self.factors:
            if np.isnan(factor.at(project[None])[0]):
                value, levels = project[factor.driver], drivers[factor.driver].levels
                given = levels[int(value)] if levels else f"{value:g}"
                if factor.name not in COST_DRIVERS[self.version]:
                    return f"The mode is '{given}'. Give one of: {', '.join(MODES)}."
                return boehm.not_a_rating(
                    factor.name, COST_DRIVERS[self.version][factor.name], given
                )
        return f"{drivers[self.size].column} is {project[self.size]:g}. Give a size above zero."

    def drivers_used(self) -> Integers:
        return np.unique([self.size, *(factor.driver for factor in self.factors)])


_Parts = tuple[list[Factor], float, float]  # with the constant and the exponent


def published(rows: Rows, scale: WorkingScale, size: str = "", version: str = "auto") -> Cocomo:
    """Return the uncalibrated model, with its size and cost drivers matched to the columns."""
    found = {letters(driver.column).upper(): index for index, driver in enumerate(rows.drivers)}
    modes = [i for i, d in enumerate(rows.drivers) if MODES.keys() & set(map(letters, d.levels))]
    matches = {name: len(table.keys() & found.keys()) for name, table in COST_DRIVERS.items()}
    matches["81"] += len(modes)
    sizes = named_drivers(rows.drivers, size).tolist() if size else _size_columns(rows)
    if scale.form != "log" or len(sizes) != 1 or not (size or max(matches.values()) > 1):
        raise InputError(
            "COCOMO needs software projects: efforts above zero, one size column such as KSLOC "
            "(or name it with the size option), and ratings such as RELY and CPLX."
        )
    if rows.drivers[sizes[0]].kind != "number":
        raise InputError(f"COCOMO's size must be a number, and '{size}' is not one.")
    is_81 = matches["81"] > matches["ii"] if version == "auto" else version == "81"
    factors, constant, exponent = _as_81(rows, found, modes) if is_81 else _as_ii(rows, found)
    filled = tuple(
        replace(f, unknown=_typical(f.at(rows.values), f.acts_on == "effort")) for f in factors
    )
    typical = _typical(rows.values[:, sizes[0]], 1.0)
    unit = 0.001 if typical > _LINES_FROM else 1.0
    model = Cocomo(
        "81" if is_81 else "ii", sizes[0], unit, typical * unit, filled, constant, exponent, scale
    )
    if len(unread := rows.values[np.isnan(model.forecast(rows.values).centre)]):
        raise InputError(f"In the history, {model.refusal(unread[0], rows.drivers)}")
    return model


def _as_81(rows: Rows, found: dict[str, int], modes: list[int]) -> _Parts:
    constant, _, exponent, _ = MODES["semidetached"]
    by_mode = _mode_factors(rows, modes[0], constant, exponent) if modes else []
    return _ratings(rows, found, "81") + by_mode, constant, exponent


def _as_ii(rows: Rows, found: dict[str, int]) -> _Parts:
    """A scale factor that the history lacks is nominal."""
    absent = [values[boehm.NOMINAL] for name, values in SCALE_FACTORS.items() if name not in found]
    return _ratings(rows, found, "ii"), boehm.A, boehm.B + 0.01 * sum(filter(None, absent))


def _ratings(rows: Rows, found: dict[str, int], version: str) -> list[Factor]:
    table = COST_DRIVERS[version]
    return [_rated(rows, name, found[name], table[name]) for name in table if name in found]


def _size_columns(rows: Rows) -> list[int]:
    numbers = {i: letters(d.column) for i, d in enumerate(rows.drivers) if d.kind == "number"}
    for word in _SIZE_NAMES:
        # The short words are parts of many others, such as "block".
        if named := [
            i for i, n in numbers.items() if n == word or (word in _SIZE_NAMES[:4] and word in n)
        ]:
            return named
    return []


def _typical(figures: Floats, otherwise: float) -> float:
    known = figures[np.isfinite(figures)]
    return float(np.median(known) if len(known) else otherwise)


def _rated(rows: Rows, name: str, driver: int, values: boehm.Values) -> Factor:
    by_level = np.array([boehm.rated(values, n) for n in rows.drivers[driver].levels], dtype=float)
    limits = boehm.number_limits(name, values)
    if name in SCALE_FACTORS:
        return Factor(name, driver, "exponent", by_level * 0.01, 0.01, limits, np.nan)
    return Factor(name, driver, "effort", by_level, 1.0, limits, np.nan)


def _mode_factors(rows: Rows, driver: int, constant: float, exponent: float) -> list[Factor]:
    """Each mode's constant and exponent, relative to the given ones."""
    modes = [MODES.get(letters(level), (np.nan,) * 4) for level in rows.drivers[driver].levels]
    constants, _, exponents, _ = np.array(modes).T
    return [
        Factor("Mode", driver, "effort", constants / constant, 1.0, (0.0, 0.0), np.nan),
        Factor("Mode", driver, "exponent", exponents - exponent, 1.0, (0.0, 0.0), np.nan),
    ]


def fit(rows: Rows, scale: WorkingScale, size: str, version: str, calibrate: str) -> Fit:
    """Calibrate the constant and, if asked, the exponent, shrunk toward the published one."""
    model, weight = published(rows, scale, size, version), rows.weight
    residuals = scale.forward(rows.target) - model.forecast(rows.values).centre
    log_size, tilt = model.log_size(rows.values), 0.0
    if calibrate == "both":
        apart = log_size - np.average(log_size, weights=weight)
        squares = weight @ apart**2 + 1e-12
        scatter = np.var(residuals - apart * ((weight * apart) @ residuals) / squares)
        # A few scattered projects move the published exponent only a little.
        tilt = float((weight * apart) @ residuals / (squares + scatter / _EXPONENT_PRIOR_SD**2))
    level = float(np.exp(np.average(residuals - tilt * log_size, weights=weight)))
    return Fit(replace(model, constant=model.constant * level, exponent=model.exponent + tilt))


SIZE = Option("size", "", "COCOMO's size column, if it is not named like KSLOC, SLOC or Size.")
