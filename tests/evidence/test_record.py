import math

import numpy as np
import pytest
from sklearn import metrics

import addin
from tests.engine.synthetic import history
from tests.workbooks.books import past_rows


def score(actuals, estimates, **where):
    cells = addin.call("COST_SCORE", [[a] for a in actuals], [[e] for e in estimates], **where)
    return {row[0]: row[1] for row in cells[1:]} or cells[0][0].reason


def test_each_measure_against_a_case_worked_by_hand():
    actual, estimate = [100, 200, 400, 50], [120, 150, 400, 100]
    found = score(["Actual", *actual, None, 7], ["Estimate", *estimate, 5, None])
    of_estimate = np.array([1 / 6, -1 / 3, 0, 1 / 2])
    assert found.pop("Angle band") == "pretty good"
    assert found == pytest.approx(
        {
            "Projects": 4,
            "R²": metrics.r2_score(actual, estimate),
            "MdMRE": 0.225,
            "MMRE (MAPE)": metrics.mean_absolute_percentage_error(actual, estimate),
            "Pred(20)": 0.5,
            "Pred(25)": 0.75,
            "MMER": 0.25,
            "SPE": math.sqrt(np.mean(of_estimate**2)),
            "Bias": 1 / 12,
            "MAE": 30,
            "RMSE": math.sqrt(1350),
            "MSE": 1350,
            "Angle": math.degrees(math.acos(207000 / math.sqrt(212500 * 206900))),
        }
    )


def test_doubling_every_estimate_has_no_angle_but_shows_as_bias():
    found = score([1, 2, 5], [2, 4, 10])
    assert (found["Angle"], found["Bias"]) == pytest.approx((0, 0.5), abs=1e-5)


def test_a_zero_actual_has_no_relative_error():
    assert score([0, 10], [1, 11])["MMRE (MAPE)"] == pytest.approx(0.1)
    assert score([0, 0], [1, 2])["MMRE (MAPE)"] == "n/a"


@pytest.mark.parametrize("cell", [addin.CellError("#DIV/0!"), "n/a", "12", True])
def test_a_cell_that_is_not_a_number_is_named(cell):
    assert "Data!B3" in score([1, cell, 3], [1, 2, 3], addresses=["Data!B2:B4", "Data!C2:C4"])


def test_columns_of_unequal_length_are_refused():
    assert "same rows" in score(["Actual", 1, 2], [1, 2])


def test_training_figures_are_those_of_the_model_on_its_own_history(fitted):
    table, found = history(60), fitted().evidence.statistics()
    actual = [row[-1] for row in table[1:]]
    own = fitted().predict(table).estimate
    assert found.training.r2 == pytest.approx(metrics.r2_score(actual, own))
    assert found.held_out.mmre > found.training.mmre


def test_the_record_counts_each_method_apart(by_method):
    past, rows = by_method.held_out(0.8), past_rows(60)
    methods = np.array([rows[place][1] for place in by_method.history.positions])
    found = {tally.name: tally for tally in by_method.evidence.interval_record(80).tallies}
    assert found["All"].count == 60
    for method in ("opd", "rcm", "dfv"):
        tally, own = found[f"Method: {method}"], methods == method
        assert tally.count == 20
        assert tally.below == (past.actual < past.low)[own].sum()
        assert tally.above == (past.actual > past.high)[own].sum()
    calibration = by_method.evidence.calibration().cells()
    assert next(row for row in calibration if row[0] == 0.8)[1] == found["All"].covered / 60
