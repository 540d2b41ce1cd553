"""The Start sheet: instructions, settings and the status banner."""

from collections.abc import Sequence

import pyengine
from pyengine.table import Cell
from workbook_templates.estimator.content import FORMAT_VERSION
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.reading import VERSION_NAME
from workbook_templates.estimator.settings import OPTION_ROWS
from workbook_templates.estimator.status import write_status
from workbook_templates.writing import SheetArea, SheetWriter, Style, styles

ABOUT_CONFIDENCE = "How often the outcome should fall between Low and High."
AS_PERCENT = '[<2]0.0%;0.0"%"'  # shows 0.7 and 70 alike, as read_share reads them
WIDTHS = (24, 20, 70)
STEPS = {
    "1  Check the history": "History holds your past projects; add new ones under the last row. "
    "Columns shows how each column is read. Correct any guess that is wrong.",
    "2  Pick a method": "Choose the method and the confidence below. The defaults suit most work.",
    "3  Describe new projects": "Fill in one row of Inputs for each. Its estimate and interval "
    "appear beside it. For a report, press Run on the Costgrove tab or use costgrove run, which "
    "needs no add-in.",
}
ENTRY = styles.INPUT | styles.LEFT
EXPLANATION = styles.HELP | styles.LEFT


def write_start(draft: Draft) -> None:
    """Write Start, and define the names of its settings."""
    sheet = draft.book.sheets[draft.estimator.start_sheet]
    sheet.set_widths(*WIDTHS)
    sheet.worksheet.set_portrait()
    sheet.title("Costgrove estimator")
    sheet.paragraph(1, range(3), draft.estimator.settings.about)
    draft.book.define("About", SheetArea(sheet.name, 1, 0))
    write_status(draft, sheet, range(3))
    sheet.write(4, 0, "Three steps", styles.HEADING)
    _described(sheet, 5, STEPS, styles.WRAPPED)
    sheet.write(9, 0, "Settings", styles.HEADING)
    _write_settings(draft, sheet, 10)
    row = _write_options(draft, sheet, 13) + 1
    sheet.write(row, 0, "Methods", styles.HEADING)
    methods = {name: method.summary for name, method in pyengine.METHODS.items()}
    _described(sheet, row + 1, methods, styles.HELP)
    version = draft.add_list("Workbook format", [FORMAT_VERSION])
    draft.book.define(VERSION_NAME, version)


def _described(sheet: SheetWriter, top: int, descriptions: dict[str, str], style: Style) -> None:
    for row, (label, text) in enumerate(descriptions.items(), top):
        sheet.write(row, 0, label, styles.LABEL)
        sheet.paragraph(row, range(1, 3), text, style)


def _entry(
    sheet: SheetWriter, row: int, label: str, value: Cell, about: str, shown: str = ""
) -> SheetArea:
    sheet.write(row, 0, label, styles.LABEL)
    sheet.write(row, 1, value, ENTRY | styles.number(shown))
    sheet.paragraph(row, range(2, 3), about, EXPLANATION)
    sheet.heighten(row, 21)
    return SheetArea(sheet.name, row, 1)


def _write_settings(draft: Draft, sheet: SheetWriter, top: int) -> None:
    book, settings = draft.book, draft.estimator.settings

    about = "The column of History to estimate."
    book.define("Target", cell := _entry(sheet, top, "Target", settings.target, about, "@"))
    numbers: Sequence[Cell] = [c.name for c in draft.history.schema.columns if c.kind == "number"]
    warning = "Keep this only if it is the name of a number column in History."
    sheet.dropdown(cell, "Target", about, draft.add_list("Target", numbers), warning)

    cell = _entry(sheet, top + 1, "Confidence", settings.confidence, ABOUT_CONFIDENCE, AS_PERCENT)
    book.define("Confidence", cell)
    guide_confidence(sheet, cell)

    about = "Choose No while you edit a long History, to stop the refitting."
    book.define("Live", cell := _entry(sheet, top + 2, "Live estimates", settings.live, about))
    sheet.dropdown(cell, "Live estimates", about, draft.add_list("Live", ["Yes", "No"]))


def _write_options(draft: Draft, sheet: SheetWriter, top: int) -> int:
    """Write the method and its options, and return the next free row."""
    rows = draft.estimator.settings.option_rows()
    draft.book.define("MethodOptions", SheetArea(sheet.name, top, 0, len(rows), 2))
    draft.book.define("Method", SheetArea(sheet.name, top, 1))
    for row, (option, (_, value)) in enumerate(zip(OPTION_ROWS, rows, strict=False), top):
        cell = _entry(sheet, row, option.label, value, option.help)
        choices = draft.add_list(option.label, option.choices)
        sheet.dropdown(cell, option.label, option.help, choices)
    spare = rows[len(OPTION_ROWS) :]
    area = SheetArea(sheet.name, top + len(OPTION_ROWS), 0, len(spare), 2)
    for index in range(2):
        sheet.write_down(area.top, index, [row[index] for row in spare], ENTRY)
    about = "Optional: one of the method's options on the left, then its value."
    sheet.paragraph(area.top, range(2, 3), about, EXPLANATION)
    methods = pyengine.METHODS.values()
    names = sorted({option.name.replace("_", " ") for each in methods for option in each.options})
    warning = "No method has an option of this name."
    sheet.dropdown(area.column(0), "Option", about, draft.add_list("Option", names), warning)
    return area.bottom + 1


def guide_confidence(sheet: SheetWriter, cell: SheetArea) -> None:
    """Add help and validation to the Confidence cell."""
    limits = {"validate": "decimal", "criteria": "between", "minimum": 0.01, "maximum": 99.8}
    sheet.guide(
        cell, "Confidence", ABOUT_CONFIDENCE, error_message="Give one such as 70%.", **limits
    )
