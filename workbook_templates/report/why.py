"""The Why sheet: each estimate's driver contributions, analogies and a what-if."""

import numpy as np

from pyengine.core import forward_text
from pyengine.evidence import Contributions
from pyengine.table import Table
from workbook_templates.report.drivers import value_format, value_labels
from workbook_templates.report.flow import COUNT, FIGURE, SIGNED, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, Formula, charts, styles

MOST_PROJECTS, MOST_LISTED = 10, 10


def write_why(book: Book, run: Run) -> None:
    """Add the Why sheet, if any project was estimated."""
    if not (estimated := run.estimated):
        return
    flow = Flow(book, "Why", "Why each estimate is what it is", (25, 12, 12, 10, 9, 10), 420)
    if len(estimated) > MOST_PROJECTS:
        flow.say(
            f"The first {MOST_PROJECTS} of {len(estimated):,} projects. For any other, use "
            "COST_CONTRIBUTIONS, COST_ANALOGIES and COST_WHAT_IF, or move it up and run again."
        )
    for row in estimated[:MOST_PROJECTS]:
        project = run.only([row])
        flow.banner(run.name(row))
        steps = None
        with flow.part("From the typical project to this one"):
            steps = run.model.evidence.contributions(project)
            _contributions(flow, run, steps.pooled(MOST_LISTED))
        with flow.part("The past projects behind it"):
            _analogies(flow, run, project)
        if steps and (driver := steps.chief_driver):
            with flow.part(f"What if {driver} were different?"):
                _what_if(flow, run, project, driver)


def _contributions(flow: Flow, run: Run, steps: Contributions) -> None:
    as_factors = steps.scale.form == "log"
    flow.say(
        "The typical project has each driver's median or commonest value. "
        + "Its estimate times every factor gives this project's. " * as_factors
        + f"The steps add up exactly on the working scale, {forward_text(steps.scale, 'estimate')}."
    )
    factor = ['"×"0.00'] * as_factors
    flow.table(steps.cells(), [TEXT, "", "", FIGURE, *factor, run.number_format])
    if steps.columns:
        changes = np.expm1(steps.steps) if as_factors else np.diff(steps.running)
        shown = SIGNED if as_factors else run.number_format
        title, label = "What each driver changes", f"Change in {run.target}"
        flow.chart(charts.bars(flow.book, title, steps.columns, changes, label, shown), 16)


def _analogies(flow: Flow, run: Run, project: Table) -> None:
    found = run.model.evidence.analogies(project)
    flow.say(f"{found.sum.about} The estimate below is a live formula.")
    cells = found.cells(MOST_LISTED)
    table = flow.table(cells[:-1], [TEXT, COUNT, run.number_format, "0.0%", "0.0000"])
    formula = found.formula(*(table.body.column(index).reference for index in (3, 4)))
    total = styles.RESULT | styles.LABEL
    flow.sheet.paragraph(flow.row, range(4), str(cells[-1][0]), total | styles.PROSE)
    flow.cell(flow.row, 4, Formula(f"={formula}", found.estimate), run.number_format, total)
    flow.row += 1
    rows = found.rows[:MOST_LISTED]
    names, weights = [run.history.labels[row] for row in rows], found.sum.weight[rows]
    flow.chart(charts.bars(flow.book, "The closest analogies", names, weights, "Weight", "0%"), 16)


def _what_if(flow: Flow, run: Run, project: Table, driver: str) -> None:
    tried = run.model.evidence.what_if(project, driver, confidence=run.confidence)
    found = tried.estimates
    # Without the notes, which are those on Estimates.
    cells = [row[:4] for row in tried.cells()]
    flow.table(cells, [value_format(tried.column, tried.values), run.number_format])
    if len(rows := np.flatnonzero(np.isfinite(found.estimate))):
        names = np.array(value_labels(tried.column, tried.values))[rows].tolist()
        figures = found.estimate[rows], found.low[rows], found.high[rows]
        title = f"Estimate and {run.percent} interval"
        shown = run.target, run.number_format, driver
        flow.chart(charts.intervals(flow.book, title, names, *figures, *shown))
