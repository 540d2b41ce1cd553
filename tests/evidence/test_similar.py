import numpy as np
import pytest

import pyengine
from pyengine.selection import METHODS

SIZES = [10, 20, 40, 80, 160, 320, 640, 1280, 15, 30, 60, 120, 240, 480, 960]


def history(cost=lambda size, n: 3 * size * (1 + n % 3 / 100)):
    rows = [[f"P{size}", size, n * 7 % 15, cost(size, n)] for n, size in enumerate(SIZES)]
    return [["Name", "Size", "Noise", "Cost"], *rows]


def test_a_driver_that_the_model_ignores_does_not_count():
    model = pyengine.fit(history(), "Cost", method="cer", drivers="Size")
    found = model.evidence.similar({"Size": 100, "Noise": 0}, 3)
    assert found.names == ["P120", "P80", "P160"]
    assert found.row_numbers == [13, 5, 6]
    assert found.differences[0] == "Size 120, not 100"
    slope = np.polyfit(np.log(SIZES), np.log([row[3] for row in history()[1:]]), 1)[0]
    assert found.adjusted[0] == pytest.approx(3 * 120 * 1.02 * (100 / 120) ** slope, rel=1e-3)


@pytest.mark.parametrize("method", [name for name in METHODS if "cocomo" not in name])
def test_a_past_project_is_its_own_best_analogy_and_needs_no_adjustment(method):
    model = pyengine.fit(history(), "Cost", method=method)
    header, first, *rest = model.evidence.similar({"Size": 80, "Noise": 6}).cells()
    assert first[:5] == ["P80", 5, 1, 240, pytest.approx(240)]
    assert (len(header), len(rest)) == (6, 4)


def test_amounts_of_either_sign_are_adjusted_by_a_difference():
    model = pyengine.fit(history(lambda size, n: size - 100), "Cost")
    new, past = {"Size": 90, "Noise": 6}, {"Size": 80, "Noise": 6}
    own, theirs = model.predict([new, past]).estimate
    assert model.evidence.similar(new, 1).adjusted == pytest.approx([-20 + own - theirs])


def test_a_count_below_one_is_refused():
    with pytest.raises(pyengine.InputError, match="at least 1"):
        pyengine.fit(history(), "Cost", method="cer").evidence.similar({"Size": 9, "Noise": 1}, 0)


def test_a_project_that_cost_nothing_is_still_nothing_when_adjusted():
    model = pyengine.fit(history(lambda size, n: size * (n % 4 > 0)), "Cost")
    found = model.evidence.similar({"Size": 90, "Noise": 6}, 15)
    assert found.adjusted[found.actual == 0].tolist() == [0] * 4
