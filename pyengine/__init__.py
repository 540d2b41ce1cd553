"""Costgrove's estimating engine: fit a model to past projects, then estimate new ones."""

from pyengine.core import read_confidence
from pyengine.errors import InputError, argument, naming_flags
from pyengine.fitting import fit
from pyengine.model import Model, load
from pyengine.prediction import FEWEST_ROWS, Estimates, HeldOut, Total, failed_cells
from pyengine.production import ProductionCurve, fit_lots
from pyengine.selection import METHODS, read_method
from pyengine.version import VERSION

__version__ = VERSION
__all__ = [
    "METHODS",
    "Estimates",
    "HeldOut",
    "InputError",
    "Model",
    "ProductionCurve",
    "Total",
    "__version__",
    "fit",
    "fit_lots",
    "load",
]
