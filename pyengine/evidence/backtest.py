"""Estimates against what projects then cost."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.errors import InputError
from pyengine.evidence.metrics import mean, statistics
from pyengine.prediction import HeldOut, Predictor
from pyengine.table import (
    Cell,
    ColumnCells,
    Source,
    Table,
    cell_text,
    is_blank,
    name_key,
    read_numbers,
)

HEADER: tuple[Cell, ...] = (
    "Project", "Actual", "Estimate", "Low", "High", "Error", "Interval covered", "Note"
)  # fmt: skip
SUMMARY = ("Scored", "Average high", "Average low", "Within 20%", "MdMRE", "Interval covered")


@dataclass(frozen=True)
class Backtest:
    """Estimates beside actuals. NaN marks a project that is not scored, and its note says why."""

    names: list[str]
    results: HeldOut
    notes: list[str]

    @property
    def scored(self) -> Integers:
        return np.flatnonzero(np.isfinite(self.results.actual + self.results.estimate))

    @property
    def error(self) -> Floats:
        """Each error as a share of the actual. Above 0, the estimate was too high."""
        actual = self.results.actual
        return (self.results.estimate - actual) / np.where(actual == 0, np.nan, np.abs(actual))

    def summary(self) -> dict[str, float]:
        scored, error = self.scored, self.error
        figures = statistics(self.results.actual[scored], self.results.estimate[scored])
        held = mean(self.results.sides[scored] == 0)
        averages = mean(error[error > 0]), mean(error[error < 0])
        values = len(scored), *averages, figures.pred20, figures.mdmre, held
        return dict(zip(SUMMARY, values, strict=True))

    def summary_cells(self) -> list[list[Cell]]:
        header: list[Cell] = ["Summary", "Value"]
        return [header] + [[k, "n/a" if np.isnan(v) else v] for k, v in self.summary().items()]

    def project_cells(self) -> list[list[Cell]]:
        past = self.results
        figures = np.column_stack([past.actual, past.estimate, past.low, past.high, self.error])
        held = [None if np.isnan(side) else "No" if side else "Yes" for side in past.sides]
        return [list(HEADER)] + [
            [name, *(None if np.isnan(figure) else figure for figure in row), verdict, note]
            for name, row, verdict, note in zip(
                self.names, figures.tolist(), held, self.notes, strict=True
            )
        ]

    def cells(self) -> list[list[Cell]]:
        """Return the projects' rows, in their source's order, with the summary to their right."""
        projects = self.project_cells()
        blank: list[Cell] = [None] * len(projects[0])
        pairs = zip_longest(projects, self.summary_cells())
        return [[*(left or blank), None, *(right or [None, None])] for left, right in pairs]


def column_cells(table: Table, column: int, rows: Integers) -> ColumnCells:
    cells = ColumnCells(table, column, rows, table.scan(column).take(rows))
    cells.refuse_errors()
    return cells


def has_actuals(model: Predictor, projects: Table) -> bool:
    """Return whether any of the projects has a value for the target."""
    found = projects.matches(model.schema.target)
    return any(not is_blank(cell) for column in found for cell in projects.columns[column])


def on_finished(model: Predictor, finished: Source, confidence: float) -> Backtest:
    """Score a model on finished projects, leaving out any that its history holds."""
    read = model.schema.read_projects(finished)
    table, target = read.table, model.schema.target
    actual = read_numbers(column_cells(table, table.index(target), np.arange(len(table)))).values
    found = model.predict(table, confidence)
    notes, known = list(found.notes), _known(model)
    for row in np.flatnonzero(~read.blank).tolist():
        if not np.isfinite(actual[row]):
            notes[row] = f"Not scored: {table.address(row, table.index(target))} has no actual."
        elif np.append(read.values[row], actual[row]).tobytes() in known:
            notes[row] = "Not scored: the history holds this project. Take it out to test on it."
        else:
            continue
        actual[row] = np.nan
    results = HeldOut(actual, found.estimate, found.low, found.high)
    tested = Backtest(_names(model, table, read.blank.tolist()), results, notes)
    if not len(tested.scored):
        why = next(filter(None, notes), "There are no rows under the header.")
        raise InputError(f"None of the finished projects can be scored. {why}")
    return tested


def _known(model: Predictor) -> set[bytes]:
    if model.training is None:
        return set()
    rows = model.history.rows
    return {row.tobytes() for row in np.column_stack([rows.values, rows.target])}


def _names(model: Predictor, table: Table, blank: list[bool]) -> list[str]:
    used = {name_key(column.name) for column in model.schema.columns if column.role != "label"}
    labels = [c for n, c in zip(table.names, table.columns, strict=True) if name_key(n) not in used]
    return [
        "" if empty else next((cell_text(c[row]) for c in labels if c[row]), f"Row {position + 1}")
        for row, (position, empty) in enumerate(zip(table.row_positions, blank, strict=True))
    ]
