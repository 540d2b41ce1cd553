"""What analogous programmes say about slopes and errors: a linear mixed model of their lots.

Each programme has a level of its own, exponents drawn around common means, and errors that partly
carry from lot to lot. Its scatter is drawn too, so an erratic programme counts for less, and its
slopes are drawn further toward the means. The fit is empirical Bayes: maximum marginal likelihood,
with weak priors that matter only when there are few analogues.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.production.learning import linearise
from pyengine.production.lots import Lot, unit_ranges

_START_EXPONENT = math.log2(0.9)  # where lot totals are linearised; the result barely depends on it
# Each parameter's weak prior (centre and SD), and its bounds, on the scale on which it is fitted.
_PARAMETERS = np.array(
    [
        (0, 0.5, -0.9, 0.58),  # the mean learning exponent
        (0, 0.5, -0.9, 0.58),  # the mean rate exponent
        (math.log(0.07), 0.7, -7, 0),  # the log of the learning exponent's SD
        (math.log(0.07), 0.7, -7, 0),  # the log of the rate exponent's SD
        (math.log(0.1), 1.5, -7, 1),  # the log of the median scatter
        (math.log(0.5), 0.7, -3, 0.7),  # the log of the SD of log scatter
        (0, 1.5, -6, 6),  # the logit of the autocorrelation
        (0, 1, -5, 4),  # the log of ErrorModel.first_lot_sd
        (math.log(0.5), 1, -5, 1),  # the log of ErrorModel.decay
    ]
)
_NODES = np.linspace(-4, 4, 49)  # a programme's log scatter is integrated over these normal scores
_LOG_NODE_WEIGHTS = -(_NODES**2) / 2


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

    def whitened(
        self, errors: ErrorModel, numbers: Integers | None = None
    ) -> tuple[Floats, Floats]:
        """Return the columns with independent errors, and the errors' Cholesky factor.

        The factor is triangular, so later lots and padding leave the earlier lots unchanged.
        """
        in_turn = np.arange(self.columns.shape[1]) + 1
        covariance = errors.covariance(in_turn if numbers is None else numbers)
        root = np.asarray(np.linalg.cholesky(covariance), dtype=float)
        return np.linalg.inv(root) @ self.columns, root


@dataclass(frozen=True)
class ProgrammePrior:
    """The distribution of a programme like the analogues. Exponents are learning, then rate."""

    means: Floats
    sds: Floats
    scatter: float  # the median, over programmes, of the autoregression's SD
    scatter_spread: float  # the SD of its log
    errors: ErrorModel

    def weigh(self, products: Floats, lots: Integers, means: Floats) -> tuple[Floats, Floats]:
        """Return each programme's log likelihood and variance, given its lots.

        `products` are the cross products of its whitened columns, and `means` has a row for each
        programme. Its level, exponents and scatter are integrated out.
        """
        centred = _without_level(products)
        contrast = np.column_stack([-means, np.ones(len(means))])
        moments = (centred @ contrast[..., None])[..., 0]
        squares = np.maximum((moments * contrast).sum(axis=1, keepdims=True), 0)
        values, vectors = np.linalg.eigh(centred[:, :2, :2] * np.outer(self.sds, self.sds))
        values = np.maximum(values, 0)[..., None]
        projected = np.einsum("pev,pe->pv", vectors, moments[:, :2] * self.sds)[..., None]
        variances = (self.scatter * np.exp(self.scatter_spread * _NODES)) ** 2
        unexplained = np.maximum(squares - (projected**2 / (values + variances)).sum(axis=1), 0)
        deviance = unexplained / variances + np.log1p(values / variances).sum(axis=1)
        deviance += (lots[:, None] - 1) * np.log(variances) + np.log(products[:, :1, 0])
        logs = _LOG_NODE_WEIGHTS - deviance / 2
        peak = logs.max(axis=1)
        weights = np.exp(logs - peak[:, None])
        total = weights.sum(axis=1)
        return peak + np.log(total), np.exp(weights @ np.log(variances) / total)


def _without_level(products: Floats) -> Floats:
    """Return the cross products of the other columns, with the constant regressed out."""
    return products[:, 1:, 1:] - products[:, 1:, :1] * products[:, :1, 1:] / products[:, :1, :1]


def cross_products(columns: Floats) -> Floats:
    return columns.transpose(0, 2, 1) @ columns


def fit_prior(panel: Panel) -> tuple[ProgrammePrior, Floats]:
    """Estimate the prior from the analogues. Also return, for each, the others' mean exponents."""
    from scipy.optimize import minimize

    centres, sds = _PARAMETERS[:, :2].T
    filled = panel.first_lots(panel.lots)[..., None]

    @lru_cache(maxsize=4)  # most steps of the numerical gradient leave the errors as they are
    def products(errors: ErrorModel) -> tuple[Floats, float]:
        whitened, root = panel.whitened(errors)
        return cross_products(whitened * filled), (np.log(root.diagonal()) @ filled).sum()

    def loss(standardised: Floats) -> float:
        prior = _prior(centres + sds * standardised)
        crossed, log_determinant = products(prior.errors)
        likelihoods, _ = prior.weigh(crossed, panel.lots, np.tile(prior.means, (len(crossed), 1)))
        return log_determinant - likelihoods.sum() + standardised @ standardised / 2

    bounds = (_PARAMETERS[:, 2:] - centres[:, None]) / sds[:, None]
    found = minimize(loss, np.zeros(len(centres)), method="L-BFGS-B", bounds=bounds, tol=1e-8)
    prior = _prior(centres + sds * found.x)
    return _allow_for_error_in_means(prior, products(prior.errors)[0], panel.lots)


def _prior(parameters: Floats) -> ProgrammePrior:
    *sds, scatter, spread, odds, first_lot_sd, decay = np.exp(parameters[2:]).tolist()
    errors = ErrorModel(odds / (1 + odds), first_lot_sd, decay)
    return ProgrammePrior(parameters[:2], np.array(sds), scatter, spread, errors)


# For a programme with no analogues. Its scatter could be anything that the weak prior allows.
DEFAULT_PRIOR = replace(_prior(_PARAMETERS[:, 0]), scatter_spread=_PARAMETERS[4, 1])


def _allow_for_error_in_means(
    prior: ProgrammePrior, products: Floats, lots: Integers
) -> tuple[ProgrammePrior, Floats]:
    """Widen the prior by the error of its means, and move them a Newton step off each analogue."""
    _, variances = prior.weigh(products, lots, np.tile(prior.means, (len(lots), 1)))
    own = _without_level(products) / variances[:, None, None]
    shrunk = np.linalg.solve(own[:, :2, :2] + np.diag(prior.sds**-2), own[:, :2])
    marginal = own[:, :2] - own[:, :2, :2] @ shrunk
    information = marginal[..., :2].sum(axis=0) + np.diag(_PARAMETERS[:2, 1] ** -2)
    scores = marginal @ np.append(-prior.means, 1)
    steps = np.linalg.solve(information - marginal[..., :2], scores[..., None])[..., 0]
    sds = np.sqrt(prior.sds**2 + np.linalg.inv(information).diagonal())
    return replace(prior, sds=sds), prior.means - steps
