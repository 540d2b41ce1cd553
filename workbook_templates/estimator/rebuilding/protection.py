"""Keeps what the analyst has hidden or protected. `source` is an openpyxl worksheet."""

from collections.abc import Iterable
from typing import Any

from workbook_templates.estimator.rebuilding.inserted_column import InsertedColumn
from workbook_templates.writing import SheetWriter


def copy_hiding(source: Any, sheet: SheetWriter, inserted: InsertedColumn) -> None:
    """Hide and group the same rows and columns, and hide the sheet if it was hidden."""
    if source.sheet_state == "hidden":
        sheet.worksheet.hide()
    elif source.sheet_state == "veryHidden":
        sheet.worksheet.very_hidden()
    if source.sheet_format.zeroHeight:
        sheet.worksheet.set_default_row(hide_unused_rows=True)
    for number, row in source.row_dimensions.items():
        if options := _outline(row):
            sheet.set_row_options(number - 1, options)
    for columns in source.column_dimensions.values():
        if options := _outline(columns):
            for column in range(columns.min - 1, columns.max):
                sheet.set_column_options(inserted.column(sheet.name, column), options)


def _outline(line: Any) -> dict[str, Any]:
    options = {"hidden": line.hidden, "level": line.outlineLevel, "collapsed": line.collapsed}
    return options if any(options.values()) else {}


def copy_protection(source: Any, sheet: SheetWriter, cells: Iterable[tuple[int, int, Any]]) -> None:
    """Protect the sheet as before, with its password. `cells` are old cells at their new places."""
    if not source.protection.sheet:
        return
    for row, column, cell in cells:
        locks = cell.protection
        sheet.restyle(row, column, {"locked": bool(locks.locked), "hidden": bool(locks.hidden)})
    # XlsxWriter takes a password, and we have only its hash, so write the old element instead.
    worksheet, attributes = sheet.worksheet, list(source.protection)
    worksheet._write_sheet_protection = lambda: worksheet._xml_empty_tag(
        "sheetProtection", attributes
    )
