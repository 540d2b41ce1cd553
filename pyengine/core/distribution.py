"""The predictive distribution of each project, from which every figure is read."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core.rows import Flags, Floats, Integers
from pyengine.core.splits import in_row_order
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


@dataclass(frozen=True)
class Distribution:
    """Each project's quantiles on the working scale, interpolated linearly in log odds.

    An amount is zero with the chance `zero_chance`. Otherwise it is offset + factor * the quantile,
    taken back from the working scale. Each array has an entry for each project.
    """

    working_quantiles: Floats  # projects x `levels`; NaN for a project without an estimate
    levels: Floats
    scale: WorkingScale
    factor: Floats
    offset: Floats
    zero_chance: Floats
    point: Floats  # the estimate, where an equation gives it; NaN where it is the median

    def take(self, chosen: Integers | Flags) -> "Distribution":
        """Return the distributions of the chosen projects."""
        return self._mapped(lambda each: each[chosen])

    def placed(self, chosen: Flags) -> "Distribution":
        """Return these projects in the chosen rows of a longer list, whose others are NaN."""

        def spread(each: Floats) -> Floats:
            longer = np.full((len(chosen), *each.shape[1:]), np.nan)
            longer[chosen] = each
            return longer

        return self if chosen.all() else self._mapped(spread)

    def _mapped(self, change: Callable[[Floats], Floats]) -> "Distribution":
        arrays = self.factor, self.offset, self.zero_chance, self.point
        return Distribution(
            change(self.working_quantiles), self.levels, self.scale, *map(change, arrays)
        )

    def quantiles(self, levels: Floats) -> Floats:
        """Return projects x levels. `levels` is one list for all projects, or a row for each."""
        levels = np.clip(np.atleast_2d(levels), TAIL, 1 - TAIL)
        if not (self.zero_chance > 0).any():
            return self._unless_zero(levels)
        zero = np.nan_to_num(self.zero_chance)[:, None]
        negative = (1 - zero) * np.nan_to_num(self._chance_unless_zero(np.zeros(len(zero))))[
            :, None
        ]
        negative *= not self.scale.never_negative
        rest = np.where(levels < negative, levels, levels - zero) / (1 - zero)
        return self._unless_zero(np.clip(rest, TAIL, 1 - TAIL)) * (
            (levels < negative) | (levels > negative + zero)
        )

    def _unless_zero(self, levels: Floats) -> Floats:
        place = np.interp(log_odds(levels), log_odds(self.levels), np.arange(len(self.levels)))
        amounts = self.scale.inverse(_between(self.working_quantiles, place))
        return self.offset[:, None] + self.factor[:, None] * amounts

    def interval(self, confidence: float) -> tuple[Floats, Floats, Floats]:
        """Return the estimate, low and high. The bounds widen if need be to contain a mean."""
        low, median, high = self.quantiles(np.array([1 - confidence, 1, 1 + confidence]) / 2).T
        estimate = np.where(np.isnan(self.point), median, self.point)
        return estimate, np.minimum(low, estimate), np.maximum(high, estimate)

    def mean(self) -> Floats:
        """Return each project's mean, by integrating its quantiles."""
        levels, weights = quadrature(self.levels)
        return (self._unless_zero(levels[None]) * weights).sum(axis=1) * (1 - self.zero_chance)

    def with_mean(self, mean: Floats) -> "Distribution":
        """Return the distributions scaled to these means, or shifted if they can be negative."""
        with np.errstate(all="ignore"):
            now = self.mean()
            if self.scale.never_negative:
                return replace(self, factor=self.factor * np.where(now > 0, mean / now, 1))
        return replace(self, offset=self.offset + (mean - now) / (1 - self.zero_chance))

    def chance_under(self, budget: float | Floats) -> Floats:
        """Return the chance of an amount at or below the budget: from 0.1% to 99.9%."""
        budgets = np.broadcast_to(np.asarray(budget, dtype=float), len(self.factor))
        rest, zero = self._chance_unless_zero(budgets), self.zero_chance
        return np.clip((1 - zero) * rest + zero * (budgets >= 0), TAIL, 1 - TAIL)

    def _chance_unless_zero(self, budgets: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            working = self.scale.forward((budgets - self.offset) / self.factor)
        if self.scale.never_negative:
            working = np.where(budgets < 0, -np.inf, working)
        odds, each = log_odds(self.levels), zip(working, self.working_quantiles, strict=True)
        found = np.array([np.interp(at, quantiles, odds) for at, quantiles in each])
        return np.where(np.isnan(self.working_quantiles[:, 0]), np.nan, 1 / (1 + np.exp(-found)))


def quadrature(levels: Floats) -> tuple[Floats, Floats]:
    """Return the levels, and their weights, at which quantiles are averaged to give a mean."""
    steps = np.arange(len(levels))
    odds = np.interp(np.arange(0, steps[-1] + 0.1, 1 / 8), steps, log_odds(levels))
    edges = 1 / (1 + np.exp(-odds))
    middles = np.concatenate([[TAIL], (edges[1:] + edges[:-1]) / 2, [1 - TAIL]])
    return np.clip(middles, TAIL, 1 - TAIL), np.diff(edges, prepend=0, append=1)


def joined(splits: list[Flags], parts: list[Distribution]) -> Distribution:
    """Join the distributions of several folds, in the order of the rows."""
    levels = np.unique(np.concatenate([part.levels for part in parts]))

    def at_levels(part: Distribution) -> Floats:
        place = np.interp(log_odds(levels), log_odds(part.levels), np.arange(len(part.levels)))
        return _between(part.working_quantiles, place[None])

    arrays = zip(*((p.factor, p.offset, p.zero_chance, p.point) for p in parts), strict=True)
    quantiles = in_row_order(splits, [*map(at_levels, parts)])
    return Distribution(
        quantiles, levels, parts[0].scale, *(in_row_order(splits, list(each)) for each in arrays)
    )


def _between(quantiles: Floats, place: Floats) -> Floats:
    """Interpolate each row of quantiles at fractional column numbers."""
    below = np.minimum(place.astype(int), quantiles.shape[1] - 2)
    project = np.arange(len(quantiles))[:, None]
    low, high = quantiles[project, below], quantiles[project, below + 1]
    return low + (place - below) * (high - low)
