"""Turns any method's held-out errors into predictive distributions."""

from pyengine.calibration.cross_validation import penalise_refusals, refit_forecast
from pyengine.calibration.estimator import CalibratedEstimator, calibrate, held_out_distribution
from pyengine.calibration.intervals import (
    EDGE,
    SIDE,
    CalibratedForecast,
    outlier_threshold,
    quantile_distances,
)
from pyengine.calibration.novelty import Novelty, held_out_values
from pyengine.calibration.reversals import find_reversals
