"""Past projects that came to nothing, or to the opposite sign, against a clear estimate.

On a scale that is nearly a logarithm such an error is very large. Taken as an ordinary one, a loss
among many savings would suggest an equal chance of a saving a thousand times too large.
"""

from dataclasses import dataclass

import numpy as np

from pyengine.core import (
    LEVELS,
    MEDIAN,
    MIXED,
    Flags,
    Floats,
    WorkingScale,
    log_odds,
    minority_sign_share,
)

OUTLIER_RATIO = 4.5  # times the median error, which for normal errors is 3 standard deviations


@dataclass(frozen=True)
class Reversals:
    """The past projects whose target has the opposite sign to their held-out estimate."""

    rows: Flags
    upward: bool  # as when a history of negative impacts holds an overrun
    ratios: Floats  # of each one's actual to its estimate, on the working scale: from -1 to 0

    def with_room(self, multipliers: Floats) -> Floats:
        """Return the ordinary multipliers, moved outward to leave these their share of a tail."""
        if not self.rows.any():
            return multipliers
        share, levels, tail = self.rows.mean(), LEVELS.copy(), LEVELS[:MEDIAN]
        levels[:MEDIAN] = np.maximum((tail - share) / (1 - 2 * share), tail / 2)
        levels = 1 - levels[::-1] if self.upward else levels
        return np.interp(log_odds(levels), log_odds(LEVELS), multipliers)

    def factors(self) -> Floats:
        """Return, for each of LEVELS, the multiple of the median that the quantile must reach."""
        share, factors = self.rows.mean(), np.ones(len(LEVELS))
        if (within := share >= LEVELS).any():
            factors[within] = np.quantile(self.ratios, LEVELS[within] / share).round(2)
        return factors[::-1].copy() if self.upward else factors


def find_reversals(target: Floats, median: Floats, scale: WorkingScale) -> Reversals:
    """Find them from each row's target and held-out median, both on the working scale."""
    usual_sign, residuals = np.sign(np.median(target)), np.abs(target - median)
    has_usual_sign = scale.form == "asinh" and minority_sign_share(target) <= MIXED
    crossed = (usual_sign * median > 0) & (usual_sign * target <= 0) & has_usual_sign
    rows = crossed & (residuals > OUTLIER_RATIO * np.median(residuals[~crossed]))
    return Reversals(rows, bool(usual_sign < 0), np.maximum(target[rows] / median[rows], -1))
