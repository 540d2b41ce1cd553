"""How the error of a linear or factor CER changes with the size of its estimate."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats, WorkingScale

_REACH = 2.0  # standard deviations of the past estimates, beyond which the spread stays level
_PRIOR_SD = 0.5  # of the slope. Errors of one amount at every size have a slope of -1.
_GAMMA_SHAPE = 1.75  # mean² / variance of the size of a normal error
_ROUNDS = 12


@dataclass(frozen=True)
class SpreadTrend:
    """A factor on the spread: exp(slope * (size - middle)), with that difference within ±`reach`.

    The size is the estimate on the working scale, without its sign if the target can be negative.
    """

    slope: float = 0.0
    middle: float = 0.0
    reach: float = 0.0

    def at(self, centre: Floats, scale: WorkingScale) -> Floats:
        """Return the factor. A refused project counts as the smallest."""
        apart = np.fmin(np.fmax(_size(centre, scale) - self.middle, -self.reach), self.reach)
        return np.exp(self.slope * apart)


def _size(centre: Floats, scale: WorkingScale) -> Floats:
    return centre if scale.form == "log" else np.abs(centre)


def fit_spread_trend(centre: Floats, errors: Floats, scale: WorkingScale) -> SpreadTrend:
    """Fit a gamma regression of the sizes of held-out errors on those of their estimates."""
    known = np.isfinite(errors)
    size, errors = _size(centre[known], scale), np.abs(errors[known])
    if not (errors > 1e-9).any():
        return SpreadTrend()
    middle, reach = float(size.mean()), _REACH * float(size.std())
    apart, slope = np.clip(size - middle, -reach, reach), 0.0
    apart -= apart.mean()
    penalty = 1 / (_GAMMA_SHAPE * _PRIOR_SD**2)
    for _ in range(_ROUNDS):
        scaled = errors * np.exp(-slope * apart)
        score = apart @ scaled / scaled.mean() - penalty * slope
        slope += 0.7 * score / (apart @ apart + penalty)
    return SpreadTrend(float(slope), middle, reach)
