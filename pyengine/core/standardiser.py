"""Numeric drivers on a common footing: logged where they are sizes, then standardised."""

from dataclasses import dataclass

import numpy as np

from pyengine.core.rows import Flags, Floats, Integers, Rows, are_categories


@dataclass(frozen=True)
class Standardiser:
    """One axis for each driver that is not a category: (bend(value) - mean) / deviation.

    Where `logged`, bend is ln(value + shift), and `floor` stands in for a sum of zero or less.
    """

    drivers: Integers
    logged: Flags
    shift: Floats
    floor: Floats
    mean: Floats
    deviation: Floats

    def standardise(self, values: Floats) -> Floats:
        """Projects x axes, with NaN where a driver is unknown or does not apply."""
        bent = _log_where(values[:, self.drivers], self.logged, self.shift, self.floor)
        return (bent - self.mean) / self.deviation

    def is_consistent(self) -> bool:
        return bool((self.floor > 0).all())


def _log_where(numbers: Floats, logged: Flags, shift: Floats, floor: Floats) -> Floats:
    shifted = numbers + shift
    bent = np.where(logged, np.log(np.where(shifted > 0, shifted, floor)), numbers)
    return np.where(np.isfinite(numbers), bent, np.nan)


def log_shift(sizes: Floats) -> float:
    """What to add to sizes that include 0, so that they can be logged."""
    positive = sizes[sizes > 0]
    return float(max(positive.min(), np.median(positive) / 16))


def fit_standardiser(rows: Rows) -> Standardiser:
    drivers = np.flatnonzero(~are_categories(rows.drivers))
    logged = np.zeros(len(drivers), dtype=bool)
    shift, floor = np.zeros(len(drivers)), np.ones(len(drivers))
    for axis, index in enumerate(drivers):
        known = rows.values[np.isfinite(rows.values[:, index]), index]
        if rows.drivers[index].kind == "number" and known.any() and known.min() >= 0:
            logged[axis] = True
            if known.min() == 0:
                shift[axis] = log_shift(known)
            floor[axis] = (known.min() + shift[axis]) / 2
    bent = _log_where(rows.values[:, drivers], logged, shift, floor)
    counts = np.maximum(np.isfinite(bent).sum(axis=0), 1)
    mean = np.nansum(bent, axis=0) / counts
    deviation = np.sqrt(np.nansum((bent - mean) ** 2, axis=0) / counts)
    varies = deviation > 1e-12 * np.abs(mean)
    return Standardiser(drivers, logged, shift, floor, mean, np.where(varies, deviation, 1.0))
