"""Support vector regression, fitted by scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.core import (
    Block,
    Fit,
    FitContext,
    Floats,
    Forecast,
    Integers,
    Matrix,
    Method,
    NewProjects,
    Option,
    Rows,
    WorkingScale,
    folds,
    limit_rows,
    plain_forecast,
)
from pyengine.methods.distances import (
    FeatureSpace,
    fit_feature_space,
    in_batches,
    squared_distances,
)
from pyengine.methods.trees import on_grid

MOST_ROWS = 3000
_PENALTIES, _TUNING_ROWS, _TUNING_FOLDS = (0.1, 0.5, 2.5), 300, 3
_GAMMA = 0.5


def kernel_between(kernel: str, points: Floats, others: Floats) -> Floats:
    """Return the linear kernel, the radial basis kernel or their sum."""
    straight = points @ others.T * (kernel != "radial")
    return straight + (kernel != "linear") * np.exp(-_GAMMA * squared_distances(points, others))


@dataclass(frozen=True)
class SupportVectors:
    """The support vectors, their dual coefficients and the intercept (`level`)."""

    space: FeatureSpace
    kernel: str
    penalty: float
    points: Matrix  # of the support vectors
    dual_coef: Floats
    level: float

    def forecast(self, values: Floats) -> Forecast:
        batches = in_batches(self.space.coordinates(values), len(self.points))
        parts = [
            kernel_between(self.kernel, each, self.points) @ self.dual_coef for each in batches
        ]
        return plain_forecast(self.level + np.concatenate(parts))


def fit_svr(gram: Floats, target: Floats, weight: Floats, penalty: float, margin: float) -> Any:
    """Fit scikit-learn's SVR to a precomputed kernel matrix."""
    from sklearn import config_context
    from sklearn.svm import SVR

    with config_context(skip_parameter_validation=True, assume_finite=True):
        return SVR(kernel="precomputed", C=penalty, epsilon=margin).fit(gram, target, weight)


def _best_penalty(gram: Floats, target: Floats, rows: Rows, margin: float) -> float:
    def errors(penalty: float, train: Integers, held: Integers) -> float:
        among = gram[np.ix_(train, train)]
        fitted = fit_svr(among, target[train], rows.weight[train], penalty, margin)
        estimate = gram[np.ix_(held, train[fitted.support_])] @ fitted.dual_coef_[0]
        return rows.weight[held] @ np.abs(estimate + fitted.intercept_[0] - target[held])

    splits = folds(rows.group[:_TUNING_ROWS], _TUNING_FOLDS)
    pairs = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in splits if not held.all()]
    return min(_PENALTIES, key=lambda penalty: sum(errors(penalty, *pair) for pair in pairs))


def fit(rows: Rows, scale: WorkingScale, kernel: str, penalty: float, margin: float) -> Fit:
    """Fit the regression. If `penalty` is 0, cross-validation chooses it."""
    limit_rows(MOST_ROWS, rows, "Support vector regression")
    target = scale.forward(rows.target)
    space, scaled, unit = fit_feature_space(rows, target), on_grid(target), float(target.std())
    points = space.coordinates(rows.values)
    gram = kernel_between(kernel, points, points)
    penalty = penalty or _best_penalty(gram, scaled, rows, margin)
    fitted = fit_svr(gram, scaled, rows.weight, penalty, margin)
    level = float(target.mean() + unit * fitted.intercept_[0])
    dual_coef = unit * fitted.dual_coef_[0]
    return Fit(SupportVectors(space, kernel, penalty, points[fitted.support_], dual_coef, level))


def workings(context: FitContext, projects: NewProjects, confidence: float) -> list[Block]:
    """How many past projects shape the fit, and its settings."""
    vectors = context.fitted
    about = (
        f"{len(vectors.dual_coef):,} of the {context.rows_used:,} past projects lie on or past "
        "the margin, and they alone shape the fit. "
        f"Kernel: {vectors.kernel}. Penalty: {vectors.penalty:g}."
    )
    return [Block("Support vectors", about)]


METHOD = Method(
    "support vector",
    "Support vector regression: a smooth fit that ignores small errors and resists outliers.",
    fit,
    SupportVectors,
    (
        Option(
            "kernel",
            "both",
            "linear is straight, radial bends, and both is their sum.",
            choices=("both", "linear", "radial"),
        ),
        Option(
            "penalty", 0.0, "C, the price of an error past the margin. 0 finds the best.", (0, 30)
        ),
        Option("margin", 0.1, "Errors under this many standard deviations are free.", (0, 1)),
    ),
    extrapolates=True,
    resists_outliers=True,
    holds_past_projects=True,
    reveals="It holds most past projects' drivers, from which their costs closely follow.",
    workings=workings,
)
