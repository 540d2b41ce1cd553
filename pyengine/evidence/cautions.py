"""What to tell an analyst about a history, beside any estimate that comes from it."""

import numpy as np

from pyengine.methods.straight_or_bent import WIDEST
from pyengine.model import Model
from pyengine.table.cells import brief, counted

_VAST = 10  # times the median miss
_LEAST_RATIO = 5
_OFTEN = 0.15
# Between these, vast misses are the history's own heavy tail. Past them, they are a second unit.
_FEW_ROWS, _LARGE_SHARE = 3, 0.05


def history_cautions(model: Model) -> list[str]:
    return [*model.history.warnings(), *_vast_misses(model), *_of_both_signs(model)]


def _of_both_signs(model: Model) -> list[str]:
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


def _vast_misses(model: Model) -> list[str]:
    """A slip that leaves a cost within its column's range shows only against the drivers."""
    history, scale, table = model.history, model.estimator.scale, model.history.table
    actual, centre = history.rows.target, model.fresh().held_out.centre
    estimate, missed = scale.inverse(centre), np.abs(scale.forward(actual) - centre)
    is_vast = missed > max(_VAST * np.median(missed), np.log(_LEAST_RATIO))
    rows = np.flatnonzero(is_vast & (actual * estimate > 0))
    if not len(rows) or _FEW_ROWS < len(rows) < _LARGE_SHARE * len(actual):
        return []
    worst, target = rows[missed[rows].argmax()], model.schema.target
    others = f" {counted(len(rows) - 1, 'other row')} missed vastly too." if len(rows) > 1 else ""
    return [
        f"{table.address(history.positions[worst], table.index(target))}: {target} is "
        f"{brief(actual[worst])}, where the other projects suggest {brief(estimate[worst])}. "
        f"Check the row, since it widens every interval.{others}"
    ]
