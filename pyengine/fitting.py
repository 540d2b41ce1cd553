"""From a history and a choice of method to a model."""

from pyengine.core import read_options
from pyengine.errors import InputError
from pyengine.model import Model
from pyengine.prediction import train
from pyengine.selection import DEFAULT_METHOD, find_method, options_of
from pyengine.table import History, Source, read_history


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
    return Model(**vars(train(history, chosen, settings)))
