"""A backtest of the history itself, in date order: later projects from earlier ones."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pyengine.errors import InputError
from pyengine.evidence.backtest import Backtest, column_cells
from pyengine.evidence.refits import sample
from pyengine.fitting import fit
from pyengine.model import HeldOut, Model
from pyengine.rows import Floats, Integers
from pyengine.table import History
from pyengine.table.cells import counted, show, show_date
from pyengine.table.dates import DAY_FIRST, MONTH_FIRST
from pyengine.table.quantities import read_dates, read_numbers

_FEWEST_EARLIER = 8
_REFITS, _MANY_ROWS, _FEWER_REFITS = 6, 300, 3
_EARLIEST_YEAR = 1800


@dataclass(frozen=True)
class Stage:
    """Some projects, and a model that knows only of projects dated before the first of them."""

    rows: Integers
    model: Model
    about: str


@dataclass(frozen=True)
class Replay:
    history: History
    stages: list[Stage]

    def backtest(self, confidence: float) -> Backtest:
        history = self.history
        found = [
            stage.model.predict(history.table.take(history.positions[stage.rows]), confidence)
            for stage in self.stages
        ]
        rows = np.concatenate([stage.rows for stage in self.stages])
        figures = np.hstack([[each.estimate, each.low, each.high] for each in found])
        notes = [
            note if np.isnan(estimate) else stage.about
            for stage, each in zip(self.stages, found, strict=True)
            for estimate, note in zip(each.estimate, each.notes, strict=True)
        ]
        names = [history.labels[row] for row in rows]
        return Backtest(names, HeldOut(history.rows.target[rows], *figures), notes)


def replay(model: Model, column: int) -> Replay:
    history, name = model.history, model.history.table.names[column]
    rows = sample(history.rows)
    dates = _dates(history, column, rows)
    rows = rows[np.argsort(dates, kind="stable")][: np.isfinite(dates).sum()]
    dates = dates[rows]
    # A stage starts only where the date changes, so that no project informs another of its day.
    changes = np.flatnonzero(np.diff(dates)) + 1
    changes = changes[changes >= _FEWEST_EARLIER]
    if not len(changes):
        raise InputError(
            f'"{name}" must hold dates or years, with at least {_FEWEST_EARLIER} past projects '
            "before the latest. Name the column that says when each project finished."
        )
    refits = _FEWER_REFITS if len(rows) > _MANY_ROWS else _REFITS
    wanted = np.linspace(len(rows) / 3, len(rows), refits, endpoint=False)
    starts = np.unique(changes[np.abs(changes[:, None] - wanted).argmin(axis=0)]).tolist()
    shown = show_date if history.schema.columns[column].kind == "date" else show
    stages, refusal = [], None
    for start, end in pairwise([*starts, len(rows)]):
        about = f"From {counted(start, 'project')} before {shown(float(dates[start]))}."
        try:
            stages.append(Stage(rows[start:end], _knowing_only(model, rows, start), about))
        except InputError as too_few:
            refusal = too_few
    if not stages:
        raise InputError(f"The earlier projects alone cannot be fitted. {refusal}")
    return Replay(history, stages)


def _dates(history: History, column: int, rows: Integers) -> Floats:
    """NaN for a project without one."""
    cells = column_cells(history.table, column, history.positions[rows])
    if history.schema.columns[column].kind == "date":
        reading = history.learnt[column].reading
        dates = read_dates(cells, reading.convention if reading else "").values
    else:
        dates = read_numbers(cells).values
    return np.where(np.isfinite(dates), dates, np.nan)


def _knowing_only(model: Model, rows: Integers, earlier: int) -> Model:
    """The table is read afresh, so that later projects lend no categories, words or ranges.

    They stay in it without their actuals, since the Columns table may name their methods.
    """
    history = model.history
    table, roles = history.table.take(history.positions[rows]), history.schema.columns_table()
    target = table.index(model.schema.target)
    known = [*table.columns[target][:earlier], *[None] * (len(rows) - earlier)]
    for role, learnt in zip(roles[1:], history.learnt, strict=True):
        if learnt.reading and learnt.reading.convention in (DAY_FIRST, MONTH_FIRST):
            role[3] = learnt.reading.convention
    table = table.with_column(target, known)
    return fit(table, model.schema.target, model.method, roles, **model.options)


def finish_column(history: History) -> str | None:
    """Of the columns of dates, the one that runs latest; failing that, a column of years."""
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
