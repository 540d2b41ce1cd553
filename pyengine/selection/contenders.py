"""Each method's held-out forecasts, and the significance test between two methods."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from pyengine.calibration import refit_forecast
from pyengine.core import (
    Fit,
    Floats,
    Forecast,
    Method,
    Rows,
    WorkingScale,
    folds,
    limit_rows,
    read_options,
)
from pyengine.errors import InputError
from pyengine.methods import CONTENDERS

MOST_CONTEST_ROWS = 2000  # past which only the quick methods compete


SIGNIFICANCE = 0.05  # a lead that chance would give more often than this is noise


@dataclass(frozen=True)
class Contender:
    """A method fitted with its default options, and its held-out forecasts."""

    method: Method
    fit: Fit
    held_out: Forecast


def _enter(method: Method, rows: Rows, scale: WorkingScale) -> Contender:
    if not method.is_quick:
        limit_rows(MOST_CONTEST_ROWS, rows, "In a contest, this method")
    fitter = partial(method.fit, **read_options(method.options, {}))
    fit = fitter(rows, scale)
    return Contender(
        method, fit, fit.held_out or refit_forecast(rows, scale, fitter, folds(rows.group))
    )


def enter_all(rows: Rows, scale: WorkingScale) -> list[Contender]:
    """Return every method that estimates all the held-out rows, the forest first."""
    first, *challengers = CONTENDERS
    entries = [_enter(first, rows, scale)]
    for method in challengers:
        with suppress(InputError):
            entries.append(_enter(method, rows, scale))
    return [entry for entry in entries if not np.isnan(entry.held_out.centre).any()]


def lead_p_value(lead: Floats, rows: Rows) -> float:
    """Return the one-sided p-value of a mean difference in errors, clustered by group."""
    from scipy.special import stdtr

    mean = np.average(lead, weights=rows.weight)
    _, member = np.unique(rows.group, return_inverse=True)
    group_sums = np.bincount(member, rows.weight * (lead - mean)) / rows.weight.sum()
    if len(group_sums) < 2 or abs(mean) < 1e-9:
        return 0.5
    standard_error = np.sqrt(group_sums @ group_sums * len(group_sums) / (len(group_sums) - 1))
    return float(stdtr(len(group_sums) - 1, -mean / max(standard_error, 1e-12)))


def winner(errors: Floats, rows: Rows) -> int:
    """Return the row of methods x errors that wins: the first, unless another is clearly better.

    Each challenger's lead must be significant after a Bonferroni correction.
    """
    clear = [
        index
        for index in range(1, len(errors))
        if lead_p_value(errors[0] - errors[index], rows) * (len(errors) - 1) < SIGNIFICANCE
    ]
    return min(clear, key=lambda index: errors[index] @ rows.weight, default=0)
