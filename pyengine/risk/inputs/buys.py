"""The Lots table, which makes an element a production buy whose lots fall in their own years."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.production import ProductionCurve, fit_lots
from pyengine.risk.distributions import Simulated
from pyengine.risk.inputs.codes import Codes
from pyengine.risk.inputs.headings import TableLayout, read_cell
from pyengine.risk.inputs.wbs import Element
from pyengine.table import PERCENT, InputRow, Table

LAYOUT = TableLayout(
    "Lots",
    ("Element", "Lot", "Fiscal year", "Quantity", "First unit", "Last unit"),
    {"Element": "Code|WBS", "Fiscal year": "Year|FY"},
)


@dataclass(frozen=True)
class Buy:
    """An element that buys lots, and their cost by fiscal year if they have years."""

    element: Element
    by_year: dict[int, float]
    notes: list[str]


def lots_by_element(entries: Sequence[InputRow], elements: Codes) -> dict[str, list[InputRow]]:
    """Group the rows of the Lots table by the element that buys them."""
    lots = defaultdict(list)
    for entry in entries:
        entry.required("Element")
        lots[elements.one_named_in(entry, "Element")].append(entry)
    return dict(lots)


def read_buy(element: Element, lots: list[InputRow], fitted: ProductionCurve | None) -> Buy:
    """Return the buy of an element that has lots, a `fitted` curve or a Learning slope.

    Without a fitted curve, the element's own amount or model is the cost of the first unit.
    """
    _refuse_conflicts(element, lots, fitted)
    entry, table = element.entry, _buy_table(lots)
    slope = entry.number("Learning slope", units=[PERCENT]) if entry.text("Learning slope") else 1
    curve = fitted or read_cell(
        entry,
        "Learning slope" if slope != 1 else "Code",
        lambda _: fit_lots(None, first_unit=1, learning_slope=slope),
    )
    forecast = curve.forecast(table)
    total, by_year, notes = float(forecast.estimate.sum()), defaultdict[int, float](float), []
    for lot, cost in zip(forecast.lots, forecast.estimate.tolist(), strict=True):
        if (lot.year is None) != (forecast.lots[0].year is None):
            raise lot.entry.error(
                "Fiscal year", "differs from the first lot: give all a year, or none."
            )
        if lot.year:
            by_year[lot.year] += cost
    basis = f"buy of {sum(lot.quantity for lot in forecast.lots):,} units"
    if fitted:
        sample = read_cell(entry, "Model", lambda _: fitted.total(table).trials)
        element = replace(element, amount=Simulated(total, np.sort(sample)))
        remarks = zip(forecast.lots, fitted.lot_notes(forecast), strict=True)
        notes = [f"{element.code}, {lot.name}: {note}" for lot, note in remarks if note]
    else:
        element = replace(element, quantity=total)
        basis += f" at {curve.learning_slope:.1%}"
    return Buy(replace(element, buy=basis), dict(by_year), notes)


def _refuse_conflicts(
    element: Element, lots: list[InputRow], fitted: ProductionCurve | None
) -> None:
    entry = element.entry
    if not lots:
        column = "Model" if fitted else "Learning slope"
        raise entry.error(column, f"needs lots to buy. List those of {element.code} in Lots.")
    if element.children or element.is_scaled:
        raise lots[0].error(
            "Element", f"names {element.code}, which is a parent, a factor or a rate. Name a leaf."
        )
    dated = ("Start", "Finish", "Tasks", "Profile") if lots[0].text("Fiscal year") else ()
    for column in filter(entry.text, ("Quantity", *dated, *["Learning slope"] * bool(fitted))):
        source = "fitted curve" if column == "Learning slope" else "lots"
        raise entry.error(
            column, f"is filled in, but comes from this element's {source}. Clear it."
        )


def _buy_table(lots: list[InputRow]) -> Table:
    """Return these rows of the Lots table, with Element renamed so that it passes as a note."""
    table = lots[0].table.take(np.array([lot.row for lot in lots]))
    element = lots[0].columns["element"]
    return replace(
        table, names=(*table.names[:element], "Note on code", *table.names[element + 1 :])
    )
