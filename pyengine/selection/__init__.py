"""Choosing drivers, and choosing a method."""

from pyengine.selection.contenders import MOST_CONTEST_ROWS, SIGNIFICANCE, lead_p_value
from pyengine.selection.drivers import SELECT_DRIVERS, STEPS, Selected, SelectionSteps, select
from pyengine.selection.recoding import Recoding, choose_recoding
from pyengine.selection.registry import (
    DEFAULT_METHOD,
    METHODS,
    find_method,
    fitter_of,
    options_of,
    read_method,
    stated_settings,
)
from pyengine.selection.unwrapping import Unwrapped, unwrap
