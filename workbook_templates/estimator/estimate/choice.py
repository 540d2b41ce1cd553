"""The dropdown of projects, and the names by which formulas follow the chosen one."""

from collections import Counter

from pyengine.table import cell_text
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.estimate.page import (
    TOP,
    write_entry,
)
from workbook_templates.estimator.live import Cells
from workbook_templates.writing import Formula, SheetWriter, styles

_NOT_FOUND = "No project on Inputs has this name. Pick one from the list."
_NO_PROJECTS = "Describe a project on Inputs, and its estimate appears here."


def write_choice(draft: Draft, sheet: SheetWriter, results: Cells) -> int:
    """Write the dropdown and the title, and return the chosen project's row in Projects."""
    book, estimator = draft.book, draft.estimator
    names, estimates = estimator.names.body.reference, estimator.results.body.column(0).reference
    # A project with no name, or with the name of an earlier one, goes by its row.
    is_first = f'IFERROR(MATCH({names}&"",{names}&"",0)=ROW({names})-MIN(ROW({names}))+1,FALSE)'
    named = f'IF(({names}<>"")*{is_first},{names}&"",TRIM({names}&" (row "&ROW({names})&")"))'
    labels, seen = [], Counter[str]()
    for number, (typed, (estimate, *_)) in enumerate(
        zip(estimator.inputs.cells(0), results[1:], strict=False), estimator.inputs.top + 2
    ):
        seen[key := (name := cell_text(typed)).casefold()] += 1
        label = name if name and seen[key] == 1 else f"{name} (row {number})".strip()
        labels.append("" if estimate is None else label)
    formula = f'=IF(IFERROR(TRIM({estimates})="",FALSE),"",{named})'
    area = draft.add_array("CostgroveLabels", formula, [[label] for label in labels])
    is_used = 'TRIM(CostgroveLabels)<>""'
    last = max((number for number, label in enumerate(labels, 1) if label), default=1)
    formula = f"=MAX(1,IFERROR(MATCH(2,1/({is_used})),1))"
    draft.add_helper_cell("CostgroveLast", Formula(formula, last))
    book.define("CostgroveChoices", f"{area.header.reference}:INDEX(CostgroveLabels,CostgroveLast)")

    chosen = cell_text(estimator.choices.project).casefold()
    matches = (n for n, each in enumerate(labels, 1) if each and chosen in ("", each.casefold()))
    row = next(matches, 0)
    is_chosen = f'IF(TRIM(ChosenProject)="",{is_used},TRIM(CostgroveLabels)=TRIM(ChosenProject))'
    draft.add_helper_cell("CostgroveRow", Formula(f"=IFERROR(MATCH(TRUE,{is_chosen},0),0)", row))
    book.define("InputHeaders", estimator.inputs.area.header)
    book.define("ChosenInputs", "INDEX(Projects,CostgroveRow+1,0)")

    missing = f'IF(CostgroveCount=0,"{_NO_PROJECTS}","{_NOT_FOUND}")'
    title = f'=IF(CostgroveRow=0,{missing},Target&" of "&INDEX(CostgroveLabels,CostgroveRow))'
    stored = _NOT_FOUND if any(labels) else _NO_PROJECTS
    stored = f"{estimator.settings.target} of {labels[row - 1]}" if row else stored
    sheet.write(0, 0, Formula(title, stored), styles.TITLE)
    sheet.heighten(0, 26)
    cell = write_entry(
        sheet, TOP, "Project (pick one)", estimator.choices.project, styles.number("@")
    )
    book.define("ChosenProject", cell)
    # With no help, which would cover the chart.
    sheet.guide(cell, "", "", validate="list", source="=CostgroveChoices")
    sheet.worksheet.set_selection(*cell.corners)
    return row
