"""The usual sheet of a risk report: a result table, and perhaps a chart beside it."""

from collections.abc import Iterable
from typing import Any

from pyengine.risk import Rows
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, SheetWriter
from workbook_templates.writing.charts import place
from workbook_templates.writing.columns import TableColumn

MAX_BARS = 20
CHART_WIDTH, CHART_ROWS = 640, 21
BOLD = {"bold": True}


def table_page(
    book: Book,
    name: str,
    title: str,
    about: str,
    rows: Rows,
    *formats: str,
    bold: Iterable[int] = (),
    unprinted: int = 0,
) -> tuple[SheetWriter, SheetArea]:
    """Add a sheet with a title, a paragraph and a table. Return the sheet and the table's area.

    `formats` are the columns' number formats, and the last also serves the remaining columns.
    `bold` lists indices of `rows`. The last `unprinted` columns are outside the print area.
    """
    columns = []
    for index, (heading, *cells) in enumerate(zip(*rows, strict=True)):
        is_text = all(isinstance(cell, str | None) for cell in cells)
        number = styles.RIGHT | styles.number(formats[min(index, len(formats) - 1)])
        columns.append(TableColumn(heading, cells, styles.LEFT if is_text else number))
    sheet = book.add_sheet(name)
    sheet.title(title)
    table = sheet.table(3, 0, columns)
    for row in bold:
        for index, column in enumerate(columns):
            sheet.write(table.top + row, index, rows[row][index], styles.BODY | column.style | BOLD)
    printed = table.width - unprinted
    sheet.paragraph(1, range(printed), about)
    sheet.worksheet.set_row(table.top - 1, 6)
    sheet.freeze_header(table.top, 2 * (len(columns) > 8))
    if unprinted:
        sheet.worksheet.print_area(0, 0, table.bottom, printed - 1)
    return sheet, table


def place_beside(sheet: SheetWriter, table: SheetArea, chart: Any, rows: int = CHART_ROWS) -> None:
    """Put a chart to the right of a table."""
    sheet.set_widths(2, 92, left=table.width)
    place(sheet, chart, table.top + 1, table.width + 1, CHART_WIDTH, rows)
