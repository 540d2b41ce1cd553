"""Standardises numeric drivers, after taking the logarithm of those that are sizes."""

from dataclasses import dataclass

import numpy as np

from pyengine.core.disclosure import round_figure, round_outward
from pyengine.core.rows import Flags, Floats, Integers, Rows, are_categories


@dataclass(frozen=True)
class Standardiser:
    """For each driver that is not a category: (x - mean) / deviation.

    Where `logged`, x is ln(value + shift), and `floor` replaces a sum of zero or less.
    """

    drivers: Integers
    logged: Flags
    shift: Floats
    floor: Floats
    mean: Floats
    deviation: Floats

    def standardise(self, values: Floats) -> Floats:
        """Return projects x numeric drivers, with NaN where one is unknown or does not apply."""
        numbers = values.take(self.drivers, axis=1)
        transformed = _log_where(numbers, self.logged, self.shift, self.floor)
        return (transformed - self.mean) / self.deviation

    def is_consistent(self) -> bool:
        return bool((self.floor > 0).all())

    def bounds(self, values: Floats) -> tuple[Floats, Floats]:
        """Return each numeric driver's range, rounded outward and standardised."""
        known = np.isfinite(values)
        is_known = np.asarray(known.any(axis=0))
        low = values.min(axis=0, where=known, initial=np.inf)
        high = values.max(axis=0, where=known, initial=-np.inf)
        ends = round_outward(*np.where(is_known, [low, high], 0))
        least, most = np.where(is_known[self.drivers], self.standardise(np.array(ends)), 0)
        return least, most


def _log_where(numbers: Floats, logged: Flags, shift: Floats, floor: Floats) -> Floats:
    shifted = numbers + shift
    transformed = np.where(logged, np.log(np.where(shifted > 0.0, shifted, floor)), numbers)
    transformed[~np.isfinite(numbers)] = np.nan
    return transformed


def log_shift(sizes: Floats) -> float:
    """Return what to add to sizes that include 0, so that they can be logged."""
    positive = sizes[sizes > 0]
    return round_figure(max(positive.min(), np.median(positive) / 16), 1)


def fit_standardiser(rows: Rows) -> Standardiser:
    """Learn which drivers to log, and their means and standard deviations."""
    drivers = np.flatnonzero(~are_categories(rows.drivers))
    logged = np.zeros(len(drivers), dtype=bool)
    shift, floor = np.zeros(len(drivers)), np.ones(len(drivers))
    for column, index in enumerate(drivers):
        known = rows.values[np.isfinite(rows.values[:, index]), index]
        if rows.drivers[index].kind == "number" and known.any() and known.min() >= 0:
            logged[column] = True
            if known.min() == 0:
                shift[column] = log_shift(known)
            floor[column] = round_figure((known.min() + shift[column]) / 2, 1)
    transformed = _log_where(rows.values[:, drivers], logged, shift, floor)
    counts = np.maximum(np.isfinite(transformed).sum(axis=0), 1)
    mean = np.nansum(transformed, axis=0) / counts
    deviation = np.sqrt(np.nansum((transformed - mean) ** 2, axis=0) / counts)
    varies = deviation > 1e-12 * np.abs(mean)
    return Standardiser(drivers, logged, shift, floor, mean, np.where(varies, deviation, 1.0))
