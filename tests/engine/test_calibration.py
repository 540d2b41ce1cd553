"""The calibration layer alone, on errors whose distribution is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pyengine
from pyengine.calibration import TrainingSample, calibrate
from pyengine.calibration.cross_validation import refit_forecast
from pyengine.core import Driver, Fit, Rows, WorkingScale, folds, plain_forecast

LOG = WorkingScale("log", 1.0, never_negative=True)
NEW = np.array([[1.5]])


class Constant:
    def __init__(self, centre):
        self.centre = centre

    def forecast(self, values):
        return plain_forecast(np.full(len(values), self.centre))


def fit_median(rows, scale):
    return Fit(Constant(np.median(scale.forward(rows.target))))


def calibrated(rows):
    held_out = refit_forecast(rows, LOG, fit_median, folds(rows.group))
    sample = TrainingSample(rows, LOG, np.zeros(len(rows), dtype=int), fits_every_row=False)
    fit = Fit(fit_median(rows, LOG).fitted, held_out)
    return calibrate(sample, fit, 0.8, None).estimator.distribution(NEW)[0]


def rows_with(errors, group=None):
    count = len(errors)
    values = np.linspace(1, 2, count)[:, None]
    group = np.arange(count) if group is None else group
    return Rows((Driver("Size", "number"),), values, np.exp(errors), np.ones(count), group)


@pytest.mark.parametrize(
    "truth", [stats.norm(0, 0.3), stats.laplace(0, 0.2), stats.gumbel_r(0, 0.2)]
)
def test_quantiles_approach_those_of_the_errors(truth):
    distribution = calibrated(rows_with(truth.rvs(8000, random_state=0)))
    levels = np.array([0.05, 0.15, 0.5, 0.85, 0.95])
    found = np.log(distribution.quantiles(levels))[0]
    assert_allclose(truth.cdf(found), levels, atol=0.015)


def test_a_short_history_covers_as_claimed_on_average():
    random, covered = np.random.default_rng(0), []
    for _ in range(150):
        distribution = calibrated(rows_with(random.normal(0, 0.3, 15)))
        _, low, high = distribution.interval(0.7)
        covered.append(np.diff(stats.norm(0, 0.3).cdf(np.log([low[0], high[0]]))))
    assert np.mean(covered) == pytest.approx(0.7, abs=0.035)


def test_a_forecast_never_sees_its_own_group():
    rows = rows_with(np.repeat([0.0, 1.0, 4.0], 4), group=np.repeat([0, 1, 2], 4))
    forecast = refit_forecast(rows, LOG, fit_median, folds(rows.group))
    assert_allclose(forecast.centre, np.repeat([2.5, 2.0, 0.5], 4))


def test_a_refused_held_out_estimate_is_nan():
    """Without the first project, the line through the others is negative at its size."""
    sizes, costs = np.arange(1.0, 13), 100 * np.arange(1.0, 13) - 150
    costs[0] = 5
    model = pyengine.fit({"Size": sizes, "Cost": costs}, "Cost", "cer", form="linear")
    past = model.held_out()
    for figures in (past.estimate, past.low, past.high, past.sides):
        assert past.actual[np.isnan(figures)].tolist() == [5]
