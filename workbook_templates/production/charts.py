"""The log-log chart and the S-curve. In the live workbook they follow the result cells."""

import math
from typing import Any

from pyengine.production import HEADERS
from pyengine.table import CellError
from workbook_templates.production.results import ResultWriter
from workbook_templates.writing import Book, Formula, SheetArea, styles
from workbook_templates.writing.charts import DOT, GUIDE, SMALL_FONT, axis, data, new_chart

_GAP = CellError("#N/A", "")  # a chart skips it, where it would plot empty text as zero
_BLUE = "#2563EB"


def _line(colour: str, width: float = 1.5) -> dict[str, Any]:
    return {"marker": {"type": "none"}, "line": {"color": colour, "width": width}}


def _column(
    book: Book, results: ResultWriter, area: SheetArea, name: str, heading: str
) -> tuple[str, list[float]]:
    """Copy a result's column to the charts' sheet. Return its reference and its numbers."""
    index = HEADERS[name].index(heading)
    stored = [row[index] for row in results.stored(name, area.height)[1:]]
    numbers = [cell for cell in stored if isinstance(cell, float)]
    cells: list[Any] = [cell if isinstance(cell, float) else _GAP for cell in stored]
    if results.live:
        # INDEX, so that inserting or deleting a row of inputs leaves no #REF!.
        places = (f"INDEX({area.column(index).reference},{n + 2})" for n in range(len(cells)))
        pairs = zip(places, cells, strict=True)
        cells = [Formula(f"=IF(ISNUMBER({place}),{place},NA())", cell) for place, cell in pairs]
    return data(book, cells or [_GAP]), numbers


def _log_axis(label: str, values: list[float], live: bool) -> dict[str, Any]:
    """Return an axis that doubles at each gridline. Only fixed values get a fixed minimum."""
    fixed = {"min": 2.0 ** math.floor(math.log2(min(values)))} if values and not live else {}
    doubling = {"log_base": 2, "major_unit": 2, "crossing": "min"}  # Calc reads only the unit
    return axis(f"{label} (log scale)", "[<1]0.####;#,##0", **doubling, **fixed)


def unit_costs(book: Book, results: ResultWriter, past: SheetArea, buy: SheetArea) -> Any:
    """Return a log-log chart of past and future unit costs against the lots' midpoints."""
    chart = new_chart(book, "Unit cost by lot", "scatter", legend=True)
    blue = DOT | {"fill": {"color": _BLUE}, "border": {"color": _BLUE}}
    series = {
        ("past lots", past): [
            ("Past lots", "Unit cost", {"marker": DOT | {"size": 7}, "line": {"none": True}}),
            ("Curve", "Unit cost on the curve", _line(styles.GREEN)),
        ],
        ("buy", buy): [
            ("Buy", "Unit cost", _line(_BLUE) | {"marker": blue}),
            ("Low", "Unit low", GUIDE),
            ("High", "Unit high", GUIDE),
        ],
    }
    all_units, all_costs = [], []
    for (name, area), lines in series.items():
        x, units = _column(book, results, area, name, "Midpoint")
        all_units += units
        for label, heading, look in lines:
            y, costs = _column(book, results, area, name, heading)
            all_costs += costs
            chart.add_series({"name": label, "categories": x, "values": y} | look)
    chart.set_x_axis(_log_axis("Lot midpoint, in units", all_units, results.live))
    chart.set_y_axis(_log_axis("Average unit cost", all_costs, results.live))
    return chart


def s_curve(book: Book, results: ResultWriter, area: SheetArea) -> Any:
    """Return a chart of the chance that the total is at or under each amount."""
    chart = new_chart(book, "Total of the buy", "scatter")
    (x, totals), (y, _) = (_column(book, results, area, "s-curve", h) for h in ("Total", "Chance"))
    chart.add_series({"name": "Total", "categories": x, "values": y} | _line(styles.GREEN, 2.25))
    fixed = {}
    if totals and not results.live and (spread := max(totals) - min(totals)) > 1e-6 * max(totals):
        step = 10.0 ** math.floor(math.log10(spread))
        fixed = {"min": step * math.floor(min(totals) / step), "crossing": "min"}
    slanted = SMALL_FONT | {"rotation": -45}
    chart.set_x_axis(axis("Total cost", results.amount, num_font=slanted, **fixed))
    chart.set_y_axis(axis("Chance of this or less", "0%", min=0, max=1))
    return chart
