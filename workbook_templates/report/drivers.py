"""The Drivers sheet: importance, driver selection and effect curves."""

from typing import Any

import numpy as np

from pyengine.core import Floats
from pyengine.evidence import MOST_EVIDENCE_ROWS, DriverColumn, readable
from pyengine.selection import SELECT_DRIVERS, STEPS
from pyengine.table import DATE_FORMAT, Cell, cell_text, join_names
from workbook_templates.report.flow import FIGURE, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, charts, styles

MOST_CHARTED, MOST_CURVES = 15, 20


def value_format(column: DriverColumn, values: list[Cell]) -> str:
    """Return the number format for a driver's values."""
    if column.kind == "number":
        return styles.driver_format([value for value in values if isinstance(value, float)])
    return DATE_FORMAT if column.kind == "date" else TEXT


def value_axis(driver: str, number_format: str, values: Floats) -> dict[str, Any]:
    """Return a chart's axis for a number or a date."""
    return charts.amount_axis(driver, number_format if number_format == DATE_FORMAT else "", values)


def value_labels(column: DriverColumn, values: list[Cell]) -> list[str]:
    """Return chart labels for a driver's values, to four digits or enough to tell them apart."""
    cells = [readable(column, value) for value in values]
    for digits in range(4, 16):
        labels = [cell_text(float(f"{c:.{digits}g}") if isinstance(c, float) else c) for c in cells]
        if len(set(labels)) == len(set(cells)):
            break
    return labels


def write_drivers(book: Book, run: Run) -> None:
    """Add the Drivers sheet, if the model has any drivers."""
    if not run.model.schema.drivers:
        return
    selected = run.model.options[SELECT_DRIVERS.name]
    widths = (24, 17, *[10] * 5) if selected else (28, 17, 11, 11)
    flow = Flow(book, "Drivers", f"What drives {run.target}", widths, 420)
    ranked = sorted({driver.column for driver in run.model.schema.drivers})
    with flow.part("Importance"):
        ranked = _importance(flow, run)
    if selected:
        with flow.part("Driver selection"):
            kept = _selection(flow, run)
            ranked = [name for name in ranked if name in kept]
    flow.banner("Effect curves")
    flow.say(
        "The average estimate of past projects, were they all given each value. A curve shows what "
        "the model does, not what would cause a change."
    )
    if len(ranked) > MOST_CURVES:
        flow.say(f"These are the {MOST_CURVES} most important; COST_EFFECT gives any other.")
    for driver in ranked[:MOST_CURVES]:
        with flow.part(driver):
            _effect(flow, run, driver)


def _importance(flow: Flow, run: Run) -> list[str]:
    found = run.model.evidence.importance()
    flow.say(
        "How much the squared error on held-out projects rises when a driver is shuffled: 100% "
        "means that it doubles. Drivers that say the same thing share their importance."
    )
    if run.model.rows_used > MOST_EVIDENCE_ROWS:
        flow.say(f"It is measured on a sample of {MOST_EVIDENCE_ROWS:,}.")
    flow.table(found.cells(), [TEXT, "#,##0%", "#,##0%", ""])
    top = slice(MOST_CHARTED)
    title, label = "Importance, give or take a standard error", "Rise in held-out squared error"
    figures = found.columns[top], found.rise[top]
    flow.chart(charts.bars(flow.book, title, *figures, label, "0%", found.standard_error[top]), 19)
    return found.columns


def _selection(flow: Flow, run: Run) -> list[str]:
    found = run.model.evidence.selection()
    steps, book = found.steps, flow.book
    flow.say(
        f"Kept {len(found.kept)} of {len(found.columns)}: {join_names(found.kept, 20)}. Threshold "
        "drops drivers no more important than chance. Interpretation takes the fewest, from the "
        "top, that do about as well as any number. Prediction drops those that add nothing to the "
        "ones kept above them. Figures are shares of the target's variance. Every held-out figure "
        "in this report repeats the selection without the projects that it scores."
    )
    flow.table(found.cells(), [TEXT, TEXT, FIGURE])
    rank = np.arange(1.0, len(found.columns) + 1)
    by_rank = charts.axis("Rank of the driver", "0", min=0)
    kept = np.flatnonzero(steps.passed == STEPS)
    series = {
        "Importance": (rank, steps.importance),
        "Kept": (rank[kept], steps.importance[kept]),
    }
    threshold = {"Threshold": (rank[[0, -1]], np.full(2, steps.threshold))}
    label = charts.axis("Importance", "0.00")
    flow.chart(
        charts.lines(book, "Step 1: threshold", series, by_rank, label, threshold, dots="Kept")
    )
    series = {
        "With all drivers above": (rank[: len(steps.nested_error)], steps.nested_error),
        "Kept": (rank[kept], steps.stepwise_error[kept]),
    }
    label = charts.axis("Out-of-bag error", "0.00")
    flow.chart(charts.lines(book, "Steps 2 and 3", series, by_rank, label, dots="Kept"))
    return found.kept


def _effect(flow: Flow, run: Run, driver: str) -> None:
    found = run.model.evidence.effect(driver)
    title, amount = f"Effect of {driver}", f"Average {run.target}"
    shown = value_format(found.column, found.values)
    flow.table(found.cells(), [shown, run.number_format])
    if shown == TEXT:
        names = value_labels(found.column, found.values)
        chart = charts.bars(flow.book, title, names, found.estimate, amount, run.number_format)
    else:
        values = np.array(found.values, dtype=float)
        x_axis = value_axis(driver, shown, values)
        y_axis = charts.amount_axis(amount, run.number_format, found.estimate)
        if "log_base" not in y_axis:
            y_axis |= charts.from_zero(found.estimate)
        chart = charts.lines(flow.book, title, {amount: (values, found.estimate)}, x_axis, y_axis)
    flow.chart(chart, 13 if len(found.values) > 4 else 10)
