"""The Backtest sheet: errors on newly finished projects, and on the history in date order."""

import numpy as np

from pyengine.core import Floats
from pyengine.evidence import MOST_EVIDENCE_ROWS, Backtest, finish_column, has_actuals
from workbook_templates.report.flow import COUNT, PERCENT, PROSE, SIGNED, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, charts, styles

MOST_LISTED = 500


def write_backtests(book: Book, run: Run) -> None:
    """Add the Backtest sheet, if some inputs have actuals or the history has dates."""
    finished, date = has_actuals(run.model, run.projects), finish_column(run.history)
    if not (finished or date):
        return
    flow = Flow(book, "Backtest", "How it would have done", (24, *[10] * 6, 38))
    evidence = run.model.evidence
    if finished:
        with flow.part("On newly finished projects"):
            flow.say(f"The inputs that have an actual {run.target}, estimated from the history.")
            _write(flow, run, evidence.backtest(run.only(run.entered), run.confidence))
    if date:
        with flow.part(f"In order of {date}"):
            flow.say("Later past projects, each estimated only from projects with an earlier date.")
            if run.model.rows_used > MOST_EVIDENCE_ROWS:
                flow.say(f"It uses a sample of {MOST_EVIDENCE_ROWS:,}.")
            _write(flow, run, evidence.backtest_by_date(date, run.confidence))


def _write(flow: Flow, run: Run, tested: Backtest) -> None:
    cells = tested.summary_cells()
    summary = flow.table(cells, [TEXT, PERCENT])
    flow.cell(summary.top + 1, 1, cells[1][1], COUNT)
    _chart_errors(flow, tested.error[:MOST_LISTED])
    flow.skip_a_row()
    flow.say("An error is a share of the actual; above 0, the estimate was too high.")
    if len(tested.names) > MOST_LISTED:
        flow.say(f"The first {MOST_LISTED} projects are listed.")
    formats = [TEXT, *[run.number_format] * 4, SIGNED, TEXT, PROSE]
    header, *rows = tested.project_cells()[: MOST_LISTED + 1]
    header[3:5] = run.bounds
    table = flow.table([header, *([*row[:-1], run.cite(str(row[-1]))] for row in rows)], formats)
    flow.sheet.worksheet.repeat_rows(table.top)
    covered = table.body.column(6)
    flow.sheet.highlight(covered, f'={covered.first_cell}="No"', styles.FLAGGED)


def _chart_errors(flow: Flow, errors: Floats) -> None:
    if not len(rows := np.flatnonzero(np.isfinite(errors))):
        return
    ends = np.array([0.0, rows[-1] + 2])
    goal = {"20% high": (ends, np.full(2, 0.2)), "20% low": (ends, np.full(2, -0.2))}
    series = {"Error": (rows.astype(float) + 1, errors[rows])}
    axes = charts.axis("Project, as listed", COUNT), charts.axis("Error", SIGNED)
    flow.chart(charts.lines(flow.book, "Each project's error", series, *axes, goal, dots="Error"))
