"""The distributions of uncertain costs, durations and drivers."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from pyengine.core import TAIL, Floats, log_odds

AT_POINT = math.nan  # in place of a level, asks a model or a risk for its point value
_GRID = np.linspace(0, 1, 2049)
_MIDPOINTS = (_GRID[1:] + _GRID[:-1]) / 2
_LOG_MIDPOINTS = np.log(_MIDPOINTS)


class Amount(Protocol):
    """The distribution of one input."""

    @property
    def point(self) -> float:
        """The value that the point estimate uses."""

    def quantiles(self, levels: Floats) -> Floats:
        """Return the inverse CDF at each level from 0 to 1."""


def normal_scores(levels: Floats) -> Floats:
    """Return the standard normal quantile at each level."""
    return _normal_scores(levels.tobytes())


@lru_cache(maxsize=1)  # every line of a plan asks for the same levels
def _normal_scores(levels: bytes) -> Floats:
    from scipy.special import ndtri

    return ndtri(np.frombuffer(levels))


@dataclass(frozen=True)
class Fixed:
    """An amount that is known exactly."""

    point: float

    def quantiles(self, levels: Floats) -> Floats:
        return np.full(len(levels), self.point)


@dataclass(frozen=True)
class Uniform:
    """A uniform distribution, whose point value is its midpoint."""

    low: float
    high: float

    @property
    def point(self) -> float:
        return (self.low + self.high) / 2

    def quantiles(self, levels: Floats) -> Floats:
        return self.low + levels * (self.high - self.low)


@dataclass(frozen=True)
class Triangular:
    """A triangular distribution, whose point value is its mode."""

    low: float
    point: float
    high: float

    def quantiles(self, levels: Floats) -> Floats:
        width = self.high - self.low
        rising = self.low + np.sqrt(levels * (width * (self.point - self.low)))
        falling = self.high - np.sqrt((1 - levels) * (width * (self.high - self.point)))
        return np.where(levels * width < self.point - self.low, rising, falling)


@dataclass(frozen=True)
class Pert:
    """A beta-PERT distribution, whose point value is its mode."""

    low: float
    point: float
    high: float

    def quantiles(self, levels: Floats) -> Floats:
        # Integrating the beta density on a grid is about 100 times quicker than scipy's inverse.
        peak = 4 * (self.point - self.low) / (self.high - self.low)
        density = np.exp(peak * _LOG_MIDPOINTS + (4 - peak) * _LOG_MIDPOINTS[::-1])
        below = np.concatenate([[0], np.cumsum(density)])
        return self.low + (self.high - self.low) * np.interp(levels, below / below[-1], _GRID)


@dataclass(frozen=True)
class Normal:
    """A normal distribution with mean `point` and standard deviation `deviation`."""

    point: float
    deviation: float

    def quantiles(self, levels: Floats) -> Floats:
        return self.point + self.deviation * normal_scores(levels)


@dataclass(frozen=True)
class Lognormal:
    """A lognormal, given by the mean and standard deviation of the amount, not of its log."""

    point: float
    deviation: float

    def quantiles(self, levels: Floats) -> Floats:
        variance = math.log1p((self.deviation / self.point) ** 2)
        return self.point * np.exp(math.sqrt(variance) * normal_scores(levels) - variance / 2)


@dataclass(frozen=True)
class Discrete:
    """A set of values, each with its probability."""

    values: tuple[float, ...]  # ascending
    chances: tuple[float, ...]

    @property
    def point(self) -> float:
        """The mode or, if there are several, the middle one."""
        likeliest = np.array(self.values)[np.isclose(self.chances, max(self.chances))]
        return float(likeliest[len(likeliest) // 2])

    def quantiles(self, levels: Floats) -> Floats:
        return np.array(self.values)[np.searchsorted(np.cumsum(self.chances[:-1]), levels)]


@dataclass(frozen=True)
class Percentiles:
    """A distribution given by some of its percentiles, whose point value is its median.

    It is interpolated as a model's predictive distribution is, so that a model's percentiles can
    stand in for the model.
    """

    levels: tuple[float, ...]  # ascending
    values: tuple[float, ...]

    @property
    def point(self) -> float:
        return float(self.quantiles(np.array([0.5]))[0])

    def quantiles(self, levels: Floats) -> Floats:
        logged = self.values[0] > 0
        known = np.log(self.values) if logged else np.array(self.values)
        odds, wanted = log_odds(np.array(self.levels)), log_odds(np.clip(levels, TAIL, 1 - TAIL))
        below = np.clip(np.searchsorted(odds, wanted) - 1, 0, len(odds) - 2)
        working = known[below] + (wanted - odds[below]) * (np.diff(known) / np.diff(odds))[below]
        if logged:
            return np.exp(working)
        return np.maximum(working, 0) if self.values[0] == 0 else working


@dataclass(frozen=True, eq=False)
class Simulated:
    """A distribution given by a large sample, in ascending order."""

    point: float
    sample: Floats

    def quantiles(self, levels: Floats) -> Floats:
        return np.interp(levels * (len(self.sample) - 1), np.arange(len(self.sample)), self.sample)
