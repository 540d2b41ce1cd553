"""The estimates, how they have changed, and the inputs and settings behind them."""

from typing import Any

import numpy as np

from pyengine import VERSION
from pyengine.prediction import ESTIMATES_HEADER
from pyengine.table import name_key, pluralise
from workbook_templates.report.flow import PROSE, TEXT
from workbook_templates.report.reconciliation import Step, write_reconciliation
from workbook_templates.runs import Run
from workbook_templates.writing import Book, SheetArea, SheetWriter, TableColumn, charts, styles

MOST_CHARTED, MOST_RECONCILED = 40, 2000
MOST_ABOVE_CHART = 20
NOTE_WIDTH = 70


def write_estimates(book: Book, run: Run) -> None:
    """Add the Estimates sheet: each estimate with its interval and note, and a chart."""
    sheet = book.add_sheet("Estimates")
    model, all_cells = run.model, run.estimates.cells()[1:]
    rows = [all_cells[row] for row in run.entered]
    amount = styles.RIGHT | styles.number(run.number_format)
    columns = [
        TableColumn("Project", [run.name(row) for row in run.entered], styles.LEFT, least=16),
        *(
            TableColumn(name, [row[index] for row in rows], amount | {"bold": index == 0}, least=12)
            for index, name in enumerate([ESTIMATES_HEADER[0], *run.bounds])
        ),
        TableColumn(ESTIMATES_HEADER[3], [row[3] for row in rows], styles.NOTE, NOTE_WIDTH),
    ]
    summary = (
        f"Each estimate is a {run.estimate_is}. The outcome should fall between Low and High "
        f"{run.percent} of the time. Method: {run.method}, fitted to "
        f"{pluralise(model.rows_used, 'past project')}."
    )
    lines = [(summary, styles.WRAPPED), (run.about, styles.HELP)]
    if any(run.estimates.notes):
        lines.append(("A cell named in a note is in the workbook that was run.", styles.HELP))
    lines += [(run.cite(caution), styles.CAUTION) for caution in run.cautions]
    area = sheet.page(f"Estimates of {run.target}", columns, [line for line in lines if line[0]])
    # Left to grow by themselves, rows of long notes would run under the chart.
    for row, (*_, note) in enumerate(rows[:MOST_ABOVE_CHART], area.top + 1):
        sheet.make_room(row, str(note), 1.2 * NOTE_WIDTH)
    _chart(sheet, run, area)


def interval_chart(book: Book, run: Run, rows: list[int]) -> Any:
    """Return a chart of these projects' estimates and intervals."""
    found, names = run.estimates, [run.name(row) for row in rows]
    title = f"Estimates with {run.percent} intervals"
    title += f": the first {len(rows)} projects" * (len(rows) < len(run.estimated))
    figures = found.estimate[rows], found.low[rows], found.high[rows]
    return charts.intervals(book, title, names, *figures, run.target, run.number_format)


def _chart(sheet: SheetWriter, run: Run, table: SheetArea) -> None:
    if not (rows := run.estimated[:MOST_CHARTED]):
        return
    chart = interval_chart(sheet.book, run, rows)
    if table.height <= MOST_ABOVE_CHART:
        charts.place(sheet, chart, table.bottom + 2, 0, width=850, rows=17)
    else:
        charts.place(sheet, chart, table.top + 1, table.right + 2, width=850, rows=20)


def write_changes(book: Book, run: Run) -> None:
    """Add the Changes sheet, if the run was compared with an earlier workbook."""
    if not (moved := run.changes):
        return
    start, shown = Step(moved.start, float(moved.levels[0])), run.total_format
    steps = [Step(name, move, moved.causes[name]) for name, move in moved.moves.items()]
    title, label = f"What changed: {run.target}", moved.measure
    flow = write_reconciliation(book, title, moved.summary, start, steps, shown, label)
    # A project is in at most one of the steps that add or remove it, so they share a column.
    causes = {name: step for name, step in moved.steps.items() if not name.startswith("Scope")}
    scope = np.sum([step for name, step in moved.steps.items() if name not in causes], axis=0)
    if scope.any():
        causes = {"Scope": scope, **causes}
    columns = [moved.before, *causes.values(), moved.now]
    rows = [
        [name, *(float(column[n]) for column in columns), moved.notes[n]]
        for n, name in enumerate(moved.names[:MOST_RECONCILED])
    ]
    with flow.part("Each project"):
        if len(moved.names) > MOST_RECONCILED:
            flow.say(f"The first {MOST_RECONCILED:,}. The steps above count them all.")
        header = ["Project", moved.start, *causes, "Now", "What changed"]
        flow.table([header, *rows], [TEXT, *[shown] * len(columns), PROSE])


def write_inputs(book: Book, run: Run) -> None:
    """Add the Inputs sheet: the projects and settings of this run."""
    entered = run.only(run.entered)
    columns = [TableColumn("Row", [row + 1 for row in entered.row_positions], styles.RIGHT)]
    for name, cells in zip(entered.names, entered.columns, strict=True):
        columns.append(TableColumn(name, cells, _style_in_history(run, name)))
    if run.quantities is not None:
        quantities = [run.quantity_cells[row] for row in run.entered]
        columns.append(TableColumn("Quantity, for the total", quantities, styles.RIGHT))
    method = ", ".join(filter(None, [run.model.method, run.options]))
    settings = f"Method: {method}. Confidence: {run.percent}. Costgrove {VERSION}."
    sheet = book.add_sheet("Inputs")
    sheet.page("Inputs and settings of this run", columns, [(settings, styles.HELP)], fitted=2)


def _style_in_history(run: Run, name: str) -> styles.Style:
    for index, column in enumerate(run.model.schema.columns):
        if name_key(column.name) == name_key(name):
            shown = run.history.table.formats[index] if run.model.training else ""
            return styles.of_kind(column.kind, shown)
    return styles.LEFT
