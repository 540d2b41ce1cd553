"""The Total sheet: the distribution of the projects' sum, and the effect of common shocks."""

from typing import Any

import numpy as np

from pyengine.prediction import Total
from pyengine.table import pluralise
from workbook_templates.report.flow import PERCENT, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, charts, styles

CORRELATIONS = (0.1, 0.3, 0.5)
_LISTED = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_CURVE = np.linspace(0.02, 0.98, 25)


def write_total(book: Book, run: Run) -> None:
    """Add the Total sheet, if there are amounts to add up."""
    if not (total := run.total):
        return
    flow = Flow(book, "Total", f"Total {run.target}", (22, *[13] * 4), 420)
    if isinstance(total, str):
        flow.say(total, styles.CAUTION)
        return
    with flow.part(f"The sum of {pluralise(len(run.entered), 'project')}"):
        flow.say(
            "Each counts times its quantity. "
            * (run.quantities is not None)
            + "To have an 80% chance of staying within a budget, set it at P80. The projects share "
            "the model's own error, and any group's effect. The rest of each error is independent."
        )
        _percentiles(flow, run, total)
    if len(run.entered) > 1:
        with flow.part("If the projects also share shocks that the history lacks"):
            flow.say(
                "A market or a supplier that moves every project at once widens the total and "
                "leaves its mean alone. The last column tests the P80 above against each."
            )
            _correlations(flow, run, total)


def _percentiles(flow: Flow, run: Run, total: Total) -> None:
    levels = sorted({round(level, 9) for level in (*_LISTED, *run.levels)})
    rows: list[list[Any]] = [["Figure", "Total", "Chance of no more"]]
    rows.append(["Mean", total.mean, total.chance(total.mean)])
    if run.quantities is None:
        plain_sum = float(run.estimates.estimate[run.entered].sum())
        rows.append(["Sum of the estimates", plain_sum, total.chance(plain_sum)])
    rows += [[f"P{100 * level:g}", total.percentile(level), level] for level in levels]
    flow.table(rows, [TEXT, run.total_format, PERCENT])
    amounts = np.array([total.percentile(level) for level in _CURVE])
    series, budget = {"Total": (amounts, _CURVE)}, total.percentile(0.8)
    guide = {"P80": (np.array([amounts[0], budget, budget]), np.array([0.8, 0.8, 0]))}
    x_axis = charts.axis(f"Total {run.target}", run.total_format)
    y_axis = charts.axis("Chance of no more", PERCENT, min=0, max=1, crossing="min")
    title = "S-curve of the total"
    flow.chart(charts.lines(flow.book, title, series, x_axis, y_axis, guide), 18)


def _correlations(flow: Flow, run: Run, total: Total) -> None:
    rows: list[list[Any]] = [["Further correlation", "P50", "P80", "P95", "Chance within that P80"]]
    for correlation in (0, *CORRELATIONS):
        found = run.total_with(correlation) if correlation else total
        figures = map(found.percentile, (0.5, 0.8, 0.95))
        rows.append([f"{correlation or 'None'}", *figures, found.chance(total.percentile(0.8))])
    flow.table(rows, [TEXT, *[run.total_format] * 3, PERCENT])
