"""Nearest neighbours, the regression tree and support vectors, against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import pyengine
from addin import call
from pyengine.methods import regression_tree
from tests.engine import synthetic
from tests.methods.tables import fitted, labelled, table

HISTORY, PROJECTS = synthetic.history(60), synthetic.projects(12)


def parts(method, **options):
    model = pyengine.fit(HISTORY, "Cost", method, **options)
    rows, new = model.history.rows, model.schema.read_projects(PROJECTS).values
    logs = np.log(model.predict(PROJECTS).estimate)
    return model.unwrapped.fitted, rows.values, np.log(rows.target), new, logs


def test_neighbours():
    own, values, target, new, logs = parts("nearest neighbours", neighbours=4)
    oracle = KNeighborsRegressor(4, weights=lambda distance: 1 / (distance + 0.1))
    oracle.fit(own.space.coordinates(values), target)
    assert_allclose(logs, oracle.predict(own.space.coordinates(new)), rtol=1e-7)


@pytest.mark.parametrize(("kernel", "theirs"), [("radial", "rbf"), ("linear", "linear")])
def test_support_vectors(kernel, theirs):
    own, values, target, new, logs = parts("support vector", kernel=kernel, penalty=1)
    oracle = SVR(kernel=theirs, gamma=0.5, C=target.std(), epsilon=0.1 * target.std())
    oracle.fit(own.space.coordinates(values), target)
    assert_allclose(logs, oracle.predict(own.space.coordinates(new)), atol=0.005)


def test_the_tree():
    own, values, target, new, logs = parts("regression tree", leaves=5)
    oracle = DecisionTreeRegressor(max_leaf_nodes=5, min_samples_leaf=2, random_state=0)
    oracle.fit(own.terms.matrix(values), target)
    assert_allclose(logs, oracle.predict(own.terms.matrix(new)))


def test_a_smaller_tree_is_the_start_of_a_larger_one():
    """Pruning scores every size from one tree, which rests on this order of nodes."""
    matrix, target = np.random.default_rng(0).normal(size=(2, 80, 3))
    small, large = (regression_tree.grow(matrix, target[:, 0], None, n, 2).tree_ for n in (6, 20))
    assert_allclose(small.value, large.value[:11])


def test_the_neighbours_are_named_and_their_shares_give_the_estimate():
    project, method = (
        HISTORY[:1] + HISTORY[8:9],
        [["method", "nearest neighbours"], ["neighbours", 3]],
    )
    *_, first, second, third = call("COST_WORKINGS", HISTORY, "Cost", project, None, method)
    assert first[:2] == [HISTORY[8][0], HISTORY[8][-1]]
    estimate = call("COST_PREDICT", HISTORY, "Cost", project, None, method)[1][0]
    assert np.prod([row[1] ** row[2] for row in (first, second, third)]) == pytest.approx(estimate)


def test_idle_drivers_do_not_decide_who_is_near():
    model = pyengine.fit(
        synthetic.noisy_table(100, 20, seed=0, real=1), "Cost", "nearest neighbours"
    )
    held = model.held_out()
    assert np.corrcoef(np.log(held.actual), np.log(held.estimate))[0, 1] > 0.8


def test_rules_are_in_the_drivers_own_units():
    size, site = np.tile([10, 20, 80, 160], 8), ["Sea"] * 16 + ["Land"] * 16
    cost = np.where(size > 50, 100, 10) * np.where(np.equal(site, "Sea") & (size > 50), 2, 1)
    history, project = table(Size=size, Site=site, Cost=cost), table(Size=[90], Site=["Sea"])
    found = labelled(call("COST_WORKINGS", history, "Cost", project, None, "regression tree"))
    assert found["Rule 1"] == [pytest.approx(10), 16, "Size ≤ 40"]
    estimate, _, rule = found[found["Project 1"][0]]
    assert estimate == pytest.approx(200)
    assert rule in ("Size > 40 and Site is Sea", "Size > 40 and Site is not Land")


def test_noise_gets_a_small_tree():
    tree = fitted(synthetic.noisy_table(200, 4, seed=0, real=0), "regression tree")
    assert np.count_nonzero(tree.rows) <= 4


def test_a_slow_method_states_its_limit():
    with pytest.raises(pyengine.InputError, match="at most 3,000 past projects"):
        pyengine.fit(synthetic.noisy_table(3001, 3, seed=0), "Cost", "support vector")
