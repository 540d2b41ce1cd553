"""The error of a forecast of later lots, given the past ones."""

import numpy as np

from pyengine.core import Flags, Floats, Integers
from pyengine.production.analogues import DEFAULT_PRIOR, ErrorModel

_AUTOCORRELATIONS = np.arange(0.05, 1, 0.1)  # a uniform prior from 0 to 1


def given_past(errors: Floats, design: Floats, known: int) -> tuple[Floats, Floats, Floats]:
    """Return the best linear unbiased predictor's parts, from the covariance of all lots' errors.

    They are the weights on the `known` lots' residuals, and the later lots' design and covariance
    with what those weights carry over taken out.
    """
    carry = np.asarray(np.linalg.solve(errors[:known, :known], errors[:known, known:]).T, float)
    remaining = errors[known:, known:] - carry @ errors[:known, known:]
    return carry, design[known:] - carry @ design[:known], remaining


def least_squares_error(
    residuals: Floats, design: Floats, numbers: Integers, free: Flags, lacks_rate: bool
) -> Floats:
    """Return the mean squared error matrix of a least squares curve at the later lots.

    The classical interval takes lots to be independent, but real ones drift. So this averages over
    autocorrelations, weighted by their restricted likelihood. A rate term that the curve lacks is
    a random effect.
    """
    known, freedom = len(residuals), len(residuals) - int(free.sum())
    rate = design[:, 2] * lacks_rate * DEFAULT_PRIOR.sds[1] / DEFAULT_PRIOR.scatter
    design, deviances, matrices = design[:, free], [], []
    for autocorrelation in _AUTOCORRELATIONS:
        errors = ErrorModel(autocorrelation).covariance(numbers) + np.outer(rate, rate)
        carry, fresh, remaining = given_past(errors, design, known)
        weights = np.linalg.inv(errors[:known, :known])
        covariance = np.linalg.inv(design[:known].T @ weights @ design[:known])
        shift = covariance @ design[:known].T @ weights @ residuals
        unexplained = residuals - design[:known] @ shift
        variance = max(unexplained @ weights @ unexplained / freedom, 1e-100)
        bias = carry @ residuals + fresh @ shift
        spread = remaining + fresh @ covariance @ fresh.T
        matrices.append(variance * spread + np.outer(bias, bias))
        log_determinant = np.linalg.slogdet(weights)[1] + np.linalg.slogdet(covariance)[1]
        deviances.append(freedom * np.log(variance) - log_determinant)
    likelihoods = np.exp((min(deviances) - np.array(deviances)) / 2)
    # Sizes are averaged in logs, so that an unlikely but wide case cannot set the interval.
    sizes = np.trace(matrices, axis1=1, axis2=2)
    shape = np.average(matrices / sizes[:, None, None], axis=0, weights=likelihoods)
    return shape * np.exp(np.average(np.log(sizes), weights=likelihoods))
