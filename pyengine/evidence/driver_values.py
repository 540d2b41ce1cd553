"""Typical and example values of each driver, all taken from past projects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyengine.core import (
    NOT_APPLICABLE,
    UNKNOWN,
    Flags,
    Floats,
    Integers,
    column_names,
    column_numbers,
)
from pyengine.errors import InputError
from pyengine.evidence.refits import sample
from pyengine.prediction import Predictor
from pyengine.table import Cell, Schema, cell_text, format_date, join_names, name_key

DOES_NOT_APPLY = "does not apply"


def inapplicable(schema: Schema, values: Floats) -> Flags:
    """Return which inputs the selector column switches off in each row."""
    stand_ins = np.where(values == NOT_APPLICABLE, UNKNOWN, values)
    return schema.grey_out(stand_ins) == NOT_APPLICABLE


@dataclass(frozen=True)
class DriverColumn:
    """A column of the history, and the numeric drivers that it gives."""

    name: str
    kind: str  # as in the Columns table
    drivers: Integers

    @property
    def is_ordered(self) -> bool:
        return self.kind in ("number", "date", "rating")


class DriverValues:
    """A model's history, by column."""

    def __init__(self, model: Predictor) -> None:
        self.model, self.history = model, model.history
        self.values = self.history.rows.values[sample(self.history.rows)]
        kinds = {column.name: column.kind for column in model.schema.columns}
        numbers = column_numbers(model.schema.drivers)
        self.columns = [
            DriverColumn(name, kinds.get(name, "number"), np.flatnonzero(numbers == number))
            for number, name in enumerate(column_names(model.schema.drivers))
        ]

    def column(self, name: str) -> DriverColumn:
        for column in self.columns:
            if name_key(column.name) == name_key(name):
                return column
        known = join_names(sorted(column.name for column in self.columns), 12) or "there are none"
        raise InputError(f'"{name}" is not one of the drivers ({known}). Choose one of those.')

    def examples(self, column: DriverColumn, most: int) -> Integers:
        """Return rows whose values span an ordered column, or are its commonest."""
        values = self.values[:, column.drivers]
        known = np.flatnonzero(np.isfinite(values).all(axis=1))
        _, first, counts = np.unique(values[known], axis=0, return_index=True, return_counts=True)
        if not column.is_ordered:
            return known[first[np.argsort(-counts, kind="stable")[:most]]]
        if len(first) <= most:
            return known[first]
        ranks = np.linspace(1, len(known), most) if most > 1 else [len(known) / 2]
        return known[first[np.unique(np.searchsorted(np.cumsum(counts), ranks))]]

    @cached_property
    def typical_rows(self) -> list[int]:
        """For each column, a row with its median or commonest value."""
        return [int(self.examples(column, 1).max(initial=0)) for column in self.columns]

    @cached_property
    def typical(self) -> Floats:
        """The typical project's driver values, with every input filled in."""
        typical = np.empty(self.values.shape[1])
        for column, row in zip(self.columns, self.typical_rows, strict=True):
            typical[column.drivers] = self.values[row, column.drivers]
        return typical

    def filled(self, values: Floats) -> Floats:
        """Return `values` with typical ones for the inputs that do not apply."""
        return np.where(inapplicable(self.model.schema, values), self.typical, values)

    def centres(self, values: Floats) -> Floats:
        """Return the working-scale estimate of each row of driver values."""
        return self.model.estimator.centres(self.model.schema.grey_out(values))

    def cell(self, column: DriverColumn, row: int) -> Cell:
        """A past project's value, as it would be entered."""
        return self.entry(column, self.history.rows.values[row], self._typed(column, row))

    def _typed(self, column: DriverColumn, row: int) -> Cell:
        if self.model.schema.drivers[column.drivers[0]].derived:
            return None
        table = self.history.table
        return table.columns[table.index(column.name)][self.history.positions[row]]

    def entry(self, column: DriverColumn, values: Floats, typed: Cell) -> Cell:
        value = float(values[column.drivers[0]])
        if not np.isfinite(value):
            return DOES_NOT_APPLY if value == NOT_APPLICABLE else "unknown"
        if column.kind in ("number", "date"):
            return value
        if column.kind == "text" or value < 0:
            return cell_text(typed)
        return self.model.schema.drivers[column.drivers[0]].levels[int(value)]


def readable(column: DriverColumn, entry: Cell) -> Cell:
    """Return an entry with any date as text, for a list that mixes several drivers."""
    return format_date(entry) if column.kind == "date" and isinstance(entry, float) else entry


def median_shift(model: Predictor, values: Floats) -> float | None:
    """Return one project's working-scale estimate less its centre, or None if the estimate is zero.

    They differ where zeros or outlying projects move the median.
    """
    estimator = model.estimator
    estimate = estimator.distribution(values)[0].interval(0.5)[0]
    if estimator.zero_chance and estimate[0] == 0:
        return None
    is_plain = not (estimator.zero_chance or estimator.tails.low or estimator.tails.high)
    return (
        0.0
        if is_plain
        else float((estimator.scale.forward(estimate) - estimator.centres(values))[0])
    )
