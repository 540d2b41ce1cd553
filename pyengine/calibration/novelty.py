"""Extra variance for a project that lacks a driver, has a new category or lies past the history."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from pyengine.core import (
    FEWEST_SUMMARISED,
    FOLLOWED_SLOPE_ERROR,
    SCREENED_ROWS,
    UNKNOWN,
    UNSEEN,
    Fitted,
    Flags,
    Floats,
    Integers,
    Matrix,
    Rows,
    Standardiser,
    WorkingScale,
    are_categories,
    are_gaps,
    drivers_used,
    fit_standardiser,
    round_outward,
)

_SAMPLE = 40  # rows on which the cost of not knowing each driver is measured
_SHORT_HISTORY = 100  # rows, past which a fall in spread is ever less likely to be chance
LEAST_WIDENING = 0.15  # of the usual error variance, for any novelty
FULL_WIDENING_AT = 0.25  # standard deviations outside the history
_MOST_COMBINED = 12  # drivers whose combination is checked
_MARGIN = 1.5  # times the most unusual combination in the history


@dataclass(frozen=True)
class Combinations:
    """The range of each numeric driver given the others: its residual in a regression on them."""

    columns: Integers  # of the standardised drivers
    residuals: Matrix  # those columns times this are the residuals
    limit: Floats

    def outside(self, standardised: Floats) -> Floats:
        """Return how far each residual is past its limit: 0 if any driver is unknown."""
        residuals = standardised.take(self.columns, axis=1) @ self.residuals
        return np.fmax(np.abs(residuals) - self.limit, 0.0)


@dataclass(frozen=True)
class Novelty:
    """What a history covers, and the error to expect outside it."""

    standardiser: Standardiser
    least: Floats  # the range of each standardised driver in the history
    most: Floats
    slope_error: Floats  # for each numeric driver: the error per standard deviation outside
    is_category: Flags
    gap_variance: Floats  # for each driver: the error variance from not knowing it
    unused: Integers = field(default_factory=lambda: np.zeros(0, dtype=int))  # by the method
    combinations: Combinations | None = None
    centres: tuple[float, float] = (-np.inf, np.inf)  # past which an estimate is far from any cost
    centre_error: float = 0.0  # as a share of the distance past `centres`

    def assess(self, values: Floats, centre: Floats, usual: Floats) -> tuple[Floats, Flags, Flags]:
        """Return what to add to each project's `usual` error variance, and two flags.

        The flags mark an unusual combination of drivers, and a centre far from every past target.
        """
        gaps = are_gaps(values, self.is_category) & self._is_used
        standardised = self.standardiser.standardise(values)
        within = standardised.clip(self.least, self.most)
        outside = np.fmax(np.abs(standardised - within), 0.0)
        if self.combinations:
            outside = np.concatenate([outside, self.combinations.outside(within)], axis=1)
        is_unusual = outside[:, len(self.least) :].any(axis=1)
        beyond = np.fmax(np.abs(centre - centre.clip(*self.centres)), 0.0)
        # Correlated drivers leave the history together, so only the worst one counts.
        error = (outside * self._slope_errors).max(axis=1, initial=0.0)
        error = np.maximum(error, self.centre_error * beyond)
        farthest = outside.max(axis=1, initial=0.0)
        novel = np.maximum(gaps.any(axis=1), np.minimum(farthest / FULL_WIDENING_AT, 1.0))
        variance = error**2 + gaps @ self.gap_variance + LEAST_WIDENING * novel * usual
        return variance, is_unusual, beyond > 0.0

    @cached_property
    def _is_used(self) -> Flags:
        return np.isin(np.arange(len(self.is_category)), self.unused, invert=True)

    @cached_property
    def _slope_errors(self) -> Floats:
        """Of each numeric driver, then again of each whose combination is checked."""
        combined = self.combinations.columns if self.combinations else slice(0)
        return np.append(self.slope_error, self.slope_error[combined])

    def within(self, values: Floats) -> Self:
        """Return the same, with the ranges of these rows."""
        least, most = self.standardiser.bounds(values)
        return replace(self, least=least, most=most)


def held_out_values(rows: Rows, held: Flags) -> Floats:
    """Return the held-out rows' values, with categories that the other rows lack as unseen."""
    values = rows.values[held]
    for index in np.flatnonzero(are_categories(rows.drivers)):
        column = values[:, index]
        column[(column >= 0) & ~np.isin(column, rows.values[~held, index])] = UNSEEN
    return values


