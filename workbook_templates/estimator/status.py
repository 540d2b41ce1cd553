"""The banner, and the state that it reports. Ordinary formulas show it without the add-in."""

import math
from dataclasses import replace

from pyengine import InputError
from pyengine.core import DEFAULT_CONFIDENCE, read_confidence
from pyengine.prediction import ESTIMATES_HEADER
from workbook_templates.estimator.draft import Draft
from workbook_templates.writing import SHEET_ROWS, Formula, SheetArea, SheetWriter, styles

PAUSED = "Estimates are paused. Set Live estimates to Yes on Start. "
NO_ADD_IN = (
    "No estimates: the Costgrove add-in is not loaded. Install it with costgrove install, or fill "
    "in Inputs, save, and use costgrove run. "
)
BROKEN = (
    "The estimates cannot calculate. Clear anything typed among them, then press Repair formulas "
    "or press Check installation. "
)
BELOW = "Entries below the shaded rows of Inputs get no live estimate: costgrove new adds rows. "
NO_COLUMN = "A driver has no column on Inputs: costgrove new adds it. "
IS_LIVE = 'OR(Live="Yes",Live=TRUE)'
WARNINGS = "TRIM(Warnings)"
_BANNER_ROW, _BANNER_PIXELS = 2, 1040  # room for the longest warning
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
    cause = f'IF(IFERROR(ERROR.TYPE(CostgroveAddIn),0)={_NAME_ERROR},"{NO_ADD_IN}","{BROKEN}")'
    return f'IF(ISERROR(CostgroveAddIn),{cause},IF(ISERROR({first}),"{BROKEN}",""))'


def write_switch(draft: Draft, is_live: str) -> None:
    """Define CostgroveOn, which is true if the add-in answers and the formula `is_live` holds."""
    # With no history this gives its header at once. It takes Projects, to be tried at each edit.
    trial = Formula('=INDEX(COST_PREDICT(Target,"",Projects),1,1)', ESTIMATES_HEADER[0])
    draft.add_helper_cell("CostgroveAddIn", trial)
    is_on = f"=AND({is_live},NOT(ISERROR(CostgroveAddIn)))"
    draft.add_helper_cell("CostgroveOn", Formula(is_on, draft.estimator.settings.is_live))


def write_bound_labels(draft: Draft) -> None:
    """Define the confidence as a share, and the percentiles of Low and High as text."""
    share = f'=IF(TRIM(Confidence)="",{DEFAULT_CONFIDENCE},{share_formula("(1*Confidence)")})'
    draft.add_helper_cell("CostgroveConfidence", Formula(share, stored_confidence(draft)))
    for name, sign in (("CostgroveLow", "-"), ("CostgroveHigh", "+")):
        draft.book.define(name, f'"P"&ROUND(50{sign}50*CostgroveConfidence,4)')


def stored_confidence(draft: Draft) -> float:
    """Return the confidence as a share, or the default if it cannot be read."""
    try:
        return read_confidence(draft.estimator.settings.confidence)
    except InputError:
        return DEFAULT_CONFIDENCE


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


def status(draft: Draft) -> Formula:
    """Return the banner's formula, which shows any warnings or else what is being estimated."""
    settings = draft.estimator.settings
    method, percent = settings.option_rows()[0][1] or "", 100 * stored_confidence(draft)
    stored = f"Estimating {settings.target}. Method: {method}. Confidence: {percent:g}%."
    # T(NOW()) is empty text. It is volatile, so Calc recalculates the banner on opening.
    text = (
        f'=IF({WARNINGS}<>"",Warnings,"Estimating "&Target&". Method: "&Method&". Confidence: "&'
        'IFERROR(100*CostgroveConfidence&"%",Confidence)&".")&T(NOW())'
    )
    return Formula(text, stored if settings.is_live else PAUSED)


def write_banner(sheet: SheetWriter, columns: range, formula: Formula) -> None:
    """Write the banner row, which changes colour while there are warnings."""
    sheet.paragraph(_BANNER_ROW, columns, formula, styles.BANNER)
    lines = math.ceil(_BANNER_PIXELS / sheet.pixels_across(columns))
    sheet.heighten(_BANNER_ROW, 15 * lines + 4)
    area = SheetArea(sheet.name, _BANNER_ROW, columns[0], 1, len(columns))
    sheet.highlight(area, f'={WARNINGS}<>""', styles.FLAGGED)
