"""Frozen models against the libraries that fitted them."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from pyengine.core.distribution import LEVELS
from pyengine.core.working_scale import choose_scale
from pyengine.methods import bagging, quantile_forest
from pyengine.methods.trees import flatten_trees, on_grid
from pyengine.table import read_history
from tests.engine import synthetic

ROWS = read_history(synthetic.history(80), "Cost").rows


def test_trees_agree_with_scikit_learn_on_both_sides_of_every_threshold():
    random = np.random.default_rng(0)
    matrix, target = random.normal(size=(60, 1)), random.normal(size=60)
    for kind in (ExtraTreesRegressor, RandomForestRegressor):
        forest = kind(5, random_state=0).fit(matrix, target)
        trees = flatten_trees(forest.estimators_)
        edges = np.concatenate([trees.threshold, forest.estimators_[0].tree_.threshold])
        probes = np.concatenate([edges, np.nextafter(edges, 9), np.nextafter(edges, -9)])[:, None]
        assert_array_equal(trees.leaves(probes) - trees.roots, forest.apply(probes))


def test_the_quantile_forest_gives_the_librarys_quantiles():
    scale = choose_scale(ROWS.target)
    fitted = quantile_forest.fit(ROWS, scale, trees=30, seed=0).fitted
    target = scale.forward(ROWS.target)
    library = quantile_forest.grow(fitted.terms.matrix(ROWS.values), target, ROWS.weight, 30, 0)
    library.set_params(max_samples_leaf=None).fit(fitted.terms.matrix(ROWS.values), on_grid(target))
    values = ROWS.values[:20] * [1.1 if driver.kind == "number" else 1 for driver in ROWS.drivers]
    expected = library.predict(fitted.terms.matrix(values), quantiles=LEVELS.tolist())
    assert_allclose(
        fitted.quantiles(fitted.leaves(values)), expected * target.std() + target.mean(), atol=1e-6
    )


def test_a_bag_lands_rows_where_scikit_learn_did_and_leaves_every_row_out():
    matrix = np.random.default_rng(0).normal(size=(len(ROWS), 4))
    bag = bagging.grow(matrix, np.log(ROWS.target), ROWS, trees=3, seed=0)
    assert_array_equal(bag.trees.leaves(matrix), bag.leaves.T)
    assert (~bag.drawn).any(axis=0).all()
