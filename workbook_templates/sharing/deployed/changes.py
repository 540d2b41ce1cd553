"""How estimates moved since an earlier workbook, split exactly among the causes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pyengine import Model
from pyengine.core import Floats, Integers
from pyengine.table import Cell, Table, join_names, truncate
from workbook_templates.changes import Changes
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.report import estimates
from workbook_templates.report.basis import EVERYTHING, KeepOptions
from workbook_templates.runs import Run
from workbook_templates.sharing.deployed.earlier import Earlier, read_earlier
from workbook_templates.sharing.deployed.matching import Entries, differences, match
from workbook_templates.writing import Book

_MOST_PAST = 2_000
_RECALCULATED = (
    "The earlier workbook now gives other estimates than those saved in it, as it will if another "
    "version of Costgrove calculated them."
)


def changes(
    previous: Path,
    run: Run,
    estimator: EstimatorWorkbook | None = None,
    kept: KeepOptions = EVERYTHING,
) -> Changes:
    """Lead from the estimates in the file `previous` to a run's, changing one thing at a time.

    Given the run's `estimator`, `previous` may be an estimator workbook too. The earlier projects'
    names and inputs are quoted only as far as `kept` allows.
    """
    earlier = read_earlier(previous, run, estimator)
    old = earlier.run or run
    pairs, edits = _pairs(old, run, with_values=kept.quotes_cells)
    # A line for each new project, then for each earlier one that has gone. -1 is no row.
    gone = sorted(set(old.entered) - set(pairs.values()))
    was = np.array([*(pairs.get(row, -1) for row in run.entered), *gone], dtype=int)
    rows = np.array([*run.entered, *[-1] * len(gone)], dtype=int)
    names = [run.name(row) for row in run.entered]
    names += [old.name(row) if kept.labels else f"Earlier project {row + 1}" for row in gone]

    def amounts(source: Run, figures: Floats, at: Integers) -> Floats:
        counts = 1 if source.quantities is None else source.quantities
        return np.append(figures * counts, np.nan)[at]

    on_new_inputs = amounts(run, _estimates(earlier.model, run.projects), rows)
    before = refitted = amounts(old, old.estimates.estimate, was) if earlier.run else on_new_inputs
    if earlier.saved is not None:
        saved = amounts(old, earlier.saved, was)
        before = np.where(np.isnan(saved), refitted, saved)
    now = amounts(run, run.estimates.estimate, rows)
    notes = ["; ".join(edits.get(row, ())) for row in rows.tolist()]
    edited = [f"{name} ({note})" for name, note in zip(names, notes, strict=True) if note]
    stages = [
        ("Recalculation", refitted, _RECALCULATED),
        ("Inputs", on_new_inputs, join_names(edited)),
        *(
            (name, amounts(run, _estimates(model, run.projects), rows), what)
            for name, model, what in earlier.steps
        ),
    ]
    steps, causes = {}, {}
    had, has = np.isfinite(before), np.isfinite(now)
    counts = [int(had.sum())]
    for name, lines, amount, note in (
        ("Scope removed", had & (rows < 0), -before, "Removed"),
        ("Scope added", has & ~had, now, "Newly estimated"),
        ("Scope with no estimate now", had & ~has & (rows >= 0), -before, "It has no estimate now"),
    ):
        if lines.any():
            steps[name] = np.where(lines, amount, 0.0)
            counts.append(counts[-1] + int((lines & has).sum() - (lines & had).sum()))
            causes[name] = join_names([names[n] for n in np.flatnonzero(lines)])
            notes = [note if is_so else own for is_so, own in zip(lines, notes, strict=True)]
    level = before
    for name, after, what in stages:
        # Where a model in between has no estimate, the next step takes up the difference.
        moves = np.isfinite(before + after + now) & ~np.isclose(after, level, rtol=1e-9, atol=0)
        if moves.any() or (name != "Recalculation" and earlier.run) or name == "Model":
            steps[name], causes[name] = np.where(moves, after - level, 0.0), what or "No change."
        level = np.where(moves, after, level)
    start = "As issued" if earlier.run else "Earlier model"
    listed = np.flatnonzero(had | has)
    counts += counts[-1:] * (len(steps) + 1 - len(counts))
    # Percentages do not add up, unless each has a quantity to be a percentage of.
    is_averaged = run.is_share and run.quantities is None and old.quantities is None
    return Changes(
        _summary(earlier, run),
        start,
        [names[n] for n in listed],
        np.nan_to_num(before[listed]),
        {name: step[listed] for name, step in steps.items()},
        {name: truncate(what, 600) for name, what in causes.items()},
        [notes[n] for n in listed],
        counts if is_averaged else None,
    )


def _pairs(old: Run, new: Run, with_values: bool) -> tuple[dict[int, int], dict[int, list[str]]]:
    """For each new project that is not added, its earlier row and the edits to its inputs."""
    drivers = [encoder.name for encoder in old.model.schema.encoders]
    shared = [name for name in drivers if old.projects.matches(name) and new.projects.matches(name)]
    before, after = Entries(old, shared), Entries(new, shared)
    pairs, edits = match(before, after), {}
    for row, was in pairs.items():
        edits[row] = differences(before, after, (was, row), with_values)
        counts = [
            1 if r.quantities is None else r.quantities[n] for r, n in ((old, was), (new, row))
        ]
        if counts[0] != counts[1]:
            edits[row].append("Quantity from {:g} to {:g}".format(*counts))
    return pairs, edits


def _summary(earlier: Earlier, run: Run) -> list[str]:
    lines = [
        "Each step changes one thing and keeps the steps above it. An added project is estimated "
        "by the present model."
        if earlier.run
        else "A model file holds no projects, so both models are given the present inputs."
    ]
    if run.model.training and earlier.model is not run.model:
        past = run.history.table.take(run.history.positions[:_MOST_PAST])
        before, now = _estimates(earlier.model, past), _estimates(run.model, past)
        with np.errstate(divide="ignore", invalid="ignore"):
            moves = (now - before) / np.abs(before)
        if len(moves := moves[np.isfinite(moves)]):
            lines.append(
                f"The model's estimates of past projects moved by {np.median(np.abs(moves)):.1%} "
                f"typically, and from {moves.min():+.1%} to {moves.max():+.1%}."
            )
    return lines


def _estimates(model: Model, table: Table) -> Floats:
    """Estimate the projects, treating any driver that they have no column for as unknown."""
    columns: dict[str, Sequence[Cell]] = {}
    for encoder in model.schema.encoders:
        found = table.matches(encoder.name)
        columns[encoder.name] = table.columns[found[0]] if found else [None] * len(table)
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    return model.predict(rows).estimate if columns else np.full(len(table), np.nan)


def write_changes(book: Book, run: Run, moved: Changes) -> None:
    """Add the Changes sheet to a deployed workbook."""
    estimates.write_changes(book, replace(run, changes=moved))
