"""The methods that compete, their held-out forecasts, and the test of one's lead over another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pyengine.errors import InputError
from pyengine.folds import folds
from pyengine.methods import (
    cer,
    cocomo,
    forest,
    neighbours,
    network,
    quantile_forest,
    regression_tree,
    support_vector,
)
from pyengine.methods.protocol import Forecast, Frozen, Method, refuse_over
from pyengine.methods.refitting import Fitter, bare_forecast, refusals_as_misses
from pyengine.options import read_options
from pyengine.rows import Floats, Rows
from pyengine.scale import WorkingScale

CONTENDERS = tuple(
    module.METHOD
    for module in (
        forest,
        quantile_forest,
        cer,
        network,
        neighbours,
        regression_tree,
        support_vector,
        cocomo,
    )
)
MOST_ROWS = 2000  # past which only the quick methods compete
_QUICK = (forest.METHOD, cer.METHOD, cocomo.METHOD)
# With all its trees, it would take longer over the folds than the other methods together.
_IN_FOLDS = {quantile_forest.METHOD.name: {"trees": 50}}
NOISE = 0.05  # a lead that chance would give more often than this is noise


@dataclass(frozen=True)
class Entry:
    name: str
    scale: WorkingScale
    fitter: Fitter
    frozen: Frozen
    held_out: Forecast
    extrapolates: bool
    gives_mean: bool = False
    refused: int = 0  # held-out rows that it gave no estimate


def enter(method: Method, rows: Rows, scale: WorkingScale, refit: bool) -> Entry:
    """With `refit`, even a method with its own route to held-out forecasts takes the folds."""
    if method not in _QUICK:
        refuse_over(MOST_ROWS, rows, "In a contest, this method")
    fitter = partial(method.fit, **read_options(method.options, {}))
    fitted = fitter(rows, scale)
    traits = method.extrapolates, fitted.gives_mean
    if fitted.held_out and not refit:
        return Entry(method.name, scale, fitter, fitted.frozen, fitted.held_out, *traits)
    in_folds = partial(fitter, **_IN_FOLDS.get(method.name, {}))
    forecast = bare_forecast(rows, scale, in_folds, folds(rows.group))
    held_out, refused = refusals_as_misses(forecast, rows, scale), np.isnan(forecast.centre).sum()
    return Entry(method.name, scale, fitter, fitted.frozen, held_out, *traits, int(refused))


def enter_all(
    rows: Rows, scale_of: Callable[[Method], WorkingScale], refit: bool = False
) -> tuple[list[Entry], dict[str, str]]:
    """Each method with its default options, the forest first, and why any other stayed out."""
    first, *challengers = CONTENDERS
    entries, absent = [enter(first, rows, scale_of(first), refit)], {}
    for method in challengers:
        try:
            entries.append(enter(method, rows, scale_of(method), refit))
        except InputError as refusal:
            absent[method.name] = str(refusal)
    return entries, absent


def chance_of_lead(lead: Floats, rows: Rows) -> float:
    """How often chance alone would give a mean lead this large, counting each group once."""
    from scipy.special import stdtr

    mean = np.average(lead, weights=rows.weight)
    _, member = np.unique(rows.group, return_inverse=True)
    pulls = np.bincount(member, rows.weight * (lead - mean)) / rows.weight.sum()
    if len(pulls) < 2 or abs(mean) < 1e-9:
        return 0.5
    doubt = np.sqrt(pulls @ pulls * len(pulls) / (len(pulls) - 1))
    return float(stdtr(len(pulls) - 1, -mean / max(doubt, 1e-12)))


def winner(errors: Floats, rows: Rows) -> int:
    """Given methods x rows: the first, or the best of those that beat it by more than noise.

    The more challengers there are, the more one will lead by luck, so each must lead by more.
    """
    clear = [
        index
        for index in range(1, len(errors))
        if chance_of_lead(errors[0] - errors[index], rows) * (len(errors) - 1) < NOISE
    ]
    return min(clear, key=lambda index: errors[index] @ rows.weight, default=0)
