"""The banner on Start and Inputs. It is made of ordinary formulas, so it needs no add-in."""

from dataclasses import replace

from workbook_templates.estimator.draft import Draft
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SHEET_ROWS, SheetArea
from workbook_templates.writing.book import Formula, SheetWriter

PAUSED = "Estimates are paused. Set Live estimates to Yes on Start. "
NO_ADD_IN = (
    "The Costgrove add-in is not loaded, so estimates show #NAME?. Install it with costgrove "
    "install, or fill in Inputs and use costgrove run. "
)
BROKEN = (
    "The estimates cannot calculate. Clear anything typed among them, then press Repair formulas "
    "or try costgrove doctor. "
)
BELOW = "Entries below the shaded rows of Inputs get no live estimate: costgrove new adds rows. "
NO_COLUMN = "A driver has no column on Inputs: costgrove new adds it. "
IS_LIVE = 'OR(Live="Yes",Live=TRUE)'
WARNINGS = "TRIM(Warnings)"
BANNER_HEIGHT = 48  # points: three lines
_NAME_ERROR = 5


def below(inputs: SheetArea) -> SheetArea:
    return replace(inputs, top=inputs.bottom + 1, height=SHEET_ROWS - inputs.bottom - 1)


def failure(draft: Draft) -> str:
    """A formula for why the results do not calculate, which is empty text if they do."""
    first = draft.estimator.results.header.column(0).reference
    cause = f'IF(ERROR.TYPE({first})={_NAME_ERROR},"{NO_ADD_IN}","{BROKEN}")'
    return f'IF(ISERROR({first}),{cause},"")'


def write_warnings(draft: Draft) -> None:
    inputs = draft.estimator.inputs.area
    drivers = '((ColumnRoles="driver")+(ColumnRoles="method"))'
    present = f"SUMPRODUCT({drivers}*(ColumnNames={inputs.header.reference}))"
    parts = [
        f'IF({IS_LIVE},{failure(draft)},"{PAUSED}")',
        f'IF(COUNTA({below(inputs).reference})>0,"{BELOW}","")',
        f'IF(SUMPRODUCT({drivers})>{present},"{NO_COLUMN}","")',
    ]
    stored = "" if draft.estimator.settings.is_live else PAUSED
    draft.add_working("Warnings", Formula("=" + "&".join(parts), stored))


def write_status(draft: Draft, sheet: SheetWriter, row: int, columns: range) -> None:
    """Any warnings, or else what is being estimated."""
    settings = draft.estimator.settings
    given = settings.confidence or 0.7
    percent = (
        f"{given if given > 1 else 100 * given:g}%" if isinstance(given, float | int) else given
    )
    method = settings.option_rows()[0][1] or ""
    stored = f"Estimating {settings.target}. Method: {method}. Confidence: {percent}."
    # T(NOW()) is empty text. It makes Calc work the banner out on opening, as it does the results.
    text = (
        f'=IF({WARNINGS}<>"",Warnings,"Estimating "&Target&". Method: "&Method&". Confidence: "&'
        "IF(ISTEXT(Confidence),Confidence,IF(Confidence>1,Confidence,IF(Confidence=0,70,"
        'ROUND(100*Confidence,4)))&"%")&".")&T(NOW())'
    )
    formula = Formula(text, stored if settings.is_live else PAUSED)
    sheet.paragraph(row, columns, formula, styles.BANNER)
    sheet.heighten(row, BANNER_HEIGHT)
    area = SheetArea(sheet.name, row, columns[0], 1, len(columns))
    sheet.highlight(area, f'={WARNINGS}<>""', styles.FLAGGED)
