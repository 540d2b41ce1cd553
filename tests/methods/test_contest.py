import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ttest_1samp

import pyengine
from addin import call
from pyengine.core.protocol import plain_forecast
from pyengine.core.rows import Rows
from pyengine.core.splits import folds
from pyengine.evidence import method_contest
from pyengine.evidence.method_contest import OF_HISTORY, OF_METHODS, contest
from pyengine.methods import CONTENDERS, neighbours
from pyengine.methods.cer import METHOD as CER
from pyengine.selection import auto, contenders
from pyengine.selection.contenders import Contender, lead_p_value, winner
from pyengine.table import read_history
from tests.engine import synthetic
from tests.methods.tables import labelled, reason, table
from workbook_templates.report.method import write_contest, write_method
from workbook_templates.runs import run, run_estimator
from workbook_templates.samples.software import SOFTWARE
from workbook_templates.writing.book import new_book

HISTORY, PROJECT = synthetic.history(), synthetic.projects(1)


def bare_rows(count, group=None):
    group = np.arange(count) if group is None else group
    return Rows((), np.empty((count, 0)), np.ones(count), np.ones(count), group)


def steps():
    """Cost jumps at one size, which methods without a trend learn exactly."""
    size, *others = np.random.default_rng(0).lognormal(0, 1, (9, 60))
    size[size > 1] += 0.3
    idle = {f"x{number}": other for number, other in enumerate(others)}
    return table(Size=size, **idle, Cost=np.where(size > 1, 90, 10))


@pytest.fixture(scope="module")
def compared():
    method = [["method", "cer"], ["drivers", "Weight"]]
    return labelled(call("COST_COMPARE", HISTORY, "Cost", PROJECT, 0.8, method))


def test_every_method_is_ranked_or_says_why_not(compared):
    extras = {"Method", OF_HISTORY, OF_METHODS, "cer, with your options"}
    assert set(compared) == {method.name for method in CONTENDERS} | extras
    errors = [row[0] for row in list(compared.values())[1:-1]]
    assert errors == sorted(errors)
    assert "Did not take part. COCOMO needs" in compared["cocomo"][-1]
    assert compared[OF_HISTORY][-1] == "Behind, by more than noise."


def test_a_row_is_that_methods_own_record(compared):
    model = pyengine.fit(HISTORY, "Cost", "support vector")
    held = model.held_out(0.8)
    ratio = held.estimate / held.actual
    expected = [
        np.abs(np.log(ratio)).mean(),
        np.median(np.abs(ratio - 1)),
        np.median(ratio - 1),
        np.mean((held.low <= held.actual) & (held.actual <= held.high)),
        np.median((held.high - held.low) / held.estimate),
    ]
    assert_allclose(compared["support vector"][:5], expected)
    assert compared["support vector"][6] == model.predict(PROJECT).estimate[0]


def test_the_averages_are_plain(compared):
    rows = read_history(HISTORY, "Cost").rows
    missed = [np.log(rows.target[~held].mean() / rows.target[held]) for held in folds(rows.group)]
    assert compared[OF_HISTORY][0] == pytest.approx(np.abs(np.concatenate(missed)).mean())
    assert compared[OF_HISTORY][6] == pytest.approx(rows.target.mean())
    estimates = [compared[method.name][6] for method in CONTENDERS if method.name != "cocomo"]
    assert compared[OF_METHODS][6] == pytest.approx(np.mean(estimates))


def test_it_says_when_the_forest_loses_and_auto_then_leaves_it():
    note = labelled(call("COST_COMPARE", steps(), "Cost"))["forest"][-1]
    assert note.startswith("The forest loses to") and "more than noise" in note
    assert pyengine.fit(steps(), "Cost", "auto").unwrapped.method.name != "forest"


@pytest.fixture
def quick_contest(monkeypatch):
    for module in (contenders, method_contest):
        monkeypatch.setattr(module, "CONTENDERS", (CER, neighbours.METHOD))


