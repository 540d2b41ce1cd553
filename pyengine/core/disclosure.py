"""Rules that keep any one past project out of a fitted model."""

import numpy as np

from pyengine.core.rows import Floats

FEWEST_SUMMARISED = 5  # past projects behind a stored mean


def round_outward(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Return ranges widened to round numbers, so that their ends are no project's own values.

    An end moves by less than half of its own size, and of the range's width.
    """

    ends = np.array([-low, high])
    size = np.minimum(np.abs(ends), high - low)
    exponent = np.floor(np.log10(np.where(size > 0, size, 1))) - 2
    # Powers of ten are exact only from 1 up, so a small step divides by one.
    up, down = 10 ** np.maximum(exponent, 0), 10 ** np.maximum(-exponent, 0)
    step = np.where(size * down / up < 150, 25, 50)
    rounded = np.ceil(np.round(ends * down / up / step, 9)) * step * up / down
    low, high = np.where(size > 0, rounded, ends)
    return 0 - low, high


def round_figure(number: float, figures: int = 2) -> float:
    """Return a number to a few significant figures."""
    return float(f"{number:.{figures}g}")


def smoothed_quantiles(values: Floats, levels: list[float]) -> Floats:
    """Return each quantile as the mean of the five values around it, and so no project's own."""
    ordered, count = np.sort(values), min(FEWEST_SUMMARISED, len(values))
    starts = np.clip(np.round(np.array(levels) * len(values) - count / 2), 0, len(values) - count)
    return np.array([ordered[start : start + count].mean() for start in starts.astype(int)])
