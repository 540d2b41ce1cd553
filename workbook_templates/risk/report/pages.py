"""The usual sheet of a risk report: a result table, and perhaps a chart beside it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pyengine.risk import Rows, percentile_label
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, SheetWriter
from workbook_templates.writing.charts import place
from workbook_templates.writing.columns import TableColumn

MAX_BARS = 20
CHART_WIDTH, CHART_ROWS = 640, 21
BOLD = {"bold": True}
_WIDEST_TEXT = 34


def table_page(
    book: Book,
    name: str,
    title: str,
    about: str,
    rows: Rows,
    *formats: str,
    bold: Iterable[int] = (),
) -> tuple[SheetWriter, SheetArea]:
    """Add a sheet with a title, a paragraph and a table. Return the sheet and the table's area."""
    sheet = book.add_sheet(name)
    sheet.title(title)
    table = write_table(sheet, 3, rows, *formats, bold=bold)
    write_about(sheet, table, about, table.width)
    return sheet, table


def write_about(sheet: SheetWriter, table: SheetArea, about: str, columns: int) -> None:
    """Write the paragraph above a sheet's table, and freeze the table's header."""
    sheet.paragraph(1, range(columns), about)
    sheet.worksheet.set_row(table.top - 1, 6)
    sheet.freeze_header(table.top, 2 * (table.width > 8))


def write_table(
    sheet: SheetWriter, top: int, rows: Rows, *formats: str, bold: Iterable[int] = ()
) -> SheetArea:
    """Write a result table, and return its area. Long text wraps, so that the page stays narrow.

    `formats` are the columns' number formats, and the last also serves the remaining columns.
    `bold` lists indices of `rows`.
    """
    columns = []
    for index, (heading, *cells) in enumerate(zip(*rows, strict=True)):
        if all(isinstance(cell, str | None) for cell in cells):
            column = TableColumn(str(heading), cells, styles.PROSE, least=5)
            columns.append(replace(column, width=min(column.fitting_width() + 2, _WIDEST_TEXT)))
            for row, cell in enumerate(cells, top + 1):
                sheet.make_room(row, cell or "", _WIDEST_TEXT - 4, padding=1)
        else:
            number = styles.RIGHT | styles.number(formats[min(index, len(formats) - 1)])
            columns.append(TableColumn(str(heading), cells, number, least=7))
    table = sheet.table(top, 0, columns)
    for row in bold:
        for index, column in enumerate(columns):
            sheet.write(table.top + row, index, rows[row][index], styles.BODY | column.style | BOLD)
    return table


def write_wbs_table(sheet: SheetWriter, top: int, rows: Rows, run: RiskRun) -> SheetArea:
    """Write a table of Code, Name and costs, with sums in bold and their parts indented."""
    elements = run.simulation.plan.wbs.elements
    lines = [(row, elements.get(line[0])) for row, line in enumerate(rows) if row]
    sums = [row for row, each in lines if rows[row][0] is None or (each and each.children)]
    table = write_table(sheet, top, rows, run.cost_format, bold=sums)
    for row, element in lines:
        if element and element.ancestors:
            style = {"indent": min(len(element.ancestors) + 1, 4), "bold": bool(element.children)}
            sheet.write(top + row, 1, rows[row][1], styles.BODY | styles.PROSE | style)
    return table


def main_percentiles_first(rows: Rows, confidence: float) -> tuple[Rows, int]:
    """Return the table with the columns that are not printed last, and how many come first."""
    main = [percentile_label(level) for level in (0.1, 0.5, 0.8, 0.9, confidence)]
    first = rows[0].index("SD") + 1
    main += [heading for heading in rows[0][:first] if heading != "Basis"]
    printed = [i for i, heading in enumerate(rows[0]) if heading in main]
    order = printed + [i for i in range(len(rows[0])) if i not in printed]
    return [[row[i] for i in order] for row in rows], len(printed)


def place_beside(sheet: SheetWriter, table: SheetArea, chart: Any, rows: int = CHART_ROWS) -> None:
    """Put a chart to the right of a table."""
    sheet.set_widths(2, 92, left=table.width)
    place(sheet, chart, table.top + 1, table.width + 1, CHART_WIDTH, rows)
