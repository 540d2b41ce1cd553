"""Each method's held-out forecasts, and the significance test between two methods."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pyengine.calibration import refit_forecast
from pyengine.core import (
    Fitted,
    Fitter,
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

    name: str
    scale: WorkingScale
    fitter: Fitter
    fitted: Fitted
    held_out: Forecast
    extrapolates: bool
    gives_mean: bool = False

    @property
    def refused(self) -> int:
        """How many held-out rows got no estimate."""
        return int(np.isnan(self.held_out.centre).sum())


def enter(method: Method, rows: Rows, scale: WorkingScale, refit: bool) -> Contender:
    """Fit and cross-validate one method. With `refit`, out-of-bag forecasts are not used."""
    if not method.is_quick:
        limit_rows(MOST_CONTEST_ROWS, rows, "In a contest, this method")
    fitter = partial(method.fit, **read_options(method.options, {}))
    fitted = fitter(rows, scale)
    traits = method.extrapolates, fitted.gives_mean
    if fitted.held_out and not refit:
        return Contender(method.name, scale, fitter, fitted.fitted, fitted.held_out, *traits)
    in_folds = partial(fitter, **method.contest_options)
    held_out = refit_forecast(rows, scale, in_folds, folds(rows.group))
    return Contender(method.name, scale, fitter, fitted.fitted, held_out, *traits)


def enter_all(
    rows: Rows, scale_of: Callable[[Method], WorkingScale], refit: bool = False
) -> tuple[list[Contender], dict[str, str]]:
    """Return every method that can be fitted, the forest first, and why each other cannot."""
    first, *challengers = CONTENDERS
    entries, absent = [enter(first, rows, scale_of(first), refit)], {}
    for method in challengers:
        try:
            entries.append(enter(method, rows, scale_of(method), refit))
        except InputError as refusal:
            absent[method.name] = str(refusal)
    return entries, absent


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
