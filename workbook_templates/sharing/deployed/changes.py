"""How estimates moved between an earlier deployment and this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pyengine import InputError, Model, load
from pyengine.core import Floats
from pyengine.storage import is_model_file
from pyengine.table import Cell, Source, pluralise
from workbook_templates.estimator.reading import is_deployed, is_estimator, open_estimator
from workbook_templates.runs import Run
from workbook_templates.sharing.deployed.consistency import refuse_contradiction
from workbook_templates.sharing.deployed.reading import Deployed, read_deployed
from workbook_templates.writing import Book, TableColumn, styles

_MOST_PAST = 2_000


@dataclass(frozen=True)
class Changes:
    """A summary of how estimates moved, and the earlier model's estimates."""

    summary: list[str]
    before: Floats  # for each of the run's projects


def changes(previous: Path, run: Run) -> Changes:
    """Compare a run's model with the deployed workbook or model file at `previous`."""
    earlier = _read(previous)
    old, new, history = earlier.model, run.model, run.history
    refuse_contradiction(old, run.target, None)
    projects: dict[str, Source] = {"the projects on Inputs": run.projects}
    if earlier.inputs:
        projects["the projects on the earlier Inputs"] = earlier.inputs.range
    projects["past projects"] = history.table.take(history.positions[:_MOST_PAST])
    summary = [f"Before: {_described(old)}. Now: {_described(new)}."]
    for name, source in projects.items():
        moves = _moves(_estimates(old, source), _estimates(new, source))
        if len(moves := moves[np.isfinite(moves)]):
            summary.append(
                f"Estimates of {name} ({len(moves):,}) moved by {np.median(np.abs(moves)):.1%} "
                f"typically, and from {moves.min():+.1%} to {moves.max():+.1%}."
            )
    return Changes(summary, _estimates(old, run.projects))


def _read(path: Path) -> Deployed:
    if is_model_file(path):
        return Deployed(load(path))
    if is_estimator(path) and is_deployed(book := open_estimator(path)):
        return read_deployed(book)
    raise InputError(f"{path} is neither a deployed workbook nor a model file.")


def _described(model: Model) -> str:
    return f"{model.method} on {pluralise(model.rows_used, 'past project')}"


def _estimates(model: Model, projects: Source) -> Floats:
    """Estimate the projects, treating any driver that they have no column for as unknown."""
    table = model.schema.locate_projects(projects)
    columns: dict[str, Sequence[Cell]] = {}
    for encoder in model.schema.encoders:
        found = table.matches(encoder.name)
        columns[encoder.name] = table.columns[found[0]] if found else [None] * len(table)
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    return model.predict(rows).estimate if columns else np.full(len(table), np.nan)


def _moves(before: Floats, now: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return (now - before) / np.abs(before)


def write_changes(book: Book, run: Run, moved: Changes) -> None:
    """Add the Changes sheet: each estimate before and now."""
    before, now = moved.before[run.entered], run.estimates.estimate[run.entered]
    amount = styles.RIGHT | styles.number(run.number_format)
    columns = [
        TableColumn("Project", [run.name(row) for row in run.entered], styles.LEFT, 40),
        TableColumn("Before", before, amount, 20),
        TableColumn("Now", now, amount, 20),
        TableColumn("Change", _moves(before, now), amount | styles.number("+0.0%;-0.0%"), 20),
    ]
    title = "How the estimates moved since the last deployment"
    book.add_sheet("Changes").page(title, columns, [(s, styles.WRAPPED) for s in moved.summary])
