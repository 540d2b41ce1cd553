"""What analogous programmes say about slopes and errors: a linear mixed model of their lots.

Each programme has a level of its own, exponents drawn around common means, and errors that partly
carry from lot to lot. Its variance is drawn too, so that a few erratic programmes do not set the
others' weights. The fit is empirical Bayes: restricted maximum likelihood, with weak priors that
matter only when there are few analogues.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.production.learning import linearise
from pyengine.production.lots import Lot, unit_ranges

_START_EXPONENT = math.log2(0.9)  # where lot totals are linearised; the result barely depends on it
_MEAN_EXPONENT_SD = 0.5  # a prior on the mean exponents, for analogues that never vary their rate
# The weak priors' centres and SDs. In order: the logit of the autocorrelation; then the logs of the
# first lot's own error and its decay, of the exponents' SDs, of the scatter, and of the degrees of
# freedom. The errors and SDs are relative to the scatter.
_PRIOR_CENTRES = np.array([0, 0, math.log(0.5), -0.5, -0.5, math.log(0.1), math.log(6)])
_PRIOR_SDS = np.array([1.5, 1, 1, 1, 1, 1.5, 0.7])
_LEAST_SCATTER = 1e-4  # analogues that lie exactly on curves would send it to zero


@dataclass(frozen=True)
class ErrorModel:
    """Errors in log cost: a first-order autoregression, plus an independent part that decays."""

    autocorrelation: float = 0.0
    first_lot_sd: float = 0.0  # of the independent part, relative to the autoregression's
    decay: float = 0.0  # that SD falls as the lot's number to this power

    def covariance(self, numbers: Integers) -> Floats:
        """Return the covariance of lots with these numbers, in units of the scatter squared."""
        carried = self.autocorrelation ** np.abs(numbers[:, None] - numbers)
        return carried + np.diag((self.first_lot_sd / numbers**self.decay) ** 2)


@dataclass(frozen=True)
class Panel:
    """The analogues' lots, padded to one length."""

    # Programmes by lots by columns: 1, log midpoint, log quantity, and log cost less the part of
    # the log of the lot's total that does not vary with the exponent.
    columns: Floats
    lots: Integers  # how many each programme has

    @staticmethod
    def of(programmes: Sequence[Sequence[Lot]], theory: str, with_rate: bool) -> "Panel":
        """Return the panel of these programmes. Their order does not matter."""
        ordered = sorted(programmes, key=lambda lots: [(x.first, x.last, x.cost) for x in lots])
        counts = np.array([len(lots) for lots in ordered])
        lots = [lot for programme in ordered for lot in programme]
        first, last = unit_ranges(lots)
        totals, midpoints = linearise(_START_EXPONENT, first, last, theory)
        costs = np.log([lot.cost for lot in lots]) - totals + _START_EXPONENT * midpoints
        rates = np.log(last - first + 1) * with_rate
        columns = np.zeros((len(counts), counts.max(), 4))
        filled = np.arange(counts.max()) < counts[:, None]
        columns[filled] = np.column_stack([np.ones(len(lots)), midpoints, rates, costs])
        return Panel(columns, counts)

    def first_lots(self, counts: Integers) -> Floats:
        """Return 1 for each programme's first `counts` lots, and 0 for the rest."""
        return (np.arange(self.columns.shape[1]) < counts[:, None]).astype(float)

    def whitened(self, errors: ErrorModel) -> tuple[Floats, Floats]:
        """Return the columns with independent errors, and the errors' Cholesky factor.

        The factor is triangular, so later lots and padding leave the earlier lots unchanged.
        """
        root = np.linalg.cholesky(errors.covariance(np.arange(self.columns.shape[1]) + 1))
        return np.linalg.inv(root) @ self.columns, root


