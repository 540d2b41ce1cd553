"""Totals of several projects, against sums whose distribution is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import addin
import pyengine
from pyengine.table import CellError
from tests.engine import synthetic

HISTORY, PROJECTS = synthetic.history(), synthetic.projects(12)


@pytest.fixture(scope="module")
def model():
    return pyengine.fit(HISTORY, "Cost")


def test_the_total_is_that_of_a_separate_simulation(model):
    from scipy.stats import norm

    scores = np.random.default_rng(1).multivariate_normal(
        np.zeros(12), model.error_correlation(PROJECTS), 100_000
    )
    sums = model.distribution(PROJECTS).quantiles(norm.cdf(scores).T).sum(axis=0)
    total = model.total(PROJECTS)
    assert_allclose(
        [total.percentile(p) for p in (10, 50, 80)], np.percentile(sums, [10, 50, 80]), 3e-3
    )
    assert total.mean == pytest.approx(model.mean(PROJECTS).sum(), rel=1e-12)
    assert total.chance(total.percentile("80%")) == pytest.approx(0.8, abs=1e-3)


def test_a_cers_projects_share_the_textbook_error_in_its_coefficients():
    cer = pyengine.fit(HISTORY, "Cost", "cer", drivers="Weight")
    past, new = (np.array([[1, np.log(row[1])] for row in t[1:]]) for t in (HISTORY, PROJECTS))
    covariance = np.eye(12) + new @ np.linalg.inv(past.T @ past) @ new.T
    deviations = np.sqrt(covariance.diagonal())
    assert_allclose(
        cer.error_correlation(PROJECTS), covariance / np.outer(deviations, deviations), atol=0.03
    )


def test_one_project_times_a_quantity_is_its_own_distribution(model):
    total = model.total(PROJECTS[:2], quantities=3)
    assert total.percentile(80) == pytest.approx(3 * model.quantiles(PROJECTS[:2], 80)[0], rel=1e-9)


def test_a_common_correlation_of_one_adds_the_percentiles(model):
    added = model.quantiles(PROJECTS, 80).sum()
    assert model.total(PROJECTS, correlation=1).percentile(80) == pytest.approx(added, rel=0.01)
    assert model.total(PROJECTS).percentile(80) < 0.95 * added


def test_order_blank_rows_and_saving_change_nothing(model, tmp_path):
    header, *rows = PROJECTS
    model.save(tmp_path / "saved")
    again = pyengine.load(tmp_path / "saved").total([header, [None] * 5, *rows[::-1]])
    assert again.percentile(80) == pytest.approx(model.total(PROJECTS).percentile(80), rel=1e-9)


def test_projects_in_one_group_share_its_effect():
    random, history = np.random.default_rng(0), [["Programme", "Size", "Cost"]]
    for name, effect in enumerate(random.normal(0, 0.4, 60)):
        history += [
            [f"P{name}", x, x * random.lognormal(effect, 0.2)] for x in random.lognormal(3, 1, 4)
        ]
    model = pyengine.fit(history, "Cost", columns=[["Column", "Role"], ["Programme", "group"]])
    found = model.error_correlation({"Programme": ["New", "new", "Other"], "Size": [10, 20, 30]})
    assert found[0, 1] == pytest.approx(0.4**2 / (0.4**2 + 0.2**2), abs=0.1)
    assert found[0, 2] < 0.05
    one, other = ({"Programme": list(names), "Size": [9, 9, 9]} for names in ("AAB", "ABA"))
    assert model.total(one).percentile(80) == pytest.approx(model.total(other).percentile(80), 1e-9)


def test_a_failed_row_fails_the_total():
    projects = synthetic.changed(PROJECTS, 3, Weight="heavy")
    [[error, *_], *_] = addin.call("COST_TOTAL", HISTORY, "Cost", projects)
    assert isinstance(error, CellError)
    assert "B4" in error.reason


@pytest.mark.parametrize(
    ("given", "words"),
    [({"quantities": [1, 2]}, "2 quantities for 12 rows"), ({"quantities": -1}, "zero or more"),
     ({"correlation": 1.5}, "from 0 to 1")],
)  # fmt: skip
def test_bad_settings_are_refused(model, given, words):
    with pytest.raises(pyengine.InputError, match=words):
        model.total(PROJECTS, **given)
