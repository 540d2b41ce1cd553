"""Driver selection in the three steps of VSURF (Genuer, Poggi and Tuleau-Malot), for any method.

Calibration repeats the selection in every fold, so reported errors and intervals allow for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Generic, Protocol

import numpy as np

from pyengine.core import (
    Driver,
    Fit,
    FittedType,
    Fitter,
    Floats,
    Forecast,
    Integers,
    Option,
    Rows,
    WorkingScale,
    column_names,
    column_numbers,
    drivers_used,
    error_loadings,
    refusal_reason,
)
from pyengine.errors import InputError
from pyengine.selection.screening_forests import ScreeningForests
from pyengine.table import join_names

SELECT_DRIVERS = Option(
    "select_drivers", False, "Keep only the drivers that pass Boeing's three-step selection."
)
_MOST_ROWS = 3000
STEPS = 3
_PATIENCE = 4  # columns added without a new lowest error, after which interpretation stops


class ColumnScorer(Protocol):
    """Forests that score columns on out-of-bag rows."""

    def importances(self) -> Floats:
        """Forests x columns: the rise in squared error when the column is shuffled."""

    def errors(self, columns: tuple[int, ...]) -> Floats:
        """Each row's squared error, from these columns alone."""


@dataclass(frozen=True)
class SelectionSteps:
    """The results of each step. The arrays run from the most important column to the least."""

    ranked: Integers
    importance: Floats
    spread: Floats
    threshold: float
    passed: Integers  # how many of the three steps
    nested_error: Floats  # with this column and all before it; ends where the search did
    stepwise_error: Floats  # with this column and the chosen ones before it; for step 2's columns


@dataclass(frozen=True)
class Selected(Generic[FittedType]):
    """A method fitted to the drivers that selection kept."""

    kept: Integers  # drivers
    inner: FittedType
    steps: SelectionSteps

    def forecast(self, values: Floats) -> Forecast:
        return self.inner.forecast(values[:, self.kept])

    def refusal(self, project: Floats, drivers: Sequence[Driver]) -> str:
        return refusal_reason(self.inner, project[self.kept], [drivers[i] for i in self.kept])

    def drivers_used(self) -> Integers:
        return self.kept[drivers_used(self.inner, len(self.kept))]

    def error_loadings(self, values: Floats) -> Floats | None:
        return error_loadings(self.inner, values[:, self.kept])


def three_steps(scorer: ColumnScorer) -> SelectionSteps:
    """Run VSURF's threshold, interpretation and prediction steps."""
    by_forest = np.round(scorer.importances(), 12)
    ranked = np.argsort(-by_forest.mean(axis=0), kind="stable")
    importance, spread = by_forest.mean(axis=0)[ranked], by_forest.std(axis=0)[ranked]
    # The weaker half of the columns shows how far importance moves by chance.
    threshold = float(np.median(spread[len(ranked) // 2 :]))
    candidates = ranked[: max(int((importance > threshold).sum()), 1)].tolist()
    errors = cache(scorer.errors)
    nested, enough = _interpretation(candidates, errors)
    chosen, stepwise = _prediction(candidates[:enough], errors, nested[enough - 1 :])
    place = np.arange(len(ranked))
    passed = np.sum([place < len(candidates), place < enough, np.isin(ranked, chosen)], axis=0)
    return SelectionSteps(ranked, importance, spread, threshold, passed, nested, stepwise)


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


def select(rows: Rows, scale: WorkingScale, seed: int = 0) -> SelectionSteps:
    """Select columns with the screening forests, on a sample of a long history."""
    if not rows.drivers or np.ptp(rows.group) == 0:
        raise InputError(
            "There are no drivers to select from, or too few distinct projects to judge them. "
            "Switch Select drivers off."
        )
    sample = rows.take(slice(_MOST_ROWS))
    return three_steps(ScreeningForests(sample, scale.forward(sample.target), seed))


def fit_selected(fit: Fitter, seed: int, rows: Rows, scale: WorkingScale) -> Fit:
    """Select drivers, then call `fit` on those alone."""
    steps = select(rows, scale, seed)
    kept = np.flatnonzero(
        np.isin(column_numbers(rows.drivers), steps.ranked[steps.passed == STEPS])
    )
    narrow = rows.with_drivers(kept)
    try:
        fitted = fit(narrow, scale)
    except InputError as refusal:
        raise InputError(
            f"Driver selection kept only {join_names(column_names(narrow.drivers))}, so switch "
            f"Select drivers off or fix this: {refusal}"
        ) from refusal
    return replace(fitted, fitted=Selected(kept, fitted.fitted, steps), held_out=None)
