"""The charts that only a risk report has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pyengine.core import Floats
from pyengine.risk import Swing, percentiles
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book
from workbook_templates.writing.charts import DOT, SMALL_FONT, axis, data, new_chart

MAX_DOTS = 1_500
_MAX_TICKS = 8
_NO_MARKER = {"type": "none"}
_MARK_COLOURS = (styles.AMBER, "#2563EB", styles.SLATE)
_MISSED = "#B8BEC7"


def _fitted_axis(label: str, number_format: str, values: Floats) -> dict[str, Any]:
    """Return an axis that starts near the values, where a spreadsheet would start it at zero."""
    if not np.ptp(values):
        return axis(label, number_format)
    least_step = np.ptp(values) / _MAX_TICKS
    power = 10.0 ** np.floor(np.log10(least_step))
    step = power * next((size for size in (2, 5) if size * power >= least_step), 10)
    least = step * np.floor(values.min() / step)
    return axis(label, number_format, min=least, major_unit=step, crossing="min")


def _points(book: Book, name: str, x: Floats, y: Floats) -> dict[str, Any]:
    return {"name": name, "categories": data(book, x), "values": data(book, y)}


def _marker(colour: str, size: int) -> dict[str, Any]:
    return DOT | {"size": size, "fill": {"color": colour}, "border": {"color": colour}}


def s_curve(
    book: Book,
    title: str,
    trials: Floats,
    marks: Mapping[str, tuple[float, float]],
    label: str,
    number_format: str,
) -> Any:
    """Return a chart of the trials' CDF. `marks` are named points: an amount and its chance."""
    levels = np.arange(1, 200) / 200
    amounts = percentiles(trials, levels)
    chart = new_chart(book, title, "scatter", legend=True)
    line = {"marker": _NO_MARKER, "line": {"color": styles.GREEN, "width": 2.25}}
    chart.add_series(_points(book, "Simulated", amounts, levels) | line)
    for (name, (amount, chance)), colour in zip(marks.items(), _MARK_COLOURS, strict=False):
        point = _points(book, f"{name} ({chance:.0%})", np.array([amount]), np.array([chance]))
        chart.add_series(point | {"marker": _marker(colour, 9)})
    shown = np.append(amounts, [amount for amount, _ in marks.values()])
    chart.set_x_axis(_fitted_axis(label, number_format, shown))
    chart.set_y_axis(axis("Chance of this or less", "0%", min=0, max=1))
    return chart


def tornado(
    book: Book, swings: Sequence[Swing], point: float, label: str, number_format: str
) -> Any:
    """Return a tornado chart of the swings, as changes from the `point` estimate."""
    chart = new_chart(book, "What moves the total most", "bar", legend=True)
    names = data(book, [swing.name[:40] for swing in swings[::-1]])
    for name, colour, totals in (
        ("Input at P10", styles.GREEN, [swing.low for swing in swings[::-1]]),
        ("Input at P90, or risk happens", styles.AMBER, [swing.high for swing in swings[::-1]]),
    ):
        series = {"name": name, "categories": names, "values": data(book, np.array(totals) - point)}
        chart.add_series(series | {"fill": {"color": colour}, "overlap": 100, "gap": 50})
    chart.set_x_axis(axis(label, number_format))
    chart.set_y_axis(axis("", major_gridlines={"visible": False}, interval_unit=1))
    return chart


def joint(
    book: Book,
    trials: tuple[Floats, Floats],
    limits: tuple[float, float],
    frontier: tuple[Floats, Floats],
    frontier_name: str,
    axes: Sequence[tuple[str, str]],
) -> Any:
    """Return a scatter chart of the trials' finish and cost, with the joint confidence frontier.

    `trials`, `limits`, `frontier` and `axes` each give finish, then cost. An axis is a label and a
    number format.
    """
    chart = new_chart(book, "Cost and finish in each trial", "scatter")
    look = {"marker": _marker(styles.AMBER, 5), "line": {"color": styles.AMBER, "width": 2.25}}
    curve = _points(book, frontier_name, *frontier) | look
    chart.add_series(curve)
    finish, cost = (values[:MAX_DOTS] for values in trials)
    within = (finish <= limits[0]) & (cost <= limits[1])
    for name, chosen, colour in (
        ("Meets both", within, styles.GREEN),
        ("Misses one or both", ~within, _MISSED),
    ):
        if chosen.any():
            dots = _points(book, name, finish[chosen], cost[chosen])
            chart.add_series(dots | {"marker": _marker(colour, 3)})
    # Calc draws the first series on top, and Excel the last.
    chart.add_series(curve)
    chart.set_legend({"position": "bottom", "font": SMALL_FONT, "delete_series": [0]})
    chart.set_x_axis(_fitted_axis(*axes[0], finish))
    chart.set_y_axis(_fitted_axis(*axes[1], cost))
    return chart
