import numpy as np
import pytest

import pyengine
from tests.methods.tables import table


def test_projects_that_get_no_estimate_do_not_widen_the_intervals_of_those_that_do():
    random = np.random.default_rng(0)
    size = random.uniform(1, 100, 1200)
    history = table(Size=size, Cost=size**2 * random.lognormal(0, 0.1, 1200))
    model = pyengine.fit(history[:201], "Cost", "cer", form="linear")
    found = model.predict([history[0], *history[201:]], 0.9)
    actual, answered = np.array(history[201:])[:, 1], np.isfinite(found.estimate)
    assert 0.1 < 1 - answered.mean() < 0.3
    assert 0.85 < np.mean(((found.low <= actual) & (actual <= found.high))[answered]) < 0.95
    assert np.nanmedian(found.high / found.low) < 4


@pytest.mark.parametrize("fit", ["least squares", "log least squares"])
def test_the_spread_follows_the_estimate_where_costs_span_orders_of_magnitude(fit):
    random = np.random.default_rng(0)
    size = np.exp(random.uniform(0, 7, 2300))
    cost = size * random.lognormal(0, 0.05, 2300) + random.exponential(20, 2300)
    history = table(Size=size, Cost=cost)
    model = pyengine.fit(history[:301], "Cost", "cer", form="linear", fit=fit)
    found, size, cost = model.predict([history[0], *history[301:]], 0.8), size[300:], cost[300:]
    covered, span = (found.low <= cost) & (cost <= found.high), found.high / found.low
    for part in (size < 20, size > 200):
        assert 0.7 < covered[part].mean() < 0.9
    assert np.median(span[size > 200]) < 1.4 < 3 < np.median(span[size < 20])
