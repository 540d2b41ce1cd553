"""The joint distribution of future lots' costs: a multivariate t in their logs."""

import math
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats
from pyengine.production.lots import Lot

# The log of a t has no mean, so a trial is capped: at ten times the estimate or a tenth of it, or
# at four standard errors if that is further.
_CAP, _CAP_IN_ERRORS = math.log(10), 4


@dataclass(frozen=True)
class BuyForecast:
    """The lots of a buy in order of production, with their costs."""

    lots: list[Lot]
    on_curve: Floats
    estimate: Floats  # the median: the curve, times the error that carries over from past lots
    covariance: Floats  # the t's scale matrix; NaN if nothing measures it
    degrees_of_freedom: float

    @property
    def has_interval(self) -> bool:
        return not np.isnan(self.covariance).any()

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        """Return each lot's low and high cost."""
        half = t_quantile(self.degrees_of_freedom, confidence) * self.standard_errors
        factor = np.exp(np.minimum(half, 300))
        return self.estimate / factor, self.estimate * factor

    def simulate(self, trials: int, generator: np.random.Generator) -> Floats:
        """Return simulated costs, lots by trials. The trials come in antithetic pairs."""
        pairs, freedom = (trials + 1) // 2, self.degrees_of_freedom
        eigenvalues, vectors = np.linalg.eigh(self.covariance)
        root = (vectors * np.sqrt(np.maximum(eigenvalues, 0))) @ vectors.T
        scales = np.sqrt(freedom / generator.chisquare(freedom, pairs))
        errors = root @ generator.standard_normal((len(root), pairs)) * scales
        cap = np.maximum(_CAP, _CAP_IN_ERRORS * self.standard_errors)[:, None]
        factors = np.exp(np.clip(errors, -cap, cap))
        return self.estimate[:, None] * np.hstack([factors, 1 / factors])[:, :trials]


def t_quantile(degrees_of_freedom: float, confidence: float) -> float:
    """Return how many standard errors a central interval reaches on each side."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, (1 + confidence) / 2))
