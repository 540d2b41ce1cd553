"""Percentiles of trials, and how far chance may have moved them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pyengine.core import Floats, Integers


def place_of(levels: ArrayLike, trials: int) -> Integers:
    """Among sorted trials, that of the least which at least that share do not exceed."""
    return np.clip(np.ceil(np.asarray(levels) * trials - 1e-9).astype(int) - 1, 0, trials - 1)


def percentiles(trials: Floats, levels: ArrayLike) -> Floats:
    return np.sort(trials)[place_of(levels, len(trials))]


def percentiles_and_errors(lines: Sequence[Floats], levels: Floats) -> tuple[Floats, Floats]:
    """Lines x levels. The errors are for independent trials, which a Latin hypercube betters."""
    count = len(lines[0])
    two_errors = 2 * np.sqrt(levels * (1 - levels) / count)
    places = place_of([levels - two_errors, levels, levels + two_errors], count)
    low, middle, high = np.stack([np.sort(trials)[places] for trials in lines], axis=1)
    return middle, (high - low) / 4
