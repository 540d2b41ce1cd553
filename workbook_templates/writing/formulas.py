"""Formulas, and the results that are stored with them."""

from dataclasses import dataclass

from pyengine.table import UNSAVED, Cell, CellError

STORABLE_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")


@dataclass(frozen=True)
class Formula:
    """A cell's formula, and the result to store with it."""

    text: str
    value: Cell = None  # shown by viewers that do not calculate


def error_code(error: CellError) -> str:
    """Return the error as a file can store it."""
    return error.code if error.code in STORABLE_ERRORS else "#VALUE!"


def stored_result(value: Cell) -> bool | float | str:
    """Return a formula's result as XlsxWriter takes it."""
    if isinstance(value, CellError):
        return "" if value == UNSAVED else error_code(value)
    # XlsxWriter stores empty text as no value at all, which reads as never calculated.
    return " " if value is None or value == "" else value
