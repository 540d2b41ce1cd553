"""Savings that follow a known power law, with a loss or a zero among them, or all below zero."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyengine
from pyengine.evidence.method_contest import contest
from tests.engine.synthetic import figures, savings

SPENDS = np.array([2e4, 1e5, 1e6, 1e7])
PROJECTS = [["Spend"], *SPENDS[:, None].tolist()]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("odd", [(), (0,), (-0.3,), (0, -0.1, -0.5)])
def test_a_few_odd_rows_leave_small_and_large_projects_their_own_saving(odd, sign):
    model = pyengine.fit(savings(odd=odd, sign=sign), "Saving")
    result = model.predict(PROJECTS)
    assert_allclose(result.estimate, sign * SPENDS / 10, rtol=0.35)
    assert (sign * figures(result) > 0).all()
    assert_allclose(model.mean(PROJECTS)[1:], result.estimate[1:], rtol=0.2)


def test_many_zeros_do_not_make_a_small_project_look_like_a_loss():
    model = pyengine.fit(savings(140, odd=[0] * 20 + [-0.3] * 2), "Saving")
    smallest = [["Spend"], [1e5]]
    assert model.predict(smallest).estimate[0] == pytest.approx(1e4, rel=0.35)
    assert model.chance_under(smallest, -1)[0] < 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_losses_take_their_share_of_one_tail_and_none_of_the_other(sign):
    model = pyengine.fit(savings(200, odd=[-0.3] * 14, sign=sign), "Saving")
    project = [["Spend"], [1e6]]
    under_zero = model.chance_under(project, 0)[0]
    assert 0.05 <= (under_zero if sign > 0 else 1 - under_zero) <= 0.1
    best_case = sign * model.quantiles(project, [0.99 if sign > 0 else 0.01])[0, 0]
    assert best_case == pytest.approx(1e5 * np.exp(2.3 * 0.25), rel=0.35)


def test_a_kind_of_project_that_always_loses_is_estimated_as_a_loss():
    header, *rows = savings()
    kinds = ["Pilot" if number % 10 == 0 else "Rollout" for number in range(len(rows))]
    rows = [[k, x, -y if k == "Pilot" else y] for k, (x, y) in zip(kinds, rows, strict=True)]
    model = pyengine.fit([["Kind", *header], *rows], "Saving")
    result = model.predict([["Kind", "Spend"], ["Pilot", 1e6], ["Rollout", 1e6]])
    assert result.high[0] < 0 < result.low[1]


def test_a_contest_gives_each_method_the_figures_that_it_has_alone():
    history = savings(30, odd=[-0.3])
    standings = {each.name: each for each in contest(pyengine.fit(history, "Saving")).standings}
    alone = pyengine.fit(history, "Saving", "nearest neighbours")
    entered = standings["nearest neighbours"].model
    assert_allclose(figures(entered.predict(PROJECTS)), figures(alone.predict(PROJECTS)))


def test_percentages_whose_effects_add_keep_their_mean():
    random = np.random.default_rng(0)
    design = random.uniform(0.1, 1, 200)
    overrun = 0.08 - 0.15 * (design - 0.5) + random.normal(0, 0.1, 200)
    history = [["Design", "Overrun"], *np.column_stack([design, overrun]).tolist()]
    means = pyengine.fit(history, "Overrun").mean(history)
    assert means.mean() == pytest.approx(overrun.mean(), abs=0.005)
