"""The default method on common shapes of cost, against the truth that generated them."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyengine
from pyengine.evidence import contest, history_cautions
from tests.engine import shapes, synthetic
from tests.engine.synthetic import changed, figures


@cache
def fitted(shape, rows=80):
    return pyengine.fit(shapes.table(shape, rows)[0], "Cost")


def said(model):
    return " ".join(model.findings())


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (shapes.bill, "sum of parts"),
        (shapes.blank_for_none, "A blank in Basement means none"),
        (shapes.depths, "Bottom − Top"),
    ],
)
def test_the_form_is_found_and_named(shape, words):
    later, median = shapes.table(shape, 400, seed=1)
    result = fitted(shape).predict(later)
    assert np.abs(np.log(result.estimate / median)).mean() < 0.05
    assert synthetic.coverage(fitted(shape), later, 0.7) == pytest.approx(0.7, abs=0.1)
    assert words in said(fitted(shape))
    assert not any("unknown" in note for note in result.notes)


def test_a_power_law_gets_none_of_them():
    models = (pyengine.fit(synthetic.history(25, seed), "Cost") for seed in range(8))
    assert [model.findings() for model in models] == [[]] * 8


def test_a_fixed_part_is_followed_far_beyond_the_history():
    result, truth = fitted(shapes.bill).predict({"Pipe": 8000, "Valves": 1200}), 34_080
    assert result.estimate[0] == pytest.approx(truth, rel=0.2)
    assert result.low[0] < truth < result.high[0]


def test_the_columns_table_says_what_a_blank_means():
    history, project = shapes.table(shapes.blank_for_none)[0], {"Floor": 150, "Listed": None}
    stated = [["Column", "Blank means"], ["Basement", "unknown"]]
    unknown = pyengine.fit(history, "Cost", columns=stated).predict(project | {"Basement": None})
    assert "taken as unknown" in unknown.notes[0]
    model = fitted(shapes.blank_for_none)
    blank, zero, tbd = (model.predict(project | {"Basement": cell}) for cell in (None, 0, "TBD"))
    assert_array_equal(figures(blank), figures(zero))
    assert "taken as unknown" in tbd.notes[0]


def test_a_linear_cer_reads_blanks_as_it_reads_zeros():
    header, *rows = history = shapes.table(shapes.blank_for_none)[0]
    zeros = [header, *([*row[:2], row[2] or 0, *row[3:]] for row in rows)]
    models = (pyengine.fit(each, "Cost", "cer", form="linear") for each in (history, zeros))
    assert_allclose(*(model.predict(zeros).estimate for model in models), rtol=1e-9)


def test_zeros_get_their_chance_and_lower_the_mean():
    history, model = shapes.table(shapes.often_zero, 300)[0], fitted(shapes.often_zero, 300)
    zeros, project = np.mean([row[-1] == 0 for row in history[1:]]), {"Size": 20}
    assert model.chance_under(project, 0)[0] == pytest.approx(zeros, abs=0.01)
    assert model.mean(project)[0] == pytest.approx(201 * (1 - zeros), rel=0.03)
    assert model.quantiles(project, [0.2, zeros + (1 - zeros) / 2])[0] == pytest.approx(
        [0, 200], 0.03
    )


def test_each_population_gets_its_chance():
    model, project = fitted(shapes.two_populations, 300), {"Size": 20}
    chances = [model.chance_under(project, budget)[0] for budget in (50, 500)]
    assert chances == pytest.approx([0.08, 0.8], abs=0.05)
    assert model.quantiles(project, [0.44, 0.9])[0] == pytest.approx([200, 1200], rel=0.08)


def test_overruns_grow_with_the_budget():
    budgets = np.array([100, 1000, 10_000])
    found = fitted(shapes.overruns, 300).quantiles({"Budget": budgets}, [0.15, 0.5, 0.85])
    assert_allclose(found / budgets[:, None], [[-0.054, 0.05, 0.154]] * 3, atol=0.04)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rows: [*rows, ["Credit", -5.0, 20.0, "North", "Low", -60.0]],
        lambda rows: [*rows, ["Unweighed", -1.0, 20.0, "North", "Low", 400.0]],
        lambda rows: [[*row[:-1], 1.0] if n % 12 == 0 else row for n, row in enumerate(rows)],
        lambda rows: rows * 3,
    ],
    ids=["a credit line", "minus one", "placeholders", "exported three times"],
)
def test_a_spoilt_history_gives_nearly_the_clean_answer(spoil):
    (header, *rows), projects = synthetic.history(), synthetic.projects(20)
    clean, spoilt = (
        pyengine.fit([header, *each], "Cost").predict(projects) for each in (rows, spoil(rows))
    )
    assert np.abs(np.log(figures(spoilt) / figures(clean))).mean() < 0.06


def test_a_true_zero_gets_an_estimate_with_a_note():
    model, project = pyengine.fit(synthetic.history(), "Cost"), synthetic.projects(1)
    usual, zero = model.predict(project), model.predict(changed(project, 1, Power=0))
    assert 0 < zero.estimate[0] < usual.estimate[0]
    assert "outside the history" in zero.notes[0]
    assert zero.high / zero.low > usual.high / usual.low


def test_an_unused_column_may_be_absent_and_never_moves_the_interval():
    model = pyengine.fit(synthetic.history(), "Cost", "cer", drivers="Weight")
    odd = {"Weight": 150, "Power": 9000, "Unit": "West", "Rigour": None}
    assert_array_equal(figures(model.predict(odd)), figures(model.predict({"Weight": 150})))


def test_an_unusual_combination_gets_a_wider_interval_the_further_out_it_is():
    model = pyengine.fit(synthetic.heavy_means_powerful(), "Cost")
    result = model.predict({"Weight": [800, 800, 800], "Power": [800, 100, 15]})
    widths = np.log(result.high / result.low)
    assert widths[2] > 1.5 * widths[1] > 4 * widths[0]


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_saving_and_evidence_follow_the_model(shape, tmp_path):
    model, project = fitted(shape), shapes.table(shape, 1, seed=2)[0]
    model.save(tmp_path / "saved")
    answer = model.predict(project)
    assert_array_equal(figures(pyengine.load(tmp_path / "saved").predict(project)), figures(answer))
    evidence, estimate = model.evidence, pytest.approx(answer.estimate[0], rel=1e-9)
    parts = evidence.analogies(project)
    total = parts.sum.base + parts.sum.weight @ parts.sum.value
    assert (total if shape is shapes.overruns else np.exp(total)) == estimate
    assert evidence.contributions(project).running[-1] == estimate
    chief = evidence.importance().columns[0]
    assert evidence.importance().beyond_chance[0]
    assert np.ptp(evidence.what_if(project, chief).estimates.estimate) > 0
    assert np.isfinite(evidence.effect(chief).estimate).all()
    assert len(evidence.similar(project).names) == 5
    assert evidence.interval_record().tallies[0].covered >= 45
    assert len(history_cautions(model)) <= 2


def test_a_contest_on_a_history_with_zeros():
    assert np.isfinite([each.error for each in contest(fitted(shapes.often_zero)).standings]).all()


def test_a_project_that_lacks_its_size_is_not_taken_for_an_outlier():
    sizes = [140, 210, 260, None, 390, 450, 520, 580, 640, None, 780, 860]
    costs = [37, 53, 70, 82, 104, 112, 140, 146, 172, 178, 208, 219]
    assert pyengine.fit({"Area": sizes, "Cost": costs}, "Cost").findings() == []
