"""The banner on Start and Inputs. It is made of ordinary formulas, so it needs no add-in."""

from dataclasses import replace

from pyengine.core import read_share
from workbook_templates.estimator.draft import Draft
from workbook_templates.writing import SHEET_ROWS, Formula, SheetArea, SheetWriter, styles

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
_BANNER_ROW, _BANNER_HEIGHT = 2, 48  # the height is in points: three lines
_NAME_ERROR = 5


def share_formula(cell: str) -> str:
    """Return `read_share` of a number as a formula, so that 70 and 0.7 both give 0.7."""
    return f"ROUND(IF({cell}>=2,{cell}/100,{cell}),12)"


def below(inputs: SheetArea) -> SheetArea:
    """Return all the cells under a range, to the foot of the sheet."""
    return replace(inputs, top=inputs.bottom + 1, height=SHEET_ROWS - inputs.bottom - 1)


def below_warning(draft: Draft, message: str) -> str:
    """Return a formula that gives `message` if anything is typed below the rows of Inputs."""
    return f'IF(COUNTA({below(draft.estimator.inputs.area).reference})>0,"{message}","")'


def failure(draft: Draft) -> str:
    """Return a formula that says why the results do not calculate, or gives "" if they do."""
    first = draft.estimator.results.header.column(0).reference
    cause = f'IF(ERROR.TYPE({first})={_NAME_ERROR},"{NO_ADD_IN}","{BROKEN}")'
    return f'IF(ISERROR({first}),{cause},"")'


def write_warnings(draft: Draft) -> None:
    """Define the cell named Warnings, which the banners show."""
    inputs = draft.estimator.inputs.area
    drivers = '((ColumnRoles="driver")+(ColumnRoles="method"))'
    present = f"SUMPRODUCT({drivers}*(ColumnNames={inputs.header.reference}))"
    parts = [
        f'IF({IS_LIVE},{failure(draft)},"{PAUSED}")',
        below_warning(draft, BELOW),
        f'IF(SUMPRODUCT({drivers})>{present},"{NO_COLUMN}","")',
    ]
    stored = "" if draft.estimator.settings.is_live else PAUSED
    draft.add_helper_cell("Warnings", Formula("=" + "&".join(parts), stored))


def write_status(draft: Draft, sheet: SheetWriter, columns: range) -> None:
    """Write a banner that shows any warnings, or else what is being estimated."""
    settings = draft.estimator.settings
    given = settings.confidence or 0.7
    percent = f"{100 * read_share(given):g}%" if isinstance(given, float | int) else given
    method = settings.option_rows()[0][1] or ""
    stored = f"Estimating {settings.target}. Method: {method}. Confidence: {percent}."
    # T(NOW()) is empty text. It is volatile, so Calc recalculates the banner on opening.
    text = (
        f'=IF({WARNINGS}<>"",Warnings,"Estimating "&Target&". Method: "&Method&". Confidence: "&'
        f"IF(ISTEXT(Confidence),Confidence,IF(Confidence=0,70,100*{share_formula('Confidence')})"
        '&"%")&".")&T(NOW())'
    )
    write_banner(sheet, columns, Formula(text, stored if settings.is_live else PAUSED))


def write_banner(sheet: SheetWriter, columns: range, formula: Formula) -> None:
    """Write the banner row, which changes colour while there are warnings."""
    sheet.paragraph(_BANNER_ROW, columns, formula, styles.BANNER)
    sheet.heighten(_BANNER_ROW, _BANNER_HEIGHT)
    area = SheetArea(sheet.name, _BANNER_ROW, columns[0], 1, len(columns))
    sheet.highlight(area, f'={WARNINGS}<>""', styles.FLAGGED)
