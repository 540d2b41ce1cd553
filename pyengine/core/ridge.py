"""A quick ridge regression with leave-one-out errors, for screening a history."""

from dataclasses import dataclass

import numpy as np

from pyengine.core.rows import Flags, Floats

RIDGE_PENALTIES = 10.0 ** np.arange(-1, 3.5, 0.5)
SCREENED_ROWS = 1000  # are enough to see what screening looks for


@dataclass(frozen=True)
class Ridge:
    """A ridge regression, solved through the singular value decomposition of its terms."""

    mean: Floats
    left: Floats
    singular: Floats
    right: Floats
    penalty: float

    @property
    def _shrinkage(self) -> Floats:
        return self.singular**2 / (self.singular**2 + self.penalty)

    @property
    def leverage(self) -> Floats:
        """The leverage of each row that was fitted."""
        return self.left**2 @ self._shrinkage + 1 / len(self.left)

    def slopes(self, target: Floats) -> Floats:
        """Return the coefficient of each term."""
        gain = self.singular / (self.singular**2 + self.penalty)
        return (gain * ((target - target.mean()) @ self.left)) @ self.right

    def loo_errors(self, target: Floats) -> Floats:
        """Return each row's leave-one-out residual. `target` may hold several, one to a row."""
        centred = target - target.mean(axis=-1, keepdims=True)
        fitted = (centred @ self.left * self._shrinkage) @ self.left.T
        return (centred - fitted) / (1 - self.leverage)


def fit_ridge(matrix: Floats, target: Floats) -> Ridge:
    """Return the ridge regression whose penalty has the least leave-one-out error."""
    mean, centred = matrix.mean(axis=0), target - target.mean()
    left, singular, right = np.linalg.svd(matrix - mean, full_matrices=False)
    shrinkage = singular**2 / (singular**2 + RIDGE_PENALTIES[:, None])
    residuals = centred - (centred @ left * shrinkage) @ left.T
    errors = np.abs(residuals / (1 - shrinkage @ (left**2).T - 1 / len(left))).mean(axis=1)
    best = np.round(errors / (errors.max() or 1), 9).argmin()
    return Ridge(mean, left, singular, right, float(RIDGE_PENALTIES[best]))


def out_of_sample_errors(matrix: Floats, target: Floats, fitted: Flags) -> Floats:
    """Return every row's residual from a regression on the `fitted` rows other than itself."""
    rows = np.flatnonzero(fitted)[:SCREENED_ROWS]
    ridge = fit_ridge(matrix[rows], target[rows])
    errors = target - target[rows].mean() - (matrix - ridge.mean) @ ridge.slopes(target[rows])
    errors[rows] = ridge.loo_errors(target[rows])
    return errors
