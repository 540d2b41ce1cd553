"""The CER workbench, against statsmodels, scipy and the models that its rows select."""

import zipfile
from itertools import combinations

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import pyengine
from addin import CellError, call
from pyengine.evidence import workbench_of
from tests.engine import shapes, synthetic
from tests.methods.tables import labelled, reason, table
from workbook_templates.report.workbench import write_workbench
from workbook_templates.runs import run_model
from workbook_templates.writing import new_book

HISTORY = synthetic.noisy_table(24, 5, seed=2)
NAMES, NUMBERS = HISTORY[0], np.array(HISTORY[1:])
LOGS, COST = np.log(NUMBERS), NUMBERS[:, -1]
NEW = [NAMES[:-1], [1.5, 0.8, 1.2, 1.0, 0.7]]
NAMED = "Cost", None, None, "x0, x1"


def regression(columns, rows=slice(None)):
    return sm.OLS(LOGS[rows, -1], sm.add_constant(LOGS[rows][:, columns])).fit()


@pytest.fixture(scope="module")
def candidates():
    header, *rows = call("COST_CER_CANDIDATES", HISTORY, "Cost", None, None, None, NEW)
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_summary_statistics_and_correlations():
    summary = labelled(call("COST_CER_SUMMARY", HISTORY, "Cost"))
    x = NUMBERS[:, 1]
    both = stats.pearsonr(x, COST)[0], stats.pearsonr(LOGS[:, 1], LOGS[:, -1])[0]
    quartiles = stats.scoreatpercentile(x, [0, 25, 50, 75, 100])
    assert_allclose(summary["x1"], [24, *quartiles, stats.tmean(x), stats.tstd(x), *both])
    for logs, name, expected in ((None, "x1", both[0]), (True, "ln(x1)", both[1])):
        matrix = labelled(call("COST_CER_CORRELATIONS", HISTORY, "Cost", logs))
        assert matrix[name][0] == approx(expected)
        assert matrix[name][matrix["Column"].index(name)] == approx(1)


def test_a_gap_is_left_out_of_the_summary_and_a_zero_is_not_logged():
    history = table(x=[0, 1, 2, "?", 4, 5], Cost=[3, 5, 7, 100, 11, 13])
    found = labelled(call("COST_CER_SUMMARY", history, "Cost"))["x"]
    assert (found[0], found[-2:]) == (5, [approx(1), None])


def test_each_row_is_the_model_that_its_options_select(candidates):
    ranked = candidates[: [row["Form"] for row in candidates].index("Choosing")]
    assert len({(row["Form"], row["Fit"]) for row in candidates}) == 5 * 4 + 1
    errors = [row["Held-out error"] for row in ranked]
    assert (np.diff(errors) > -1e-9).all()
    for row in ranked[::3]:
        options = {name.lower(): row[name] for name in ("Form", "Fit", "Drivers")}
        model = pyengine.fit(HISTORY, "Cost", "cer", **options)
        past = model.held_out()
        if np.isfinite(past.estimate).all():
            assert row["Held-out error"] == approx(
                np.abs(np.log(past.estimate / past.actual)).mean()
            )
            assert row["Project 1"] == approx(model.predict(NEW).estimate[0])
        else:
            assert "No estimate for" in row["Note"]


def test_the_subsets_are_the_best_of_each_size_with_their_statistics(candidates):
    listed = {row["Drivers"]: row for row in candidates if row["Drivers"]}
    for size in (1, 2, 3):
        for columns in sorted(combinations(range(5), size), key=lambda c: regression(c).ssr)[:3]:
            row, oracle = listed.pop(", ".join(NAMES[n] for n in columns)), regression(columns)
            estimate = np.exp(oracle.fittedvalues)
            shares, df = COST / estimate - 1, oracle.df_resid
            r2 = 1 - ((COST - estimate) ** 2).sum() / df / COST.var(ddof=1)
            assert_allclose(
                [row[name] for name in ("Degrees of freedom", "Adjusted R²", "SPE", "Bias")],
                [df, r2, np.sqrt(shares @ shares / df), -shares.mean()],
            )
    assert not listed


def test_chance_is_a_paired_t_test_times_the_rivals():
    best, *rest = pyengine.fit(HISTORY, "Cost", "cer").evidence.workbench.candidates().ranked
    tests = [stats.ttest_rel(each.errors, best.errors, alternative="greater") for each in rest]
    expected = np.minimum([each.pvalue * len(rest) for each in tests], 1)
    assert_allclose([each.chance for each in rest], expected)
    assert expected.min() < 0.05 < expected.max()


def test_choosing_among_idle_drivers_is_not_counted_as_accuracy():
    histories = (synthetic.noisy_table(15, 10, seed, real=0) for seed in range(3))
    found = [workbench_of(pyengine.fit(each, "Cost", "cer")).candidates() for each in histories]
    assert np.mean([each.error_of_choosing / each.ranked[0].error for each in found]) > 1.15


def test_bounds_hold_for_the_candidates_of_their_own_form():
    model = pyengine.fit(HISTORY, "Cost", "cer", drivers="x1, x0", bounds="x0 = 0.5")
    found = workbench_of(model).candidates()
    assert found.verdict.startswith("Your CER's held-out error")
    equations = [row[-2] for row in found.cells()[1:] if row[-2]]
    for each, equation in zip(found.ranked, equations, strict=True):
        assert ("x0^0.5 " in equation + " ") == (each.solved.curve.form == "power")
    [own] = [each for each in found.ranked if each.is_own]
    assert own.solved.df == 22


