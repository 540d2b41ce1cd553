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

        def padded(each: Floats) -> Floats:
            longer = np.full((len(chosen), *each.shape[1:]), np.nan)
            longer[chosen] = each
            return longer

        return self._mapped(padded)

    def _mapped(self, change: Callable[[Floats], Floats]) -> "Distribution":
        arrays = self.factor, self.offset, self.zero_chance, self.point
        return Distribution(
            change(self.working_quantiles), self.levels, self.scale, *map(change, arrays)
        )

    def quantiles(self, levels: Floats) -> Floats:
        """Return projects x levels. `levels` is one list for all projects, or a row for each."""
        levels = np.asarray(levels).clip(TAIL, 1 - TAIL)
        if not np.count_nonzero(self.zero_chance > 0):
            return self._quantiles_if_nonzero(levels)
        # In order of level come the negative amounts, the zeros, and the positive amounts.
        zero = np.nan_to_num(self.zero_chance)[:, None]
        losses = np.nan_to_num(self._chance_if_nonzero(np.zeros(len(zero))))[:, None]
        negative = (1 - zero) * losses * (not self.scale.never_negative)
        conditional = np.where(levels < negative, levels, levels - zero) / (1 - zero)
        amounts = self._quantiles_if_nonzero(conditional.clip(TAIL, 1 - TAIL))
        is_zero = (negative <= levels) & (levels <= negative + zero) & ~np.isnan(amounts)
        return np.where(is_zero, 0.0, amounts)

    def _quantiles_if_nonzero(self, levels: Floats) -> Floats:
        amounts = self.scale.inverse(self._working_at(levels))
        return self.offset[:, None] + self.factor[:, None] * amounts

    def _working_at(self, levels: Floats) -> Floats:
        """The working-scale quantiles at other levels."""
        known, width = self.working_quantiles, len(self.levels)
        place = np.interp(log_odds(levels), log_odds(self.levels), np.arange(float(width)))
        below = np.minimum(place.astype(int), width - 2)
        cell = np.arange(0, known.size, width)[:, None] + below
        low = known.take(cell)
        return low + (place - below) * (known.take(cell + 1) - low)

    def interval(self, confidence: float) -> tuple[Floats, Floats, Floats]:
        """Return the estimate, low and high. The bounds widen if need be to contain a mean."""
        found = self.quantiles(np.array([(1 - confidence) / 2, 0.5, (1 + confidence) / 2]))
        low, median, high = found[:, 0], found[:, 1], found[:, 2]
        estimate = np.where(np.isnan(self.point), median, self.point)
        return estimate, np.minimum(low, estimate), np.maximum(high, estimate)

    def mean(self) -> Floats:
        """Return each project's mean, by integrating its quantiles."""
        levels, weights = quadrature(self.levels)
        mean = (self.scale.inverse(self._working_at(levels)) * weights).sum(axis=1)
        return (self.offset + self.factor * mean) * (1 - self.zero_chance)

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
        conditional, zero = self._chance_if_nonzero(budgets), self.zero_chance
        return np.clip((1 - zero) * conditional + zero * (budgets >= 0), TAIL, 1 - TAIL)

    def _chance_if_nonzero(self, budgets: Floats) -> Floats:
        known, project = self.working_quantiles, np.arange(len(budgets))
        with np.errstate(divide="ignore", invalid="ignore"):
            working = self.scale.forward((budgets - self.offset) / self.factor)
            if self.scale.never_negative:
                working = np.where(budgets < 0, -np.inf, working)
            below = (known[:, 1:-1] <= working[:, None]).sum(axis=1)
            low, high = known[project, below], known[project, below + 1]
            share = np.where(working >= high, 1, np.maximum((working - low) / (high - low), 0))
        odds = log_odds(self.levels)
        return 1 / (1 + np.exp(-odds[below] - share * np.diff(odds)[below]))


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
    arrays = zip(*((p.factor, p.offset, p.zero_chance, p.point) for p in parts), strict=True)
    quantiles = in_row_order(splits, [part._working_at(levels) for part in parts])
    return Distribution(
        quantiles, levels, parts[0].scale, *(in_row_order(splits, list(each)) for each in arrays)
    )
