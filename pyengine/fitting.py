"""From a history and a choice of method to a model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pyengine.errors import InputError
from pyengine.estimator import calibrate
from pyengine.folds import FEWEST_GROUPS
from pyengine.methods import METHODS
from pyengine.methods.protocol import Method
from pyengine.methods.refitting import Fitter
from pyengine.model import Model, Training
from pyengine.options import SEED, Option, Setting, plain_name, read_options
from pyengine.selection import SELECT_DRIVERS, selecting
from pyengine.table import Cell, CellError, History, Source, read_history
from pyengine.table.cells import is_blank
from pyengine.threads import one_thread

DEFAULT_METHOD = next(iter(METHODS))
FEWEST_ROWS = 5
MethodCells = Cell | Sequence[Sequence[Cell]]


def fit(
    history: Source | History,
    target: str | None = None,
    method: str | None = DEFAULT_METHOD,
    columns: Source | None = None,
    **options: object,
) -> Model:
    """Learns to estimate the target column from the other columns of past projects."""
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
    training = Training(history, held_out, fitter)
    return Model(chosen.name, settings, history.schema, estimator, len(history.rows), training)


def options_of(method: Method) -> tuple[Option, ...]:
    """Its own, and the one that every method has."""
    return (*method.options, SELECT_DRIVERS)


def fitter_of(method: Method, settings: dict[str, Setting]) -> Fitter:
    own = partial(method.fit, **{option.name: settings[option.name] for option in method.options})
    if not settings[SELECT_DRIVERS.name]:
        return own
    if settings.get("duration"):
        raise InputError(
            "Driver selection would take the duration for a driver, and drop the real ones. Switch "
            "Select drivers off: stepwise chooses the network's inputs."
        )
    return selecting(own, int(settings.get(SEED.name, 0)))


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


def find_method(name: object) -> Method:
    names = {plain_name(known): method for known, method in METHODS.items()}
    wanted = plain_name(name or DEFAULT_METHOD)
    if wanted not in names:
        raise InputError(f"There is no method '{name}'. Choose one of: {', '.join(METHODS)}.")
    return names[wanted]


def read_method(cells: MethodCells) -> tuple[str, dict[str, Any]]:
    """The method's name and options, from its name or from rows of an option and its value."""
    given = stated_settings(cells)
    method = find_method(given.pop("method", None))
    return method.name, read_options(options_of(method), given)


def stated_settings(cells: MethodCells) -> dict[str, Cell]:
    """The values that are not blank, by their plain names. The method's is "method"."""
    rows = [[cells]] if cells is None or isinstance(cells, str | float | int | CellError) else cells
    given: dict[str, Cell] = {}
    for row in rows:
        # A method's name beside a blank would pass for an option that was left out.
        is_name = len(row) > 1 and plain_name(row[0]) in METHODS and all(map(is_blank, row[1:]))
        name, value = _setting(["method", row[0]] if is_name or len(rows) == len(row) == 1 else row)
        if is_blank(value) or (name, plain_name(value)) == ("option", "value"):
            continue
        if not name:
            raise InputError(f"The method setting '{value}' has no option name to its left.")
        if name in given:
            raise InputError(f"The option '{name}' is given twice. Keep one.")
        given[name] = value
    return given


def _setting(row: Sequence[Cell]) -> tuple[str, Cell]:
    if len(row) != 2:
        raise InputError("Give the method as a name, or as two columns: option and value.")
    for cell in row:
        if isinstance(cell, CellError):
            raise InputError(f"The method's settings hold {cell.code}. Mend that cell.")
    return plain_name(row[0] or ""), row[1]
