"""Writes Estimate: the figures, the accuracy record and the similar past projects."""

from pyengine.prediction import bound_labels
from pyengine.table import Cell, is_blank
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.estimate.choice import write_choice
from workbook_templates.estimator.estimate.live_charts import add_contributions, add_s_curve
from workbook_templates.estimator.estimate.page import (
    BUDGET_ROW,
    CHART_COLUMN,
    FIGURE,
    LABEL,
    LOWER,
    NOTE_ROW,
    ONE_PROJECT,
    TOP,
    Page,
    if_estimated,
    position,
    write_entry,
)
from workbook_templates.estimator.inputs_sheet import amount_width
from workbook_templates.estimator.live import Cells, LiveModel, sized
from workbook_templates.estimator.status import stored_confidence, write_banner
from workbook_templates.writing import Formula, SheetArea, styles

SIMILAR_SHOWN = 5
_SHARE = FIGURE | styles.number("0%")


def write_estimate(draft: Draft, model: LiveModel, results: Cells, banner: Formula) -> None:
    """Write the Estimate sheet. `results` are those stored on Inputs."""
    estimator = draft.estimator
    sheet = draft.book.sheets[estimator.estimate_sheet]
    amount = amount_width(draft)
    sheet.set_widths(24, 18, 2, 16, 11, amount, amount, 86 - 2 * amount)
    sheet.worksheet.fit_to_pages(1, 1)
    row = write_choice(draft, sheet, results)
    sheet.caption(1, 0, estimator.settings.about)
    write_banner(sheet, range(len(sheet.widths)), banner)
    chosen: list[Cell] = results[row] if row else [None] * len(results[0])
    page = Page(draft, model, sheet, row, chosen, estimator.target_format(draft.history))
    _write_answer(page)
    add_s_curve(page, _write_budget(page))
    if model.has_history:
        if draft.history.schema.drivers:
            add_contributions(page)
        _write_accuracy(page)
        _write_similar(page)
    example = model.formula("COST_PERCENTILE", *ONE_PROJECT, "80%").replace(",", ", ")
    last = LOWER + (SIMILAR_SHOWN + 3) * model.has_history + (not model.has_history)
    sheet.caption(last, 0, f"Your own formulas can follow the chosen project too: ={example}")


def _write_answer(page: Page) -> None:
    sheet, results = page.sheet, page.draft.estimator.results
    estimate, low, high, note = (
        Formula(
            f'=IF(CostgroveRow=0,"",INDEX({results.reference},CostgroveRow+1,{number}){end})', cell
        )
        for number, (cell, end) in enumerate(zip(page.results, ("", "", "", '&""'), strict=True), 1)
    )
    large = styles.RESULT | {"bold": True, "font_size": 16, "shrink": True}
    page.line(TOP + 1, "Estimate", estimate, page.amount | large)
    sheet.write(TOP + 1, 0, "Estimate", LABEL | large)
    sheet.heighten(TOP + 1, 26)
    page.draft.book.define("CostgroveEstimate", SheetArea(sheet.name, TOP + 1, 1))
    labels = bound_labels(stored_confidence(page.draft))
    for row, name, figure, label in zip((5, 6), ("Low", "High"), (low, high), labels, strict=True):
        heading = Formula(f'="{name} ("&Costgrove{name}&")"', f"{name} ({label})")
        page.line(row, heading, figure, page.amount)
    [[mean]] = page.for_project("COST_MEAN") if page.has_estimate else [page.results[:1]]
    call = if_estimated(page.model.formula("COST_MEAN", *ONE_PROJECT), "CostgroveEstimate")
    page.line(7, "Mean", Formula(call, mean), page.amount)
    sheet.paragraph(NOTE_ROW, range(2), note, styles.CAUTION | styles.NOTE | {"valign": "top"})
    sheet.heighten(NOTE_ROW, 50)
    sheet.worksheet.set_row(NOTE_ROW + 1, 4)


