"""Scatter charts of past projects, with fitted lines and named points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyengine.core import Floats
from pyengine.table import truncate
from workbook_templates.report.flow import Flow
from workbook_templates.writing import charts, styles
from workbook_templates.writing.book import Book

MOST_POINTS = 1000
_LOG_SPAN = 5  # the ratio of the largest value to the smallest, from which an axis is logarithmic
_LABEL_WIDTH, _LABEL_HEIGHT = 0.12, 0.05  # as shares of the plot
_FIRST_LINE = {"marker": {"type": "none"}, "line": {"color": styles.SLATE, "width": 1.5}}


@dataclass(frozen=True)
class Axis:
    """An axis, with the points' values along it. If `log` is None, their span decides."""

    label: str
    values: Floats
    number_format: str = ""
    log: bool | None = False

    def including(self, lines: list[Floats]) -> "Axis":
        """Return the axis with these values too, and its scale decided."""
        values = np.concatenate([self.values, *lines])
        least, most = np.fmin.reduce(values), np.fmax.reduce(values)
        # On a narrower span than 2, the two scales look alike.
        is_log = self.log is not False and most > (2 if self.log else _LOG_SPAN) * least > 0
        return replace(self, values=values, log=bool(is_log))

    @property
    def places(self) -> Floats:
        """How far along the axis each value lies, from 0 to 1."""
        along = np.log(self.values) if self.log else self.values
        along = along - np.fmin.reduce(along)
        return along / (np.fmax.reduce(along) or 1)

    def options(self) -> dict[str, Any]:
        """Return XlsxWriter's options for the axis."""
        if not self.log:
            return charts.axis(self.label, self.number_format)
        least, most = np.nanmin(self.values), np.nanmax(self.values)
        base = 10 if most > 200 * least else 2
        low, high = np.floor(np.emath.logn(base, least)), np.ceil(np.emath.logn(base, most))
        options = {"log_base": base, "min": base**low, "max": base**high, "crossing": "min"}
        shown = self.number_format or "#,##0" * bool(low >= 0)
        return charts.axis(f"{self.label} (log scale)", shown, major_unit=base, **options)


def scatter(
    book: Book,
    title: str,
    x: Axis,
    y: Axis,
    lines: Mapping[str, tuple[Floats, Floats]] | None = None,
    labels: Mapping[int, str] | None = None,
) -> Any:
    """Return a chart of points, with the first of `lines` solid.

    `labels` names points by index. One that would overlap an earlier one is left off.
    """
    lines = lines or {}
    chart = charts.new_chart(book, title, "scatter", legend=len(lines) > 1)
    known = np.flatnonzero(np.isfinite(x.values) & np.isfinite(y.values)).tolist()
    x, y = (axis.including([at[n] for at in lines.values()]) for n, axis in enumerate((x, y)))
    labels = _apart(labels or {}, x.places, y.places)
    # The rows are in a random order, so the first of them are a fair sample.
    drawn = [row for place, row in enumerate(known) if place < MOST_POINTS or row in labels]
    drawn = drawn or [0]
    points = {"name": "Past project", "marker": charts.DOT | {"size": 5 if len(drawn) < 200 else 3}}
    if labels:
        # XlsxWriter would take a name like Sheet1!A1 for a reference.
        names = [truncate(labels.get(row, ""), 18).replace("!", " ") for row in drawn]
        custom = [{"value": name} if name else {"delete": True} for name in names]
        font = charts.SMALL_FONT | {"size": 8}
        points["data_labels"] = {"value": True, "custom": custom, "position": "right", "font": font}
    chart.add_series(_series(book, x.values[drawn], y.values[drawn]) | points)
    for number, (name, line) in enumerate(lines.items()):
        style = charts.GUIDE if number else _FIRST_LINE
        chart.add_series(_series(book, *line) | {"name": name} | style)
    chart.set_x_axis(x.options())
    chart.set_y_axis(y.options())
    return chart


def _apart(labels: Mapping[int, str], x: Floats, y: Floats) -> dict[int, str]:
    kept: dict[int, str] = {}
    for row, label in labels.items():
        earlier = list(kept)
        near = (abs(x[earlier] - x[row]) < _LABEL_WIDTH) & (
            abs(y[earlier] - y[row]) < _LABEL_HEIGHT
        )
        if np.isfinite(x[row] + y[row]) and not near.any():
            kept[row] = label
    return kept


def _series(book: Book, x: Floats, y: Floats) -> dict[str, Any]:
    return {"categories": charts.data(book, x), "values": charts.data(book, y)}


def side_by_side(flow: Flow, drawn: Sequence[Any], across: int = 2, rows: int = 14) -> None:
    """Add charts to a sheet, so many across, each `rows` default rows tall."""
    edges = np.array([flow.sheet.pixels_across(range(n)) for n in range(len(flow.columns) + 1)])
    lefts = [int(abs(edges - at).argmin()) for at in np.linspace(0, edges[-1], across + 1)]
    for start in range(0, len(drawn), across):
        for chart, left, right in zip(drawn[start:], lefts, lefts[1:], strict=False):
            charts.place(flow.sheet, chart, flow.row, left, edges[right] - edges[left] - 6, rows)
        flow.row += rows
