"""Held-out forecasts for any method, by fitting it again without each fold."""

from collections.abc import Callable

import numpy as np

from pyengine.errors import InputError
from pyengine.folds import in_row_order
from pyengine.methods.protocol import Fit, Forecast
from pyengine.novelty import as_new
from pyengine.rows import Flags, Floats, Rows
from pyengine.scale import WorkingScale

Fitter = Callable[[Rows, WorkingScale], Fit]
_GROSS_MISS = 0.01  # of the smallest target


def refit_forecast(rows: Rows, scale: WorkingScale, fit: Fitter, splits: list[Flags]) -> Forecast:
    return refusals_as_misses(bare_forecast(rows, scale, fit, splits), rows, scale)


def bare_forecast(rows: Rows, scale: WorkingScale, fit: Fitter, splits: list[Flags]) -> Forecast:
    """Each row's forecast from a fit without its fold, or NaN if that fit refuses the row."""
    try:
        parts = [
            fit(rows.take(~held), scale).frozen.forecast(as_new(rows, held)) for held in splits
        ]
    except InputError as refusal:
        raise InputError(
            f"With some projects held out to measure its error: {refusal}"
        ) from refusal
    centres, spreads = [part.centre for part in parts], [part.spread for part in parts]
    return Forecast(in_row_order(splits, centres), in_row_order(splits, spreads))


def refusals_as_misses(forecast: Forecast, rows: Rows, scale: WorkingScale) -> Forecast:
    """Left out, a row that got a negative cost, say, would flatter the method."""
    miss = scale.forward(rows.target.min() * _GROSS_MISS)
    return Forecast(np.where(np.isnan(forecast.centre), miss, forecast.centre), forecast.spread)


def were_refused(estimate: Floats, rows: Rows) -> Flags:
    """Which held-out estimates are such misses. Where the target can be 0, that is an answer."""
    miss = rows.target.min() * _GROSS_MISS
    return np.isclose(estimate, miss, rtol=1e-9, atol=0) & (miss > 0)
