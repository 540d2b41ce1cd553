"""The Fit and Past projects sheets: held-out errors and interval coverage."""

import numpy as np

from pyengine.evidence import CONFIDENCES, MEASURES, MOST_TRAINING_ROWS, Tally
from workbook_templates.report.flow import COUNT, PERCENT, PROSE, SIGNED, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, TableColumn, charts, styles

MOST_CHARTED, MOST_LISTED = 3000, 10_000
MOST_CURVES, FEWEST_FOR_A_CURVE = 5, 10
HELD_OUT = "Each past project was estimated by a model fitted without it, as a new one would be."


def write_fit(book: Book, run: Run) -> None:
    """Add the Fit sheet: error statistics, interval coverage and the calibration curve."""
    flow = Flow(book, "Fit", "How well it estimates past projects", (17, *[12] * 5), 420)
    with flow.part("Errors"):
        _statistics(flow, run)
        _against_actuals(flow, run)
    with flow.part("Interval coverage"):
        record = run.model.evidence.interval_record(run.confidence)
        flow.say(record.sentence(record.tallies[0]), styles.WRAPPED)
        flow.table([row[:-1] for row in record.cells()], [TEXT, COUNT, COUNT, PERCENT, COUNT])
        flow.row += 1
        _calibration(flow, run, record.tallies)


def _statistics(flow: Flow, run: Run) -> None:
    seen = f"{MOST_TRAINING_ROWS:,} " if run.model.rows_used > MOST_TRAINING_ROWS else ""
    flow.say(
        f"Quote Held out. {HELD_OUT} Training scores the model on {seen}projects that it has "
        "seen, which flatters it."
    )
    cells = (found := run.model.evidence.statistics()).cells()
    table = flow.table(cells, [TEXT, "", "", PROSE])
    formats = {"count": COUNT, "ratio": "0.00", "share": "0.0%", "degrees": '0.0"°"'}
    square = styles.amount_format("", [found.held_out.mse])
    formats |= {"amount": run.number_format, "square": square, "word": ""}
    for row, measure in enumerate(MEASURES, 1):
        for column in (1, 2):
            style = styles.BODY | {"bold": column == 1}
            flow.cell(table.top + row, column, cells[row][column], formats[measure.unit], style)


def _against_actuals(flow: Flow, run: Run) -> None:
    past = run.model.held_out(run.confidence)
    if not len(scored := np.flatnonzero(np.isfinite(past.estimate))):
        return
    # Sample evenly by size, so that the smallest and the largest are both drawn.
    count = min(MOST_CHARTED, len(scored))
    by_size = scored[np.argsort(past.actual[scored])]
    drawn = by_size[np.linspace(0, len(scored) - 1, count).round().astype(int)]
    title = "Held-out estimates against actuals"
    title += f": {count:,} of {len(scored):,} projects" * (count < len(scored))
    figures = past.actual[drawn], past.estimate[drawn]
    flow.chart(charts.against_actual(flow.book, title, *figures, run.target, run.number_format), 19)


def _calibration(flow: Flow, run: Run, tallies: list[Tally]) -> None:
    found, asked = run.model.evidence.calibration(), np.array(CONFIDENCES)
    enough = [n for n, tally in enumerate(tallies) if not n or tally.count >= FEWEST_FOR_A_CURVE]
    shown = enough[:MOST_CURVES]
    flow.say("Coverage at each confidence. With few projects, it can be far off by chance.")
    flow.table([[first, *(rest[n] for n in shown)] for first, *rest in found.cells()], [PERCENT])
    series = {found.names[n]: (asked, found.share_covered[:, n]) for n in shown}
    x_axis, y_axis = (
        charts.axis(name, PERCENT, min=0, max=1) for name in ("Confidence", "Share covered")
    )
    ideal = {"As claimed": (np.array([0.0, 1.0]), np.array([0.0, 1.0]))}
    flow.chart(charts.lines(flow.book, "Calibration", series, x_axis, y_axis, ideal), 18)


def write_past_projects(book: Book, run: Run) -> None:
    """Add the Past projects sheet: each past project's held-out estimate and interval."""
    history, past = run.history, run.model.held_out(run.confidence)
    order = np.argsort(history.positions)[:MOST_LISTED]
    rows = np.asarray(history.table.row_positions)[history.positions[order]] + 1
    amount = styles.RIGHT | styles.number(run.number_format)
    amounts = {
        "Actual": past.actual,
        "Held-out estimate": past.estimate,
        **dict(zip(run.bounds, (past.low, past.high), strict=True)),
    }
    errors = [
        (estimate - actual) / abs(actual) if actual else None
        for actual, estimate in zip(past.actual[order], past.estimate[order], strict=True)
    ]
    verdicts = np.select([np.isnan(past.estimate), past.sides == 0], ["No estimate", "Yes"], "No")
    columns = [
        TableColumn("History row", rows, styles.RIGHT),
        TableColumn("Project", [history.labels[i] for i in order], styles.LEFT, least=16),
        *(TableColumn(name, cells[order], amount, least=12) for name, cells in amounts.items()),
        TableColumn("Error", errors, styles.RIGHT | styles.number(SIGNED), 10),
        TableColumn("Interval covered", verdicts[order].tolist(), styles.LEFT),
    ]
    about = f"{HELD_OUT} An error above 0 means that the estimate was higher than the actual."
    if len(order) < len(past.actual):
        about += f" These are the first {len(order):,} of {len(past.actual):,}; Fit scores all."
    sheet = book.add_sheet("Past projects")
    table = sheet.page(f"Past projects: {run.target}", columns, [(about, styles.HELP)])
    sheet.worksheet.set_portrait()
    covered = table.body.column(table.width - 1)
    sheet.highlight(covered, f'={covered.first_cell}="No"', styles.FLAGGED)