def test_the_method_in_use_does_not_change_the_scores_of_savings(quick_contest):
    history = synthetic.savings(20, odd=[-0.5])
    models = (pyengine.fit(history, "Saving", method) for method in ("cer", "support vector"))
    first, second = ({s.name: s.error for s in contest(model).standings} for model in models)
    assert first["nearest neighbours"] == second["nearest neighbours"]


def test_the_evidence_for_auto_is_that_of_its_winner(quick_contest):
    chosen, winning = (pyengine.fit(HISTORY, "Cost", method) for method in ("auto", "cer"))
    assert chosen.evidence.importance().cells() == winning.evidence.importance().cells()


def test_auto_otherwise_gives_the_forests_estimate():
    history = synthetic.noisy_table(40, 5, seed=1, real=0)
    chosen, forest = (pyengine.fit(history, "Cost", method) for method in ("auto", "forest"))
    assert_allclose(chosen.predict(history).estimate, forest.predict(history).estimate)


def test_the_lead_is_a_paired_t_test_that_counts_a_group_once():
    lead = np.random.default_rng(0).normal(0.3, 1, 20)
    expected = ttest_1samp(lead, 0, alternative="greater").pvalue
    assert lead_p_value(lead, bare_rows(20)) == pytest.approx(expected)
    copies = bare_rows(100, np.arange(100) // 5)
    assert lead_p_value(np.repeat(lead, 5), copies) == pytest.approx(expected)


def test_luck_rarely_unseats_the_forest():
    errors = np.abs(np.random.default_rng(0).normal(size=(400, 8, 40)))
    assert np.mean([winner(each, bare_rows(40)) > 0 for each in errors]) < 0.06


def test_autos_error_includes_having_chosen():
    """A lead that is clear only with every fold in is not credited to the folds that made it."""
    rows, own = bare_rows(40), np.ones(40)
    lead = np.random.default_rng(0).normal(size=40)
    lead = 0.1 * ((lead - lead.mean()) / lead.std(ddof=1) + 1.72 / np.sqrt(40))
    entries = [Contender(None, None, plain_forecast(c)) for c in (own, own - lead)]
    won, centre = auto.choose(entries, rows, np.zeros(40))
    assert won is entries[1]
    assert centre.mean() > (own - lead).mean() + 0.01


def test_a_formula_states_its_limit():
    history = synthetic.noisy_table(501, 3, seed=0)
    assert "at most 500" in reason(call("COST_COMPARE", history, "Cost", None, None, "cer"))


def written(path, write, done):
    with new_book(path / "report.xlsx") as book:
        write(book, done)
    sheets = openpyxl.load_workbook(path / "report.xlsx")
    return sheets, {s.title: " ".join(str(c) for row in s.values for c in row) for s in sheets}


def test_the_sample_shows_its_calibration_and_the_contest(tmp_path):
    done = run_estimator(SOFTWARE.estimator())
    sheets, text = written(
        tmp_path, lambda *given: (write_method(*given), write_contest(*given)), done
    )
    assert "Person-months = " in text["Method"] and "This model (cocomo) wins" in text["Contest"]
    row = next(row for row in sheets["Contest"].values if row[0] == "cocomo")
    assert_allclose(row[7:10], done.estimates.estimate[done.entered])


@pytest.mark.parametrize(
    ("method", "options", "shown", "charts"),
    [
        ("cer", {}, "Cook's distance", 0),
        ("cer", {"select_drivers": True}, "Weight^", 0),
        ("network", {}, "Hidden nodes", 1),
        ("network", {"training": "swarm", "population": 10, "steps": 5}, "Hidden nodes", 1),
        ("nearest neighbours", {}, "Share", 0),
        ("regression tree", {}, "Rules met", 0),
        ("support vector", {}, "margin", 0),
    ],
)
def test_each_method_has_its_sheet(tmp_path, method, options, shown, charts):
    projects = [*synthetic.changed(synthetic.projects(2), 1, Weight="heavy"), [None] * 5]
    done = run(read_history(HISTORY, "Cost"), projects, 0.7, method, options)
    sheets, text = written(tmp_path, write_method, done)
    assert shown in text["Method"]
    assert len(sheets["Method"]._charts) == charts
