"""Writes a risk workbook, empty or filled in."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pyengine.risk import DISTRIBUTIONS
from pyengine.selection import METHODS
from pyengine.table import Cell
from workbook_templates.risk import layout
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, SheetWriter, new_book
from workbook_templates.writing.columns import TableColumn

Record = Mapping[str, Cell]
HEADER_ROW = 3
AS_TEXT = styles.LEFT | styles.number("@")  # so that the code 1.10 does not become 1.1
_CODES = ("Code", "Parent", "Element", "Task")
_CODE_LISTS = ("Factor on", "Rate during", "Predecessors", "Applies to")
_WORD_WIDTHS = {
    **dict.fromkeys(("Name", "Risk", "Ignore"), 22),
    **dict.fromkeys(("Model", "History", "Target", "Method", "Options", "Driver"), 16),
    **dict.fromkeys(("Outcomes", "Columns", "Notes"), 12),
}
_SHARE = styles.number("0.0%")
_STEPS = (
    "Fill in WBS, and whichever of Risks, Schedule, Drivers, Models and Correlation you need. "
    "Select a cell for its help. Then press Run on the Costgrove tab, or save and use: costgrove "
    "run BOOK.xlsx"
)


def write_risk_workbook(path: Path, overwrite: bool = False) -> None:
    """Write an empty risk workbook to `path`."""
    with new_book(path, overwrite) as book:
        write_risk_sheets(book, {}, {})


def write_risk_sheets(
    book: Book, settings: Record, records: Mapping[str, Sequence[Record]]
) -> None:
    """Write Start and the input sheets. `records` holds each sheet's rows, keyed by heading."""
    _write_start(book, settings)
    for spec in layout.SHEETS:
        _write_sheet(book, spec, records.get(spec.sheet, ()))


def _write_start(book: Book, given: Record) -> None:
    sheet = book.add_sheet("Start")
    sheet.set_widths(16, 26, 80)
    sheet.title("Cost and schedule risk")
    sheet.paragraph(1, range(3), _STEPS)
    for row, setting in enumerate(layout.SETTINGS, HEADER_ROW):
        value, cell = given.get(setting.label, setting.default), SheetArea(sheet.name, row, 1)
        sheet.write(row, 0, setting.label, styles.LABEL)
        style = styles.INPUT | styles.PROSE | styles.number(setting.number_format)
        sheet.write(row, 1, value, style)
        sheet.make_room(row, str(value), 22, padding=4)
        sheet.paragraph(row, range(2, 3), setting.help, styles.HELP | styles.LEFT)
        book.define(setting.name, cell)
        if setting.choices:
            sheet.guide(cell, "", "", validate="list", source=list(setting.choices))
    row = HEADER_ROW + len(layout.SETTINGS) + 1
    sheet.write(row, 0, "Workbook format", styles.HELP)
    sheet.write(row, 1, layout.FORMAT_VERSION, styles.HELP | styles.LEFT)
    book.define(layout.VERSION_NAME, SheetArea(sheet.name, row, 1))


def _write_sheet(book: Book, spec: layout.RiskSheet, records: Sequence[Record]) -> None:
    sheet = book.add_sheet(spec.sheet)
    headings = list(dict.fromkeys([*spec.columns, *(name for row in records for name in row)]))
    if is_matrix := spec is layout.CORRELATION:
        headings += [""] * (spec.rows + 1 - len(headings))
    spare = [None] * (spec.rows - len(records))
    columns = [_column(name, [*(row.get(name) for row in records), *spare]) for name in headings]
    header = styles.INPUT | styles.LABEL | AS_TEXT if is_matrix else styles.INPUT_HEADER
    sheet.title(spec.title)
    table = sheet.table(HEADER_ROW, 0, columns, styles.INPUT, header)
    sheet.paragraph(1, range(min(table.width, 9)), spec.help)
    sheet.freeze_header(HEADER_ROW, 2 if "Name" in headings else 1)
    _add_input_help(sheet, table, spec)
    for index, column in enumerate(columns):
        if column.style == AS_TEXT:  # also below the shaded rows
            sheet.worksheet.set_column(index, index, sheet.widths[index], book.format(AS_TEXT))
    for row, record in enumerate(records, table.body.top):
        for index, column in enumerate(columns if record.get("Factor on") else ()):
            if isinstance(share := record.get(column.header), float):
                sheet.write(row, index, share, styles.INPUT | column.style | _SHARE)


def _add_input_help(sheet: SheetWriter, table: SheetArea, spec: layout.RiskSheet) -> None:
    for index, (heading, help_text) in enumerate(spec.columns.items()):
        rule: dict[str, Any] = {}
        if heading == "Method" or _names_distribution(heading):
            choices = list(METHODS if heading == "Method" else DISTRIBUTIONS)
            rule = {"validate": "list", "source": choices}
        sheet.guide(table.body.column(index), heading, help_text, **rule)


def _names_distribution(heading: str) -> bool:
    return heading.lower().endswith("distribution")


def _column(heading: str, cells: list[Cell]) -> TableColumn:
    if heading in _CODES + _CODE_LISTS:
        return TableColumn(heading, cells, AS_TEXT)
    if heading in _WORD_WIDTHS or _names_distribution(heading):
        return TableColumn(heading, cells, styles.LEFT, least=_WORD_WIDTHS.get(heading, 11))
    return TableColumn(heading, cells, styles.RIGHT | (_SHARE if heading == "Probability" else {}))
