"""The predictive distribution of each project, from which every figure is read."""

from dataclasses import dataclass, replace

import numpy as np

from pyengine.core.rows import Flags, Floats, Integers
from pyengine.core.working_scale import WorkingScale

# Tails end here. Without an end, a heavy tail on the log scale has no mean.
TAIL = 0.001
_LOWER = np.array([TAIL, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4])
LEVELS = np.concatenate([_LOWER, [0.5], 1 - _LOWER[::-1]])
MEDIAN = len(_LOWER)
MIDDLE = MEDIAN - 2, MEDIAN + 2  # P30 and P70


def log_odds(level: Floats) -> Floats:
    """Return ln(p / (1 - p))."""
    return np.log(level / (1 - level))


_ODDS = log_odds(LEVELS)
_STEPS = np.arange(len(LEVELS))


@dataclass(frozen=True)
class Distribution:
    """Each project's working-scale quantiles at LEVELS, interpolated linearly in log odds."""

    working_quantiles: Floats
    scale: WorkingScale
    excess: float = 0.0  # of the estimate over the median, for an equation that gives the mean

    @property
    def width(self) -> Floats:
        """The distance from P30 to P70, on the working scale."""
        return self.working_quantiles[:, MIDDLE[1]] - self.working_quantiles[:, MIDDLE[0]]

    def take(self, chosen: Integers | Flags) -> "Distribution":
        """Return the distributions of the chosen projects."""
        return replace(self, working_quantiles=self.working_quantiles[chosen])

    def quantiles(self, levels: Floats) -> Floats:
        """Return projects x levels. `levels` is one list for all projects, or a row for each."""
        place = np.interp(log_odds(np.clip(np.atleast_2d(levels), TAIL, 1 - TAIL)), _ODDS, _STEPS)
        below = np.minimum(place.astype(int), len(LEVELS) - 2)
        project = np.arange(len(self.working_quantiles))[:, None]
        low, high = (
            self.working_quantiles[project, below],
            self.working_quantiles[project, below + 1],
        )
        return self.scale.inverse(low + (place - below) * (high - low))

    def interval(self, confidence: float) -> tuple[Floats, Floats, Floats]:
        """Return the estimate, low and high. The bounds widen if need be to contain a mean."""
        low, high = self.quantiles(np.array([1 - confidence, 1 + confidence]) / 2).T
        estimate = self.scale.inverse(self.working_quantiles[:, MEDIAN] + self.excess)
        return estimate, np.minimum(low, estimate), np.maximum(high, estimate)

    def mean(self) -> Floats:
        """Return each project's mean, by integrating its quantiles."""
        edges = 1 / (1 + np.exp(-np.interp(np.arange(0, _STEPS[-1] + 0.1, 1 / 8), _STEPS, _ODDS)))
        levels = np.concatenate([[TAIL], (edges[1:] + edges[:-1]) / 2, [1 - TAIL]])
        return (self.quantiles(levels) * np.diff(edges, prepend=0, append=1)).sum(axis=1)

    def chance_under(self, budget: float | Floats) -> Floats:
        """Return the chance of an amount at or below the budget: from 0.1% to 99.9%."""
        budgets = np.broadcast_to(np.asarray(budget, dtype=float), len(self.working_quantiles))
        with np.errstate(divide="ignore", invalid="ignore"):
            working = self.scale.forward(budgets)
        if self.scale.never_negative:
            working = np.where(budgets < 0, -np.inf, working)
        odds = [
            np.interp(at, working_quantiles, _ODDS)
            for at, working_quantiles in zip(working, self.working_quantiles, strict=True)
        ]
        return np.where(
            np.isnan(self.working_quantiles[:, MEDIAN]), np.nan, 1 / (1 + np.exp(-np.array(odds)))
        )