def learn_novelty(
    rows: Rows, scale: WorkingScale, fitted: Fitted, slope_error: float, unit: float
) -> Novelty:
    """Learn each driver's range, and the error from leaving it or from not knowing the driver.

    `unit` turns the method's spread into a standard deviation.
    """
    target, used = scale.forward(rows.target), drivers_used(fitted, len(rows.drivers))
    standardiser = fit_standardiser(rows.with_drivers(used))
    standardiser = replace(standardiser, drivers=used[standardiser.drivers])
    standardised = standardiser.standardise(rows.values)
    known = np.maximum(np.isfinite(standardised).sum(axis=0), 1)
    slope = (target - target.mean()) @ np.nan_to_num(standardised) / known
    # Among many drivers, some have a slope by chance alone.
    chance = target.var() * np.log(2 * len(slope) or 1) / known
    slope = np.sqrt(np.maximum(slope**2 - chance, 0))
    is_category = are_categories(rows.drivers)
    moved, narrowed = _withheld(rows, fitted, is_category, used)
    # The model's own slope shows a drift in time that the spread between programmes hides.
    slope = np.maximum(slope, np.sqrt(moved[standardiser.drivers]))
    gap_variance = np.maximum(moved, unit**2 * narrowed * min(1, _SHORT_HISTORY / len(rows)))
    ends = round_outward(rows.target.min(keepdims=True), rows.target.max(keepdims=True))
    low, high = scale.forward(np.concatenate(ends)).tolist()
    room = np.log(2) if scale.form == "log" else (high - low) / 2
    return Novelty(
        standardiser,
        *standardiser.bounds(rows.values),
        slope * slope_error,
        is_category,
        gap_variance,
        np.setdiff1d(np.arange(len(rows.drivers)), used),
        _combinations(standardised[: SCREENED_ROWS * 10], slope),
        (low - room, high + room) if high > low else (-np.inf, np.inf),
        min(slope_error, FOLLOWED_SLOPE_ERROR),
    )


def _combinations(standardised: Floats, slope: Floats) -> Combinations | None:
    """Learn the combinations of the drivers that matter most and that nearly every row has."""
    is_filled = np.isfinite(standardised).mean(axis=0) >= 0.9
    ranked = np.argsort(-slope.round(9), kind="stable")
    columns = ranked[(is_filled & (slope > 0))[ranked]][
        : min(_MOST_COMBINED, len(standardised) // 5)
    ]
    matrix = standardised[:, columns]
    matrix = matrix[np.isfinite(matrix).all(axis=1)]
    if len(columns) < 2 or len(matrix) < 2 * len(columns) + FEWEST_SUMMARISED:
        return None
    precision = np.linalg.inv(matrix.T @ matrix + 1e-3 * len(matrix) * np.eye(len(columns)))
    residuals = precision / precision.diagonal()
    leverage = ((matrix @ precision) * matrix).sum(axis=1)
    largest = np.abs(matrix @ residuals / (1 - np.minimum(leverage, 0.5))[:, None]).max(axis=0)
    return Combinations(columns, residuals, np.ceil(np.round(10 * _MARGIN * largest, 6)) / 10 + 0.1)


def _withheld(
    rows: Rows, fitted: Fitted, is_category: Flags, used: Integers
) -> tuple[Floats, Floats]:
    """Withhold each driver in turn, and return how far centres move and spreads fall, squared.

    A project without a driver may land among steadier ones by chance, but must not seem surer.
    """
    sample = rows.values[np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).astype(int)]
    whole, (moved, narrowed) = fitted.forecast(sample), np.zeros((2, len(rows.drivers)))
    # In batches, since drivers x sample x drivers is large for a wide table.
    for part in np.array_split(used, len(used) // 25 + 1) if len(used) else ():
        withheld = np.repeat(sample[None], len(part), axis=0)
        withheld[np.arange(len(part)), :, part] = np.where(is_category[part], UNSEEN, UNKNOWN)[
            :, None
        ]
        forecast, known = fitted.forecast(np.concatenate(withheld)), np.isfinite(sample[:, part]).T
        change = np.nan_to_num(forecast.centre.reshape(len(part), -1) - whole.centre) * known
        moved[part] = (change**2).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
        fall = (
            whole.spread.mean(axis=1) ** 2
            - forecast.spread.mean(axis=1).reshape(len(part), -1) ** 2
        )
        narrowed[part] = np.quantile(fall * known, 0.9, axis=1)
    return moved, narrowed
