"""Building blocks for any workbook: sheets, cell ranges, tables, styles and charts."""

from workbook_templates.writing.areas import SHEET_ROWS, SheetArea
from workbook_templates.writing.book import Book, SheetWriter, new_book
from workbook_templates.writing.columns import TableColumn, shown_length
from workbook_templates.writing.filling import OWN_COLUMN, fill_right
from workbook_templates.writing.formulas import Formula
from workbook_templates.writing.styles import Style
