"""What to tell an analyst about a history, beside any estimate that comes from it."""

import numpy as np

from pyengine.core import WIDEST
from pyengine.prediction import Predictor
from pyengine.table import format_number, pluralise

_OUTLIER_RATIO = 10  # times the median absolute error
_LEAST_RATIO = 5
_OFTEN = 0.15
# Between these, outliers are the history's own heavy tail. Past them, they are a second unit.
_FEW_ROWS, _LARGE_SHARE = 3, 0.05


def history_cautions(model: Predictor) -> list[str]:
    """Return the warnings about a model's history that belong beside its estimates."""
    return [*model.history.warnings(), *_outliers(model), *_of_both_signs(model)]


def _of_both_signs(model: Predictor) -> list[str]:
    """No working scale suits amounts that grow with the project and often change sign."""
    actual = model.history.rows.target
    middle, large = np.quantile(np.abs(actual), [0.5, 0.9])
    if min(np.mean(actual > 0), np.mean(actual < 0)) < _OFTEN or large <= WIDEST * middle:
        return []
    return [
        f"{model.schema.target} is often of either sign and varies widely in size, so intervals "
        "can be too narrow for large projects and means can run high. If it is an amount, "
        "estimate it as a share of each project's size instead."
    ]


def _outliers(model: Predictor) -> list[str]:
    """Name the past project with by far the largest held-out error, which may be mistyped."""
    history, scale, table = model.history, model.estimator.scale, model.history.table
    actual, centre = history.rows.target, model.require_training().held_out.centre
    estimate, residuals = scale.inverse(centre), np.abs(scale.forward(actual) - centre)
    is_outlier = residuals > max(_OUTLIER_RATIO * np.nanmedian(residuals), np.log(_LEAST_RATIO))
    rows = np.flatnonzero(is_outlier & (actual * estimate > 0))
    if not len(rows) or _FEW_ROWS < len(rows) < _LARGE_SHARE * len(actual):
        return []
    worst, target = rows[residuals[rows].argmax()], model.schema.target
    others = (
        f" {pluralise(len(rows) - 1, 'other row')} had very large errors too."
        if len(rows) > 1
        else ""
    )
    return [
        f"{table.address(history.positions[worst], table.index(target))}: {target} is "
        f"{format_number(actual[worst])}, where the other projects suggest "
        f"{format_number(estimate[worst])}. Check the row, since it widens every interval.{others}"
    ]
