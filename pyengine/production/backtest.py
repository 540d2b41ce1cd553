"""Sizes the intervals by making the same forecast on each analogue."""

import math
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.production.analogues import Panel, ProgrammePrior, cross_products

# Weak priors on the log of the multiplier, on its growth with the horizon, and on the log of the
# degrees of freedom. With few analogues they keep the mixed model's own intervals.
_PRIOR_CENTRES = np.array([0, 0, math.log(5)])
_PRIOR_SDS = np.array([0.5, 0.15, 0.7])


@dataclass(frozen=True)
class ForecastErrors:
    """A forecast's error in log cost: its standard error, times a multiplier, times Student's t."""

    degrees_of_freedom: float
    multiplier: float = 1.0  # one lot ahead
    growth: float = 0.0  # the multiplier grows as the number of lots ahead to this power
    programmes: int = 0  # in the backtest
    furthest: int = 1  # the most lots ahead that it reached
    median_error: float = math.nan  # absolute, in the next lot's log cost

    def multipliers(self, ahead: Integers) -> Floats:
        return self.multiplier * np.minimum(ahead, self.furthest) ** self.growth


def calibrate(
    panel: Panel, prior: ProgrammePrior, held_out_means: Floats, known: int
) -> ForecastErrors:
    """Forecast each analogue's later lots from its first `known`, and fit a t to the errors.

    A short analogue is forecast from two thirds of its lots.
    """
    from scipy.optimize import minimize
    from scipy.special import betaln

    origins = np.minimum(known, 2 * panel.lots // 3)
    errors, standard_errors = _forecast_errors(panel, prior, held_out_means, origins)
    ahead = np.arange(errors.shape[1]) + 1 - origins[:, None]
    tested = (ahead > 0) & (panel.first_lots(panel.lots) > 0)
    # One programme's errors move together, so each programme counts once, nearer lots the most.
    weights = tested / np.maximum(ahead, 1)
    weights = (weights / weights.sum(axis=1, keepdims=True))[tested]
    scores, log_ahead = errors[tested] / standard_errors[tested], np.log(ahead[tested])

    def loss(parameters: Floats) -> float:
        log_scale, freedom = parameters[0] + parameters[1] * log_ahead, math.exp(parameters[2])
        tail = (freedom + 1) / 2 * np.log1p((scores / np.exp(log_scale)) ** 2 / freedom)
        each = tail + log_scale + betaln(freedom / 2, 0.5) + parameters[2] / 2
        return weights @ each + (((parameters - _PRIOR_CENTRES) / _PRIOR_SDS) ** 2).sum() / 2

    bounds = [(-3, 3), (-1, 1), (math.log(2), math.log(100))]
    found = minimize(loss, _PRIOR_CENTRES, method="L-BFGS-B", bounds=bounds).x
    return ForecastErrors(
        math.exp(found[2]),
        math.exp(found[0]),
        float(found[1]),
        len(origins),
        int(ahead[tested].max()),
        float(np.median(np.abs(errors[ahead == 1]))),
    )


def _forecast_errors(
    panel: Panel, prior: ProgrammePrior, means: Floats, origins: Integers
) -> tuple[Floats, Floats]:
    """Return each lot's error and standard error, forecast from the first `origins` lots."""
    whitened, root = panel.whitened(prior.errors)
    known = panel.first_lots(origins)[..., None]
    coefficients = np.column_stack([np.zeros(len(means)), means])
    if origins.any():
        products = cross_products(whitened * known)
        variances = prior.weigh(products, origins, means)[1][:, None, None]
        products /= variances
        covariance = np.linalg.inv(products[:, :3, :3] + np.diag([0, *prior.sds**-2]))
        moments = products[:, :3, 3:] - products[:, :3, :3] @ coefficients[..., None]
        coefficients += (covariance @ moments)[..., 0]
    else:
        variances = np.full((len(means), 1, 1), prior.scatter**2)
        covariance = np.diag([0, *prior.sds**2])
        coefficients[:, 0] = _own_levels(panel)
    # The part of each column that does not carry over from the known lots.
    fresh = root @ (whitened * (1 - known))
    design = fresh[..., :3]
    errors = fresh[..., 3] - (design @ coefficients[..., None])[..., 0]
    spread = (design @ covariance * design).sum(axis=2)
    return errors, np.sqrt(spread + (variances * (root**2 @ (1 - known)))[..., 0])


def _own_levels(panel: Panel) -> Floats:
    """Return each analogue's log first-unit cost by least squares, as a model's history has it."""
    return (np.linalg.pinv(panel.columns[..., :2]) @ panel.columns[..., 3:])[:, 0, 0]
