"""The entry point for every host. It takes cells, returns cells, and never raises."""

import math
from collections.abc import Sequence
from itertools import chain, repeat
from numbers import Real
from typing import Any

import numpy as np

from addin.calling.registry import Function, all_functions
from pyengine import InputError
from pyengine.table import Cell, CellError, Range, truncate

MAX_CELLS_IN = 1_000_000
MAX_ROWS_OUT = 65_535  # the reported limit on an array that VBA returns to cells
_SEQUENCES = list, tuple
CRASH_PREFIX = "Costgrove failed. Please report this bug:"


def call(name: str, *arguments: Any, addresses: Sequence[str] | None = None) -> list[list[Cell]]:
    """Calculate the worksheet function `name` as a cell would, and return its rows of cells.

    Each argument is one value or a list of rows, with None for a blank and CellError for an error.
    `addresses` gives each argument's address ("" if it has none), so that messages can name cells.
    Bad input is returned as CellError cells, whose `reason` gives the cause.
    """
    function = all_functions().get(name.strip().upper())
    if function is None:
        return [[CellError("#NAME?", truncate(f"Costgrove has no function named '{name}'."))]]
    values, places = chain(arguments, repeat(None)), chain(addresses or (), repeat(""))
    given = {each.name: Range(_rows(next(values)), next(places)) for each in function.arguments}
    try:
        if len(arguments) > len(function.arguments):
            raise InputError(f"Too many arguments. Write {function.signature}.")
        result = _calculate(function, given)
    except InputError as error:
        result = function.on_error(str(error), given)
    except Exception as error:
        result = function.on_error(_crash_message(error), given)
    return [list(map(_cell, row)) for row in result]


def _crash_message(error: Exception) -> str:
    return f"{CRASH_PREFIX} {type(error).__name__}: {error}"


def _calculate(function: Function, given: dict[str, Range]) -> Sequence[Sequence[Any]]:
    for name, cells in given.items():
        if len(cells.rows) * len(cells.rows[0]) > MAX_CELLS_IN:
            raise InputError(
                f"The {name} argument has over {MAX_CELLS_IN:,} cells, the most that a formula "
                "takes. Select only the filled rows, or use Run (costgrove run)."
            )
    values = {each.name: each.read(given[each.name]) for each in function.arguments}
    result = _rows(function.body(**values))
    if len(result) > MAX_ROWS_OUT:
        raise InputError(
            f"The result has over {MAX_ROWS_OUT:,} rows, the most that a formula returns. Use "
            "Run (costgrove run)."
        )
    return result


def _rows(value: Any) -> Sequence[Sequence[Any]]:
    """Reshape a value into a rectangle of cells. Text is one cell, so is never read as a path."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, _SEQUENCES):
        return [[value]]
    if value and all(issubclass(kind, _SEQUENCES) for kind in set(map(type, value))):
        widths = set(map(len, value))
        if len(widths) == 1 and value[0]:
            return value
        return [[*row, *[None] * (max(1, *widths) - len(row))] for row in value]
    return [value or [None]]


def _cell(value: Any) -> Cell:
    if value is None or (type(value) is float and math.isfinite(value)):
        return value
    if isinstance(value, str):
        return truncate(str(value))
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real):
        if math.isfinite(value):
            return float(value)
        return CellError("#NUM!", "The result is not a finite number.")
    if isinstance(value, CellError):
        return CellError(value.code, truncate(value.reason))
    return truncate(str(value))
