"""The live formulas on Inputs: each project's results, and their total."""

from dataclasses import replace

from pyengine.prediction import ESTIMATES_HEADER
from pyengine.table import CellError
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.live import Cells, LiveModel, sized
from workbook_templates.estimator.status import write_switch
from workbook_templates.writing import Formula, SheetArea, TableColumn, styles

QUANTITY = "Quantity, for the total"
_ABOUT_QUANTITY = (
    "Optional: the total counts this project this many times. Blank means 1. It is not a driver, "
    "and does not move the project's own estimate."
)
_ABOUT_TOTAL = "Estimates and percentiles do not add up, so budget for all the projects from this."
_ABOUT_SHARES = "A sum of percentages. For an overall one, give each Quantity as a share of 1."
_ABOUT_PERCENTILE = "The chance that the total comes in under the amount below. Type 80 for P80."
_AS_PERCENTILE = '[<1]0.0%;"P"General'


def write_results(draft: Draft, model: LiveModel, stored: Cells, is_live: str) -> None:
    """Write the results and the total. `is_live` is a formula that is false while paused."""
    write_switch(draft, is_live)
    # Errors rather than blanks, or a sum of missing estimates would show as 0.
    header = ",".join(f'"{name}"' for name in ESTIMATES_HEADER)
    filled = "MMULT(IFERROR(LEN(TRIM(Projects)),1),TRANSPOSE(COLUMN(Projects)))>0"
    reason = f'IF({is_live},"The add-in is not running","Paused")'
    draft.book.define(
        "WhilePaused",
        f"IF(ROW(Projects)=MIN(ROW(Projects)),{{{header}}},"
        f'IF({filled},IF({{1,1,1,0}},NA(),{reason}),""))',
    )
    call = model.formula("COST_PREDICT", "Projects", "Confidence")
    area = draft.estimator.results
    sheet = draft.book.sheets[area.sheet]
    sheet.array(area, f"=IF(CostgroveOn,{call},WhilePaused)", stored, spills=True)
    _write_quantities(draft)
    _write_total(draft, model, sum(row[0] is not None for row in stored[1:]))


def _write_quantities(draft: Draft) -> None:
    results = draft.estimator.results
    sheet = draft.book.sheets[results.sheet]
    column = TableColumn(QUANTITY, draft.estimator.every_quantity, styles.RIGHT, 12)
    area = sheet.table(
        results.top, results.right + 1, [column], styles.INPUT, styles.INPUT_HEADER
    ).body
    draft.book.define("ProjectQuantities", area)
    rule = {"validate": "decimal", "criteria": ">=", "value": 0}
    sheet.guide(area, "Quantity", _ABOUT_QUANTITY, error_message="Give 0 or more.", **rule)


def _write_total(draft: Draft, model: LiveModel, count: int) -> None:
    estimator, book = draft.estimator, draft.book
    results, percentile = estimator.results, estimator.choices.percentile
    sheet, estimates = book.sheets[results.sheet], results.body.column(0).reference
    counted = Formula(f'=SUM(IFERROR(1*(TRIM({estimates})<>""),1))', count)
    draft.add_helper_cell("CostgroveCount", counted)
    levels = draft.add_list("Percentiles", [0.5, Formula("=TotalPercentile", percentile)])
    book.define("CostgroveLevels", levels)
    call = model.formula("COST_TOTAL", "Projects", "CostgroveLevels", "ProjectQuantities", "")
    stored = _stored_total(draft, model) if count else sized([], 4, 2)
    formula = f'=IF(CostgroveCount=0,"",IF(CostgroveOn,{call},NA()))'
    draft.add_array("CostgroveTotal", formula, stored)

    heading = styles.LABEL | styles.RIGHT | {"valign": "bottom"}
    sheet.write(0, results.left, "Mean", heading)
    sheet.write(0, results.left + 1, "P50", heading)
    chosen = SheetArea(sheet.name, 0, results.left + 2)
    style = styles.INPUT | heading | styles.number(_AS_PERCENTILE)
    sheet.write(chosen.top, chosen.left, percentile, style)
    sheet.guide(chosen, "Percentile of the total", _ABOUT_PERCENTILE)
    book.define("TotalPercentile", chosen)

    total = styles.RESULT | {"bold": True, "shrink": True}
    label = Formula('="Total of "&CostgroveCount', f"Total of {count}")
    sheet.write(1, estimator.names.left, label, total | styles.LEFT)
    amount = (
        total | styles.RIGHT | styles.number(shown_as := estimator.target_format(draft.history))
    )
    for row in range(1, 4):
        figure = Formula(f"=INDEX(CostgroveTotal,{row + 1},2)", stored[row][1])
        sheet.write(1, results.left + row - 1, figure, amount)
    book.define("Totals", replace(results, top=1, height=1, width=3))
    sheet.caption(1, results.right, _ABOUT_SHARES if shown_as.endswith("%") else _ABOUT_TOTAL)
    sheet.heighten(1, 21)


def _stored_total(draft: Draft, model: LiveModel) -> Cells:
    estimator = draft.estimator
    total: Cells = [[CellError("#N/A")]]
    if estimator.settings.is_live:
        inputs, levels = estimator.inputs, [[0.5], [estimator.choices.percentile]]
        quantities = [[quantity] for quantity in estimator.every_quantity]
        total = model.result("COST_TOTAL", inputs.rows, levels, quantities, None)
    # A single error fills the whole of an array formula.
    return [total[0] * 2] * 4 if len(total) == 1 else sized(total, 4, 2)
