"""The Start sheet: instructions, settings and the status banner."""

from collections.abc import Sequence
from dataclasses import replace

import pyengine
from pyengine.table import Cell, cell_text
from workbook_templates.estimator.content import FORMAT_VERSION
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.reading import VERSION_NAME
from workbook_templates.estimator.settings import OPTION_ROWS, option_label
from workbook_templates.estimator.status import status, write_banner
from workbook_templates.writing import Formula, SheetArea, SheetWriter, styles

ABOUT_CONFIDENCE = "How often the outcome should fall between Low and High."
AS_PERCENT = '[<2]0.0%;0.0"%"'  # shows 0.7 and 70 alike, as read_share reads them
WIDTHS = (24, 20, 104)
STEPS = {
    "1  Check the history": "Add finished projects under the last row of {history}. Columns "
    "shows how each column is read. Correct any guess that is wrong.",
    "2  Describe new projects": "Fill in one row of Inputs for each. Its estimate and interval "
    "appear beside it, and the total above.",
    "3  See how sure, and why": "Pick a project on Estimate. For a report, press Run on the "
    "Costgrove tab or use costgrove run, which needs no add-in.",
}
ENTRY = styles.INPUT | styles.LEFT
OPTION = styles.TEXT | styles.LEFT | {"font_color": styles.INPUT["font_color"], "locked": False}
EXPLANATION = styles.HELP | styles.LEFT


def write_start(draft: Draft) -> None:
    """Write Start, and define the names of its settings."""
    sheet = draft.book.sheets[draft.estimator.start_sheet]
    sheet.set_widths(*WIDTHS)
    sheet.title("Costgrove estimator")
    sheet.paragraph(1, range(3), draft.estimator.settings.about)
    draft.book.define("About", SheetArea(sheet.name, 1, 0))
    write_banner(sheet, range(3), status(draft))
    sheet.write(4, 0, "Three steps", styles.HEADING)
    for row, (label, text) in enumerate(STEPS.items(), 5):
        sheet.paragraph(row, range(1), label, styles.LABEL)
        step = text.format(history=draft.estimator.history.sheet)
        sheet.paragraph(row, range(1, 3), step, styles.WRAPPED)
    for row in (3, 8):
        sheet.worksheet.set_row(row, 6)
    sheet.write(9, 0, "Settings", styles.HEADING)
    _write_settings(draft, sheet, 10)
    _write_options(draft, sheet, 13)
    version = draft.add_list("Workbook format", [FORMAT_VERSION])
    draft.book.define(VERSION_NAME, version)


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

    about = "The column of the history to estimate."
    book.define("Target", cell := _entry(sheet, top, "Target", settings.target, about, "@"))
    numbers: Sequence[Cell] = [c.name for c in draft.history.schema.columns if c.kind == "number"]
    warning = "Keep this only if it is the name of a number column in the history."
    sheet.dropdown(cell, "Target", about, draft.add_list("Target", numbers), warning)

    cell = _entry(sheet, top + 1, "Confidence", settings.confidence, ABOUT_CONFIDENCE, AS_PERCENT)
    book.define("Confidence", cell)
    guide_confidence(sheet, cell)

    about = "Choose No while you edit a long history, to stop the refitting."
    book.define("Live", cell := _entry(sheet, top + 2, "Live estimates", settings.live, about))
    sheet.dropdown(cell, "Live estimates", about, draft.add_list("Live", ["Yes", "No"]))


