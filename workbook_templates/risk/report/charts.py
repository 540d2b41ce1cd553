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
_BINS = 25
_MISSED, _BLUE, _BAND = "#B8BEC7", "#2563EB", "#CFE3D9"
_MARKS = ((styles.SLATE, "round_dot"), (styles.AMBER, "solid"), (_BLUE, "dash"))
_CUMULATIVE_LINES = (
    (styles.SLATE, 1.25, "round_dot"),
    (styles.GREEN, 2.25, "solid"),
    (_BLUE, 1.5, "dash"),
)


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


def _line(colour: str, width: float, dash: str = "solid") -> dict[str, Any]:
    return {"marker": _NO_MARKER, "line": {"color": colour, "width": width, "dash_type": dash}}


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
    """Return a chart of the trials' CDF. `marks` are named points: an amount and its chance.

    Each is drawn as lines to the two axes, since markers would hide each other when close.
    """
    levels = np.arange(1, 200) / 200
    amounts = percentiles(trials, levels)
    shown = np.append(amounts, [amount for amount, _ in marks.values()])
    x_axis = _fitted_axis(label, number_format, shown)
    chart = new_chart(book, title, "scatter", legend=True)
    chart.add_series(_points(book, "Simulated", amounts, levels) | _line(styles.GREEN, 2.25))
    for (name, (amount, chance)), (colour, dash) in zip(marks.items(), _MARKS, strict=False):
        corner = (
            np.array([x_axis.get("min", amount), amount, amount]),
            np.array([chance, chance, 0]),
        )
        legend = f"{name} {styles.as_text(amount, number_format)} ({chance:.0%})"
        chart.add_series(_points(book, legend, *corner) | _line(colour, 1.5, dash))
    chart.set_x_axis(x_axis)
    chart.set_y_axis(axis("Chance of this or less", "0%", min=0, max=1))
    return chart


def histogram(
    book: Book, trials: Floats, budget: float, at: str, label: str, number_format: str
) -> Any:
    """Return a histogram of the trials, shaded up to the `budget` that is named `at`.

    Like the S-curve, it leaves out the last half percent at each end.
    """
    least, most = percentiles(trials, [0.005, 0.995])
    counts, edges = np.histogram(trials, _BINS, (least, most))
    middles = (edges[1:] + edges[:-1]) / 2
    chart = new_chart(book, "Histogram of cost", "column", legend=True)
    names = data(book, [styles.as_text(middle, number_format) for middle in middles])
    for name, colour, chosen in (
        (f"Up to {at}", styles.GREEN, middles <= budget),
        (f"Above {at}", _MISSED, middles > budget),
    ):
        series = {
            "name": name,
            "categories": names,
            "values": data(book, chosen * counts / len(trials)),
        }
        chart.add_series(series | {"fill": {"color": colour}, "overlap": 100, "gap": 15})
    chart.set_x_axis(axis(label, major_gridlines={"visible": False}, interval_unit=3))
    chart.set_y_axis(axis("Share of trials", "0%"))
    return chart


def annual(
    book: Book,
    years: Sequence[int],
    series: Mapping[str, Sequence[float]],
    label: str,
    number_format: str,
) -> Any:
    """Return a column chart of each named series, by fiscal year."""
    chart = new_chart(book, "Spending in each year", "column", legend=True)
    names = data(book, years)
    for (name, values), colour in zip(series.items(), (_MISSED, styles.GREEN, _BLUE), strict=False):
        columns = {"name": name, "categories": names, "values": data(book, values)}
        chart.add_series(columns | {"fill": {"color": colour}, "gap": 70})
    chart.set_x_axis(axis("Fiscal year", "0", major_gridlines={"visible": False}))
    chart.set_y_axis(axis(label, number_format))
    return chart


def cumulative(
    book: Book,
    years: Sequence[int],
    band: tuple[Floats, Floats],
    lines: Mapping[str, Sequence[float]],
    label: str,
    number_format: str,
) -> Any:
    """Return a chart of named lines of cumulative spending, over a band from P10 to P90."""
    chart = new_chart(book, "Spending by the end of each year", "area")
    chart.subtype = "stacked"
    names = {"categories": data(book, years)}
    for name, values, fill in (
        ("Below P10", band[0], {"none": True}),
        ("P10 to P90", band[1] - band[0], {"color": _BAND}),
    ):
        chart.add_series(names | {"name": name, "values": data(book, values), "fill": fill})
    over = book.workbook.add_chart({"type": "line"})
    for (name, amounts), look in zip(lines.items(), _CUMULATIVE_LINES, strict=False):
        over.add_series(names | {"name": name, "values": data(book, amounts)} | _line(*look))
    chart.combine(over)
    chart.set_legend({"position": "bottom", "font": SMALL_FONT, "delete_series": [0]})
    chart.set_x_axis(axis("Fiscal year", "0", major_gridlines={"visible": False}))
    chart.set_y_axis(axis(label, number_format))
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
