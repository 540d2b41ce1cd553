"""Production lots: a learning and rate curve, and the cost of a buy."""

from collections.abc import Mapping
from typing import Any

from addin.calling.arguments import LEVEL, NUMBER, TABLE, TEXT, Argument, Kind, filled_rows
from addin.calling.cache import LruCache
from addin.calling.examples import Example, ExampleRange
from addin.calling.registry import Cells, error_cell, worksheet_function
from addin.functions.normalising import THEORY
from addin.functions.risk import arguments_key
from pyengine.core import DEFAULT_CONFIDENCE, plain_name
from pyengine.production import (
    HEADERS,
    RATE,
    ProductionCurve,
    fit_lots,
    notes_body,
    result_table,
)
from pyengine.table import Range

_curves = LruCache(8)
# Not an optional argument, which Calc passes without the address that messages need.
_TABLE_OR_BLANK = Kind(
    lambda name, given: TABLE.read(name, given) if filled_rows(given) else None, reference=True
)

LOTS = Argument(
    "lots",
    _TABLE_OR_BLANK,
    "Past lots in one year's money, with a header row: Quantity (or First unit and Last unit) and "
    "Lot cost. If there are none, a blank cell.",
)
_BUY_HELP = "Future lots, with a header row: Quantity, or First unit and Last unit."
BUY = Argument("buy", TABLE, _BUY_HELP)
CURVE_ARGUMENTS = (
    Argument("analogues", TABLE, "Other programmes' lots, with a Programme column.", optional=True),
    THEORY,
    Argument("rate", TEXT, f"auto, yes or no. {RATE.help}", optional=True, default=RATE.default),
    Argument("learning_slope", TEXT, "Fixes the learning slope, such as 85%.", optional=True),
    Argument("rate_slope", TEXT, "Fixes the rate slope, such as 90%.", optional=True),
    Argument("prior_units", TEXT, "Units built before the first lot.", optional=True, default=0),
    Argument(
        "first_cost",
        Kind(lambda name, given: given, reference=True),
        "With no lots, the cost of unit 1: one cell, or three that hold Estimate, Low and High.",
        optional=True,
    ),
    Argument(
        "first_confidence",
        TEXT,
        "The confidence of that Low and High. If left out, 70%.",
        optional=True,
        default=DEFAULT_CONFIDENCE,
    ),
)
_BUILT = ExampleRange("Built", [["Quantity", "Lot cost"], [1.0, 100.0], [1.0, 60.0], [2.0, 96.0]])
_BOUGHT = ExampleRange("Bought", [["Quantity"], [4.0], [8.0]])
_CUMULATIVE = None, "cumulative average"
_REASONING = (
    "The average cost is 100 over one unit, 80 over two and 64 over four. So 8 units cost 409.6, "
    "and 16 cost 655.36, of which 256 is spent."
)


def _curve(**given: Any) -> ProductionCurve:
    content = arguments_key(given)
    first_cost = given.pop("first_cost")
    given["first_unit"] = first_cost and first_cost.rows
    given["first_unit_confidence"] = given.pop("first_confidence")
    return _curves.get(content, lambda: fit_lots(**given))


def _error_or_note(reason: str, given: Mapping[str, Range]) -> Cells:
    if plain_name(given["result"].rows[0][0]) == "notes":
        return [["Error"], *notes_body([reason])]
    return error_cell(reason, given)


@worksheet_function(
    LOTS,
    Argument("buy", _TABLE_OR_BLANK, f"{_BUY_HELP} For the curve alone, a blank cell."),
    Argument(
        "result",
        TEXT,
        f"One of: {', '.join(HEADERS)}. If left out, buy.",
        optional=True,
        default="buy",
    ),
    Argument(
        "confidence",
        TEXT,
        "The chance that a cost lies between Low and High. If left out, 70%.",
        optional=True,
        default=DEFAULT_CONFIDENCE,
    ),
    *CURVE_ARGUMENTS,
    example=Example(
        (_BUILT, _BOUGHT, "buy", 0.7, *_CUMULATIVE),
        _REASONING,
        [["Lot cost"], [153.6], [245.76]],
        within=1e-6,
    ),
    on_error=_error_or_note,
)
def cost_lots(buy: Range | None, result: str, confidence: float, **given: Any) -> Cells:
    """Fits a learning and rate curve to past lots, and returns a table: each future lot's cost
    with its interval, the total, its S-curve, the slopes, the fit to past lots, or notes.

    [Production lots](production.md) describes the tables that go in and come out. If any result
    is an error, the notes give the cause.
    """
    return result_table(_curve(**given), result, buy, confidence)


@worksheet_function(
    LOTS,
    BUY,
    Argument("percentile", LEVEL, "The chance of coming in under the result: 80, 0.8 or 80%."),
    *CURVE_ARGUMENTS,
    example=Example((_BUILT, _BOUGHT, 0.8, *_CUMULATIVE), _REASONING, [[399.36]], within=1e-6),
)
def cost_lots_percentile(buy: Range, percentile: float, **given: Any) -> float:
    """A percentile of the total cost of a production buy, such as its P80."""
    return _curve(**given).total(buy).percentile(percentile)


@worksheet_function(
    LOTS,
    BUY,
    Argument("budget", NUMBER, "The total cost to come in at or under."),
    *CURVE_ARGUMENTS,
    example=Example(
        (_BUILT, _BOUGHT, 400, *_CUMULATIVE),
        f"{_REASONING} The lots have no scatter, and 99.9% is the most that is claimed.",
        [[0.999]],
    ),
)
def cost_lots_chance(buy: Range, budget: float, **given: Any) -> float:
    """The chance, from 0 to 1, that a production buy costs no more than a budget."""
    return _curve(**given).total(buy).chance(budget)