def _write_options(draft: Draft, sheet: SheetWriter, top: int) -> None:
    """Write the method and its options, with help that follows the chosen method.

    The options' names are not formulas, or a value would pass to another option with the method.
    """
    book, rows = draft.book, draft.estimator.settings.option_rows()
    book.define("MethodOptions", SheetArea(sheet.name, top, 0, len(rows), 2))
    book.define("Method", SheetArea(sheet.name, top, 1))
    for row, (option, (_, value)) in enumerate(zip(OPTION_ROWS, rows, strict=False), top):
        cell = _entry(sheet, row, option.label, value, option.help)
        sheet.dropdown(
            cell, option.label, option.help, draft.add_list(option.label, option.choices)
        )
    texts = _write_method_help(draft)
    method = cell_text(rows[0][1] or OPTION_ROWS[0].default).lower()
    summary = Formula(f'=IFERROR({_help_for("")},"")', texts.get(f"{method}:"))
    sheet.write(top, 2, summary, EXPLANATION)

    own = rows[len(OPTION_ROWS) :]
    area = SheetArea(sheet.name, top + len(OPTION_ROWS), 0, len(own), 2)
    for number, (name, value) in enumerate(own, 1):
        row = area.top + number - 1
        sheet.write(row, 0, name, OPTION | {"font_color": styles.SLATE})
        sheet.write(row, 1, value, OPTION)
        # The option that is named on this row or, failing that, the method's next one.
        by_name = f'IF(A{row + 1}="",NA(),{_help_for(f"&A{row + 1}")})'
        formula = f'=IFERROR({by_name},IFERROR({_help_for(f"&{number}")},""))'
        stored = (name and texts.get(f"{method}:{name}")) or texts.get(f"{method}:{number}")
        sheet.write(row, 2, Formula(formula, stored), EXPLANATION)
        sheet.heighten(row, 30)
    name, value, about = (f"${column}{area.top + 1}" for column in "ABC")
    is_foreign = f'AND({name}<>"",ISERROR({_help_for(f"&{name}")}))'
    sheet.highlight(area, f'=AND({is_foreign},{value}<>"")', styles.FLAGGED)
    sheet.highlight(area, f'=AND({is_foreign},TRIM({about})="")', {"font_color": "#FFFFFF"})
    sheet.highlight(area, f'=AND({is_foreign},TRIM({about})<>"")', styles.GREYED_OUT)
    sheet.highlight(area, f'=TRIM({about})<>""', styles.YELLOW_BOX)
    rule = {"validate": "list", "source": "=CostgroveOptions", "error_type": "warning"}
    sheet.guide(area.column(0), "", "", error_message="The method has no such option.", **rule)


def _help_for(suffix: str) -> str:
    return f'VLOOKUP(CostgroveMethod&":"{suffix},CostgroveMethodHelp,2,FALSE)'


def _write_method_help(draft: Draft) -> dict[str, str]:
    """Write each method's help to the hidden sheet, by keys such as "cer:", "cer:form", "cer:1"."""
    texts, owners, labels = {}, [], []
    for name, method in pyengine.METHODS.items():
        texts[f"{name}:"] = method.summary
        for number, option in enumerate(method.options, 1):
            label, default = option_label(option), cell_text(option.default).lower() or "blank"
            default = {"true": "yes", "false": "no"}.get(default, default)
            choices = f" One of: {', '.join(option.choices)}." * bool(option.choices)
            texts[f"{name}:{label}"] = f"Default: {default}. {option.help}{choices}"
            offer = (
                f"{label} (default: {default}). {option.help} To change it, pick it on the left."
            )
            texts[f"{name}:{number}"] = offer
            owners.append(name)
            labels.append(label)
    keys, _ = draft.add_list("Method", [*texts]), draft.add_list("Help", [*texts.values()])
    draft.book.define("CostgroveMethodHelp", replace(keys, width=2))
    draft.book.define("CostgroveMethod", f'IF(Method="","{OPTION_ROWS[0].default}",Method)')
    methods, options = draft.add_list("Method", owners), draft.add_list("Option", labels)
    first = f"MATCH(CostgroveMethod,{methods.reference},0)"
    last = f"{first}+COUNTIF({methods.reference},CostgroveMethod)-1"
    ends = (f"INDEX({options.reference},{end})" for end in (first, last))
    draft.book.define("CostgroveOptions", ":".join(ends))
    return texts


def guide_confidence(sheet: SheetWriter, cell: SheetArea) -> None:
    """Add help and validation to the Confidence cell."""
    limits = {"validate": "decimal", "criteria": "between", "minimum": 0.01, "maximum": 99.8}
    sheet.guide(
        cell, "Confidence", ABOUT_CONFIDENCE, error_message="Give one such as 70%.", **limits
    )
