"""The sheets that let a reviewer retrace a run: correlations, models and trials."""

from heapq import nlargest
from typing import Any

import numpy as np

from pyengine import Model
from pyengine.evidence import equation_text
from pyengine.production import ProductionCurve
from pyengine.risk import MAX_CORRELATED, TrialColumn, trial_columns
from pyengine.table import (
    join_names,
    pluralise,
)
from workbook_templates.risk.report.pages import table_page
from workbook_templates.risk.running import RiskRun
from workbook_templates.risk.settings import EXPORT
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book
from workbook_templates.writing.columns import TableColumn

MAX_PAIRS = 2_000
PRINTED_TRIALS = 30  # all of them would take hundreds of pages


def write_correlation(book: Book, run: RiskRun) -> None:
    """Write the Correlation sheet, if two or more lines are uncertain."""
    if len(rows := run.table("correlation")) == 1:
        return
    about = (
        "Achieved is between the draws: a range, a factor, a rate or a model's own error. Between "
        "results is after drivers, factors and time have acted, and before risks."
    )
    if len(run.simulation.plan.correlated) > MAX_CORRELATED:
        about += f" Only the first {MAX_CORRELATED} lines are compared."
    if len(rows) > MAX_PAIRS + 1:
        about += f" These are the {MAX_PAIRS:,} pairs that are furthest from what was asked for."
        rows[1:] = nlargest(MAX_PAIRS, rows[1:], key=_correlation_gap)
    lines = run.simulation.plan.lines
    for pair in rows[1:]:
        pair[:2] = (lines[code].label for code in pair[:2])
    sheet, _ = table_page(book, "Correlation", "Rank correlations", about, rows, "0.00")
    sheet.worksheet.set_portrait()


def _correlation_gap(pair: list[Any]) -> float:
    _, _, requested, achieved, _ = pair
    return np.inf if isinstance(requested, str) else abs(achieved - requested)


def write_models(book: Book, run: RiskRun) -> None:
    """Write the Models sheet: each model's equation or method, its fit, and how it was read."""
    if not run.models:
        return
    rows = []
    for name, model in run.models.items():
        findings = (
            _curve_findings(model) if isinstance(model, ProductionCurve) else _findings(model)
        )
        rows += [(name, *finding) for finding in findings]
    widths = {"Model": 20, "Topic": 12, "Where": 26, "Finding": 84}
    columns = [
        TableColumn(heading, cells, styles.PROSE, widths[heading])
        for heading, *cells in zip(widths, *rows, strict=True)
    ]
    book.add_sheet("Models").page("The models, and how each history was read", columns)


def coverage(model: Model) -> float:
    """Return the share of held-out past projects that fell between their P10 and P90."""
    return float(np.mean(model.held_out(0.8).sides == 0))  # a refused estimate is not covered


def _findings(model: Model) -> list[tuple[str, str, str]]:
    target, method = model.schema.target, model.unwrapped.method
    fit = (
        f"{model.method} on {model.rows_used:,} past projects. Held out, {coverage(model):.0%} of "
        "them fell between their P10 and P90."
    )
    equation = equation_text(model)
    drivers = join_names([encoder.name for encoder in model.schema.encoders], 30) or "none"
    return [
        ("Equation", target, equation) if equation else ("Method", method.name, method.summary),
        ("Drivers", target, drivers),
        ("Fit", target, fit),
        *(("Fit", target, finding) for finding in model.findings()),
        *((each.topic, each.where, each.what) for each in model.history.findings()),
    ]


def _curve_findings(curve: ProductionCurve) -> list[tuple[str, str, str]]:
    equation = (
        f"Under {curve.theory} theory, the first unit costs {curve.first_unit:,.6g}, the learning "
        f"slope is {curve.learning_slope:.1%} and the rate slope is {curve.rate_slope:.1%}."
    )
    fit = f"A production curve on {pluralise(len(curve.fitted_lots), 'past lot')}."
    return [("Equation", "Lot cost", equation), ("Fit", "Lot cost", fit)]


def write_trials(book: Book, run: RiskRun) -> None:
    """Write the Trials sheet: the totals or, if Export asks, every line."""
    every_line = run.settings["Export"] != EXPORT.default
    numbers = range(1, len(run.simulation.total) + 1)
    exported = [each for each in trial_columns(run.simulation) if every_line or each.is_total]
    columns = [TableColumn("Trial", list(numbers), styles.RIGHT | styles.number("0"), 16)]
    columns += [_trial_column(run, column) for column in exported]
    sheet = book.add_sheet("Trials")
    area = sheet.table(0, 0, columns, styles.TEXT)
    sheet.print_only(PRINTED_TRIALS + 1, area.width, f"first {PRINTED_TRIALS} trials")
    sheet.freeze_header(0)


def _trial_column(run: RiskRun, column: TrialColumn) -> TableColumn:
    setting, shown_as = ("Time unit", "0.00") if column.unit == "time" else ("Cost unit", "")
    name = run.in_units(column.name, setting) if column.is_total else column.name
    if column.name.startswith("Then-year") and column.is_total:
        name = run.in_money("Total", True)
    style = styles.RIGHT | styles.number(shown_as or run.cost_format)
    return TableColumn(name, column.values.tolist(), style, 16)
