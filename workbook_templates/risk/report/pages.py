"""The usual sheet of a risk report: a result table, and perhaps a chart beside it."""

from collections.abc import Mapping
from typing import Any

from pyengine.risk import Rows
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, SheetWriter
from workbook_templates.writing.charts import place
from workbook_templates.writing.columns import TableColumn

MOST_BARS = 20
CHART_WIDTH, CHART_ROWS = 640, 21
BOLD = {"bold": True}
_WORDS = ("Code", "Name", "Basis", "Input", "Kind", "First", "Second")


def table_page(
    book: Book,
    name: str,
    title: str,
    about: str,
    rows: Rows,
    formats: Mapping[str, str],
    rows_below: int = 0,
) -> tuple[SheetWriter, SheetArea]:
    """`formats` gives each heading's number format, and under "" that of the rest."""
    columns = [
        TableColumn(
            heading,
            cells,
            styles.LEFT
            if heading in _WORDS
            else styles.RIGHT | styles.number(formats.get(heading, formats[""])),
        )
        for heading, *cells in zip(*rows, strict=True)
    ]
    sheet = book.add_sheet(name)
    sheet.title(title)
    table = sheet.table(3, 0, columns)
    # With the simulation errors, a wide table would print too small to read.
    printed = sum(not column.header.endswith(" error") for column in columns)
    sheet.paragraph(1, range(printed), about)
    sheet.worksheet.set_row(table.top - 1, 6)
    sheet.freeze_header(table.top, 2 * (len(columns) > 8))
    if printed < table.width:
        sheet.worksheet.print_area(0, 0, table.bottom + rows_below, printed - 1)
    return sheet, table


def beside(sheet: SheetWriter, table: SheetArea, chart: Any, rows: int = CHART_ROWS) -> None:
    sheet.set_widths(2, 92, left=table.width)
    place(sheet, chart, table.top + 1, table.width + 1, CHART_WIDTH, rows)