def _write_budget(page: Page) -> Cell:
    """Write the budget and the chance of meeting it, and return that chance."""
    budget, sheet = page.draft.estimator.choices.budget, page.sheet
    cell = write_entry(
        sheet, BUDGET_ROW, "Budget or goal (type one)", budget, styles.number(page.amount_format)
    )
    page.draft.book.define("ChosenBudget", cell)
    chance = None if is_blank(budget) else page.results[0]
    if isinstance(chance, float):
        [[chance]] = page.for_project("COST_CHANCE_UNDER", budget)
    # {1} makes it an array, without which Calc cannot tell a budget of 0 from a blank.
    call = page.model.formula("COST_CHANCE_UNDER", *ONE_PROJECT, "{1}*ChosenBudget")
    formula = if_estimated(call, "CostgroveEstimate").removeprefix("=")
    figure = Formula(f'=IF(TRIM(ChosenBudget)="","",{formula})', chance)
    # No outcome is certain, so the chance is never shown as 0% or 100%.
    style = FIGURE | {"bold": True} | styles.number('[<0.01]"under 1%";[>0.99]"over 99%";0%')
    page.line(BUDGET_ROW + 1, "Chance of that or less", figure, style)
    page.draft.book.define("CostgroveChance", SheetArea(sheet.name, BUDGET_ROW + 1, 1))
    return chance


def _write_accuracy(page: Page) -> None:
    sheet, model, settings = page.sheet, page.model, page.draft.estimator.settings
    sheet.write(LOWER, 0, "How accurate has it been?", styles.HEADING)
    sheet.heighten(LOWER, 20)
    about = "Each past project, estimated without it"
    sheet.paragraph(LOWER + 1, range(2), about, styles.HEADER | styles.LEFT)
    table = sized(page.result("COST_STATISTICS"), 10, 2)
    scores = page.draft.add_array(
        "CostgroveScores", if_estimated(model.formula("COST_STATISTICS")), table
    )
    stored = {row[0]: row[1] for row in table}
    for row, (label, measure, style) in enumerate(
        [
            ("Past projects tested", "Projects", FIGURE | styles.number("#,##0")),
            ("Median error", "MdMRE", _SHARE),
            ("Within 25% of the actual", "Pred(25)", _SHARE),
        ],
        LOWER + 2,
    ):
        formula = if_estimated(
            f"INDEX(CostgroveScores,{position(measure, scores.column(0).reference)},2)"
        )
        page.line(row, label, Formula(formula, stored.get(measure)), style)
    record = sized(page.result("COST_INTERVAL_RECORD", settings.confidence), 2, 4)
    call = if_estimated(f"INDEX({model.formula('COST_INTERVAL_RECORD', 'Confidence')},2,4)")
    inside = Formula(
        '="Inside the "&100*CostgroveConfidence&"% interval"',
        f"Inside the {100 * stored_confidence(page.draft):g}% interval",
    )
    page.line(LOWER + 5, inside, Formula(call, record[1][3]), _SHARE)


def _write_similar(page: Page) -> None:
    sheet = page.sheet
    sheet.write(LOWER, CHART_COLUMN, "The most similar past projects", styles.HEADING)
    table = sized(page.for_project("COST_SIMILAR", SIMILAR_SHOWN), SIMILAR_SHOWN + 1, 6)
    call = page.model.formula("COST_SIMILAR", *ONE_PROJECT, str(SIMILAR_SHOWN))
    page.draft.add_array("CostgroveSimilar", if_estimated(call), table)
    columns = [
        ("Past project", 0, LABEL),
        ("Similarity", 2, _SHARE),
        ("Actual", 3, page.amount),
        ("Adjusted", 4, page.amount),
        (
            "How it differs. Adjusted is its actual, corrected for this by the model",
            5,
            styles.BODY | styles.NOTE,
        ),
    ]
    for column, (heading, index, style) in enumerate(columns, CHART_COLUMN):
        sheet.write(
            LOWER + 1, column, heading, styles.HEADER | {"align": style["align"], "indent": 1}
        )
        for number in range(1, SIMILAR_SHOWN + 1):
            formula = f'=IFERROR(INDEX(CostgroveSimilar,{number + 1},{index + 1}),"")'
            sheet.write(LOWER + 1 + number, column, Formula(formula, table[number][index]), style)
            sheet.heighten(LOWER + 1 + number, 24)
