"""Cross-validated forecasts for any method."""

import numpy as np

from pyengine.calibration.novelty import held_out_values
from pyengine.core import Fitter, Flags, Floats, Forecast, Rows, WorkingScale, in_row_order
from pyengine.errors import InputError

_GROSS_MISS = 0.01  # of the smallest target


def refit_forecast(rows: Rows, scale: WorkingScale, fit: Fitter, splits: list[Flags]) -> Forecast:
    """Return each row's forecast from a fit without its fold: NaN if that fit refuses the row."""
    try:
        parts = [
            fit(rows.take(~held), scale).fitted.forecast(held_out_values(rows, held))
            for held in splits
        ]
    except InputError as refusal:
        raise InputError(
            f"With some projects held out to measure its error: {refusal}"
        ) from refusal
    centres, spreads = [part.centre for part in parts], [part.spread for part in parts]
    return Forecast(in_row_order(splits, centres), in_row_order(splits, spreads))


def penalise_refusals(centre: Floats, rows: Rows, scale: WorkingScale) -> Floats:
    """Return `centre` with a very large error in place of each NaN, for scoring only.

    Leaving a refused row out of a comparison would flatter the method that refused it.
    """
    return np.where(np.isnan(centre), scale.forward(rows.target.min() * _GROSS_MISS), centre)
