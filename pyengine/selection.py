"""Driver selection in VSURF's three steps, wrapped round any method.

The wrapper offers no held-out forecast of its own, so calibration refits it, and selects again,
in every fold: reported errors and intervals include the luck of the selection.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Generic, Protocol

import numpy as np

from pyengine.errors import InputError
from pyengine.estimator import FrozenType
from pyengine.methods.protocol import Fit, Forecast
from pyengine.methods.refitting import Fitter
from pyengine.options import Option
from pyengine.rows import Floats, Integers, Rows, column_names, column_numbers
from pyengine.scale import WorkingScale
from pyengine.scouts import Scouts
from pyengine.table.cells import listing

SELECT_DRIVERS = Option(
    "select_drivers", False, "Keep only the drivers that pass Boeing's three-step selection."
)
_MOST_ROWS = 3000
STEPS = 3
_PATIENCE = 4  # columns added without a new lowest error, after which interpretation stops


class Judge(Protocol):
    """Forests that score columns on out-of-bag rows."""

    def importances(self) -> Floats:
        """Forests x columns: the rise in squared error when the column is shuffled."""

    def errors(self, columns: tuple[int, ...]) -> Floats:
        """Each row's squared error, from these columns alone."""


@dataclass(frozen=True)
class Steps:
    """A selection's record. The arrays run from the most important column to the least."""

    ranked: Integers
    importance: Floats
    spread: Floats
    threshold: float
    passed: Integers  # how many of the three steps
    nested_error: Floats  # with this column and all before it; ends where the search did
    stepwise_error: Floats  # with this column and the chosen ones before it; for step 2's columns


@dataclass(frozen=True)
class Selected(Generic[FrozenType]):
    kept: Integers  # drivers
    inner: FrozenType
    steps: Steps

    def forecast(self, values: Floats) -> Forecast:
        return self.inner.forecast(values[:, self.kept])


def three_steps(judge: Judge) -> Steps:
    by_forest = np.round(judge.importances(), 12)
    ranked = np.argsort(-by_forest.mean(axis=0), kind="stable")
    importance, spread = by_forest.mean(axis=0)[ranked], by_forest.std(axis=0)[ranked]
    # The weaker half of the columns shows how far importance moves by chance.
    threshold = float(np.median(spread[len(ranked) // 2 :]))
    candidates = ranked[: max(int((importance > threshold).sum()), 1)].tolist()
    errors = cache(judge.errors)
    nested, enough = _interpretation(candidates, errors)
    chosen, stepwise = _prediction(candidates[:enough], errors, nested[enough - 1 :])
    place = np.arange(len(ranked))
    passed = np.sum([place < len(candidates), place < enough, np.isin(ranked, chosen)], axis=0)
    return Steps(ranked, importance, spread, threshold, passed, nested, stepwise)


def _interpretation(
    candidates: list[int], errors: Callable[[tuple[int, ...]], Floats]
) -> tuple[Floats, int]:
    """The nested models' errors, and the size of the smallest one about as good as the best."""
    means: list[float] = []
    while len(means) < len(candidates) and (
        not means or len(means) <= np.argmin(means) + _PATIENCE
    ):
        means.append(errors(tuple(candidates[: len(means) + 1])).mean())
    best = errors(tuple(candidates[: np.argmin(means) + 1]))
    good = np.array(means) <= best.mean() + best.std() / np.sqrt(len(best))
    return np.array(means), int(good.argmax()) + 1


def _prediction(
    candidates: list[int], errors: Callable[[tuple[int, ...]], Floats], needless: Floats
) -> tuple[tuple[int, ...], Floats]:
    """Keeps each column that lowers the error by more than a needless one moves it."""
    jump = np.abs(np.diff(needless)).mean() if len(needless) > 1 else 0.0
    chosen: tuple[int, ...] = ()
    tried, lowest = [], np.inf
    for column in candidates:
        tried.append(errors((*chosen, column)).mean())
        if tried[-1] < lowest - jump:
            chosen, lowest = (*chosen, column), tried[-1]
    return chosen, np.array(tried)


def select(rows: Rows, scale: WorkingScale, seed: int = 0) -> Steps:
    if not rows.drivers or np.ptp(rows.group) == 0:
        raise InputError(
            "There are no drivers to select from, or too few distinct projects to judge them. "
            "Switch Select drivers off."
        )
    sample = rows.take(slice(_MOST_ROWS))
    return three_steps(Scouts(sample, scale.forward(sample.target), seed))


def selecting(fit: Fitter, seed: int) -> Fitter:
    def fit_selected(rows: Rows, scale: WorkingScale) -> Fit:
        steps = select(rows, scale, seed)
        kept = np.flatnonzero(
            np.isin(column_numbers(rows.drivers), steps.ranked[steps.passed == STEPS])
        )
        narrow = rows.with_drivers(kept)
        try:
            fitted = fit(narrow, scale)
        except InputError as refusal:
            raise InputError(
                f"Driver selection kept only {listing(column_names(narrow.drivers))}, so switch "
                f"Select drivers off or mend this: {refusal}"
            ) from refusal
        return replace(fitted, frozen=Selected(kept, fitted.frozen, steps), held_out=None)

    return fit_selected
