"""The sheets that let a reviewer retrace a run: correlations, models, inputs and trials."""

from heapq import nlargest
from itertools import zip_longest
from typing import Any

import numpy as np

from pyengine.core import Floats
from pyengine.risk import MOST_CORRELATED, trial_columns
from pyengine.table import cell_text, is_blank
from workbook_templates.risk.layout import EXPORT
from workbook_templates.risk.report.pages import table_page
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book
from workbook_templates.writing.columns import TableColumn

MOST_PAIRS = 2_000
PRINTED_TRIALS = 30  # all of them would take hundreds of pages


def write_correlation(book: Book, run: RiskRun) -> None:
    if len(rows := run.table("correlation")) == 1:
        return
    about = (
        "Achieved is between the draws: a range, a factor, a rate or a model's own error. Between "
        "results is after drivers, factors and time have acted, and before risks."
    )
    if len(run.simulation.plan.correlated) > MOST_CORRELATED:
        about += f" Only the first {MOST_CORRELATED} lines are compared."
    if len(rows) > MOST_PAIRS + 1:
        about += f" These are the {MOST_PAIRS:,} pairs that are furthest from what was asked for."
        rows[1:] = nlargest(MOST_PAIRS, rows[1:], key=_miss)
    lines = run.simulation.plan.lines
    for pair in rows[1:]:
        pair[:2] = (lines[code].label for code in pair[:2])
    sheet, _ = table_page(book, "Correlation", "Rank correlations", about, rows, {"": "0.00"})
    sheet.worksheet.set_portrait()


def _miss(pair: list[Any]) -> float:
    _, _, asked, achieved, _ = pair
    return np.inf if isinstance(asked, str) else abs(achieved - asked)


def write_models(book: Book, run: RiskRun) -> None:
    if not run.models:
        return
    rows = []
    for name, model in run.models.items():
        held = np.mean(model.held_out(0.8).sides == 0)
        fit = (
            f"{model.method} on {model.rows_used:,} past projects. Held out, {held:.0%} of them "
            "fell between their P10 and P90."
        )
        rows.append((name, "Fit", model.schema.target, fit))
        rows += [(name, each.topic, each.where, each.what) for each in model.history.findings()]
    widths = {"Model": 20, "Topic": 12, "Where": 26, "Finding": 84}
    columns = [
        TableColumn(heading, cells, styles.PROSE, widths[heading])
        for heading, *cells in zip(widths, *rows, strict=True)
    ]
    book.add_sheet("Models").page("How each history was read", columns)


def write_inputs(book: Book, run: RiskRun) -> None:
    """The filled rows and columns of each table, so that the report stands on its own."""
    sheet, top = book.add_sheet("Inputs"), 2
    sheet.title("The inputs of this run")
    for name, cells in run.inputs.items():
        rows = [row for row in cells.rows if not all(map(is_blank, row))]
        columns = [
            TableColumn(cell_text(heading), values, styles.LEFT)
            for heading, *values in zip_longest(*rows)
            if not all(map(is_blank, values))
        ]
        if columns:
            sheet.write(top, 0, name, styles.HEADING)
            top = sheet.table(top + 1, 0, columns).bottom + 2


def write_trials(book: Book, run: RiskRun) -> None:
    columns = trial_columns(run.simulation)
    if run.settings["Export"] == EXPORT.default:
        columns = columns[: 3 if run.simulation.plan.schedule.tasks else 2]
    sheet = book.add_sheet("Trials")
    area = sheet.table(0, 0, [_trial_column(run, *column) for column in columns], styles.TEXT)
    sheet.print_only(PRINTED_TRIALS + 1, area.width, f"first {PRINTED_TRIALS} trials")
    sheet.freeze_header(0)


def _trial_column(run: RiskRun, name: str, values: Floats) -> TableColumn:
    shown_as = {"Trial": "0", "Finish": "0.00"}.get(name.split()[0], run.cost_format)
    if name in ("Total", "Finish"):
        name = run.in_units(name, "Time unit" if name == "Finish" else "Cost unit")
    return TableColumn(name, values.tolist(), styles.RIGHT | styles.number(shown_as), 16)