@dataclass(frozen=True)
class Prior:
    """The distribution of a programme like the analogues. Exponents are learning, then rate."""

    errors: ErrorModel
    exponent_sds: Floats  # relative to the scatter
    scatter: float
    degrees_of_freedom: float  # of a programme's variance around the scatter squared
    means: Floats
    mean_covariance: Floats  # how well the analogues fix `means`, relative to the scatter squared
    held_out_means: Floats  # for each analogue, the means of the others

    @property
    def covariance(self) -> Floats:
        """Of a new programme's exponents, relative to the scatter squared."""
        return np.diag(self.exponent_sds**2) + self.mean_covariance

    def posterior_variance(self, squares: Floats | float, count: Integers | int) -> Floats:
        """Return a programme's variance, given its sum of squares on `count` degrees of freedom."""
        prior = self.degrees_of_freedom
        return np.asarray((prior * self.scatter**2 + squares) / (prior + count))


def fit_prior(panel: Panel) -> Prior:
    """Estimate the mean exponents, their spread and the errors' structure from the analogues."""
    from scipy.optimize import minimize

    def loss(parameters: Floats) -> float:
        penalty = (((parameters - _PRIOR_CENTRES) / _PRIOR_SDS) ** 2).sum() / 2
        return _evaluate(panel, parameters)[0] + penalty

    bounds = list(
        zip(_PRIOR_CENTRES - 5 * _PRIOR_SDS, _PRIOR_CENTRES + 4 * _PRIOR_SDS, strict=True)
    )
    bounds[2] = (bounds[2][0], math.log(3))
    found = minimize(loss, _PRIOR_CENTRES, method="L-BFGS-B", bounds=bounds, tol=1e-7)
    _, prior, information = _evaluate(panel, found.x)
    others = information.sum(axis=0) - information
    return replace(prior, held_out_means=_mean_exponents(others, prior.scatter)[0])


def _mean_exponents(information: Floats, scatter: float) -> tuple[Floats, Floats]:
    """Solve the normal equations, and return the means and their relative covariance."""
    ridge = np.eye(2) * (scatter / _MEAN_EXPONENT_SD) ** 2
    covariance = np.linalg.inv(information[..., :2, :2] + ridge)
    return (covariance @ information[..., :2, 2:])[..., 0], covariance


def _evaluate(panel: Panel, parameters: Floats) -> tuple[float, Prior, Floats]:
    """Return the negative log likelihood, the prior, and each analogue's normal equations."""
    from scipy.special import expit, gammaln

    first_lot_sd, decay, *sds, scatter, freedom = np.exp(parameters[1:]).tolist()
    scatter = max(scatter, _LEAST_SCATTER)
    errors = ErrorModel(float(expit(parameters[0])), first_lot_sd, decay)
    whitened, root = panel.whitened(errors)
    whitened *= panel.first_lots(panel.lots)[..., None]
    products = whitened.transpose(0, 2, 1) @ whitened
    # Integrate out each programme's level, which has no prior, and its own exponents.
    precision = products[:, :3, :3] + np.diag([0, *np.power(sds, -2)])
    cross = products[:, :3, 1:]
    marginal = products[:, 1:, 1:] - cross.transpose(0, 2, 1) @ np.linalg.solve(precision, cross)
    count, weights = panel.lots - 1, np.ones(len(panel.lots))
    for _ in range(4):  # reweighted least squares, for Student's t
        information = weights[:, None, None] * marginal
        means, mean_covariance = _mean_exponents(information.sum(axis=0), scatter)
        contrast = np.append(-means, 1)
        squares = np.maximum(marginal @ contrast @ contrast, 0) / scatter**2
        weights = (freedom + count) / (freedom + squares)
    log_determinant = (
        2 * np.cumsum(np.log(root.diagonal()))[count]
        + np.linalg.slogdet(precision)[1]
        + 2 * np.log(sds).sum()
        + count * math.log(freedom * scatter**2)
    )
    each = (log_determinant + (freedom + count) * np.log1p(squares / freedom)) / 2
    each += gammaln(freedom / 2) - gammaln((freedom + count) / 2)
    loss = each.sum() - np.linalg.slogdet(mean_covariance * scatter**2)[1] / 2
    prior = Prior(errors, np.array(sds), scatter, freedom, means, mean_covariance, np.empty(0))
    return float(loss), prior, information
