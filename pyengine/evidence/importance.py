"""Permutation importance: how much worse held-out estimates get when a column is shuffled."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats, Integers, column_names, column_numbers
from pyengine.evidence.driver_values import inapplicable
from pyengine.evidence.refits import Refits
from pyengine.prediction import Predictor
from pyengine.table import Cell, Schema

_FORECASTS = 30_000  # in all, if that allows each column one shuffle
_MOST_SHUFFLES = 20


@dataclass(frozen=True)
class Importance:
    """Drivers, most important first. A `rise` of 1 means that shuffling doubles the MSE."""

    columns: list[str]
    rise: Floats
    standard_error: Floats

    @property
    def beyond_chance(self) -> list[bool]:
        return (self.rise > 2 * self.standard_error).tolist()

    def cells(self) -> list[list[Cell]]:
        verdicts = ["Yes" if clear else "No" for clear in self.beyond_chance]
        rows = zip(
            self.columns, self.rise.tolist(), self.standard_error.tolist(), verdicts, strict=True
        )
        return [["Driver", "Importance", "Standard error", "Beyond chance"], *map(list, rows)]


def importance(model: Predictor, refits: Refits) -> Importance:
    schema, rows, scored = model.schema, refits.rows, refits.scored
    names, numbers = column_names(rows.drivers), column_numbers(rows.drivers)
    shuffles = int(np.clip(_FORECASTS // max(len(scored) * len(names), 1), 1, _MOST_SHUFFLES))
    usual, random = _squared_errors(refits, rows.values[None]), np.random.RandomState(0)
    rises: Floats = np.empty((len(names), len(scored)))
    for column in range(len(names)):
        drivers = np.flatnonzero(numbers == column)
        variants = [_shuffled(schema, rows.values, drivers, random) for _ in range(shuffles)]
        rises[column] = _squared_errors(refits, np.array(variants)) - usual
    rises = np.round(rises / max(float(usual.mean()), 1e-12), 9)
    rise = rises.mean(axis=1)
    order = np.argsort(-rise, kind="stable")
    error = _standard_error(rises, rows.group[scored])
    return Importance([names[column] for column in order], rise[order], error[order])


def _shuffled(
    schema: Schema, values: Floats, drivers: Integers, random: np.random.RandomState
) -> Floats:
    """Shuffle a column among the rows where it applies, so that every row remains possible.

    A row that gets another selector value takes the inputs that it lacked from the same donor row.
    """
    grey, donor = inapplicable(schema, values), np.arange(len(values))
    applying = np.flatnonzero(~grey[:, drivers[0]])
    donor[applying] = random.permutation(applying)
    grey[:, drivers] = True
    return schema.grey_out(np.where(grey, values[donor], values))


def _squared_errors(refits: Refits, variants: Floats) -> Floats:
    """For each scored row, the mean over the variants of the history."""
    centres = []
    for held, fitted in zip(refits.splits, refits.fitted, strict=True):
        stacked = refits.read_as_new(variants, held)
        found = (fitted.forecast(stacked).centre * refits.sizes(stacked)).reshape(len(variants), -1)
        centres.append(found / refits.sizes(refits.rows.values[held]))
    # A linear CER has no estimate where it turns negative, which counts as the lowest actual.
    estimates = np.nan_to_num(np.hstack(centres), nan=refits.target.min())
    return ((estimates - refits.target[refits.scored]) ** 2).mean(axis=0)


def _standard_error(rises: Floats, group: Integers) -> Floats:
    """The standard error of each column's mean, clustered by group."""
    member = np.unique(group, return_inverse=True)[1]
    groups = member.max() + 1
    squares = [(np.bincount(member, rise - rise.mean()) ** 2).sum() for rise in rises]
    return np.sqrt(np.array(squares) * groups / max(groups - 1, 1)) / len(group)
