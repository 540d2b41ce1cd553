"""The estimates, and a record of the inputs and settings behind them."""

from pyengine import VERSION
from pyengine.prediction import ESTIMATES_HEADER
from pyengine.table import name_key, pluralise
from workbook_templates.runs import Run
from workbook_templates.writing import Book, SheetArea, SheetWriter, TableColumn, charts, styles

MOST_CHARTED = 40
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
            for index, name in enumerate(ESTIMATES_HEADER[:3])
        ),
        TableColumn(ESTIMATES_HEADER[3], [row[3] for row in rows], styles.NOTE, NOTE_WIDTH),
    ]
    summary = (
        f"Each estimate is a {run.estimate_is}. The outcome should fall between Low and High "
        f"{run.percent} of the time. Method: {run.method}, fitted to "
        f"{pluralise(model.rows_used, 'past project')}."
    )
    lines = [(summary, styles.WRAPPED), (run.about, styles.HELP)]
    lines += [(caution, styles.CAUTION) for caution in run.cautions]
    area = sheet.page(f"Estimates of {run.target}", columns, [line for line in lines if line[0]])
    # Left to grow by themselves, rows of long notes would run under the chart.
    for row, (*_, note) in enumerate(rows[:MOST_ABOVE_CHART], area.top + 1):
        sheet.make_room(row, str(note), 1.2 * NOTE_WIDTH)
    _chart(sheet, run, area)


def _chart(sheet: SheetWriter, run: Run, table: SheetArea) -> None:
    estimates = run.estimates
    if not (rows := run.estimated[:MOST_CHARTED]):
        return
    title = f"Estimates with {run.percent} intervals"
    chart = charts.intervals(
        sheet.book,
        title if len(rows) == len(run.estimated) else f"{title}: the first {len(rows)} projects",
        [run.name(row) for row in rows],
        estimates.estimate[rows],
        estimates.low[rows],
        estimates.high[rows],
        amount=run.target,
        number_format=run.number_format,
    )
    if table.height <= MOST_ABOVE_CHART:
        charts.place(sheet, chart, table.bottom + 2, 0, width=850, rows=17)
    else:
        charts.place(sheet, chart, table.top + 1, table.right + 2, width=850, rows=20)


def write_inputs(book: Book, run: Run) -> None:
    """Add the Inputs sheet: the projects and settings of this run."""
    entered = run.only(run.entered)
    columns = [TableColumn("Row", [row + 1 for row in entered.row_positions], styles.RIGHT)]
    for name, cells in zip(entered.names, entered.columns, strict=True):
        columns.append(TableColumn(name, cells, _style_in_history(run, name)))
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
