"""A fitted method, with what turns its forecasts into predictive distributions."""

from dataclasses import dataclass, field
from typing import Generic

import numpy as np

from pyengine.calibration.glm import Glm
from pyengine.calibration.intervals import CalibratedForecast, Tails, forecast_quantiles
from pyengine.calibration.mixture import COMPONENT_LEVELS
from pyengine.calibration.novelty import Novelty
from pyengine.core import (
    MIDDLE,
    Distribution,
    FittedType,
    Flags,
    Floats,
    WorkingScale,
    error_loadings,
)

_BATCH = 500  # projects forecast at once: larger arrays cost more to allocate than to fill
_ENDS = np.array([0, -1])


@dataclass(frozen=True)
class CalibratedEstimator(Generic[FittedType]):
    """The part of a model that works on numeric driver values. Its fields are saved."""

    fitted: FittedType
    scale: WorkingScale
    spread_unit: float  # turns the method's spread into a standard deviation
    novelty: Novelty
    multipliers: Floats  # standard deviations from the median to the quantile at each level
    groups: int  # independent past projects behind the calibration
    excess: float  # of the centre over an ordinary project's median. If not 0, it is the estimate.
    tails: Tails = field(default_factory=Tails)
    unusual_width: float = np.inf  # of P30 to P70: well past that of any project in the history
    group_correlation: float = 0.0  # between the errors of two projects in one group
    gives_mean: bool = False  # the distribution is moved so that the centre is its mean
    is_equation: bool = False  # the centre is the estimate, even where it is not the median
    zero_chance: Glm | None = None
    size: Glm | None = None  # the method estimates the target divided by this

    @property
    def estimates_mean(self) -> bool:
        """Whether the estimate is a mean, and not a median. In format 2, an excess says so."""
        return self.gives_mean or bool(self.excess and not self.is_equation)

    def sizes(self, values: Floats) -> Floats:
        """Return what each project's target is divided by: 1, unless the model has a size."""
        return self.size.at(values) if self.size else np.ones(len(values))

    def zero_chances(self, values: Floats) -> Floats:
        """Return each project's chance of being exactly zero."""
        return self.zero_chance.at(values) if self.zero_chance else np.zeros(len(values))

    def centres(self, values: Floats) -> Floats:
        """Return the working-scale estimate of an ordinary project with these drivers."""
        return self.fitted.forecast(values).centre * self.sizes(values)

    def error_loadings(self, values: Floats) -> Floats:
        """Return projects x factors: the errors that projects share, in residual SDs."""
        level = np.full((len(values), 1), self.groups**-0.5)
        slopes = error_loadings(self.fitted, values)
        return level if slopes is None else np.hstack([level, slopes])

    def calibrated_forecast(self, values: Floats) -> tuple[CalibratedForecast, Flags, Flags]:
        """Return the forecast, which projects are unusual, and which are far from any past cost."""
        batches = range(0, len(values) or 1, _BATCH)
        parts = [self.fitted.forecast(values[start : start + _BATCH]) for start in batches]
        centre = np.concatenate([part.centre for part in parts])
        deviation = self.spread_unit * np.concatenate([part.spread for part in parts])
        usual = (deviation.sum(axis=1) / deviation.shape[1]) ** 2
        novelty, is_unusual, is_far = self.novelty.assess(values, centre, usual)
        return CalibratedForecast(centre, deviation, novelty, self.excess), is_unusual, is_far

    def distribution(self, values: Floats) -> tuple[Distribution, Flags, Flags]:
        """Return the predictive distribution, with the two flags of `calibrated_forecast`."""
        forecast, is_unusual, is_far = self.calibrated_forecast(values)
        found = self.distribution_of(forecast, self.sizes(values), self.zero_chances(values))
        return found, is_unusual | (self.widths(found) > self.unusual_width), is_far

    def distribution_of(
        self, forecast: CalibratedForecast, sizes: Floats, zero_chance: Floats
    ) -> Distribution:
        """Return the distribution around a forecast. It is NaN where a tail would overflow."""
        quantiles, scale = forecast_quantiles(forecast, self.multipliers, self.tails), self.scale
        is_finite = np.isfinite(scale.inverse(quantiles.take(_ENDS, axis=1)))
        overflows = ~(is_finite[:, 0] & is_finite[:, 1])
        has_point = self.is_equation or self.excess != 0
        point = sizes * (scale.inverse(forecast.centre) if has_point else np.nan)
        quantiles[overflows] = point[overflows] = np.nan
        found = Distribution(
            quantiles, self.tails.levels, scale, sizes, np.zeros(len(sizes)), zero_chance, point
        )
        return found.with_mean(point) if self.gives_mean else found

    def widths(self, distribution: Distribution) -> Floats:
        """Return the distance from P30 to P70 of an ordinary project, on the working scale."""
        ordinary = distribution.working_quantiles[:, len(COMPONENT_LEVELS) * bool(self.tails.low) :]
        return ordinary[:, MIDDLE[1]] - ordinary[:, MIDDLE[0]]
