"""A project's figures do not depend on its neighbours, and agree with each other."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyengine
from addin import call
from tests.engine import synthetic

HISTORY = synthetic.history(90)
SIGNS = np.random.default_rng(0).choice([-1, 0, 1], 90).tolist()
SIGNED = [HISTORY[0], *([*r[:-1], r[-1] * s] for r, s in zip(HISTORY[1:], SIGNS, strict=True))]


@pytest.mark.parametrize("history", [HISTORY, SIGNED], ids=["positive", "signed"])
def test_a_project_in_a_long_table_gets_what_it_gets_alone(history):
    header, *rows = synthetic.changed(synthetic.projects(700), 600, Unit="East", Power=None)
    rows[3], rows[4][1] = [None] * 5, "heavy"
    table = call("COST_PREDICT", history, "Cost", [header, *rows])
    assert table[4] == [None] * 4
    for row in 0, 5, 140, 502, 599, 699:
        [_, alone] = call("COST_PREDICT", history, "Cost", [header, rows[row]])
        assert table[1 + row][:3] == pytest.approx(alone[:3], rel=1e-12)


def test_signed_amounts_run_from_losses_through_zeros_to_gains():
    model, project = pyengine.fit(SIGNED, "Cost"), synthetic.projects(1)
    levels = np.array([0.05, 0.15, 0.85, 0.95])
    amounts = model.quantiles(project, levels)[0]
    assert np.sign(amounts).tolist() == [-1, -1, 1, 1]
    assert_allclose([model.chance_under(project, each)[0] for each in amounts], levels, atol=1e-9)
    below, up_to = (model.chance_under(project, each)[0] for each in (-1e-9, 0))
    zeros = model.quantiles(project, np.linspace(below + 0.01, up_to - 0.01, 9))
    assert {repr(each) for each in zeros[0].tolist()} == {"0.0"}  # and never -0.0


def test_a_total_of_many_projects_has_their_mean_and_variance():
    model, projects = pyengine.fit(HISTORY, "Cost"), synthetic.projects(530)
    total = model.total(projects)
    deviations = model.distribution(projects).quantiles(np.linspace(0, 1, 2001)).std(axis=1)
    variance = deviations @ model.error_correlation(projects) @ deviations
    assert total.trials.mean() == pytest.approx(model.mean(projects).sum(), rel=2e-3)
    assert total.trials.std() == pytest.approx(variance**0.5, rel=0.1)


def test_a_total_needs_projects_and_its_chance_needs_a_budget():
    model, projects = pyengine.fit(HISTORY, "Cost"), synthetic.projects(2)
    assert np.isnan(model.total(projects).chance(np.nan))
    for empty in projects[:1], [projects[0], [None] * 5]:
        with pytest.raises(pyengine.InputError, match="no projects to total"):
            model.total(empty)
