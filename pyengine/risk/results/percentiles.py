"""Percentiles of simulated trials, and their Monte Carlo standard errors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pyengine.core import Floats, Integers

_BANDWIDTH = 0.05  # the share of trials each side of the budget that an allocation uses


def percentile_index(levels: ArrayLike, trials: int) -> Integers:
    """Return the index of each level's percentile among the sorted trials (inverted CDF)."""
    return np.clip(np.ceil(np.asarray(levels) * trials - 1e-9).astype(int) - 1, 0, trials - 1)


def percentiles(trials: Floats, levels: ArrayLike) -> Floats:
    """Return the trials' percentiles at levels from 0 to 1, without interpolation."""
    return np.sort(trials)[percentile_index(levels, len(trials))]


def percentiles_and_errors(lines: Sequence[Floats], levels: Floats) -> tuple[Floats, Floats]:
    """Return percentiles and their standard errors, each with shape (lines, levels).

    The errors assume independent trials, so they overstate those of a Latin hypercube.
    """
    count = len(lines[0])
    two_errors = 2 * np.sqrt(levels * (1 - levels) / count)
    places = percentile_index([levels - two_errors, levels, levels + two_errors], count)
    low, middle, high = np.stack([np.sort(trials)[places] for trials in lines], axis=1)
    return middle, (high - low) / 4


def percentile_label(level: float) -> str:
    """Return "P80" for 0.8."""
    return f"P{100 * level:g}"


def allocation_weights(totals: Floats, level: float) -> tuple[Integers, Floats]:
    """Return some trials, and weights that give a part's expected cost at the totals' percentile.

    This is a local linear regression of the part on the total. Parts that add up to the total
    therefore get budgets that add up to its percentile.
    """
    reach = min(_BANDWIDTH, level / 2, (1 - level) / 2)
    least, budget, most = percentiles(totals, [level - reach, level, level + reach])
    near = np.flatnonzero((totals >= least) & (totals <= most))
    if np.count_nonzero(totals == budget) >= max(2, reach * len(totals)):
        near = np.flatnonzero(totals == budget)  # many trials equal the budget exactly
    nearby = totals[near]
    weights, gaps = np.full(len(near), 1 / len(near)), nearby - nearby.mean()
    if np.ptp(nearby) > 1e-9 * abs(budget):
        weights += gaps * (budget - nearby.mean()) / (gaps @ gaps)
    return near, weights
