"""The Why sheet: each estimate's driver contributions, similar projects and a what-if."""

from typing import Any

import numpy as np

from pyengine.evidence import Contributions
from pyengine.table import Table
from workbook_templates.report.drivers import value_axis, value_format, value_labels
from workbook_templates.report.flow import PERCENT, PROSE, SIGNED, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, charts

MOST_PROJECTS, MOST_LISTED = 10, 10
_NO_EFFECT = 1e-9  # on the working scale


def write_why(book: Book, run: Run) -> None:
    """Add the Why sheet, if any project was estimated."""
    if not (estimated := run.estimated):
        return
    flow = Flow(book, "Why", "Why each estimate is what it is", (27, 13, 13, 12, 16), 420)
    if len(estimated) > MOST_PROJECTS:
        flow.say(
            f"The first {MOST_PROJECTS} of {len(estimated):,} projects. For any other, use "
            "COST_CONTRIBUTIONS, COST_SIMILAR and COST_WHAT_IF, or move it up and run again."
        )
    for row in estimated[:MOST_PROJECTS]:
        project = run.only([row])
        flow.banner(run.name(row))
        steps = None
        with flow.part("From the typical project to this one"):
            steps = run.contributions(row)
            _contributions(flow, run, steps)
        with flow.part("The most similar past projects"), flow.full_width():
            _similar(flow, run, project)
        if steps and (driver := steps.chief_driver):
            with flow.part(f"What if {driver} were different?"):
                _what_if(flow, run, project, driver)


def _contributions(flow: Flow, run: Run, found: Contributions) -> None:
    moving = int((np.abs(found.steps) > _NO_EFFECT).sum())
    steps, as_factors = found.pooled(MOST_LISTED), found.scale.form == "log"
    about = "The typical project has each driver's median or commonest value."
    if any(column.applies_to for column in run.model.schema.columns):
        about += " That is shown even for a driver that does not apply to it."
    flow.say(about)
    changes = (np.expm1(steps.steps) if as_factors else np.diff(steps.running))[:moving]
    shown = SIGNED if as_factors else run.number_format
    rows: list[list[Any]] = [
        ["Driver", "Typical", "This project", "Change", "Estimate so far"],
        ["Typical project", None, None, None, steps.running[0]],
    ]
    columns = steps.columns, steps.typical, steps.own, changes, steps.running[1:]
    rows += map(list, zip(*columns, strict=False))
    flow.table(rows, [TEXT, "", "", shown, run.number_format])
    if moving:
        title, label = "What each driver changes", f"Change in {run.target}"
        names = steps.columns[:moving]
        flow.chart(charts.bars(flow.book, title, names, changes, label, shown), 14)


def _similar(flow: Flow, run: Run, project: Table) -> None:
    found = run.model.evidence.similar(project)
    how = "in proportion to" if found.by_ratio else "by the difference between"
    flow.say(
        f"Adjusted is the actual, moved {how} the model's estimates of the two projects. "
        "Similarity counts each driver by its effect: 0% is no closer than any two past projects."
    )
    rows = [[name, *rest] for name, _, *rest in found.cells()]
    flow.table(rows, [TEXT, PERCENT, run.number_format, run.number_format, PROSE])


def _what_if(flow: Flow, run: Run, project: Table, driver: str) -> None:
    tried = run.model.evidence.what_if(project, driver, confidence=run.confidence)
    found, shown = tried.estimates, value_format(tried.column, tried.values)
    # Without the notes, which are those on Estimates.
    cells = [row[:4] for row in tried.cells()[1:]]
    flow.table([[driver, "Estimate", *run.bounds], *cells], [shown, run.number_format])
    if not len(rows := np.flatnonzero(np.isfinite(found.estimate))):
        return
    estimate, *ends = found.estimate[rows], found.low[rows], found.high[rows]
    title = f"Estimate and {run.percent} interval"
    if shown == TEXT:
        names = np.array(value_labels(tried.column, tried.values))[rows].tolist()
        labels = run.target, run.number_format, driver
        flow.chart(charts.intervals(flow.book, title, names, estimate, ends[0], ends[1], *labels))
        return
    values = np.array(tried.values, dtype=float)[rows]
    bounds = {name: (values, end) for name, end in zip(run.bounds, ends, strict=True)}
    x_axis, y_axis = value_axis(driver, shown, values), charts.axis(run.target, run.number_format)
    if "log_base" in x_axis:  # one log axis alone would bend a straight line
        y_axis = charts.amount_axis(run.target, run.number_format, np.concatenate(ends))
    axes = x_axis, y_axis
    flow.chart(charts.lines(flow.book, title, {"Estimate": (values, estimate)}, *axes, bounds))
