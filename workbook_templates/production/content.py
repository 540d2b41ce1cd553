"""What a production workbook holds, and the results that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pyengine.production import HEADERS, NO_INTERVAL, ProductionCurve, Rows, fit_lots, result_table
from pyengine.table import Cell, CellError, Range, cell_address
from workbook_templates.production import layout

Record = Mapping[str, Cell]


@dataclass(frozen=True)
class Content:
    """The settings by label, and each input table, header first, by sheet."""

    settings: Mapping[str, Any]
    tables: Mapping[str, Range]


@dataclass(frozen=True)
class ProductionRun:
    """A fitted workbook. `tables` holds the results by name, and `budget` two labelled figures."""

    content: Content
    curve: ProductionCurve
    tables: Mapping[str, Rows]
    budget: Rows


def from_records(settings: Record, records: Mapping[str, Sequence[Record]]) -> Content:
    """Return a new workbook's content. `records` holds each sheet's rows, keyed by heading."""
    tables = {}
    for spec in layout.SHEETS:
        given = records.get(spec.sheet, ())
        headings = list(dict.fromkeys([*spec.columns, *(name for row in given for name in row)]))
        spare: list[Record] = [{}] * max(spec.rows - len(given), spec.rows // 2)
        rows = [[row.get(name) for name in headings] for row in [*given, *spare]]
        address = cell_address(spec.sheet, spec.top, 0)
        tables[spec.sheet] = Range([headings, *rows], address)
    defaults = {setting.label: setting.default for setting in layout.SETTINGS}
    return Content(defaults | dict(settings), tables)


def calculate(content: Content) -> ProductionRun:
    """Fit the curve and forecast the buy, or raise InputError."""
    settings, (lots, buy, analogues) = content.settings, content.tables.values()
    curve = fit_lots(
        lots,
        analogues,
        theory=settings["Theory"],
        rate=settings["Rate"],
        learning_slope=settings["Learning slope"],
        rate_slope=settings["Rate slope"],
        prior_units=settings["Prior units"],
        first_unit=[settings[label] for label in layout.FIRST_UNIT],
        first_unit_confidence=settings["First unit confidence"],
    )
    tables = {name: result_table(curve, name, buy, settings["Confidence"]) for name in HEADERS}
    total = curve.total(buy) if curve.forecast(buy).has_interval else None
    level, budget, unknown = (
        settings["Percentile"],
        settings["Budget"],
        CellError("#N/A", NO_INTERVAL),
    )
    chance = None if budget is None else total.chance(budget) if total else unknown
    figures: Rows = [
        [f"P{100 * level:g}", total.percentile(level) if total else unknown],
        ["Chance of meeting the budget", chance],
    ]
    return ProductionRun(content, curve, tables, figures)
