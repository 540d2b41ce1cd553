import numpy as np
import pytest

import pyengine
from pyengine.core.rows import column_names
from pyengine.core.working_scale import choose_scale
from pyengine.selection.drivers import select, three_steps
from pyengine.table import read_history
from tests.engine.synthetic import changed, figures, noisy_table
from workbook_templates.estimator.settings import Settings

OPTIONS = {"select_drivers": True, "trees": 9}


@pytest.fixture(scope="module")
def table():
    return noisy_table(40, 12, seed=0, real=2)


@pytest.fixture(scope="module")
def model(table):
    return pyengine.fit(table, "Cost", **OPTIONS)


def test_each_step_drops_what_it_should():
    """Column 1 repeats column 0, 3 and 4 are needless, and 5 is noise."""

    class Judge:
        def importances(self):
            return np.array([[5, 4, 3, 2, 1, 0]]) + np.array([[0.1], [-0.1]])

        def errors(self, columns):
            gains = {0: 0.5, 1: 0.001, 2: 0.3, 3: 0.002, 4: -0.004}
            return (1 - sum(gains[column] for column in columns)) * np.tile([0.5, 1.5], 50)

    steps = three_steps(Judge())
    assert steps.threshold == pytest.approx(0.1)
    assert steps.passed.tolist() == [3, 2, 3, 1, 1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_seven_real_drivers_are_found_among_seventy(seed):
    rows = read_history(noisy_table(200, 70, seed, real=7), "Cost").rows
    steps, names = select(rows, choose_scale(rows.target)), column_names(rows.drivers)
    kept = [int(names[column][1:]) for column in steps.ranked[steps.passed == 3]]
    assert sum(number < 7 for number in kept) >= 6
    assert sum(number >= 7 for number in kept) <= 2


def test_a_dropped_driver_does_not_move_the_estimate(model, table):
    assert model.evidence.selection().kept == ["x0", "x1"]
    estimates = [model.predict(changed(table[:2], 1, x5=x5)).estimate for x5 in (0.5, 2)]
    assert estimates[0] == estimates[1]


def test_selecting_from_pure_noise_claims_no_skill():
    """Selected once on all the rows, the luckiest of 60 columns would seem to explain much."""
    header, *rows = noisy_table(24, 60, seed=1)
    costs = np.random.default_rng(0).lognormal(0, 1, 24).tolist()
    noise = [header, *([*row[:-1], cost] for row, cost in zip(rows, costs, strict=True))]
    past = pyengine.fit(noise, "Cost", **OPTIONS).held_out()
    assert np.mean(np.log(past.estimate / past.actual) ** 2) > np.log(costs).var()


def test_a_selected_model_is_saved_and_loaded(model, table, tmp_path):
    model.save(tmp_path / "model")
    loaded = pyengine.load(tmp_path / "model")
    assert (figures(loaded.predict(table)) == figures(model.predict(table))).all()
    assert loaded.evidence.selection().cells() == model.evidence.selection().cells()
    with pytest.raises(pyengine.InputError, match="holds no history"):
        loaded.evidence.importance()


def test_selection_ignores_the_order_of_rows_and_columns(model, table):
    turned = pyengine.fit([r[::-1] for r in [table[0], *table[:0:-1]]], "Cost", **OPTIONS)
    assert figures(turned.predict(table)) == pytest.approx(figures(model.predict(table)), rel=1e-9)


def test_the_switch_on_start_is_the_option():
    assert Settings("Cost").method()[1]["select_drivers"] is False
    assert Settings("Cost", options=[["Select drivers", "Yes"]]).method()[1]["select_drivers"]
