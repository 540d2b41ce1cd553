"""The sheets on time: when each task finishes, and cost and finish together."""

import numpy as np

from pyengine.risk import date_text, percentiles, read_date
from pyengine.table import DATE_FORMAT
from workbook_templates.risk.report import charts, pages
from workbook_templates.risk.report.pages import CHART_ROWS, MAX_BARS, place_beside, table_page
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing.book import Book
from workbook_templates.writing.charts import axis, bars, place
from workbook_templates.writing.styles import as_text


def write_schedule(book: Book, run: RiskRun) -> None:
    """Write the Schedule sheet, if there are tasks."""
    if not run.simulation.plan.schedule.tasks:
        return
    about = (
        "When each task finishes, counted from the start. Criticality is the share of trials in "
        "which it lies on the critical path."
    )
    simulation, finish = run.simulation, run.in_units("Finish", "Time unit")
    rows, printed = pages.main_percentiles_first(run.table("schedule"), run.confidence)
    sheet = book.add_sheet("Schedule")
    sheet.title(finish)
    table = pages.write_table(sheet, 3, rows, "", "", "0%", run.time_format, bold=[1])
    sheet.widen(2, 16)
    for column in range(3, printed):
        sheet.widen(column, 11)
    pages.write_about(sheet, table, about, printed)
    sheet.worksheet.print_area(0, 0, table.bottom + CHART_ROWS + 2, printed - 1)
    half = sheet.pixels_across(range(4)), sheet.pixels_across(range(4, printed))
    most = sorted(rows[2:], key=lambda row: -row[2])[:MAX_BARS]
    names, shares = [row[1] or row[0] for row in most], np.array([row[2] for row in most])
    share = "Share of trials on the critical path"
    chart = bars(book, "Criticality", names, shares, share, "0%")
    chart.set_x_axis(axis(share, "0%", min=0, max=1))
    place(sheet, chart, table.bottom + 2, 0, half[0] - 8, CHART_ROWS)
    times = {"Point finish": simulation.point_finish, "Deadline": run.deadline}
    marks = {n: (at, simulation.chance(deadline=at)) for n, at in times.items() if at is not None}
    title = "S-curve of finish"
    curve = charts.s_curve(book, title, simulation.finish, marks, finish, run.time_format)
    place(sheet, curve, table.bottom + 2, 4, half[1] - 8, CHART_ROWS)


def write_dates(book: Book, run: RiskRun) -> None:
    """Write the Finish dates sheet, if the schedule has a start date."""
    if run.simulation.plan.schedule.tasks and (start := run.settings["Start date"]):
        about = f"The day by which each task finishes, from a start on {date_text(start)}."
        header, *rows = run.table("finish dates")
        days = [[*row[:2], *map(read_date, row[2:])] for row in rows]
        title = "Finish dates"
        table_page(book, title, title, about, [header, *days], DATE_FORMAT, bold=[1])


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
    limits = run.deadline, run.settings["Budget"]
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
