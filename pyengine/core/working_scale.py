"""The working scale: the transform of the target on which methods fit and intervals are built."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pyengine.core.disclosure import smoothed_quantiles
from pyengine.core.rows import Floats

MIXED = 1 / 3  # the minority-sign share from which a target has no usual sign
# How far the unit lies below the median size, in multiples of ln(P90 / median). A small unit makes
# outliers of zeros and losses, so a method that is not robust takes fewer. Set on synthetic tables.
_STEPS, _FEWER_STEPS = 4.5, 1
_FORWARD = {"log": np.log, "asinh": np.arcsinh, "linear": np.positive}
_INVERSE = {"log": np.exp, "asinh": np.sinh, "linear": np.positive}


@dataclass(frozen=True)
class WorkingScale:
    """ln(target / unit) or, for a target that can be zero or negative, its asinh or itself."""

    form: Literal["log", "asinh", "linear"]
    unit: float
    never_negative: bool

    def forward(self, target: Floats) -> Floats:
        """Transform amounts to the working scale."""
        return _FORWARD[self.form](target / self.unit)

    @np.errstate(over="ignore")
    def inverse(self, working: Floats) -> Floats:
        """Transform working-scale values back to amounts."""
        target = self.unit * _INVERSE[self.form](working)
        return np.maximum(target, 0.0) if self.never_negative else target


def minority_sign_share(target: Floats) -> float:
    """Return the share of rows that are zero or have the less common sign."""
    return 1 - float(max(np.mean(target > 0), np.mean(target < 0)))


def choose_scale(target: Floats, resists_outliers: bool = False) -> WorkingScale:
    """Return the log scale for a positive target, and otherwise asinh.

    asinh is linear below its unit and logarithmic above. The fewer the zeros and losses, the
    further the unit lies below the usual sizes, so that one loss does not change how the other rows
    are treated.
    """
    if target.min() > 0:
        return WorkingScale("log", float(np.exp(np.log(target).mean())), never_negative=True)
    sizes = np.abs(target[target != 0]) if target.any() else np.ones(1)
    (middle, large), minority = smoothed_quantiles(sizes, [0.5, 0.9]), minority_sign_share(target)
    # Noise that carries some rows past zero spreads the sizes too, which is no reason for logs.
    step = max(np.log(large / middle) - 2 * minority, 0)
    steps = (_STEPS if resists_outliers else _FEWER_STEPS) * max(1 - minority / MIXED, 0)
    unit = middle * np.exp(-steps * step)
    return WorkingScale("asinh", float(unit), never_negative=bool(target.min() == 0))
