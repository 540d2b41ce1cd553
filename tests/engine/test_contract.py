"""The rules that every method keeps."""

import csv
import json
import os
import pickle
import subprocess
import sys
import zipfile
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyengine
from pyengine.core.protocol import Method
from pyengine.table import CellError
from tests.engine import synthetic
from tests.engine.synthetic import changed, figures

HISTORY, PROJECTS = synthetic.history(), synthetic.projects()
TYPICAL = [synthetic.HEADER[:-1], ["New", 150.0, 20.0, "North", "Medium"]]


def options(method, header):
    """COCOMO would refuse these tables. Told which column is the size, it keeps the rules too."""
    sizes = [name for name in ("Weight", "Zeta", "Size", "Parts", "x0") if name in header]
    return {"size": sizes[0]} if method == "cocomo" else {}


def fit(history, method, **settings):
    header = history.columns if isinstance(history, pd.DataFrame) else history[0]
    return pyengine.fit(history, "Cost", method, **options(method, header), **settings)


def refuses_zero_costs(method, history):
    if method == "cocomo":
        with pytest.raises(pyengine.InputError, match="efforts above zero"):
            fit(history, method)
    return method == "cocomo"


@pytest.fixture(scope="module", params=pyengine.METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def model(method):
    return fit(HISTORY, method)


@pytest.fixture(scope="module")
def answer(model):
    return figures(model.predict(PROJECTS))


def log_width(result):
    return np.log(result.high / result.low)[0]


def test_a_method_says_whether_it_holds_past_projects(method):
    declared = pyengine.METHODS[method]
    assert isinstance(declared.holds_past_projects, bool)
    with pytest.raises(TypeError, match="holds_past_projects"):
        Method(declared.name, declared.summary, declared.fit, declared.fitted_type, reveals="")


def test_a_pickled_model_keeps_its_numbers_and_its_evidence(model, answer):
    statistics = model.evidence.statistics()
    again = pickle.loads(pickle.dumps(model))
    assert_array_equal(figures(again.predict(PROJECTS)), answer)
    assert again.evidence.statistics().held_out.mdmre == statistics.held_out.mdmre


def test_wider_confidence_contains_narrower(model):
    results = [model.predict(PROJECTS, level) for level in (0.1, 0.5, 0.7, 0.9, 0.998)]
    ladder = [r.low for r in results[::-1]] + [results[0].estimate] + [r.high for r in results]
    assert (np.diff(ladder, axis=0) > 0).all()


def test_the_estimate_is_the_median_and_the_interval_its_quantiles(model, answer):
    assert_allclose(model.quantiles(PROJECTS, [0.5, 0.15, 0.85]), answer, rtol=1e-12)


def test_the_mean_is_that_of_the_quantiles(model):
    levels = np.clip((np.arange(20_000) + 0.5) / 20_000, 0.001, 0.999)
    assert_allclose(model.mean(PROJECTS), model.quantiles(PROJECTS, levels).mean(axis=1), rtol=2e-3)


def test_the_chance_of_meeting_a_percentile_is_its_level(model):
    budgets = model.quantiles(PROJECTS, [0.83])[:, 0]
    assert_allclose(model.chance_under(PROJECTS, budgets), 0.83, rtol=1e-9)


@pytest.mark.parametrize("confidence", [70, "70%", "70", 0.7])
def test_confidence_in_any_spelling(model, answer, confidence):
    assert_array_equal(figures(model.predict(PROJECTS, confidence)), answer)


@pytest.mark.parametrize("confidence", [0, 1, 100, -5, "high", True, float("nan"), "100%"])
def test_impossible_confidence_is_refused(model, confidence):
    with pytest.raises(pyengine.InputError, match="confidence"):
        model.predict(PROJECTS, confidence)


def test_order_and_names_do_not_matter(method, answer):
    def rearranged(table, order):
        header, *rows = [[row[index] for index in order] for row in table]
        return [[{"Weight": "Zeta", "Unit": "Alpha"}.get(name, name) for name in header], *rows]

    header, *rows = rearranged(HISTORY, [5, 3, 2, 0, 4, 1])
    again = fit([header, *rows[::-1]], method).predict(rearranged(PROJECTS, [4, 3, 2, 1, 0]))
    assert_allclose(figures(again), answer, rtol=1e-9)


def test_a_data_frame_gives_the_same_numbers(method, answer):
    history, projects = (pd.DataFrame(t[1:], columns=t[0]) for t in (HISTORY, PROJECTS))
    assert_allclose(figures(fit(history, method).predict(projects)), answer, rtol=1e-9)


def test_a_file_and_a_restart_on_other_threads_give_the_same_numbers(method, answer, tmp_path):
    for name, table in {"history.csv": HISTORY, "projects.csv": PROJECTS}.items():
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(table)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    script = (
        "import pyengine, sys\n"
        f"m = pyengine.fit('history.csv', 'Cost', sys.argv[1], **{options(method, HISTORY[0])})\n"
        "r = m.predict('projects.csv')\n"
        "print([r.estimate.tolist(), r.low.tolist(), r.high.tolist()])"
    )
    threads = "2" if os.environ.get("OMP_NUM_THREADS") == "1" else "1"
    printed = subprocess.check_output(
        [sys.executable, "-c", script, method],
        cwd=tmp_path,
        env=os.environ
        | {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads, "TMPDIR": str(tmp_path)},
    )
    assert_allclose(np.transpose(json.loads(printed)), answer, rtol=1e-9)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_alone_or_in_a_batch(model, answer):
    alone = [figures(model.predict([PROJECTS[0], row]))[0] for row in PROJECTS[1:]]
    assert_allclose(alone, answer, rtol=1e-12)


def test_dates_and_their_serials_agree(method):
    def dated(table, as_cell):
        rows = [[*row, as_cell(37 * number % 900)] for number, row in enumerate(table[1:])]
        return [[*table[0], "Start"], *rows]

    results = [
        figures(fit(dated(HISTORY, as_cell), method).predict(dated(PROJECTS, as_cell)))
        for as_cell in (lambda day: date(2020, 1, 1) + timedelta(day), lambda day: 43831.0 + day)
    ]
    assert_allclose(*results, rtol=1e-9)


def test_a_saved_model_gives_the_same_numbers_and_holds_no_pickle_or_label(model, answer, tmp_path):
    path = tmp_path / "model.costgrove"
    model.save(path)
    loaded = pyengine.load(path)
    assert_array_equal(figures(loaded.predict(PROJECTS)), answer)
    assert (loaded.method, loaded.rows_used) == (model.method, 40)
    with zipfile.ZipFile(path) as archive:
        document = archive.read("model.json")
        for name in set(archive.namelist()) - {"model.json"}:
            assert np.load(archive.open(name), allow_pickle=False).dtype.kind in "biuf"
    assert json.loads(document)["format"] >= 1
    assert b"Project 1" not in document


def test_blank_and_failed_rows_keep_their_places(model, answer):
    header, first, second, *_ = PROJECTS
    broken = changed(PROJECTS, 1, Weight=CellError("#N/A"))[1]
    wordy = changed(PROJECTS, 1, Weight="heavy")[1]
    negative = changed(PROJECTS, 1, Weight=-4.0)[1]
    result = model.predict([header, first, [None] * 5, broken, wordy, negative, second])
    assert_allclose(figures(result)[[0, 5]], answer[:2], rtol=1e-12)
    assert np.isnan(figures(result)[1:5]).all()
    cells = result.cells()[1:]
    assert cells[1] == [None] * 4
    for *numbers, note in cells[2:5]:
        assert all(isinstance(number, CellError) for number in numbers)
        assert "Weight" in note


@pytest.mark.parametrize(
    ("change", "mentioned"),
    [({"Unit": "West"}, "North"), ({"Weight": None}, "Weight"), ({"Weight": 5000.0}, "Weight")],
)
def test_an_unfamiliar_project_gets_a_note_and_a_wider_interval(model, change, mentioned):
    usual, unfamiliar = model.predict(TYPICAL), model.predict(changed(TYPICAL, 1, **change))
    assert usual.notes == [""]
    assert mentioned in unfamiliar.notes[0]
    is_used = next(each.is_used for each in model.schema.encoders if each.name in change)
    assert is_used or (model.method, *change) == ("cocomo", "Unit")
    assert (log_width(unfamiliar) > log_width(usual)) == is_used


def test_blank_is_not_zero(model):
    result = model.predict(changed(TYPICAL, 1, Weight=None))
    assert 0.5 < result.estimate[0] / model.predict(TYPICAL).estimate[0] < 2


def test_a_note_fits_in_a_cell(model):
    odd = changed(TYPICAL, 1, Unit="W" * 400, Weight=1e5, Power=None, Rigour=None)
    assert 0 < len(model.predict(odd).notes[0]) <= 255


def test_an_error_in_the_history_is_refused(method):
    with pytest.raises(pyengine.InputError, match="#DIV/0!"):
        fit(changed(HISTORY, 2, Cost=CellError("#DIV/0!")), method)


def test_rows_left_out_are_counted_and_listed(method):
    model = fit(changed(HISTORY, 2, Cost=None), method)
    assert (model.rows_used, len(model.history.left_out)) == (39, 1)


def test_a_greyed_input_never_moves_the_answer(method):
    columns = [["Column", "Role", "Applies to"], ["Unit", "method", None], ["Power", None, "South"]]
    model = fit(HISTORY, method, columns=columns)
    results = [model.predict(changed(TYPICAL, 1, Power=cell)) for cell in (None, 5.0, 900.0, "x")]
    assert len({(*figures(result)[0], *result.notes) for result in results}) == 1


def test_equal_costs_give_that_cost_at_every_level(method):
    model = fit([HISTORY[0], *[[*row[:-1], 300.0] for row in HISTORY[1:]]], method)
    odd = [*PROJECTS, ["Odd", 1e4, None, "West", "Low"]]
    assert_allclose(model.quantiles(odd, [0.001, 0.5, 0.999]), 300, rtol=1e-12)


def test_one_huge_cost_leaves_the_estimate_inside_its_interval(method):
    costs = [10.0] * 9 + [1000.0]
    history = [["Size", "Cost"], *[[3.5 + 7 * n % 10, cost] for n, cost in enumerate(costs)]]
    result = fit(history, method).predict([["Size"], [4.0], [6.5], [12.0]])
    assert ((result.low <= result.estimate) & (result.estimate <= result.high)).all()


def test_signed_targets(method):
    impacts = [-0.635, -0.2, -0.1, -0.034, -0.031, 0.0]
    history = [["Parts", "Cost"], *zip([90.0, 41, 30, 12, 17, 5], impacts, strict=True)]
    if refuses_zero_costs(method, history):
        return
    result = fit(history, method).predict([["Parts"], [20.0], [70.0]])
    assert ((result.low < result.estimate) & (result.estimate < result.high)).all()
    assert (result.estimate < 0).all()


def test_costs_with_zeros_are_never_negative(method):
    history = [HISTORY[0], *[[*row[:-1], max(row[-1] - 400, 0.0)] for row in HISTORY[1:]]]
    if refuses_zero_costs(method, history):
        return
    model = fit(history, method)
    # An equation that falls below zero gives no estimate, and says so.
    answered = ["The CER gives -" not in note for note in model.predict(PROJECTS).notes]
    assert model.quantiles(PROJECTS, [0.001])[answered].min() == 0


def test_a_small_history_cannot_confirm_a_high_confidence(method):
    model = fit(HISTORY[:14], method)
    assert "13 rows cannot confirm a 95% interval" in model.predict(TYPICAL, 0.95).notes[0]
    assert "confirm" not in model.predict(TYPICAL, 0.7).notes[0]


def test_statistics_are_held_out(method):
    model = fit(synthetic.noisy_table(40, 6, seed=3, real=0), method)
    held = model.held_out()
    assert np.corrcoef(np.log(held.actual), np.log(held.estimate))[0, 1] < 0.4


def test_groups_stay_together_when_held_out(method):
    """Each programme's rows are near copies, so a split programme would be estimated perfectly."""
    random = np.random.default_rng(0)
    history = [["Programme", "Size", "Speed", "Cost"]]
    for programme in range(20):
        rows = random.lognormal(0, 1, 3) * random.lognormal(0, 0.001, (4, 3))
        history += [[f"P{programme}", *row] for row in rows.tolist()]
    held = fit(history, method, columns=[["Column", "Role"], ["Programme", "group"]]).held_out()
    assert np.abs(np.log(held.estimate / held.actual)).mean() > 0.5


def test_intervals_hold_about_as_often_as_claimed(method):
    model = fit(synthetic.history(150, seed=5), method)
    later = synthetic.history(1500, seed=6)
    assert synthetic.coverage(model, later, 0.7) == pytest.approx(0.7, abs=0.1)
    assert synthetic.coverage(model, later, 0.9) == pytest.approx(0.9, abs=0.07)
