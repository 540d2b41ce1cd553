"""The sheets on cost: the budget, each element, the reserve and the tornado."""

from typing import Any

import numpy as np

from pyengine.risk import date_text, percentile_label
from workbook_templates.risk.report import charts, pages
from workbook_templates.risk.report.pages import BOLD, CHART_ROWS, CHART_WIDTH, MAX_BARS, table_page
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book, SheetWriter
from workbook_templates.writing.charts import bars, place

_NOTES_ON_TOP = 3  # more would push the budget out of sight
_HALF_HEIGHT = 16  # rows for each of two charts


def write_budget(book: Book, run: RiskRun) -> None:
    """Write the Budget sheet: the notes, the headline results, the S-curve and a histogram."""
    sheet, notes = book.add_sheet("Budget"), run.simulation.notes
    sheet.set_widths(52, 14, 2, 90)
    sheet.title(run.in_units("The budget"))
    about = (
        "The point estimate takes most likely values and each model's estimate, with no open risk "
        f"happening. The rank correlation is {run.settings['Correlation']:g}, where no matrix or "
        "model gives another."
    )
    sheet.paragraph(1, range(4), f"{run.settings['About'] or ''} {about}".strip())
    above, below = list(notes[:_NOTES_ON_TOP]), notes[_NOTES_ON_TOP:]
    if below:
        above.append("There are more notes below.")
    top, height = len(above) + 3, max(2 * _HALF_HEIGHT, len(run.summary) + 1)
    for row, note in [*enumerate(above, 2), *enumerate(below, top + height + 1)]:
        sheet.paragraph(row, range(4), note, styles.CAUTION)
    _write_summary(sheet, top, run)
    place(sheet, s_curve(book, run), top, 3, CHART_WIDTH - 10, _HALF_HEIGHT)
    if np.ptp(total := run.simulation.total):
        budget, at = run.simulation.percentile(run.confidence), percentile_label(run.confidence)
        chart = charts.histogram(
            book, total, budget, at, run.in_units("Total cost"), run.cost_format
        )
        place(sheet, chart, top + _HALF_HEIGHT, 3, CHART_WIDTH - 10, _HALF_HEIGHT)


def _write_summary(sheet: SheetWriter, top: int, run: RiskRun) -> None:
    sheet.write(top, 0, "Result", styles.HEADER | styles.LEFT)
    sheet.write(top, 1, "Value", styles.HEADER | styles.RIGHT)
    for row, line in enumerate(run.summary, top + 1):
        style = styles.RESULT | BOLD if line.is_budget else styles.BODY
        name = run.in_units(line.label, "Time unit") if line.unit == "time" else line.label
        sheet.write(row, 0, name, style | styles.LEFT)
        number_format = styles.number(run.number_format(line.unit))
        sheet.write(row, 1, line.value, style | styles.RIGHT | number_format)


def s_curve(book: Book, run: RiskRun) -> Any:
    """Return the S-curve of cost, marked with the point estimate and the budgets."""
    simulation = run.simulation
    amounts = {
        "Point estimate": simulation.point_estimate,
        percentile_label(run.confidence): simulation.percentile(run.confidence),
        "Budget": run.settings["Budget"],
    }
    marks = {name: (at, simulation.chance(at)) for name, at in amounts.items() if at is not None}
    cost = run.in_units("Total cost")
    return charts.s_curve(book, "S-curve of cost", simulation.total, marks, cost, run.cost_format)


def write_elements(book: Book, run: RiskRun) -> None:
    """Write the Elements sheet: the percentiles of every element."""
    about = (
        "Each element includes its risks. Points, reserves and means add up; percentiles do not. "
        "To the right, and not printed, are its basis, more percentiles, and the standard errors "
        "that come of a limited number of trials. Those say nothing of the inputs."
    )
    rows, printed = pages.main_percentiles_first(run.table("elements"), run.confidence)
    sheet = book.add_sheet("Elements")
    sheet.title(run.in_units("Percentiles of every element"))
    table = pages.write_wbs_table(sheet, 3, rows, run)
    pages.write_about(sheet, table, about, printed)
    sheet.worksheet.print_area(0, 0, table.bottom, printed - 1)


def write_completion(book: Book, run: RiskRun) -> None:
    """Write the Completion sheet, if any money has been spent."""
    if not run.simulation.plan.spent[""]:
        return
    at, date = percentile_label(run.confidence), run.settings["Status date"]
    status = date_text(date) if date else "date"
    about = (
        f"The estimate at completion (EAC) is the actual cost to {status}, "
        f"as it was paid, plus the cost to go. Each element includes its risks. Its {at} EAC is "
        f"its share of the total's {at}, so the columns add up."
    )
    sheet = book.add_sheet("Completion")
    sheet.title(run.in_units("Estimate at completion"))
    table = pages.write_wbs_table(sheet, 3, run.table("completion"), run)
    pages.write_about(sheet, table, about, table.width)


def write_reserve(book: Book, run: RiskRun) -> None:
    """Write the Reserve sheet: the reserve allocated to each leaf and risk."""
    at, rows = percentile_label(run.confidence), run.table("reserve")
    about = (
        f"Each budget is what that line usually costs in the trials whose total is near its {at}, "
        f"so they add up to it. It is not the line's own {at}. Risks have lines of their own."
    )
    title, last = run.in_units(f"Reserve to reach {at}"), [len(rows) - 1]
    sheet, table = table_page(book, "Reserve", title, about, rows, run.cost_format, bold=last)
    largest = sorted(rows[1:-1], key=lambda row: -abs(row[3]))[:MAX_BARS]
    names, reserves = [row[1] or row[0] for row in largest], np.array([row[3] for row in largest])
    amount = run.in_units("Reserve")
    chart = bars(book, "The largest reserves", names, reserves, amount, run.cost_format)
    pages.place_beside(sheet, table, chart)


def write_tornado(book: Book, run: RiskRun) -> None:
    """Write the Tornado sheet, if anything is uncertain."""
    if not (swings := run.simulation.swings):
        return
    about = (
        "The total as one input moves from its P10 to its P90, or a risk happens at its median, "
        "with everything else at the point estimate. For a model, the input is its own error."
    )
    title, rows = run.in_units("Tornado"), run.table("tornado")
    sheet, table = table_page(book, "Tornado", title, about, rows, run.cost_format)
    change, point = run.in_units("Change from the point estimate"), run.simulation.point_estimate
    chart = charts.tornado(book, swings[:MAX_BARS], point, change, run.cost_format)
    pages.place_beside(sheet, table, chart, CHART_ROWS + 4)
