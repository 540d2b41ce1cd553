"""An equation that gives the mean must not pass that off as the median."""

import numpy as np
import pytest

import pyengine
from pyengine.core import Driver, Rows, choose_scale
from pyengine.methods.cer import FITS, fit_cer

SIGMA = 0.6
PROJECT = [["Weight"], [100.0]]
MEDIAN, MEAN = 1000, 1000 * np.exp(SIGMA**2 / 2)


@pytest.fixture(scope="module", params=[{"fit": "mupe"}, {"fit": "zmpe"}, {"ping": True}])
def model(request):
    random = np.random.default_rng(0)
    weight = random.lognormal(np.log(100), 1, 2000)
    cost = 10 * weight * random.lognormal(0, SIGMA, 2000)
    history = [["Weight", "Cost"], *np.column_stack([weight, cost]).tolist()]
    return pyengine.fit(history, "Cost", "cer", **request.param)


def test_the_figures_are_those_of_the_lognormal(model):
    assert model.predict(PROJECT).estimate[0] == pytest.approx(MEAN, rel=0.04)
    assert model.mean(PROJECT)[0] == pytest.approx(MEAN, rel=0.04)
    expected = [MEDIAN, MEDIAN * np.exp(0.8416 * SIGMA)]
    assert model.quantiles(PROJECT, [0.5, 0.8])[0] == pytest.approx(expected, rel=0.05)


def test_a_narrow_interval_still_holds_the_estimate(model):
    result = model.predict(PROJECT, 0.05)
    assert result.low[0] < result.estimate[0] == result.high[0]


SHAPES = {
    "factor": lambda x: 10 * x,
    "linear": lambda x: 30 + 10 * x,
    "power": lambda x: 10 * x**0.7,
    "exponential": lambda x: 10 * np.exp(0.2 * x),
    "triad": lambda x: 20 + x**2,
}


@pytest.mark.parametrize("form", SHAPES)
@pytest.mark.parametrize(("fit", "ping"), [*((fit, False) for fit in FITS), (FITS[1], True)])
def test_each_form_and_fit_gives_what_it_says(form, fit, ping):
    random = np.random.default_rng(0)
    x = random.uniform(1, 10, (4000, 1))
    cost = SHAPES[form](x[:, 0]) * random.lognormal(0, SIGMA, 4000)
    rows = Rows((Driver("x", "number"),), x, cost, np.ones(4000), np.arange(4000))
    options = {"form": form, "fit": fit, "ping": ping, "drivers": "x", "stepwise": "no"}
    found = fit_cer(rows, choose_scale(cost), **options)
    assert found.gives_mean == (found.fitted.gives == "mean")
    expected = SHAPES[form](6) * (MEAN / MEDIAN if found.gives_mean else 1)
    assert found.fitted.value(np.array([[6.0]]))[0] == pytest.approx(expected, rel=0.04)
