"""Production cost: learning and rate curves, fitted to past lots and analogous programmes."""

from pyengine.production.curve import NO_INTERVAL, ProductionCurve
from pyengine.production.fitting import PRIOR_UNITS, RATE, fit_learning, fit_lots
from pyengine.production.learning import (
    THEORIES,
    UNIT_THEORY,
    LearningCurve,
    learning_curve,
    read_slope,
    read_theory,
)
from pyengine.production.lots import copy_lots, read_analogues, read_buy, read_lots
from pyengine.production.tables import (
    HEADERS,
    NOT_FITTED,
    NOTE_ROWS,
    S_CURVE_LEVELS,
    Rows,
    notes_body,
    result_table,
)
