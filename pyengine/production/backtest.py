"""Sizes the intervals by making the same forecast on each analogue."""

import math
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.production.analogues import Panel, Prior

# Weak priors on the log of the multiplier, on its growth with the horizon, and on the log of the
# degrees of freedom. With few analogues they keep the mixed model's own intervals.
_PRIOR_CENTRES = np.array([0, 0, math.log(5)])
_PRIOR_SDS = np.array([0.5, 0.15, 0.7])


@dataclass(frozen=True)
class Calibration:
    """A forecast's error in log cost: its standard error, times a multiplier, times Student's t."""

    degrees_of_freedom: float
    multiplier: float = 1.0  # one lot ahead
    growth: float = 0.0  # the multiplier grows as the number of lots ahead to this power
    programmes: int = 0  # in the backtest
    furthest: int = 1  # the most lots ahead that it reached
    median_error: float = math.nan  # absolute, in the next lot's log cost

    def multipliers(self, ahead: Integers) -> Floats:
        return self.multiplier * np.minimum(ahead, self.furthest) ** self.growth


def calibrate(panel: Panel, prior: Prior, known: int) -> Calibration:
    """Forecast each analogue's later lots from its first `known`, and fit a t to the errors.

    A short analogue is forecast from two thirds of its lots.
    """
    from scipy.optimize import minimize
    from scipy.special import betaln

    origins = np.minimum(known, 2 * panel.lots // 3)
    errors, standard_errors = _forecast_errors(panel, prior, origins)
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
    return Calibration(
        math.exp(found[2]),
        math.exp(found[0]),
        float(found[1]),
        len(origins),
        int(ahead[tested].max()),
        float(np.median(np.abs(errors[ahead == 1]))),
    )


def _forecast_errors(panel: Panel, prior: Prior, origins: Integers) -> tuple[Floats, Floats]:
    """Return each lot's error and standard error, forecast from the first `origins` lots.

    An analogue's exponents are drawn toward the means of the others.
    """
    whitened, root = panel.whitened(prior.errors)
    known = panel.first_lots(origins)[..., None]
    seen = whitened * known
    # What the known lots leave unexplained of each column: the rest carries over from them.
    fresh = root @ (whitened - seen)
    contrast = np.column_stack(
        [np.zeros(len(origins)), -prior.held_out_means, np.ones(len(origins))]
    )
    deviations = (seen @ contrast[..., None])[..., 0]
    design = seen[..., :3]
    covariance = np.zeros((len(origins), 3, 3))
    if origins.any():
        precision = design.transpose(0, 2, 1) @ design
        precision[:, 1:, 1:] += np.linalg.inv(prior.covariance)
        covariance = np.linalg.inv(precision)
    else:
        covariance[:, 1:, 1:] = prior.covariance
        contrast[:, 0] = -_own_levels(panel)
    moments = np.einsum("plc,pl->pc", design, deviations)
    shifts = np.einsum("pcd,pd->pc", covariance, moments)
    contrast[:, :3] -= shifts
    squares = (deviations**2).sum(axis=1) - (shifts * moments).sum(axis=1)
    variance = prior.posterior_variance(squares, np.maximum(origins - 1, 0))
    spread = ((fresh[..., :3] @ covariance) * fresh[..., :3]).sum(axis=2)
    spread += (root**2 @ (1 - known))[..., 0]
    return (fresh @ contrast[..., None])[..., 0], np.sqrt(variance[:, None] * spread)


def _own_levels(panel: Panel) -> Floats:
    """Return each analogue's log first-unit cost by least squares, as a model's history has it."""
    return (np.linalg.pinv(panel.columns[..., :2]) @ panel.columns[..., 3:])[:, 0, 0]
