"""From a history and a choice of method to a model."""

from functools import partial
from typing import Any

from pyengine.calibration import calibrate
from pyengine.core import FEWEST_GROUPS, one_thread, read_options
from pyengine.errors import InputError
from pyengine.model import Model
from pyengine.prediction import Training
from pyengine.selection import DEFAULT_METHOD, find_method, fitter_of, options_of
from pyengine.table import History, Source, read_history

FEWEST_ROWS = 5


def fit(
    history: Source | History,
    target: str | None = None,
    method: str | None = DEFAULT_METHOD,
    columns: Source | None = None,
    **options: object,
) -> Model:
    """Fit a model that estimates one column of past projects from the others.

    - history: the past projects. A file's path, a DataFrame, a list of rows under a header, a list
      of dicts or a dict of columns.
    - target: the name of the column to estimate.
    - method: one of `METHODS`. The default is "forest".
    - columns: a Columns table, which corrects the role or type guessed for a column.
    - options: the method's own options, such as `trees=300` or `form="power"`.

    Returns a Model, with intervals calibrated on held-out projects. Raises InputError, which names
    the cell or argument at fault.
    """
    chosen = find_method(method)
    settings = read_options(options_of(chosen), options)
    if not isinstance(history, History):
        if target is None:
            raise InputError("Name the column to estimate, as the target.")
        history = read_history(history, target, columns)
    _refuse_too_few(history)
    fitter, scale = fitter_of(chosen, settings), chosen.scale(history.rows)
    with one_thread():
        estimator, held_out = calibrate(history.rows, scale, fitter, chosen.extrapolates)
    refit: Any = partial(fit, method=chosen.name)
    training = Training(history, held_out, fitter, partial(refit, **settings))
    return Model(chosen.name, settings, history.schema, estimator, len(history.rows), training)


def _refuse_too_few(history: History) -> None:
    rows, target = history.rows, history.schema.target
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Only {len(rows)} past projects have a usable '{target}'. "
            f"Give at least {FEWEST_ROWS}, and 15 or more if you can."
        )
    if rows.groups < FEWEST_GROUPS:
        raise InputError(
            f"The past projects form only {rows.groups} groups or distinct rows, too few to hold "
            f"some out. Give at least {FEWEST_GROUPS}, or make the group column a driver."
        )
