"""The Past projects sheet: an Excel table, and formulas that find its extent as it grows."""

from collections.abc import Mapping
from dataclasses import replace

from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from pyengine.table import cell_text, default_column_name
from workbook_templates.estimator.draft import Draft
from workbook_templates.writing import SHEET_ROWS, Formula, SheetArea, TableColumn, styles

ROOM_FOR_ROWS = 10_000  # over a formula's row limit, so rows are never dropped silently
ROOM_FOR_COLUMNS = 200
FILTER_BUTTON = 2


def write_history(draft: Draft, formulas: Mapping[str, str]) -> None:
    """Write the History table. `formulas` are its calculated columns, by heading."""
    block, table = draft.estimator.history, draft.history.table
    sheet = draft.book.sheets[block.sheet]
    names = dict(zip(table.column_positions, table.names, strict=True))
    columns = []
    for index, heading in enumerate(block.header):
        name = names.get(block.left + index) or default_column_name(block.left + index)
        # Keep the exact heading, with any stray spaces: the analyst's formulas refer to it.
        header = heading if isinstance(heading, str) and cell_text(heading) == name else name
        columns.append(TableColumn(header, block.cells(index), draft.style(name)))
    # Totals under the last project stay outside the table, or they would sum themselves.
    area = replace(block.area, height=table.row_positions[-1] - block.top + 1)
    described = [{"header": each.header, "formula": formulas.get(each.header)} for each in columns]
    options = {"name": draft.estimator.history_table, "style": "Table Style Light 1"}
    sheet.worksheet.add_table(*area.corners, options | {"columns": described})
    header_style = styles.HEADER | {"valign": "top"}
    sheet.table(block.top, block.left, columns, styles.TEXT, header_style)
    for index, column in enumerate(columns, block.left):
        # So that rows typed later get the same formats.
        width = sheet.widths[index] + FILTER_BUTTON
        sheet.set_widths(width, left=index, style=styles.TEXT | column.style)
    sheet.worksheet.hide_gridlines(1)  # on screen, but not in print
    sheet.freeze_header(block.top)
    _write_extent(draft)
    draft.book.define("PastProjects", history_range(draft))


def history_range(draft: Draft) -> str:
    """Return a formula for History's range, up to its last target and last heading.

    The table's own name would not do, since only Excel extends a table automatically.
    """
    area = draft.estimator.history.area
    corner = area.header.column(0).reference
    end, width = (draft.book.areas[name].reference for name in ("HistoryEnd", "HistoryWidth"))
    return f"{corner}:INDEX({whole_columns(with_spare_columns(area))},{end},{width})"


def with_spare_columns(area: SheetArea) -> SheetArea:
    """Return the range, widened to take in columns that the analyst may add."""
    return replace(area, width=area.width + ROOM_FOR_COLUMNS)


def whole_columns(area: SheetArea) -> str:
    """Return a reference to the range's entire columns, such as Inputs!$A:$F."""
    first, last = xl_col_to_name(area.left, True), xl_col_to_name(area.right, True)
    return f"{quote_sheetname(area.sheet)}!{first}:{last}"


def _write_extent(draft: Draft) -> None:
    block, table = draft.estimator.history, draft.history.table
    area = block.area
    target = table.column_positions[table.index(draft.history.schema.target)] - area.left
    height = min(area.height + ROOM_FOR_ROWS, SHEET_ROWS - area.top)
    targets = replace(area, height=height).column(target).reference
    above = f"ROW({area.header.column(0).reference})-1"
    ends = [
        f"{above}+ROWS({area.reference})",
        f"IFERROR(MAX((1-ISBLANK({targets}))*ROW({targets})),0)",
        # The same last target, for formula engines whose ROW gives no array.
        f'IFERROR({above}+MATCH(2,1/IFERROR({targets}<>"",TRUE)),0)',
    ]
    end = Formula(f"=MAX({','.join(ends)})", area.bottom + 1)
    draft.add_helper_cell("HistoryEnd", end)
    headings = f'IFERROR(MATCH(TRUE,{with_spare_columns(area).header.reference}="",0)-1,1)'
    width = Formula(f"=MAX(COLUMNS({area.header.reference}),{headings})", area.width)
    draft.add_helper_cell("HistoryWidth", width)
