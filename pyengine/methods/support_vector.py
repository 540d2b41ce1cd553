"""Support vector regression, fitted by scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.folds import folds
from pyengine.methods.protocol import Fit, Forecast, Method, plain_forecast, refuse_over
from pyengine.methods.spaces import Space, in_batches, learn_space, squared_distances
from pyengine.methods.trees import on_grid
from pyengine.options import Option
from pyengine.rows import Floats, Integers, Rows
from pyengine.scale import WorkingScale

MOST_ROWS = 3000
_PENALTIES, _TUNING_ROWS, _TUNING_FOLDS = (0.1, 0.5, 2.5), 300, 3
_SHARPNESS = 0.5


def kernel_between(kernel: str, places: Floats, others: Floats) -> Floats:
    straight = places @ others.T * (kernel != "radial")
    return straight + (kernel != "linear") * np.exp(-_SHARPNESS * squared_distances(places, others))


@dataclass(frozen=True)
class SupportVectors:
    space: Space
    kernel: str
    penalty: float
    places: Floats  # of the support vectors
    pulls: Floats
    level: float

    def forecast(self, values: Floats) -> Forecast:
        batches = in_batches(self.space.place(values), len(self.places))
        parts = [kernel_between(self.kernel, each, self.places) @ self.pulls for each in batches]
        return plain_forecast(self.level + np.concatenate(parts))


def machine(likeness: Floats, target: Floats, weight: Floats, penalty: float, margin: float) -> Any:
    from sklearn import config_context
    from sklearn.svm import SVR

    with config_context(skip_parameter_validation=True, assume_finite=True):
        return SVR(kernel="precomputed", C=penalty, epsilon=margin).fit(likeness, target, weight)


def _best_penalty(likeness: Floats, target: Floats, rows: Rows, margin: float) -> float:
    def errors(penalty: float, taught: Integers, held: Integers) -> float:
        among = likeness[np.ix_(taught, taught)]
        fitted = machine(among, target[taught], rows.weight[taught], penalty, margin)
        estimate = likeness[np.ix_(held, taught[fitted.support_])] @ fitted.dual_coef_[0]
        return rows.weight[held] @ np.abs(estimate + fitted.intercept_[0] - target[held])

    splits = folds(rows.group[:_TUNING_ROWS], _TUNING_FOLDS)
    pairs = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in splits if not held.all()]
    return min(_PENALTIES, key=lambda penalty: sum(errors(penalty, *pair) for pair in pairs))


def fit(rows: Rows, scale: WorkingScale, kernel: str, penalty: float, margin: float) -> Fit:
    refuse_over(MOST_ROWS, rows, "Support vector regression")
    target = scale.forward(rows.target)
    space, scaled, unit = learn_space(rows, target), on_grid(target), float(target.std())
    places = space.place(rows.values)
    likeness = kernel_between(kernel, places, places)
    penalty = penalty or _best_penalty(likeness, scaled, rows, margin)
    fitted = machine(likeness, scaled, rows.weight, penalty, margin)
    level = float(target.mean() + unit * fitted.intercept_[0])
    pulls = unit * fitted.dual_coef_[0]
    return Fit(SupportVectors(space, kernel, penalty, places[fitted.support_], pulls, level))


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
)
