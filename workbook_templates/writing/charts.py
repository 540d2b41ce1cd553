"""Native charts. Each takes plain values, and keeps them on a hidden sheet."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, cycle, repeat
from typing import Any

import numpy as np

from pyengine.core import Floats
from pyengine.table import truncate
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, SheetWriter

DATA_SHEET = "Chart data"
DOT = {
    "type": "circle",
    "size": 6,
    "fill": {"color": styles.GREEN},
    "border": {"color": styles.GREEN},
}
GUIDE = {
    "marker": {"type": "none"},
    "line": {"color": styles.AMBER, "width": 1.25, "dash_type": "dash"},
}
ROW_PIXELS = 20
LINE_COLOURS = (styles.GREEN, "#2563EB", "#9333EA", "#0891B2", "#BE185D", styles.GREY)
SMALL_FONT = {"size": 9, "color": styles.SLATE}
Points = tuple[Floats, Floats]


def data(book: Book, values: Sequence[Any] | Floats) -> str:
    """Stores a series, and returns its reference."""
    if DATA_SHEET not in book.sheets:
        book.add_sheet(DATA_SHEET).worksheet.hide()
    sheet = book.sheets[DATA_SHEET]
    column = len(sheet.widths)
    sheet.set_widths(14, left=column)
    sheet.write_down(0, column, values, styles.TEXT)
    return f"={SheetArea(DATA_SHEET, 0, column, len(values)).reference}"


def axis(label: str, number_format: str = "", **options: Any) -> dict[str, Any]:
    return {
        "name": _literal(label),
        "name_font": {"size": 10, "bold": False, "color": styles.SLATE},
        "num_font": SMALL_FONT,
        "num_format": number_format or "General",
        "label_position": "low",
        "line": {"color": styles.RULE},
        "major_gridlines": {"visible": True, "line": {"color": styles.PALE_GREY}},
    } | options


def new_chart(book: Book, title: str, kind: str, legend: bool = False) -> Any:
    chart = book.workbook.add_chart({"type": kind})
    font = {"size": 12, "color": styles.GREEN}
    chart.set_title({"name": _literal(title), "name_font": font})
    chart.set_legend({"position": "bottom", "font": SMALL_FONT} if legend else {"none": True})
    chart.set_chartarea({"border": {"color": styles.RULE}})
    return chart


def place(sheet: SheetWriter, chart: Any, row: int, column: int, width: int, rows: int) -> None:
    """`width` is in pixels, and `rows` is the height in rows of the usual size."""
    chart.set_size({"width": width, "height": rows * ROW_PIXELS - 4})
    # Flush with its row, a chart's edge would also print at the foot of the page before.
    sheet.worksheet.insert_chart(row, column, chart, {"object_position": 2, "y_offset": 2})


def intervals(
    book: Book,
    title: str,
    names: Sequence[str],
    estimate: Floats,
    low: Floats,
    high: Floats,
    amount: str,
    number_format: str,
    across: str = "Project",
) -> Any:
    """A dot for each estimate, with whiskers from low to high."""
    chart = new_chart(book, title, "line")
    whiskers = {
        "type": "custom",
        "plus_values": data(book, high - estimate),
        "minus_values": data(book, estimate - low),
        "line": {"color": styles.GREEN, "width": 1.5},
    }
    series = {"categories": data(book, [truncate(n, 28) for n in names]), "line": {"none": True}}
    dots = {"values": data(book, estimate), "marker": DOT | {"size": 8}, "y_error_bars": whiskers}
    chart.add_series(series | dots | {"name": "Estimate"})
    # The ends are series too, since not every program makes the axis reach past a whisker.
    for name, ends in (("Low", low), ("High", high)):
        marker = DOT | {"type": "long_dash", "size": 8}
        chart.add_series(series | {"name": name, "values": data(book, ends), "marker": marker})
    chart.set_x_axis(axis(across, major_gridlines={"visible": False}))
    chart.set_y_axis(amount_axis(amount, number_format, np.concatenate([low, high])))
    return chart


def against_actual(
    book: Book, title: str, actual: Floats, estimate: Floats, amount: str, number_format: str
) -> Any:
    """Estimates against actuals, with the line on which they would be equal."""
    chart = new_chart(book, title, "scatter", legend=True)
    both = np.concatenate([actual, estimate])
    ends = data(book, [both.min(), both.max()])
    chart.add_series(
        {
            "name": "Past project",
            "categories": data(book, actual),
            "values": data(book, estimate),
            "marker": DOT | {"size": 5 if len(actual) < 500 else 3},
        }
    )
    chart.add_series({"name": "Estimate equals actual", "categories": ends, "values": ends} | GUIDE)
    chart.set_x_axis(amount_axis(f"Actual {amount}", number_format, both))
    chart.set_y_axis(amount_axis(f"Estimated {amount}", number_format, both))
    return chart


def bars(
    book: Book,
    title: str,
    names: Sequence[str],
    values: Floats,
    label: str,
    number_format: str,
    give_or_take: Floats | None = None,
) -> Any:
    """A bar for each name, from the top down."""
    chart = new_chart(book, title, "bar")
    short = [truncate(name, 28) for name in names]
    series = {"categories": data(book, short[::-1]), "values": data(book, values[::-1])}
    look: dict[str, Any] = {"name": _literal(label), "fill": {"color": styles.GREEN}, "gap": 60}
    if give_or_take is not None:
        reach = data(book, give_or_take[::-1])
        whiskers = {"type": "custom", "plus_values": reach, "minus_values": reach}
        look["x_error_bars"] = whiskers | {"line": {"color": styles.AMBER, "width": 1.25}}
    chart.add_series(series | look)
    chart.set_x_axis(axis(label, number_format, **from_zero(values)))
    chart.set_y_axis(axis("", major_gridlines={"visible": False}, interval_unit=1))
    return chart


def lines(
    book: Book,
    title: str,
    series: Mapping[str, Points],
    across: dict[str, Any],
    up: dict[str, Any],
    guides: Mapping[str, Points] | None = None,
    dots: str = "",
) -> Any:
    """`guides` are dashed. The series named by `dots` is not joined up."""
    chart = new_chart(book, title, "scatter", legend=len(series) > 1 or bool(guides))
    looks: list[dict[str, Any]] = []
    for name, colour in zip(series, cycle(LINE_COLOURS)):
        paint = {"color": colour}
        marker = DOT | {
            "size": 7 if name == dots and len(series[name][0]) < 40 else 4,
            "fill": paint,
            "border": paint,
        }
        line = {"none": True} if name == dots else paint | {"width": 1.5}
        looks.append({"marker": marker, "line": line})
    everything = [*series.items(), *(guides or {}).items()]
    for (name, (x, y)), look in zip(everything, chain(looks, repeat(GUIDE)), strict=False):
        points = {"name": _literal(name), "categories": data(book, x), "values": data(book, y)}
        chart.add_series(points | look)
    chart.set_x_axis(across)
    chart.set_y_axis(up)
    return chart


def amount_axis(label: str, number_format: str, values: Floats) -> dict[str, Any]:
    """Logarithmic when a few large amounts would otherwise flatten the rest."""
    known = values[np.isfinite(values)]
    if not len(known) or (smallest := known.min()) <= 0 or known.max() < 50 * smallest:
        return axis(label, number_format)
    floor = 10.0 ** math.floor(math.log10(smallest))
    options = {"log_base": 10, "min": floor, "crossing": "min"}
    return axis(f"{label} (log scale)", number_format, **options)


def from_zero(values: Floats) -> dict[str, Any]:
    """Left to itself, an axis zooms in until a trifling difference fills the chart."""
    if not (values < 0).any():
        return {"min": 0}
    return {} if (values > 0).any() else {"max": 0}


def _literal(text: str) -> str:
    """XlsxWriter takes a title such as Sheet1!A1 for a reference."""
    return text.replace("!", "\N{LATIN LETTER RETROFLEX CLICK}")
