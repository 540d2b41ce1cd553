"""What is inside a fitted method, as tables that cells and the report both show."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from pyengine.core import Block, FitContext, NewProjects, PastProjects
from pyengine.methods import METHOD as CER
from pyengine.prediction import Predictor, one_note
from pyengine.table import MAX_TEXT, Cell, History, Schema, Source


def fit_context(model: Predictor) -> FitContext:
    """Return what the model's method may use to explain itself."""
    own, schema = model.unwrapped, model.schema
    target = f"{schema.target} / size" if model.estimator.size else schema.target

    def past() -> PastProjects:
        history, sample = model.history, model.require_training().calibration.sample
        labels, rows = list(compress(history.labels, sample.is_fitted)), sample.fitted_rows
        held_out = (model.held_out().estimate / sample.sizes)[sample.is_fitted]
        return PastProjects(
            rows.with_drivers(own.kept), labels, history.positions[sample.is_fitted], held_out
        )

    return FitContext(
        own.fitted, own.kept, own.drivers, model.estimator.scale, model.options, target,
        _date_columns(schema), model.rows_used, model.training is not None, cache(past),
    )  # fmt: skip


def regression_context(history: History, options: Mapping[str, Any]) -> FitContext:
    """Return the context of a CER on too few rows to calibrate, which has no held-out figures."""
    rows, schema, kept = history.rows, history.schema, np.arange(len(history.rows.drivers))
    past = PastProjects(rows, history.labels, history.positions, None)
    return FitContext(
        None, kept, rows.drivers, CER.scale(rows), options, schema.target,
        _date_columns(schema), len(rows), True, lambda: past,
    )  # fmt: skip


def _date_columns(schema: Schema) -> frozenset[str]:
    return frozenset(column.name for column in schema.columns if column.kind == "date")


def workings(model: Predictor, projects: NewProjects, confidence: float) -> list[Block]:
    """Return the method's own tables: none for the forests, whose trees are shown apart."""
    own = model.unwrapped
    explain = own.method.workings
    return explain(fit_context(model), projects.narrowed(own.kept), confidence) if explain else []


def method_diagnostics(model: Predictor) -> list[Block]:
    """Return the further tables and charts that the method adds to a report."""
    explain = model.unwrapped.method.diagnostics
    return explain(fit_context(model)) if explain else []


def equation_text(model: Predictor) -> str:
    """Return the model as one equation, or "" if its method is not one."""
    explain = model.unwrapped.method.equation
    return explain(fit_context(model)) if explain else ""


def stacked(blocks: Iterable[Block]) -> list[list[Cell]]:
    """Return blocks one under another, each headed by its title and its sentence."""
    cells: list[list[Cell]] = []
    for block in blocks:
        first, *rest = textwrap.wrap(block.about, MAX_TEXT - 5) or [""]
        cells.append([block.heading, first])
        cells.extend([None, line] for line in rest)
        cells += [*block.cells(), [None]]
    return cells[:-1]


def new_projects(
    schema: Schema, source: Source | None, name: Callable[[int], str] = lambda n: f"Project {n + 1}"
) -> NewProjects:
    """Read the projects that a method's workings describe. `name` labels each by its row."""
    if source is None:
        return NewProjects([], np.empty((0, len(schema.drivers))), [], [])
    read = schema.read_projects(source)
    rows = np.flatnonzero(~read.blank).tolist()
    problems, notes = [read.problems[row] for row in rows], [read.notes[row] for row in rows]
    return NewProjects([*map(name, rows)], read.values[rows], problems, [*map(one_note, notes)])
