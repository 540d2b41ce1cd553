"""Answers a host's formulas, and loads the fitting libraries while the host is idle."""

import contextlib
import importlib
import threading
import time
from collections.abc import Sequence
from typing import Any

from addin.calling.dispatch import call
from pyengine.table import EARLIEST_SERIAL, Cell, CellError

# Smallest first, since a formula that arrives meanwhile waits for the one being loaded.
FITTING_LIBRARIES = ("scipy.linalg", "scipy.special", "scipy.optimize", "sklearn.tree")
IDLE_SECONDS = 0.2
MIXED_DATES = (
    "This workbook counts dates from 1904, and one argument is an array whose dates cannot be "
    "told from numbers. Move the data to a workbook that uses the usual 1900 date system."
)

# Two threads that import one package at once can each see it half loaded.
_busy = threading.Lock()
_last_answer = 0.0


def answer(
    name: str, values: Sequence[Any], addresses: Sequence[str], dates_shifted: bool
) -> list[list[Cell]]:
    """Calculate a function for a host.

    `dates_shifted` says that the host moved some ranges' dates to the 1900 date system. It cannot
    do so for an array, which has no address and no number formats.
    """
    global _last_answer
    arrays = (value for value, address in zip(values, addresses, strict=True) if not address)
    if dates_shifted and any(map(_may_hold_dates, arrays)):
        return refusal(name, "#VALUE!", MIXED_DATES)
    with _busy:
        rows = call(name, *values, addresses=addresses)
        _last_answer = time.monotonic()
    return rows


def refusal(name: str, code: str, reason: str) -> list[list[Cell]]:
    """Return the error `code`, or for COST_WHY the reason."""
    return [[reason if name == "COST_WHY" else CellError(code, reason)]]


def _may_hold_dates(array: Any) -> bool:
    return isinstance(array, list | tuple) and any(
        each >= EARLIEST_SERIAL if isinstance(each, float) else _may_hold_dates(each)
        for each in array
    )


def preload() -> threading.Thread:
    """Start importing the fitting libraries in the gaps between formulas."""
    thread = threading.Thread(target=_import_when_idle, daemon=True)
    thread.start()
    return thread


def _import_when_idle() -> None:
    time.sleep(IDLE_SECONDS)
    for library in FITTING_LIBRARIES:
        while _busy.locked() or time.monotonic() - _last_answer < IDLE_SECONDS:
            time.sleep(IDLE_SECONDS)
        # The formula that needs a broken library reports it.
        with _busy, contextlib.suppress(Exception):
            importlib.import_module(library)
