"""Writes a risk workbook, empty or filled in."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pyengine.risk import DISTRIBUTIONS, PROFILES, STATUSES
from pyengine.selection import METHODS
from pyengine.table import DATE_FORMAT, Cell
from workbook_templates.risk import layout
from workbook_templates.risk.models import PRODUCTION_CURVE
from workbook_templates.risk.settings import START
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book, new_book
from workbook_templates.writing.columns import TableColumn

Record = Mapping[str, Cell]
HEADER_ROW = 3
AS_TEXT = styles.LEFT | styles.number("@")  # so that the code 1.10 does not become 1.1
_CODES = ("Code", "Parent", "Element", "Task")
_CODE_LISTS = ("Factor on", "Rate during", "Predecessors", "Applies to", "Tasks", "Profile")
_DATES = ("Start", "Finish", "Actual start", "Actual finish")
_FACTORS = ("Amount", "Low", "Most likely", "High")
_CHOICES = {"Method": (*METHODS, PRODUCTION_CURVE), "Status": STATUSES, "Profile": PROFILES}
_WORD_WIDTHS = {
    **dict.fromkeys(("Name", "Risk", "Ignore"), 22),
    **dict.fromkeys(("Model", "History", "Target", "Method", "Options", "Driver"), 16),
    **dict.fromkeys(("Outcomes", "Columns", "Status", "Notes"), 12),
}
_SHARE = styles.number("0.0%")
_DATE = styles.number(DATE_FORMAT)
_NUMBER_STYLES = {
    **dict.fromkeys(("Probability", "Percent complete", "Learning slope"), _SHARE),
    **dict.fromkeys(("Actual start", "Actual finish"), _DATE),
}
_STEPS = (
    "Fill in WBS, and whichever other sheets you need. "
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
    sheet.set_widths(18, 26, 80)
    sheet.title("Cost and schedule risk")
    sheet.paragraph(1, range(3), _STEPS)
    START.write(sheet, HEADER_ROW, given)


def _write_sheet(book: Book, spec: layout.RiskSheet, records: Sequence[Record]) -> None:
    sheet = book.add_sheet(spec.sheet)
    used = [name for record in records for name in record if name != layout.NOTES]
    shown = list(
        dict.fromkeys([*spec.columns, *(name for name in spec.more if name in used), *used])
    )
    folded = [name for name in spec.more if name not in shown]
    spare_headings = [""] * (len(spec.columns) + spec.spare_headings - len(shown))
    headings = [*shown, *folded, *(spare_headings if spec.spare_headings else [layout.NOTES])]
    spare = [None] * (spec.rows - len(records))
    columns = [_column(name, [*(row.get(name) for row in records), *spare]) for name in headings]
    header = styles.INPUT | styles.LABEL | AS_TEXT if spec.spare_headings else styles.INPUT_HEADER
    sheet.title(spec.title)
    table = sheet.table(HEADER_ROW, 0, columns, styles.INPUT, header)
    unfold = f" Click the + above Notes for {', '.join(folded)}." if folded else ""
    sheet.paragraph(1, range(max(min(len(shown), 9), 7)), spec.help + unfold)
    sheet.freeze_header(HEADER_ROW, 2 if "Name" in headings else 1)
    for index, column in enumerate(columns):
        if help_text := {**spec.columns, **spec.more}.get(column.header):
            sheet.guide(table.body.column(index), column.header, help_text, **_rule(column.header))
        as_text = book.format(AS_TEXT) if column.style == AS_TEXT else None  # below the table too
        outline = {"level": 1, "hidden": True} if column.header in folded else {}
        outline |= {"collapsed": True} if folded and column.header == layout.NOTES else {}
        sheet.worksheet.set_column(index, index, sheet.widths[index], as_text, outline)
    for row, record in enumerate(records, table.body.top):
        for index, column in enumerate(columns if record.get("Factor on") else ()):
            if column.header in _FACTORS and isinstance(share := record.get(column.header), float):
                sheet.write(row, index, share, styles.INPUT | column.style | _SHARE)


def _rule(heading: str) -> dict[str, Any]:
    """Return the column's dropdown, if it has one. A profile may also be typed."""
    choices = DISTRIBUTIONS if _names_distribution(heading) else _CHOICES.get(heading)
    rule = {"validate": "list", "source": list(choices or ()), "show_error": heading != "Profile"}
    return rule if choices else {}


def _names_distribution(heading: str) -> bool:
    return heading.lower().endswith("distribution")


def _column(heading: str, cells: list[Cell]) -> TableColumn:
    if heading in _CODES + _CODE_LISTS:
        return TableColumn(heading, cells, AS_TEXT)
    if heading in _WORD_WIDTHS or _names_distribution(heading):
        return TableColumn(heading, cells, styles.LEFT, least=_WORD_WIDTHS.get(heading, 11))
    return TableColumn(
        heading,
        cells,
        styles.RIGHT | _NUMBER_STYLES.get(heading, {}),
        least=11 if heading in _DATES else 8,
    )
