"""The method fitted again without each fold, for evidence that must probe held-out models."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pyengine.calibration import held_out_values
from pyengine.core import (
    FOLDS,
    Fitted,
    Flags,
    Floats,
    Integers,
    Rows,
    folds,
    one_thread,
    read_options,
)
from pyengine.prediction import Predictor
from pyengine.selection import fitter_of, options_of

MOST_EVIDENCE_ROWS = 5000
_ENOUGH_SCORED = 900  # groups, after which the remaining folds are skipped
_MANY_ROWS, _FEWER_FOLDS = 40, 5


@dataclass(frozen=True)
class Refits:
    """The method as fitted without each fold."""

    rows: Rows  # the history, or a sample of a long one
    target: Floats  # on the working scale
    splits: list[Flags]
    fitted: list[Fitted]
    sizes: Callable[[Floats], Floats] = lambda values: np.ones(len(values))  # as the estimator's

    @property
    def scored(self) -> Integers:
        """The rows that `read_as_new` returns, fold after fold."""
        return np.concatenate([np.flatnonzero(held) for held in self.splits])

    def read_as_new(self, variants: Floats, held: Flags) -> Floats:
        """A fold's rows in each variant of the values, with categories new to its model as unseen.

        `variants` is variants x rows x drivers, and the result stacks them.
        """
        seen, new = self.rows.values[~held], np.concatenate(variants[:, held])
        mixed = replace(self.rows, values=np.concatenate([seen, new]))
        return held_out_values(mixed, np.arange(len(seen) + len(new)) >= len(seen))


def sample(rows: Rows) -> Integers:
    """Return the rows that evidence uses: all of them, or a sample of a long history."""
    return np.arange(min(len(rows), MOST_EVIDENCE_ROWS))


def refit(model: Predictor) -> Refits:
    """Fit the model's method without each fold in turn."""
    rows = model.require_training().fitted_rows
    rows, scale = rows.take(sample(rows)), model.estimator.scale
    splits = folds(rows.group, _FEWER_FOLDS if rows.groups > _MANY_ROWS else FOLDS)
    scored = np.cumsum([rows.take(held).groups for held in splits])
    splits = splits[: np.searchsorted(scored, _ENOUGH_SCORED) + 1]
    # Of `auto`, the winner: the evidence is about that method, and needs no contest in each fold.
    method = model.unwrapped.method
    fitter = fitter_of(method, read_options(options_of(method), model.options))
    with one_thread():
        fitted = [fitter(rows.take(~held), scale).fitted for held in splits]
    return Refits(rows, scale.forward(rows.target), splits, fitted, model.estimator.sizes)
