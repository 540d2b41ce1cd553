"""Extra variance for a project with an unknown driver, an unseen category or an extreme value."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pyengine.core import (
    UNKNOWN,
    UNSEEN,
    Fitted,
    Flags,
    Floats,
    Rows,
    Standardiser,
    are_categories,
    are_gaps,
    fit_standardiser,
)

_SAMPLE = 40  # rows on which the cost of not knowing each driver is measured
_CHANCY_ROWS = 100  # past which a fall in spread is ever less likely to be chance
_LEAST_WIDENING = 0.15  # of the usual error variance
# How wrong the slope past the history may be, for a method that follows it and one that does not.
_SLOPE_ERROR = {True: 0.35, False: 0.8}


@dataclass(frozen=True)
class Novelty:
    standardiser: Standardiser
    least: Floats
    most: Floats
    slope_error: Floats  # for each axis: working-scale error per standard deviation outside
    is_category: Flags
    gap_variance: Floats  # for each driver

    def variance(self, values: Floats, usual: Floats) -> Floats:
        """What to add to each project's usual error variance."""
        gaps = are_gaps(values, self.is_category)
        place = self.standardiser.standardise(values)
        outside = np.fmax(np.fmax(self.least - place, place - self.most), 0)
        # Correlated drivers leave the history together, so only the worst one counts.
        extra = (outside * self.slope_error).max(axis=1, initial=0) ** 2
        extra += (gaps * self.gap_variance).sum(axis=1)
        novel = np.maximum(gaps.any(axis=1), np.minimum(4 * outside.max(axis=1, initial=0), 1))
        return extra + _LEAST_WIDENING * novel * usual

    def within(self, values: Floats) -> Self:
        """With these rows as the history."""
        place = np.nan_to_num(self.standardiser.standardise(values))
        return replace(self, least=place.min(axis=0), most=place.max(axis=0))


def held_out_values(rows: Rows, held: Flags) -> Floats:
    """Return the held-out rows' values, with categories that the other rows lack as unseen."""
    values = rows.values[held]
    for index in np.flatnonzero(are_categories(rows.drivers)):
        column = values[:, index]
        column[(column >= 0) & ~np.isin(column, rows.values[~held, index])] = UNSEEN
    return values


def learn_novelty(
    rows: Rows, target: Floats, fitted: Fitted, extrapolates: bool, unit: float
) -> Novelty:
    """`unit` turns the method's spread into a standard deviation."""
    standardiser = fit_standardiser(rows)
    place = standardiser.standardise(rows.values)
    filled, known = np.nan_to_num(place), np.maximum(np.isfinite(place).sum(axis=0), 1)
    slope = (target - target.mean()) @ filled / known
    # Among many drivers, some slope by chance alone.
    chance = target.var() * np.log(2 * len(slope) or 1) / known
    slope = np.sqrt(np.maximum(slope**2 - chance, 0))
    is_category = are_categories(rows.drivers)
    moved, narrowed = _withheld(rows, fitted, is_category)
    # The model's own slope shows a drift in time that the spread between programmes hides.
    slope = np.maximum(slope, np.sqrt(moved[standardiser.drivers]))
    return Novelty(
        standardiser,
        filled.min(axis=0),
        filled.max(axis=0),
        slope * _SLOPE_ERROR[extrapolates],
        is_category,
        np.maximum(moved, unit**2 * narrowed * min(1, _CHANCY_ROWS / len(rows))),
    )


def _withheld(rows: Rows, fitted: Fitted, is_category: Flags) -> tuple[Floats, Floats]:
    """Withholds each driver in turn: how far centres move, and spreads fall, both squared.

    A project without a driver may land among quieter ones by chance, but must not seem surer.
    """
    sample = rows.values[np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).astype(int)]
    count = len(rows.drivers)
    withheld = np.repeat(sample[None], count + 1, axis=0)
    each = np.arange(count)
    withheld[each, :, each] = np.where(is_category, UNSEEN, UNKNOWN)[:, None]
    forecast = fitted.forecast(np.concatenate(withheld))
    centres = forecast.centre.reshape(count + 1, -1)
    variances = forecast.spread.mean(axis=1).reshape(count + 1, -1) ** 2
    known = np.isfinite(sample).T
    moved = np.nan_to_num(centres[:-1] - centres[-1]) * known
    fallen = (variances[-1] - variances[:-1]) * known
    return (moved**2).sum(axis=1) / np.maximum(known.sum(axis=1), 1), np.quantile(fallen, 0.9, 1)
