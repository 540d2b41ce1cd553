"""Native Excel charts. Each function takes plain values and stores them on a hidden sheet."""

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
    """Write a series to the hidden data sheet, and return a formula that refers to it."""
    if DATA_SHEET not in book.sheets:
        book.add_sheet(DATA_SHEET).worksheet.hide()
    sheet = book.sheets[DATA_SHEET]
    column = len(sheet.widths)
    sheet.set_widths(14, left=column)
    sheet.write_down(0, column, values, styles.TEXT)
    return f"={SheetArea(DATA_SHEET, 0, column, len(values)).reference}"


def axis(label: str, number_format: str = "", **options: Any) -> dict[str, Any]:
    """Return XlsxWriter's options for an axis in the standard style, overridden by `options`."""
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
    """Return an empty, titled chart. `kind` is an XlsxWriter chart type."""
    chart = book.workbook.add_chart({"type": kind})
    font = {"size": 12, "color": styles.GREEN}
    chart.set_title({"name": _literal(title), "name_font": font})
    chart.set_legend({"position": "bottom", "font": SMALL_FONT} if legend else {"none": True})
    chart.set_chartarea({"border": {"color": styles.RULE}})
    return chart


def place(sheet: SheetWriter, chart: Any, row: int, column: int, width: int, rows: int) -> None:
    """Insert a chart at a cell. `width` is in pixels, and `rows` is its height in default rows."""
    chart.set_size({"width": width, "height": rows * ROW_PIXELS - 4})
    # Without the offset, the chart's top edge also prints on the previous page.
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
    x_axis: str = "Project",
) -> Any:
    """Return a chart with a dot for each estimate, and error bars from low to high."""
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
    # Low and High are series too, since some programs ignore error bars when scaling the axis.
    for name, ends in (("Low", low), ("High", high)):
        marker = DOT | {"type": "long_dash", "size": 8}
        chart.add_series(series | {"name": name, "values": data(book, ends), "marker": marker})
    chart.set_x_axis(axis(x_axis, major_gridlines={"visible": False}))
    chart.set_y_axis(amount_axis(amount, number_format, np.concatenate([low, high])))
    return chart


def against_actual(
    book: Book, title: str, actual: Floats, estimate: Floats, amount: str, number_format: str
) -> Any:
    """Return a scatter chart of estimates against actuals, with the line of equality."""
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
    error_bars: Floats | None = None,
) -> Any:
    """Return a horizontal bar chart with the first name at the top, and optional error bars."""
    chart = new_chart(book, title, "bar")
    short = [truncate(name, 28) for name in names]
    series = {"categories": data(book, short[::-1]), "values": data(book, values[::-1])}
    style: dict[str, Any] = {"name": _literal(label), "fill": {"color": styles.GREEN}, "gap": 60}
    if error_bars is not None:
        errors = data(book, error_bars[::-1])
        whiskers = {"type": "custom", "plus_values": errors, "minus_values": errors}
        style["x_error_bars"] = whiskers | {"line": {"color": styles.AMBER, "width": 1.25}}
    chart.add_series(series | style)
    chart.set_x_axis(axis(label, number_format, **from_zero(values)))
    chart.set_y_axis(axis("", major_gridlines={"visible": False}, interval_unit=1))
    return chart


def lines(
    book: Book,
    title: str,
    series: Mapping[str, Points],
    x_axis: dict[str, Any],
    y_axis: dict[str, Any],
    guides: Mapping[str, Points] | None = None,
    dots: str = "",
) -> Any:
    """Return a line chart of named (x, y) series.

    `guides` are dashed reference lines. The series named by `dots` is drawn as points only.
    """
    chart = new_chart(book, title, "scatter", legend=len(series) > 1 or bool(guides))
    line_styles: list[dict[str, Any]] = []
    for name, colour in zip(series, cycle(LINE_COLOURS)):
        fill = {"color": colour}
        marker = DOT | {
            "size": 7 if name == dots and len(series[name][0]) < 40 else 4,
            "fill": fill,
            "border": fill,
        }
        line = {"none": True} if name == dots else fill | {"width": 1.5}
        line_styles.append({"marker": marker, "line": line})
    everything = [*series.items(), *(guides or {}).items()]
    for (name, (x, y)), style in zip(everything, chain(line_styles, repeat(GUIDE)), strict=False):
        points = {"name": _literal(name), "categories": data(book, x), "values": data(book, y)}
        chart.add_series(points | style)
    chart.set_x_axis(x_axis)
    chart.set_y_axis(y_axis)
    return chart


def amount_axis(label: str, number_format: str, values: Floats) -> dict[str, Any]:
    """Return an axis for `values`: logarithmic if all are positive and span 50 times or more."""
    known = values[np.isfinite(values)]
    if not len(known) or (smallest := known.min()) <= 0 or known.max() < 50 * smallest:
        return axis(label, number_format)
    floor = 10.0 ** math.floor(math.log10(smallest))
    options = {"log_base": 10, "min": floor, "crossing": "min"}
    return axis(f"{label} (log scale)", number_format, **options)


def from_zero(values: Floats) -> dict[str, Any]:
    """Return axis options that include zero, so that a small difference does not look large."""
    if not (values < 0).any():
        return {"min": 0}
    return {} if (values > 0).any() else {"max": 0}


def _literal(text: str) -> str:
    """Replace "!" by a look-alike, as XlsxWriter takes a title like Sheet1!A1 for a reference."""
    return text.replace("!", "\N{LATIN LETTER RETROFLEX CLICK}")
