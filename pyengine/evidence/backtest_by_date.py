"""A rolling-origin backtest: later past projects estimated from earlier ones."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from pyengine.core import NOT_APPLICABLE, Floats, Integers
from pyengine.errors import InputError
from pyengine.evidence.backtest import Backtest, column_cells
from pyengine.evidence.driver_values import DOES_NOT_APPLY
from pyengine.evidence.refits import sample
from pyengine.prediction import Estimates, HeldOut, Predictor, train
from pyengine.selection import find_method
from pyengine.table import (
    Cell,
    History,
    Table,
    cell_text,
    format_date,
    pluralise,
    read_dates,
    read_history,
    read_numbers,
    truncate,
)

_FEWEST_EARLIER = 8
_REFITS, _MANY_ROWS, _FEWER_REFITS = 6, 300, 3
_EARLIEST_YEAR = 1800


@dataclass(frozen=True)
class Stage:
    """Some projects, and a model fitted only to projects dated before them."""

    projects: Table
    model: Predictor | None  # None if those projects cannot be fitted
    about: str

    def estimates(self, confidence: float) -> Estimates:
        if self.model is None:
            return Estimates.failed(np.zeros(len(self.projects), bool), self.about)
        found = self.model.predict(self.projects, confidence)
        failed = zip(np.isnan(found.estimate), found.notes, strict=True)
        return replace(found, notes=[note if fails else self.about for fails, note in failed])


@dataclass(frozen=True)
class RollingOrigin:
    """The stages of a backtest by date."""

    history: History
    rows: Integers  # the projects of each stage in turn
    stages: list[Stage]

    def backtest(self, confidence: float) -> Backtest:
        found = [stage.estimates(confidence) for stage in self.stages]
        figures = np.hstack([[each.estimate, each.low, each.high] for each in found])
        notes = [note for each in found for note in each.notes]
        names = [self.history.labels[row] for row in self.rows]
        return Backtest(names, HeldOut(self.history.rows.target[self.rows], *figures), notes)


def rolling_origin(model: Predictor, column: int) -> RollingOrigin:
    """Refit the model at several dates in the history's column number `column`."""
    history, described = model.require_training().as_read, model.schema.columns[column]
    dates = _dates(history, column, sample(history.rows))
    rows = np.argsort(dates, kind="stable")[: np.isfinite(dates).sum()]
    starts = _starts(dates[rows])
    if not starts or described.role == "target":
        raise InputError(
            f'"{described.name}" must hold dates or years, with at least {_FEWEST_EARLIER} past '
            "projects before the latest. Name the column that says when each project finished."
        )
    shown = format_date if described.kind == "date" else cell_text
    table, stages = _as_read(history, rows), []
    for start, end in pairwise([*starts, len(rows)]):
        projects = table.take(np.arange(start, end))
        earlier = f"{pluralise(start, 'project')} before {shown(float(dates[rows[start]]))}"
        try:
            stages.append(Stage(projects, _knowing_only(model, table, start), f"From {earlier}."))
        except InputError as refusal:
            why = truncate(f"The {earlier} cannot be fitted alone. {refusal}")
            stages.append(Stage(projects, None, why))
    if not any(stage.model for stage in stages):
        raise InputError(stages[-1].about)
    return RollingOrigin(history, rows[starts[0] :], stages)


def _starts(dates: Floats) -> list[int]:
    """Where each stage starts: only where the date changes, so that one day is never split."""
    changes = np.flatnonzero(np.diff(dates)) + 1
    changes = changes[changes >= _FEWEST_EARLIER]
    if not len(changes):
        return []
    refits = _FEWER_REFITS if len(dates) > _MANY_ROWS else _REFITS
    wanted = np.linspace(len(dates) / 3, len(dates), refits, endpoint=False)
    return np.unique(changes[np.abs(changes[:, None] - wanted).argmin(axis=0)]).tolist()


def _dates(history: History, column: int, rows: Integers) -> Floats:
    """Each project's date, or NaN."""
    cells = column_cells(history.table, column, history.positions[rows])
    if history.schema.columns[column].kind == "date":
        encoder = history.fitted_columns[column].encoder
        dates = read_dates(cells, encoder.convention if encoder else "").values
    else:
        dates = read_numbers(cells).values
    return np.where(np.isfinite(dates), dates, np.nan)


def _as_read(history: History, rows: Integers) -> Table:
    """These rows, with numbers and dates as the fit took them, and so with no stray text.

    Part of a column may not show its order of day and month, its decimal mark or its usual unit.
    """
    table, schema = history.table.take(history.positions[rows]), history.schema
    table = table.with_column(table.index(schema.target), history.rows.target[rows].tolist())
    for encoder in schema.encoders:
        if encoder.kind in ("number", "date") and encoder.slots:
            values = history.rows.values[rows, encoder.slots[0]].tolist()
            table = table.with_column(table.index(encoder.name), list(map(_as_cell, values)))
    return table


def _as_cell(value: float) -> Cell:
    return DOES_NOT_APPLY if value == NOT_APPLICABLE else None if np.isnan(value) else value


def _knowing_only(model: Predictor, table: Table, earlier: int) -> Predictor:
    """Refit on the first `earlier` rows, read afresh so that later ones lend them nothing.

    Later rows stay in the table without their actuals, since the Columns table may name their
    levels.
    """
    schema, target = model.schema, table.index(model.schema.target)
    known = [*table.columns[target][:earlier], *[None] * (len(table) - earlier)]
    table = table.with_column(target, known)
    history = read_history(table, schema.target, schema.columns_table())
    return train(history, find_method(model.method), dict(model.options))


def finish_column(history: History) -> str | None:
    """Return the date or year column with the latest values, or None if there is none."""
    rows, latest = sample(history.rows), {}
    for index, column in enumerate(history.schema.columns):
        is_year = (
            column.kind == "number" and "year" in column.name.lower().replace("_", " ").split()
        )
        if column.role != "target" and (column.kind == "date" or is_year):
            with suppress(InputError):
                dates = _dates(history, index, rows)
                if np.isfinite(dates).mean() > 0.5 and np.nanmin(dates) > _EARLIEST_YEAR:
                    latest[column.name] = float(np.nanmean(dates))
    return max(latest, key=latest.__getitem__, default=None)
