"""The estimating methods. Each is one module or folder, which declares a `METHOD`."""

from importlib import import_module

from pyengine.core import Method
from pyengine.methods.bagging import Bag, draw, grow
from pyengine.methods.cer import METHOD
from pyengine.methods.split_conditions import Split, SplitWording
from pyengine.methods.stepwise import is_stepwise, named_drivers
from pyengine.methods.term_names import notation, term_name
from pyengine.methods.trees import Trees, on_grid

# The first is the default.
_MODULES = (
    "forest",
    "quantile_forest",
    "cer",
    "network",
    "neighbours",
    "regression_tree",
    "support_vector",
    "cocomo",
)
CONTENDERS: tuple[Method, ...] = tuple(
    import_module(f"pyengine.methods.{name}").METHOD for name in _MODULES
)
