"""A table and a waterfall chart that lead, step by step, from an earlier figure to a new one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workbook_templates.report.flow import PROSE, TEXT, Flow
from workbook_templates.writing import Book, charts, styles

_SMALL_CHANGE = 0.25  # of the figure: steps within this would be slivers on an axis from zero


class Step(NamedTuple):
    """One cause of a change: its name, how much it adds, and what changed."""

    name: str
    amount: float
    what: str = ""


def write_reconciliation(
    book: Book,
    title: str,
    about: Sequence[str],
    start: Step,
    steps: Sequence[Step],
    number_format: str,
    label: str,
) -> Flow:
    """Add the Changes sheet, and return it so that the caller can add more below.

    `about` are paragraphs to go first, `start` is the earlier figure, and `label` says what the
    amounts are. The new figure is `start` plus the steps.
    """
    flow = Flow(book, "Changes", title, (24, *[13] * 7, 34), portrait=False)
    for paragraph in about:
        flow.say(paragraph, styles.WRAPPED)
    levels = np.cumsum([start.amount, *(step.amount for step in steps)]).tolist()
    rows: list[list[Any]] = [
        ["Step", "Change", "Running total", "What changed"],
        [start.name, None, start.amount, start.what],
        *([*step[:2], level, step.what] for step, level in zip(steps, levels[1:], strict=True)),
        ["Now", levels[-1] - levels[0], levels[-1], "Change is the sum of the steps above."],
    ]
    formats = [TEXT, number_format, number_format, PROSE]
    with flow.part(label):
        table = flow.table(rows, formats)
        for row in (1, len(rows) - 1):
            flow.emphasise(table.top + row, rows[row], formats)
        if np.isfinite(levels).all():
            names = [row[0] for row in rows[1:]]
            flow.chart(_waterfall(book, names, levels, label, number_format), 15)
    return flow


def _waterfall(
    book: Book, names: list[str], levels: list[float], label: str, number_format: str
) -> Any:
    """Stacked columns on an invisible base. A bar that crosses zero is drawn in two parts."""
    begin, end = np.array([0, *levels[:-1], 0]), np.array([*levels, levels[-1]])
    low, high = np.minimum(begin, end), np.maximum(begin, end)
    colours = [styles.SLATE, *np.where(end > begin, styles.AMBER, styles.GREEN)[1:-1], styles.SLATE]
    chart = book.workbook.add_chart({"type": "column", "subtype": "stacked"})
    font = {"size": 12, "color": styles.GREEN}
    chart.set_title({"name": "From the earlier figure to the new one", "name_font": font})
    chart.set_legend({"none": True})
    chart.set_chartarea({"border": {"color": styles.RULE}})
    common = {"categories": charts.data(book, names), "gap": 40}
    base = charts.data(book, np.clip(0, low, high))
    chart.add_series(common | {"name": "Base", "values": base, "fill": {"none": True}})
    points = [{"fill": {"color": str(colour)}} for colour in colours]
    for name, part in (
        ("Above zero", np.maximum(high, 0) - np.maximum(low, 0)),
        ("Below zero", np.minimum(low, 0) - np.minimum(high, 0)),
    ):
        values = charts.data(book, part)
        chart.add_series(common | {"name": name, "values": values, "points": points})
    limits, spread = charts.from_zero(np.array(levels)), float(np.ptp(levels))
    if 0 < spread < _SMALL_CHANGE * min(levels):
        unit = 10 ** np.floor(np.log10(spread))
        limits = {"min": float(unit * np.floor((min(levels) - spread) / unit))}
        label += " (axis not from 0)"
    chart.set_x_axis(charts.axis("", major_gridlines={"visible": False}))
    chart.set_y_axis(charts.axis(label, number_format, **limits))
    return chart
