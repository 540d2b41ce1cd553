"""Reads an earlier workbook to compare with, and says how its history and settings differ."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pyengine import InputError, Model, fit, load
from pyengine.core import Floats
from pyengine.storage import is_model_file
from pyengine.table import (
    UNSAVED,
    History,
    Workbook,
    cell_text,
    join_names,
    name_key,
    pluralise,
    read_column_settings,
)
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.estimator.reading import (
    is_deployed,
    is_estimator,
    open_estimator,
    read_estimator,
)
from workbook_templates.report.basis import fingerprint
from workbook_templates.runs import Run, run_estimator
from workbook_templates.sharing.deployed.consistency import refuse_contradiction
from workbook_templates.sharing.deployed.reading import run_deployed


@dataclass(frozen=True)
class Earlier:
    """An earlier model, and the models that lead from it to the present one."""

    model: Model
    run: Run | None  # on its own projects. A model file has none.
    # For each step, its name, the model after it, and what changed.
    steps: list[tuple[str, Model, str]]
    saved: Floats | None = None  # the estimates that an estimator workbook showed when last saved


def read_earlier(path: Path, run: Run, estimator: EstimatorWorkbook | None) -> Earlier:
    """Read a deployed workbook, a model file or, given the present `estimator`, an earlier one."""
    if is_model_file(path):
        old, model = None, load(path)
    elif is_estimator(path) and is_deployed(book := open_estimator(path)):
        old = run_deployed(book)
        model = old.model
    elif is_estimator(path) and estimator:
        return _earlier_estimator(book, run, estimator)
    else:
        kinds = "an estimator, a deployed workbook" if estimator else "a deployed workbook"
        raise InputError(f"{path} is neither {kinds} nor a model file.")
    refuse_contradiction(model, run.target, None)
    what = f"Before: {_described(model)}. Now: {_described(run.model)}."
    return Earlier(model, old, [("Model", run.model, what)])


def _as_read(model: Model) -> History:
    return model.require_training().as_read


def _described(model: Model) -> str:
    return f"{model.method} on {pluralise(model.rows_used, 'past project')}"


def _earlier_estimator(book: Workbook, run: Run, present: EstimatorWorkbook) -> Earlier:
    earlier = read_estimator(book)
    if name_key(target := earlier.settings.target) != name_key(run.target):
        raise InputError(f'The earlier workbook estimates "{target}", and this one "{run.target}".')
    history = earlier.read_history()
    settings = _changed_settings(earlier, history, present, _as_read(run.model))
    is_same = not settings and fingerprint(history) == fingerprint(_as_read(run.model))
    old = run_estimator(earlier, history, run.model if is_same else None)
    between = run.model
    if settings:
        between = _with_new_history(earlier, present, old.model)
    past = "" if between is old.model else _changed_history(history, _as_read(between))
    steps = [("History", between, past), ("Settings", run.model, "; ".join(settings))]
    return Earlier(old.model, old, steps, _saved_estimates(book, old))


def _with_new_history(earlier: EstimatorWorkbook, present: EstimatorWorkbook, old: Model) -> Model:
    """Fit the earlier settings to the present history, as far as they still apply to it."""
    for columns in (earlier.columns, present.columns):
        try:
            history = replace(present, columns=columns).read_history()
            if fingerprint(history) == fingerprint(_as_read(old)):
                return old
            method, options = earlier.settings.method()
            return fit(history, method=method, **options)
        except InputError:  # such as a setting that names a column which has gone
            continue
    return old


def _changed_settings(
    earlier: EstimatorWorkbook, old: History, present: EstimatorWorkbook, new: History
) -> list[str]:
    (before, old_options), (after, new_options) = (
        earlier.settings.method(),
        present.settings.method(),
    )
    changed = [f"Method from {before} to {after}"] * (before != after)
    changed += [
        f"{name.replace('_', ' ')} from {cell_text(old_options[name]) or 'blank'} to "
        f"{cell_text(value) or 'blank'}"
        for name, value in new_options.items()
        if old_options.get(name, value) != value
    ]
    was, now = _column_settings(earlier, old), _column_settings(present, new)
    edited = [name for name in now if was.get(name, now[name]) != now[name]]
    return changed + [f"How {join_names(edited)} is read"] * bool(edited)


def _column_settings(estimator: EstimatorWorkbook, history: History) -> dict[str, object]:
    table = history.table
    found = read_column_settings(estimator.columns.range, table, table.index(history.schema.target))
    return {name: replace(each, where="") for name, each in zip(table.names, found, strict=True)}


def _changed_history(old: History, new: History) -> str:
    shared = [e.name for e in old.schema.encoders if new.table.matches(e.name)]
    was, now = (_past_projects(each, [*shared, each.schema.target]) for each in (old, new))
    gone, come = ([label for label, _ in (a - b).elements()] for a, b in ((was, now), (now, was)))
    before, after = ({driver.column for driver in each.schema.drivers} for each in (old, new))
    edited = set(gone) & set(come)
    groups = {
        "Added": [label for label in come if label not in edited],
        "Removed or excluded": [label for label in gone if label not in edited],
        "Edited": sorted(edited),
        "Drivers added": sorted(after - before),
        "Drivers removed": sorted(before - after),
    }
    lines = [f"{what}: {join_names(names)}." for what, names in groups.items() if names]
    return " ".join(lines) or "Weights or groups."


def _past_projects(history: History, names: list[str]) -> Counter[tuple[str, tuple[str, ...]]]:
    columns = [history.table.columns[history.table.index(name)] for name in names]
    rows = sorted(zip(history.positions.tolist(), history.labels, strict=True))
    return Counter((label, tuple(cell_text(c[row]) for c in columns)) for row, label in rows)


def _saved_estimates(book: Workbook, old: Run) -> Floats | None:
    """The live estimates as saved, unless the program that saved them does not calculate."""
    if not (area := book.area("Results")):
        return None
    if any(UNSAVED in row for row in book.range("Results").rows):
        return None
    # Some programs fill an array with zeros until it is calculated.
    rows = enumerate(book.range("Results").rows, area.top)
    saved = {position: row[0] for position, row in rows if any(row[:3])}
    cells = [saved.get(position) for position in old.projects.row_positions]
    return np.array([cell if isinstance(cell, float) else np.nan for cell in cells])
