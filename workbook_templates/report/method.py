"""The Method sheet, with the fitted method's workings, and the Contest sheet."""

import numpy as np

from pyengine.core import Block, LineChart
from pyengine.evidence import (
    CONTEST_HEADER,
    Contest,
    Standing,
    method_diagnostics,
    new_projects,
    workings,
)
from pyengine.table import Cell
from workbook_templates.report.flow import COUNT, FIGURE, PERCENT, PROSE, SIGNED, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, charts, styles

MOST_DESCRIBED, MOST_COMPARED = 20, 4  # projects
_FIGURE = "#,##0.0000"


def own_first(contest: Contest) -> list[Standing]:
    """Return the standing of the model being reported, then the others, best first."""
    return [contest.own, *(each for each in contest.standings if each is not contest.own)]


def write_method(book: Book, run: Run) -> None:
    """Add the Method sheet, if the method has workings to show."""
    model, described = run.model, run.entered[:MOST_DESCRIBED]
    table = run.only(described) if described else None
    projects = new_projects(model.schema, table, lambda row: run.name(described[row]))
    if not (blocks := workings(model, projects, run.confidence)):
        return
    widest = max(7, *(len(block.rows[0]) if block.rows else 0 for block in blocks))
    widths = (30, *[13] * (widest - 1))
    flow = Flow(book, "Method", f"Inside the method: {run.method}", widths, portrait=widest < 9)
    if len(run.entered) > MOST_DESCRIBED:
        flow.say(f"The first {MOST_DESCRIBED} new projects are described.")
    for block in blocks + method_diagnostics(model):
        with flow.part(block.heading):
            write_block(flow, block, run.number_format)


def write_block(flow: Flow, block: Block, amount: str) -> None:
    """Write one table of a method's workings. `amount` is the target's number format."""
    if block.about:
        flow.say(block.about, styles.BANNER if block.role == "equation" else styles.HELP)
    if block.chart:
        _write_chart(flow, block.chart)
    if not block.rows:
        return
    by_kind = {"text": TEXT, "prose": PROSE, "amount": amount, "share": PERCENT, "count": COUNT}
    formats = [by_kind.get(kind, _FIGURE) for kind in block.kinds]
    cells = block.cells()
    table = flow.table(cells, formats)
    for row, values in enumerate(cells, table.top):
        for column, value in enumerate(values):
            is_figure = formats[min(column, len(formats) - 1)] == _FIGURE
            if is_figure and (shown := _special_format(value)):
                flow.cell(row, column, value, shown)


def _special_format(figure: Cell) -> str:
    """Return a format for a count, or for a figure too small for four decimals, or else ""."""
    if isinstance(figure, int):
        return COUNT
    return "0.00E+00" if isinstance(figure, float) and 0 < abs(figure) < 0.001 else ""


def _write_chart(flow: Flow, chart: LineChart) -> None:
    formats = {"count": COUNT, "share": PERCENT, "figure": "0.00"}
    x, y = (charts.axis(title, formats[kind]) for title, kind in (chart.x_axis, chart.y_axis))
    lines = charts.lines(flow.book, chart.title, dict(chart.series), x, y, dict(chart.guides))
    flow.chart(lines, 16)


def write_contest(book: Book, run: Run) -> None:
    """Add the Contest sheet, which compares the methods on the same held-out projects."""
    compared = run.entered[:MOST_COMPARED]
    widths = (25, *[10.5] * (len(CONTEST_HEADER) - 1), *[12] * len(compared), 44)
    flow = Flow(book, "Contest", "Which method to believe", widths, portrait=False)
    with flow.part("Every method on the same held-out past projects"):
        if isinstance(contest := run.contest, str):
            flow.say(contest, styles.CAUTION)
            return
        cells = contest.cells(run.confidence, run.only(compared) if compared else None)
        cells[0][len(CONTEST_HEADER) : -1] = map(run.name, compared)
        standings = own_first(contest)
        cells[1:] = sorted(cells[1:], key=lambda row: row[0] != standings[0].name)
        flow.say(contest.verdict, styles.BANNER)
        flow.say(
            "The first row is this report's model, and the others follow, best first. "
            "Log error ranks them: 0.2 is about 20% off. Typical error, bias and width are medians;"
            f" a bias above 0 runs high. Coverage is how often the {run.percent} interval covered "
            "the actual. Chance is how often luck alone would put the leader this far ahead."
        )
        if len(run.entered) > MOST_COMPARED:
            flow.say(f"The first {MOST_COMPARED} new projects are estimated.")
        shares = PERCENT, SIGNED, PERCENT, PERCENT, PERCENT
        formats = [TEXT, FIGURE, *shares, *[run.number_format] * len(compared), PROSE]
        flow.emphasise(flow.table(cells, formats).top + 1, cells[1], formats)
        names = [each.name for each in standings]
        errors = np.array([each.error for each in standings])
        title = "Held-out error: lower is better"
        flow.chart(charts.bars(book, title, names, errors, "Log error", "0.00"), 15)
