"""The Start and Inputs sheets of deployed and published workbooks."""

from collections.abc import Sequence

from xlsxwriter.utility import xl_rowcol_to_cell

from pyengine.evidence import equation_text
from pyengine.table import pluralise
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.estimator.draft import LISTS, Draft
from workbook_templates.estimator.inputs_sheet import banner_columns, lay_out_inputs
from workbook_templates.estimator.start_sheet import ABOUT_CONFIDENCE, AS_PERCENT, guide_confidence
from workbook_templates.estimator.status import write_banner
from workbook_templates.runs import Run
from workbook_templates.writing import Book, Formula, SheetArea, SheetWriter, styles

START = "Start"
_ALL = range(3)
_EQUATION_ROW = 7  # under the settings


def begin(book: Book, run: Run, estimator: EstimatorWorkbook, title: str, *more: str) -> Draft:
    """Add Start, Inputs, `more` empty sheets and the hidden lists.

    The caller writes the results, then calls `finish`.
    """
    start = book.add_sheet(START)
    for name in (estimator.inputs.sheet, *more):
        book.add_sheet(name)
    book.add_sheet(LISTS).worksheet.hide()
    start.set_widths(24, 24, 82)
    start.title(title)
    start.paragraph(1, _ALL, run.about)
    book.define("About", SheetArea(START, 1, 0))
    _write_settings(start, run)
    draft = Draft(book, estimator, run.history)
    sheet = lay_out_inputs(draft)
    _grey_out(draft, sheet)
    return draft


def _write_settings(sheet: SheetWriter, run: Run) -> None:
    fixed, entry = styles.TEXT | styles.LEFT, styles.INPUT | styles.LEFT
    fitted = f"Fitted to {pluralise(run.model.rows_used, 'past project')}. Basis has the details."
    settings = [
        ("Target", run.target, fixed, "What is estimated."),
        ("Method", run.model.method, fixed, fitted),
        ("Confidence", run.confidence, entry | styles.number(AS_PERCENT), ABOUT_CONFIDENCE),
    ]
    for row, (name, value, style, meaning) in enumerate(settings, 4):
        sheet.write(row, 0, name, styles.LABEL)
        sheet.write(row, 1, value, style)
        sheet.paragraph(row, range(2, 3), meaning, styles.HELP | styles.LEFT)
        sheet.book.define(name, SheetArea(START, row, 1))
    if equation := equation_text(run.model):
        sheet.write(_EQUATION_ROW, 0, "Equation", styles.LABEL)
        sheet.paragraph(_EQUATION_ROW, _ALL[1:], equation, styles.PROSE | styles.TEXT)
    guide_confidence(sheet, sheet.book.areas["Confidence"])


def _grey_out(draft: Draft, sheet: SheetWriter) -> None:
    inputs, encoders = draft.estimator.inputs, draft.history.schema.encoders
    for number, encoder in enumerate(encoders):
        if not encoder.applies_to:
            continue
        method, body = encoders[0], inputs.area.body
        others = [name for n, name in enumerate(method.levels) if n not in encoder.applies_to]
        chosen = xl_rowcol_to_cell(body.top, body.left + inputs.header.index(method.name))
        if others:
            draft.book.define(name := f"NotFor_{number}", draft.add_list(encoder.name, others))
            cells = body.column(inputs.header.index(encoder.name))
            sheet.highlight(cells, f'=SUMPRODUCT(1*({name}={chosen}&""))>0', styles.GREYED_OUT)


def finish(
    draft: Draft, warning: str, ok_text: str, how: Sequence[str], reveals: Sequence[str]
) -> Formula:
    """Write the banners and the rest of Start, and return the banners' formula.

    The banners show the formula `warning`, or `ok_text` if that is empty. `how` and `reveals` are
    the paragraphs under "How to use it" and "What this file reveals".
    """
    book, inputs = draft.book, draft.estimator.inputs
    draft.add_helper_cell("Warnings", Formula(f"={warning}", ""))
    banner = Formula(f'=IF(TRIM(Warnings)="","{ok_text}",Warnings)', ok_text)
    for name, columns in ((START, _ALL), (inputs.sheet, banner_columns(draft.estimator))):
        write_banner(book.sheets[name], columns, banner)
    sheet, row = book.sheets[START], _EQUATION_ROW + 2
    for heading, lines in (("How to use it", how), ("What this file reveals", reveals)):
        sheet.write(row, 0, heading, styles.HEADING)
        for offset, line in enumerate(lines, 1):
            sheet.paragraph(row + offset, _ALL, line, styles.WRAPPED)
        row += len(lines) + 2
    return banner
