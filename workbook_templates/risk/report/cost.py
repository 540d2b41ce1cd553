"""The sheets on cost: the budget, each element, the reserve and the tornado."""

from typing import Any

import numpy as np

from pyengine.risk import label
from workbook_templates.risk.report import charts
from workbook_templates.risk.report.pages import (
    BOLD,
    CHART_ROWS,
    CHART_WIDTH,
    MOST_BARS,
    beside,
    table_page,
)
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book, SheetWriter
from workbook_templates.writing.charts import bars, place

_NOTES_ON_TOP = 3  # more would push the budget out of sight


def write_budget(book: Book, run: RiskRun) -> None:
    sheet, notes = book.add_sheet("Budget"), run.simulation.notes
    sheet.set_widths(52, 14, 2, 90)
    sheet.title(run.in_units("The budget"))
    about = (
        "The point estimate takes most likely values and each model's median, with no risk "
        f"happening. The rank correlation is {run.settings['Correlation']:g}, where no matrix or "
        "history gives another."
    )
    sheet.paragraph(1, range(4), f"{run.settings['About'] or ''} {about}".strip())
    above, below = list(notes[:_NOTES_ON_TOP]), notes[_NOTES_ON_TOP:]
    if below:
        above.append("There are more notes below.")
    top = len(above) + 3
    for row, note in [*enumerate(above, 2), *enumerate(below, top + CHART_ROWS + 1)]:
        sheet.paragraph(row, range(4), note, styles.CAUTION)
    _write_summary(sheet, top, run)
    place(sheet, _s_curve(book, run), top, 3, CHART_WIDTH - 10, CHART_ROWS)


def _write_summary(sheet: SheetWriter, top: int, run: RiskRun) -> None:
    at = label(run.confidence)
    for row, (result, value) in enumerate(run.summary, top):
        style = styles.HEADER if row == top else styles.BODY
        if result == f"{at} cost":
            style = styles.RESULT | BOLD
        is_time = result in ("Point finish", f"{at} finish")
        name = run.in_units(result, "Time unit") if is_time else result
        sheet.write(row, 0, name, style | styles.LEFT)
        sheet.write(row, 1, value, style | styles.RIGHT | styles.number(run.result_format(result)))


def _s_curve(book: Book, run: RiskRun) -> Any:
    simulation = run.simulation
    amounts = {
        "Point estimate": simulation.point_estimate,
        label(run.confidence): simulation.percentile(run.confidence),
        "Budget": run.settings["Budget"],
    }
    marks = {name: (at, simulation.chance(at)) for name, at in amounts.items() if at is not None}
    cost = run.in_units("Total cost")
    return charts.s_curve(book, "S-curve of cost", simulation.total, marks, cost, run.cost_format)


def write_elements(book: Book, run: RiskRun) -> None:
    about = (
        "Each element includes its risks. Points, reserves and means add up; percentiles do not. "
        "An error is the standard error that comes of a limited number of trials, and says "
        "nothing of how good the inputs are."
    )
    title, rows = run.in_units("Percentiles of every element"), run.table("elements")
    sheet, table = table_page(book, "Elements", title, about, rows, {"": run.cost_format})
    sheet.highlight(table.body, f'=${table.body.column(2).first_cell}="sum"', BOLD)
    for row, element in enumerate(run.simulation.plan.wbs.elements.values(), table.body.top + 1):
        indent = {"indent": min(len(element.ancestors) + 1, 8)}
        sheet.write(row, 1, element.name, styles.BODY | styles.LEFT | indent)
    sheet.set_widths(sheet.widths[1] + 3, left=1)


def write_reserve(book: Book, run: RiskRun) -> None:
    at, rows = label(run.confidence), run.table("reserve")
    about = (
        f"Each budget is what that line usually costs in the trials whose total is near its {at}, "
        f"so they add up to it. It is not the line's own {at}. Risks have lines of their own."
    )
    title = run.in_units(f"Reserve to reach {at}")
    sheet, table = table_page(book, "Reserve", title, about, rows, {"": run.cost_format})
    sheet.highlight(table.body, f'=${table.body.first_cell}=""', BOLD)
    largest = sorted(rows[1:-1], key=lambda row: -abs(row[3]))[:MOST_BARS]
    names, reserves = [row[1] or row[0] for row in largest], np.array([row[3] for row in largest])
    amount = run.in_units("Reserve")
    beside(
        sheet, table, bars(book, "The largest reserves", names, reserves, amount, run.cost_format)
    )


def write_tornado(book: Book, run: RiskRun) -> None:
    if not (swings := run.simulation.swings):
        return
    about = (
        "The total as one input moves from its P10 to its P90, or a risk happens at its median, "
        "with everything else at the point estimate. For a model, the input is its own error."
    )
    title, rows = run.in_units("Tornado"), run.table("tornado")
    sheet, table = table_page(book, "Tornado", title, about, rows, {"": run.cost_format})
    change, point = run.in_units("Change from the point estimate"), run.simulation.point_estimate
    chart = charts.tornado(book, swings[:MOST_BARS], point, change, run.cost_format)
    beside(sheet, table, chart, CHART_ROWS + 4)
