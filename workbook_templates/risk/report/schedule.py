"""The sheets on time: when each task finishes, and cost and finish together."""

import numpy as np

from pyengine.risk import percentiles, shown_levels
from workbook_templates.risk.report import charts
from workbook_templates.risk.report.pages import CHART_ROWS, MAX_BARS, place_beside, table_page
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing.book import Book
from workbook_templates.writing.charts import axis, bars, place
from workbook_templates.writing.styles import as_text

_HALF_WIDTH = 520  # two such charts fit under the schedule


def write_schedule(book: Book, run: RiskRun) -> None:
    """Write the Schedule sheet, if there are tasks."""
    if not run.simulation.plan.schedule.tasks:
        return
    about = (
        "When each task finishes, counted from the start. Criticality is the share of trials in "
        "which it lies on the critical path."
    )
    simulation, rows = run.simulation, run.table("schedule")
    finish, errors = run.in_units("Finish", "Time unit"), len(shown_levels(run.confidence))
    formats = "", "", "0%", run.time_format
    sheet, table = table_page(
        book, "Schedule", finish, about, rows, *formats, bold=[1], unprinted=errors
    )
    sheet.worksheet.print_area(0, 0, table.bottom + CHART_ROWS + 2, table.width - errors - 1)
    most = sorted(rows[2:], key=lambda row: -row[2])[:MAX_BARS]
    names, shares = [row[1] or row[0] for row in most], np.array([row[2] for row in most])
    share = "Share of trials on the critical path"
    chart = bars(book, "Criticality", names, shares, share, "0%")
    chart.set_x_axis(axis(share, "0%", min=0, max=1))
    place(sheet, chart, table.bottom + 2, 0, _HALF_WIDTH, CHART_ROWS)
    times = {"Point finish": simulation.point_finish, "Deadline": run.settings["Deadline"]}
    marks = {n: (at, simulation.chance(deadline=at)) for n, at in times.items() if at is not None}
    title = "S-curve of finish"
    curve = charts.s_curve(book, title, simulation.finish, marks, finish, run.time_format)
    place(sheet, curve, table.bottom + 2, 7, _HALF_WIDTH, CHART_ROWS)


def write_joint(book: Book, run: RiskRun) -> None:
    """Write the Joint confidence sheet, if there are tasks."""
    if not run.simulation.plan.schedule.tasks:
        return
    simulation, percent = run.simulation, f"{100 * run.confidence:g}%"
    finish, cost = run.in_units("Finish", "Time unit"), run.in_units("Total cost")
    frontier = simulation.frontier(run.confidence)
    rows = [[finish, cost], *np.transpose(frontier).tolist()]
    title = f"The {percent} joint confidence frontier"
    formats = run.time_format, run.cost_format
    sheet, table = table_page(book, "Joint confidence", title, "", rows, *formats)
    trials = simulation.finish, simulation.total
    limits = run.settings["Deadline"], run.settings["Budget"]
    deadline, budget = (
        float(percentiles(outcomes, run.confidence)) if limit is None else limit
        for outcomes, limit in zip(trials, limits, strict=True)
    )
    axes = [(finish, run.time_format), (cost, run.cost_format)]
    chart = charts.joint(book, trials, (deadline, budget), frontier, f"{percent} frontier", axes)
    place_beside(sheet, table, chart, CHART_ROWS + 4)
    about = (
        f"For each pair listed, {percent} of trials meet both finish and cost. Green trials "
        f"meet a cost of {as_text(budget, run.cost_format)} and a finish of "
        f"{as_text(deadline, run.time_format)}, as {simulation.chance(budget, deadline):.1%} of "
        "all trials do."
    )
    sheet.paragraph(1, range(table.width + 1, table.width + 2), about)