def test_a_target_with_losses_leaves_only_least_squares():
    history = table(x=range(1, 13), Cost=np.arange(12) * 3.0 - 7 + np.arange(12) % 2)
    rows = call("COST_CER_CANDIDATES", history, "Cost")[1:]
    assert rows[0][:2] == ["linear", "least squares"]
    assert "above zero" in labelled(rows)["power"][-1]


def test_a_project_that_an_equation_cannot_take_is_an_error():
    history = table(x=range(11, 21), Cost=np.arange(10) * 10 + 5 + np.arange(10) % 3)
    rows = call("COST_CER_WITHOUT", history, "Cost", "linear", None, None, table(x=[5]))
    assert isinstance(rows[1][3], CellError) and "not a possible cost" in rows[1][3].reason


def test_residuals_and_normal_scores():
    header, *rows = call("COST_CER_RESIDUALS", HISTORY, *NAMED)
    found = dict(zip(header[1:], np.array([row[1:] for row in rows]).T, strict=True))
    oracle = regression([0, 1])
    errors = oracle.get_influence().resid_studentized_internal
    assert_allclose(found["Residual"], COST - np.exp(oracle.fittedvalues))
    assert_allclose(found["Studentised error"], errors)
    normal = np.sort(found["Normal score"])
    assert_allclose(normal, sm.ProbPlot(errors, a=0.375).theoretical_quantiles)
    assert (np.argsort(found["Normal score"]) == np.argsort(errors)).all()
    assert_allclose(found["x1"], NUMBERS[:, 1])


def test_the_curve_holds_the_other_drivers_at_their_averages():
    x, *ours = np.transpose(call("COST_CER_CURVE", HISTORY, "Cost", "x0", *NAMED[1:], 0.8)[1:])
    oracle = regression([0, 1])
    along = oracle.get_prediction(np.column_stack([x**0, np.log(x), x**0 * LOGS[:, 1].mean()]))
    assert_allclose(np.log(ours), [along.predicted_mean, *along.conf_int(True, 0.2).T])
    curve = workbench_of(pyengine.fit(HISTORY, "Cost", "cer", drivers="x0, x1")).curve("x0")
    adjusted = LOGS[:, -1] - oracle.params[2] * (LOGS[:, 1] - LOGS[:, 1].mean())
    assert_allclose(np.sort(np.log(curve.adjusted)), np.sort(adjusted))
    assert "which has x" in reason(call("COST_CER_CURVE", HISTORY, "Cost", "x4", *NAMED[1:]))


def test_the_equation_without_each_influential_project():
    _, _, *rows = call("COST_CER_WITHOUT", HISTORY, *NAMED, NEW)
    distance = regression([0, 1]).get_influence().cooks_distance[0]
    influential = np.argsort(-distance)[: (distance > 4 / 24).sum()]
    for row, left_out in zip(rows, influential, strict=True):
        oracle = regression([0, 1], np.arange(24) != left_out)
        estimate = np.exp(oracle.predict([1, *np.log(NEW[1][:2])]))[0]
        assert (row[1], row[3]) == (approx(distance[left_out]), approx(estimate))


@pytest.mark.parametrize(
    "options", [{"form": "linear", "drivers": "all"}, {"select_drivers": True}], ids=str
)
def test_the_report_has_the_sheets_and_keeps_names_as_text(tmp_path, options):
    history = synthetic.changed(synthetic.history(16), 1, Name="=Sheet1!A1", Cost=1500.0)
    model = pyengine.fit(history, "Cost", "cer", **options)
    with new_book(tmp_path / "report.xlsx", False) as written:
        write_workbench(written, run_model(model, synthetic.projects(1), 0.7, ""))
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    cells = [cell for row in book["CER diagnostics"].values for cell in row]
    assert any(cell == approx(model.predict(synthetic.projects(1)).estimate[0]) for cell in cells)
    assert ("Your CER" in str([*book["CER candidates"].values])) == ("form" in options)
    charted = len(workbench_of(model).residuals().drivers)
    assert len(book["CER data"]._charts) == 6
    assert len(book["CER diagnostics"]._charts) == 3 + 2 * charted
    with zipfile.ZipFile(tmp_path / "report.xlsx") as archive:
        drawn = b"".join(archive.read(name) for name in archive.namelist() if "charts/" in name)
    assert b"<a:t>=Sheet1 A1</a:t>" in drawn


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_it_diagnoses_the_equation_that_gives_the_estimates(shape):
    history = shapes.table(shape, 40)[0]
    estimate = pyengine.fit(history, "Cost", "cer").predict(history[:2]).estimate[0]
    with_all = call("COST_CER_WITHOUT", history, "Cost", None, None, None, history[:2])[1]
    assert with_all[3:] == [approx(estimate), call("COST_CER", history, "Cost")[0][1]]


def test_a_candidate_says_when_a_new_project_lacks_its_driver():
    rows = call("COST_CER_CANDIDATES", HISTORY, *NAMED, [row[:2] for row in NEW])[1:]
    notes = {row[2]: row[-1] for row in rows}
    assert "stands in" in notes["x0, x1, x2"] and "stands in" not in notes["x0, x1"]
