"""COCOMO 81 and COCOMO II, as published and as calibrated to a history."""

from pyengine.core import Method, Option
from pyengine.methods.cocomo.boehm import (
    COST_DRIVERS,
    RATINGS,
    CocomoEstimate,
    cocomo_81,
    cocomo_ii,
    letters,
)
from pyengine.methods.cocomo.fitting import SIZE, Cocomo, Factor, fit
from pyengine.methods.cocomo.tables import workings

METHOD = Method(
    "cocomo",
    "Boehm's software model, 81 or II, calibrated to your history. Needs a size and its ratings.",
    fit,
    Cocomo,
    (
        SIZE,
        Option(
            "version",
            "auto",
            "auto takes the one whose cost drivers the history has more of.",
            choices=("auto", "81", "ii"),
        ),
        Option(
            "calibrate",
            "both",
            "Whether the history sets the constant alone, or both constant and exponent.",
            choices=("both", "constant"),
        ),
    ),
    extrapolates=True,
    estimates_effort=True,
    is_quick=True,
    fits_every_row=True,
    holds_past_projects=False,
    reveals="Its constant and exponent show the history's overall productivity.",
    workings=workings,
)
