"""Which drivers an equation uses: those that the analyst names, or those chosen stepwise."""

from collections.abc import Sequence

import numpy as np

from pyengine.core import Driver, Integers, Option
from pyengine.errors import InputError
from pyengine.table import join_names, name_key

DRIVERS = Option(
    "drivers", "", "The columns to use, with commas between, or all. If blank, any may be."
)
STEPWISE = Option(
    "stepwise",
    "auto",
    "Whether to keep only the terms that earn a place. auto does, unless drivers are named.",
    choices=("auto", "yes", "no"),
)


def is_stepwise(stepwise: str, drivers: str) -> bool:
    """Return whether these settings of the two options ask for stepwise selection."""
    return not drivers if stepwise == "auto" else stepwise == "yes"


def named_drivers(drivers: Sequence[Driver], names: str) -> Integers:
    """Return the drivers of the listed columns, in that order. Blank or "all" gives every one."""
    columns = [name_key(driver.column) for driver in drivers]
    if not names or (names.lower() == "all" and name_key(names) not in columns):
        return np.flatnonzero([not (names and driver.derived) for driver in drivers])
    parts = [names] if name_key(names) in columns else names.split(";" if ";" in names else ",")
    found: list[int] = []
    for name in filter(None, map(str.strip, parts)):
        if name_key(name) not in columns:
            known = join_names(sorted({driver.column for driver in drivers}), 8) or "none"
            raise InputError(f"'{name}' is not a driver that varies in the history ({known}).")
        found += [index for index, column in enumerate(columns) if column == name_key(name)]
    return np.array(list(dict.fromkeys(found)), dtype=int)
