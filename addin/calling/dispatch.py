"""The one way in for every host: cells in, cells out, and never an exception."""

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
MAX_ROWS_OUT = 65_535


def call(name: str, *arguments: Any, addresses: Sequence[str] | None = None) -> list[list[Cell]]:
    """Calculates a worksheet function as a cell would.

    An argument is one value or rows of them, with None for a blank and CellError for an error.
    `addresses` says where each argument sits ("" if nowhere), so that messages can name cells.
    """
    function = all_functions().get(name.strip().upper())
    if function is None:
        return [[CellError("#NAME?", truncate(f"Costgrove has no function named '{name}'."))]]
    values, places = chain(arguments, repeat(None)), chain(addresses or (), repeat(""))
    given = {each.name: Range(_rows(next(values)), next(places)) for each in function.arguments}
    try:
        if len(arguments) > len(function.arguments):
            raise InputError(f"Too many arguments. Write {function.signature}.")
        result = _calculated(function, given)
    except InputError as refusal:
        result = function.refused(str(refusal), given)
    except Exception as fault:
        reason = f"Costgrove failed, which is a fault to report: {type(fault).__name__}: {fault}"
        result = function.refused(reason, given)
    return [list(map(_cell, row)) for row in result]


def _calculated(function: Function, given: dict[str, Range]) -> Sequence[Sequence[Any]]:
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
    """Text becomes a cell here, which is why it can never be taken for a path."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        return [[value]]
    if value and all(isinstance(row, list | tuple) for row in value):
        widths = set(map(len, value))
        if len(widths) == 1 and value[0]:
            return value
        return [[*row, *[None] * (max(1, *widths) - len(row))] for row in value]
    return [value or [None]]


def _cell(value: Any) -> Cell:
    if value is None or (type(value) is float and math.isfinite(value)):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real):
        if math.isfinite(value):
            return float(value)
        return CellError("#NUM!", "The result is not a finite number.")
    if isinstance(value, CellError):
        return CellError(value.code, truncate(value.reason))
    return truncate(str(value))
