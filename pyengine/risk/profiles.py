"""Spending profiles: the share of a cost that is spent by each point of its period."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from pyengine.core import Floats

Profile = Callable[[Floats], Floats]  # from the share of the time to the share of the money
_RAYLEIGH_SPENT = 0.97  # the curve never ends, so by convention it is cut here
_STEPS = 8192


def uniform(elapsed: Floats) -> Floats:
    """Spend at a constant rate."""
    return elapsed


def rayleigh(elapsed: Floats) -> Floats:
    """Spend along a Rayleigh curve: a quick rise and a long tail."""
    spent = np.square(elapsed)
    spent *= math.log(1 - _RAYLEIGH_SPENT)
    np.subtract(1, np.exp(spent, out=spent), out=spent)
    spent *= 1 / _RAYLEIGH_SPENT
    return spent


@lru_cache(maxsize=64)
def beta(first: float, second: float) -> Profile:
    """Return the profile of a beta distribution. It peaks early if `first` is the smaller."""
    from scipy.special import betainc

    # Interpolating on an even grid is about ten times quicker than calling betainc.
    spent = betainc(first, second, np.linspace(0, 1, _STEPS + 1))
    slopes = np.diff(spent, append=1) * _STEPS
    intercepts = spent - slopes * np.linspace(0, 1, _STEPS + 1)

    def profile(elapsed: Floats) -> Floats:
        step = (elapsed * _STEPS).astype(np.intp)
        reached = slopes.take(step)
        reached *= elapsed
        reached += intercepts.take(step)
        return reached

    return profile


def by_year(amounts: Floats) -> Profile:
    """Return the profile that spends in proportion to these amounts, in consecutive years."""
    spent = np.cumsum([0, *amounts])
    return lambda elapsed: np.interp(elapsed, np.linspace(0, 1, len(spent)), spent / spent[-1])
