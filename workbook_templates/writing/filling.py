"""One formula filled across a row."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import CellFormulaTuple

from pyengine.table import Cell
from workbook_templates.writing.book import SheetWriter
from workbook_templates.writing.formulas import Formula, stored_result

OWN_COLUMN = "@"  # in a template, stands for the letters of the cell's own column


def fill_right(
    sheet: SheetWriter, row: int, left: int, template: str, values: Sequence[Cell], cell_format: Any
) -> None:
    """Write an ordinary formula from column `left` on, with a stored result for each cell."""
    # XlsxWriter searches each formula for newer functions, which is most of the cost of writing
    # it. So it is given the template, and the cells are copied from what it makes of that.
    right = left + len(values) - 1
    sheet.put(row, right, Formula(template), cell_format)
    cells = sheet.worksheet.table[row]
    prepared = cells[right].formula
    for column, value in enumerate(values, left):
        text = prepared.replace(OWN_COLUMN, xl_col_to_name(column))
        cells[column] = CellFormulaTuple(text, cell_format, stored_result(value))
