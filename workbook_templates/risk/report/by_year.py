"""The sheets on money by fiscal year: the project's spending and funding, and each element's."""

from typing import Any

import numpy as np

from pyengine.risk import Rows, percentile_label
from workbook_templates.risk.report import charts, pages
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book
from workbook_templates.writing.charts import place

CHANCE, CHANCE_FORMAT = "Chance that funding suffices", "0%"
_CHART_ROWS, _PAGE_ROWS = 16, 32


def annual_columns(run: RiskRun) -> dict[str, Any]:
    """Return the project's figures for each year, with any funding, by heading.

    The last years are left out if only a rare trial reaches them.
    """
    header, *rows = run.table("annual")
    funds = run.table("funding")[1:] if run.simulation.plan.inputs.funding else []
    budgets = run.simulation.plan.inputs.funding
    while len(rows) > 1 and rows[-1][0] not in budgets and _adds_nothing(rows, run):
        rows.pop()
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    if by_year := {row[0]: row for row in funds}:
        for name, place_in_row in (("Funding", 1), ("Cumulative funding", 2), (CHANCE, -1)):
            columns[name] = [by_year[year][place_in_row] for year in columns["Year"]]
    return columns


def _adds_nothing(rows: Rows, run: RiskRun) -> bool:
    """Return whether every figure for the last year is, as shown, the same as without it."""
    *_, (_, _, _, *before), (_, point, budget, *after) = rows
    changes = [point, budget, *np.subtract(after, before)]
    return all(run.as_text(abs(change)) == run.as_text(0) for change in changes)


def write_annual(book: Book, run: RiskRun) -> None:
    """Write the By year sheet, if the plan is phased."""
    if not run.simulation.is_phased:
        return
    at, columns = percentile_label(run.confidence), annual_columns(run)
    about = (
        f"The {at} budget is what each year usually takes in the trials whose total is near its "
        f"{at}, so the years add up to it. A cumulative percentile is of all spending up to that "
        "year's end. Funding that is not spent carries over."
    )
    label, years = run.in_money("Cost", True), columns["Year"]
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    formats = ["0", *(CHANCE_FORMAT if name == CHANCE else run.cost_format for name in rows[0][1:])]
    sheet = book.add_sheet("By year")
    sheet.title(run.in_money("Spending by fiscal year", True))
    sheet.set_widths(*[max(13, 150 // len(columns))] * len(columns))
    table = pages.write_table(sheet, 3, rows, *formats)
    pages.write_about(sheet, table, about, table.width)
    each_year = {
        name: columns[name] for name in ("Point", f"{at} budget", "Funding") if name in columns
    }
    lines = {
        name.capitalize(): columns[heading]
        for name in ("point", at, "funding")
        if (heading := f"Cumulative {name}") in columns
    }
    band = np.array(columns["Cumulative P10"]), np.array(columns["Cumulative P90"])
    half = table.width // 2
    for chart, across in (
        (charts.annual(book, years, each_year, label, run.cost_format), range(half)),
        (
            charts.cumulative(book, years, band, lines, label, run.cost_format),
            range(half, table.width),
        ),
    ):
        place(
            sheet, chart, table.bottom + 2, across[0], sheet.pixels_across(across) - 8, _CHART_ROWS
        )


def write_phasing(book: Book, run: RiskRun) -> None:
    """Write the Phasing sheet, if the plan is phased: the WBS by year, in each money."""
    if not run.simulation.is_phased:
        return
    at, sheet, top = percentile_label(run.confidence), book.add_sheet("Phasing"), 3
    sheet.title("The WBS by fiscal year")
    page_tops, width = [0], 0
    for then_year in (True, False) if run.simulation.has_index else (False,):
        for name, result in ((f"{at} budget", "phasing"), ("Point estimate", "point phasing")):
            rows = run.table("then-year " * then_year + result)
            if top + len(rows) - page_tops[-1] > _PAGE_ROWS and top > 3:
                page_tops.append(top)
            sheet.write(top, 0, run.in_money(name, then_year), styles.HEADING)
            table = pages.write_wbs_table(sheet, top + 1, rows, run)
            top, width = table.bottom + 2, max(width, table.width)
    about = (
        f"Each element includes its risks. A {at} table shares out the {at} of the total in that "
        "money, so it adds up both ways. Money spent already is shown as it was paid, spread over "
        "the part of each profile that has passed."
    )
    sheet.paragraph(1, range(width), about)
    sheet.worksheet.set_h_pagebreaks(page_tops[1:])
    sheet.worksheet.freeze_panes(0, 2)
