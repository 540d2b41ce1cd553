"""The report's copy of its inputs, which lets it stand alone and be compared with a later run."""

from collections.abc import Mapping
from itertools import zip_longest

from pyengine.risk import MONTHS, reconciled_figures
from pyengine.table import Cell, cell_text, could_be_date, format_date, is_blank
from workbook_templates.risk.running import REPORT_INPUTS, RiskRun
from workbook_templates.risk.settings import REPORTED_START, RESULTS_NAME, TABLE_PREFIX
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, SheetWriter
from workbook_templates.writing.columns import TableColumn


def write_inputs(book: Book, run: RiskRun) -> None:
    """Write the Inputs sheet: each input table, the settings, and the results that they gave."""
    sheet, top = book.add_sheet(REPORT_INPUTS), 2
    sheet.title("The inputs of this run")
    for name, cells in run.inputs.items():
        rows = [row for row in cells.rows if not all(map(is_blank, row))]
        columns = [
            TableColumn(cell_text(heading), _as_typed(cell_text(heading), values), styles.LEFT)
            for heading, *values in zip_longest(*rows)
            if not all(map(is_blank, values))
        ]
        if columns:
            sheet.write(top, 0, name, styles.HEADING)
            book.define(TABLE_PREFIX + name, area := sheet.table(top + 1, 0, columns))
            top = area.bottom + 2
    settings = {label: _as_typed(label, [value])[0] for label, value in run.settings.items()}
    settings |= {"First month": MONTHS[run.simulation.calendar.first_month - 1]}
    names = [*map(REPORTED_START.name, settings), REPORTED_START.version_name]
    settings["Workbook format"] = REPORTED_START.version
    area = _write_values(sheet, top, "Settings", settings)
    for row, name in enumerate(names, area.top):
        book.define(name, SheetArea(sheet.name, row, 1))
    figures = reconciled_figures(run.simulation, run.confidence)
    area = _write_values(sheet, area.bottom + 2, "Results", figures, run.cost_format)
    book.define(RESULTS_NAME, area)


def _write_values(
    sheet: SheetWriter, top: int, title: str, values: Mapping[str, Cell], shown_as: str = "General"
) -> SheetArea:
    """Write a table of names and values, and return the range of the values."""
    sheet.write(top, 0, title, styles.HEADING)
    style = styles.LEFT | styles.number(shown_as)
    value_column = TableColumn("Value", [*values.values()], style, 12)
    sheet.table(top + 1, 0, [TableColumn("Name", [*values], styles.LEFT), value_column])
    return SheetArea(sheet.name, top + 2, 1, len(values), 1)


def _as_typed(heading: str, cells: list[Cell]) -> list[Cell]:
    """Return a column with its dates as text, since the copy has no number formats."""
    if not heading.lower().endswith(
        ("start", "finish", "end", "start date", "status date", "deadline")
    ):
        return cells
    return [format_date(c) if isinstance(c, float) and could_be_date(c) else c for c in cells]
