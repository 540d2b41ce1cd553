"""What to tell an analyst about a history, beside any estimate that comes from it."""

import numpy as np

from pyengine.calibration import PLACEHOLDER, ZERO
from pyengine.core import round_figure
from pyengine.prediction import Predictor
from pyengine.table import format_number, pluralise

_OUTLIER_RATIO = 10  # times the median absolute error
_LEAST_RATIO = 5

# Between these, outliers are the history's own heavy tail. Past them, they are a second unit.
_FEW_ROWS, _LARGE_SHARE = 3, 0.05


def history_cautions(model: Predictor) -> list[str]:
    """Return the warnings about a model's history that belong beside its estimates."""
    return [*model.history.warnings(), *_outliers(model)]


def _outliers(model: Predictor) -> list[str]:
    """Name the past project with by far the largest held-out error, which may be mistyped."""
    history, scale, table = model.history, model.estimator.scale, model.history.table
    calibration = model.require_training().calibration
    sample, centre, actual = calibration.sample, calibration.held_out.centre, history.rows.target
    has_cost = (sample.kind != ZERO) & (sample.kind != PLACEHOLDER)
    estimate = scale.inverse(centre) * sample.sizes
    residuals = np.abs(scale.forward(np.where(has_cost, sample.rows.target, np.nan)) - centre)
    is_outlier = residuals > max(_OUTLIER_RATIO * np.nanmedian(residuals), np.log(_LEAST_RATIO))
    rows = np.flatnonzero(is_outlier & (actual * estimate > 0))
    if not len(rows) or _FEW_ROWS < len(rows) < _LARGE_SHARE * len(actual):
        return []
    worst, target = rows[residuals[rows].argmax()], model.schema.target
    example = (
        f"{table.address(history.positions[worst], table.index(target))}: {target} is "
        f"{format_number(actual[worst])}, where the other projects suggest about "
        f"{format_number(round_figure(estimate[worst]))}."
    )
    if len(rows) > _FEW_ROWS:
        return [
            f"{len(rows):,} past projects lie far from the rest, perhaps in another unit or of "
            f"another kind. A column that says which would narrow the intervals. See {example}"
        ]
    others = f" {pluralise(len(rows) - 1, 'other row')} had very large errors too."
    return [f"{example} Check the row, since it widens every interval.{others * (len(rows) > 1)}"]
