"""Finding a method by name, and reading its options as analysts type them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pyengine.core import SEED, Fitter, Method, Option, Setting, plain_name, read_options
from pyengine.errors import InputError
from pyengine.methods import CONTENDERS
from pyengine.selection.auto import METHOD as AUTO
from pyengine.selection.drivers import SELECT_DRIVERS, fit_selected
from pyengine.table import Cell, CellError, is_blank

METHODS: dict[str, Method] = {method.name: method for method in (*CONTENDERS, AUTO)}
DEFAULT_METHOD = next(iter(METHODS))
MethodCells = Cell | Sequence[Sequence[Cell]]


def options_of(method: Method) -> tuple[Option, ...]:
    """Return a method's own options, and `select_drivers`, which every method has."""
    return (*method.options, SELECT_DRIVERS)


def fitter_of(method: Method, settings: dict[str, Setting]) -> Fitter:
    """Return the function that fits a method with these settings."""
    own = partial(method.fit, **{option.name: settings[option.name] for option in method.options})
    if not settings[SELECT_DRIVERS.name]:
        return own
    if any(option.names_a_target and settings[option.name] for option in method.options):
        raise InputError(
            "Driver selection would take the duration for a driver, and drop the real ones. Switch "
            "Select drivers off: stepwise chooses the network's inputs."
        )
    return partial(fit_selected, own, int(settings.get(SEED.name, 0)))


def find_method(name: object) -> Method:
    """Return the method of this name, in any case. Blank gives the default."""
    names = {plain_name(known): method for known, method in METHODS.items()}
    wanted = plain_name(name or DEFAULT_METHOD)
    if wanted not in names:
        raise InputError(f"There is no method '{name}'. Choose one of: {', '.join(METHODS)}.")
    return names[wanted]


def read_method(cells: MethodCells) -> tuple[str, dict[str, Any]]:
    """Return a method's name and options, from its name or from rows of option and value."""
    given = stated_settings(cells)
    method = find_method(given.pop("method", None))
    return method.name, read_options(options_of(method), given)


def stated_settings(cells: MethodCells) -> dict[str, Cell]:
    """Return the settings that are not blank, by name. The method itself is under "method"."""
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
            raise InputError(f"The method's settings hold {cell.code}. Fix that cell.")
    return plain_name(row[0] or ""), row[1]
