"""Turns any method's held-out errors into predictive distributions."""

from pyengine.calibration.calibrating import Calibration, calibrate, fit_sample
from pyengine.calibration.cross_validation import penalise_refusals, refit_forecast
from pyengine.calibration.estimator import CalibratedEstimator
from pyengine.calibration.glm import MOST_LOG_ODDS, Glm
from pyengine.calibration.intervals import (
    EDGE,
    SIDE,
    CalibratedForecast,
    Tails,
    outlier_threshold,
    quantile_distances,
)
from pyengine.calibration.novelty import FULL_WIDENING_AT, LEAST_WIDENING, Novelty, held_out_values
from pyengine.calibration.reversals import find_reversals
from pyengine.calibration.sample import ORDINARY, PLACEHOLDER, ZERO, TrainingSample, choose_sample
