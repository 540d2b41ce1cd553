"""A production estimate as tables of cells, for worksheet functions and reports.

A table's size never depends on the numbers in it, so it fits an array formula that cannot spill.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Floats, plain_name, read_confidence
from pyengine.errors import InputError
from pyengine.production.curve import NO_INTERVAL, ProductionCurve
from pyengine.production.learning import midpoints
from pyengine.production.lots import Lot, copy_lots, unit_ranges
from pyengine.table import Cell, CellError, Source

Rows = list[list[Cell]]
NOTE_ROWS = 8
NOT_FITTED = "not fitted"  # in place of the standard error of a value that is fixed
_PLACES = ("First unit", "Last unit", "Midpoint")
HEADERS = {
    "buy": (
        *("Lot cost", "Low", "High", "Unit cost", "Unit low", "Unit high"),
        *(*_PLACES, "Lot cost on the curve", "Note"),
    ),
    "total": ("Total of the buy", "Value"),
    "s-curve": ("Chance", "Total"),
    "curve": ("Curve", "Value", "Standard error"),
    "past lots": (*_PLACES, "Unit cost", "Unit cost on the curve", "Over the curve by"),
    "notes": ("Notes",),
}
S_CURVE_LEVELS = np.arange(1, 40) / 40
_UNMEASURED = CellError("#N/A", NO_INTERVAL)


def result_table(
    curve: ProductionCurve, result: str, buy: Source | None, confidence: float = DEFAULT_CONFIDENCE
) -> Rows:
    """Return the table that `result` names in HEADERS, with its header."""
    name, share = plain_name(result), read_confidence(confidence)
    bodies: dict[str, Callable[[], Rows]] = {
        "buy": lambda: _buy(curve, _required(buy), share),
        "total": lambda: _total(curve, _required(buy), share),
        "s-curve": lambda: _s_curve(curve, _required(buy)),
        "curve": lambda: _curve(curve),
        "past lots": lambda: _past_lots(curve),
        "notes": lambda: _notes(curve, buy),
    }
    if name not in bodies:
        raise InputError(f"There is no result '{result}'. Choose one of: {', '.join(HEADERS)}.")
    return [list(HEADERS[name]), *bodies[name]()]


def _required(buy: Source | None) -> Source:
    if buy is None:
        raise InputError("Give the buy: a row for each future lot, with its Quantity.")
    return buy


def notes_body(notes: Sequence[str]) -> Rows:
    """Return a row for each note, and blank rows to make NOTE_ROWS."""
    return [[note] for note in [*notes, *[None] * (NOTE_ROWS - len(notes))]]


def _notes(curve: ProductionCurve, buy: Source | None) -> Rows:
    if buy is not None and copy_lots(buy, "Buy"):
        curve.forecast(buy)  # so that a fault in the buy is reported too
    return notes_body(curve.notes)


def _measured(value: float) -> Cell:
    return _UNMEASURED if math.isnan(value) else value


def _beside(lots: list[Lot], columns: Sequence[Floats], *texts: Sequence[str]) -> Rows:
    """Return a row for each row of the lots' own table, which is blank where that holds no lot."""
    rows: Rows = [[None] * (len(columns) + len(texts)) for _ in range(len(lots[0].entry.table))]
    for lot, figures, *words in zip(lots, np.transpose(columns).tolist(), *texts, strict=True):
        rows[lot.entry.row] = [*map(_measured, figures), *words]
    return rows


def _places(curve: ProductionCurve, lots: list[Lot]) -> tuple[list[Floats], Floats]:
    """Return the columns under _PLACES, and the quantities."""
    first, last = unit_ranges(lots)
    return [first, last, midpoints(math.log2(curve.learning_slope), first, last)], last - first + 1


def _buy(curve: ProductionCurve, buy: Source, confidence: float) -> Rows:
    forecast = curve.forecast(buy)
    costs = np.array([forecast.estimate, *forecast.interval(confidence)])
    places, quantities = _places(curve, forecast.lots)
    columns = [*costs, *costs / quantities, *places, forecast.on_curve]
    return _beside(forecast.lots, columns, curve.lot_notes(forecast))


def _past_lots(curve: ProductionCurve) -> Rows:
    if not (lots := curve.fitted_lots):
        rows = len(curve.lots[0].entry.table) if curve.lots else 0
        return [[None] * len(HEADERS["past lots"]) for _ in range(rows)]
    places, quantities = _places(curve, lots)
    actual, fitted = np.array([lot.cost for lot in lots]), curve.on_curve(lots)
    return _beside(lots, [*places, actual / quantities, fitted / quantities, actual / fitted - 1])


def _total(curve: ProductionCurve, buy: Source, confidence: float) -> Rows:
    forecast = curve.forecast(buy)
    mean = middle = low = high = math.nan
    if forecast.has_interval:
        total = curve.total(buy)
        levels = 0.5, (1 - confidence) / 2, (1 + confidence) / 2
        mean, (middle, low, high) = total.mean, np.quantile(total.trials, levels).tolist()
    return [
        ["Units", sum(lot.quantity for lot in forecast.lots)],
        ["Sum of the lots' estimates", float(forecast.estimate.sum())],
        ["Mean", _measured(mean)],
        ["P50", _measured(middle)],
        [f"Low ({100 * confidence:g}% interval)", _measured(low)],
        [f"High ({100 * confidence:g}% interval)", _measured(high)],
    ]


def _s_curve(curve: ProductionCurve, buy: Source) -> Rows:
    if not curve.forecast(buy).has_interval:
        return [[level, _UNMEASURED] for level in S_CURVE_LEVELS.tolist()]
    totals = np.quantile(curve.total(buy).trials, S_CURVE_LEVELS)
    return np.column_stack([S_CURVE_LEVELS, totals]).tolist()


def _curve(curve: ProductionCurve) -> Rows:
    first_unit, learning, rate = (
        _measured(error) if error else NOT_FITTED for error in curve.standard_errors
    )
    prior, calibration = curve.prior, curve.calibration
    of_analogues: list[Cell] = [None] * 4
    if prior:
        errors = prior.errors.autocorrelation, math.expm1(calibration.median_error)
        of_analogues = [*(2**prior.means).tolist(), *errors]
    labels = "learning slope", "rate slope", "autocorrelation", "median error, one lot ahead"
    return [
        ["First unit cost", curve.first_unit, first_unit],
        ["Learning slope", curve.learning_slope, learning],
        ["Rate slope", curve.rate_slope, rate],
        ["Scatter of log cost", _measured(curve.regression.scatter), None],
        ["Lots fitted", len(curve.fitted_lots), None],
        ["Analogues", calibration.programmes, None],
        *(
            [f"Their {label}", value, None]
            for label, value in zip(labels, of_analogues, strict=True)
        ),
    ]
