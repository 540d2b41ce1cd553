"""A risk workbook written by release 0.1.0 gives the answers that it gave then.

The workbook is that release's synthetic sample, with 500 trials. Never write it again. Its models
are fitted on each run, so only what does not depend on them can be compared.
"""

import json
from pathlib import Path

import pytest

from tests.risk.tables import by_heading
from workbook_templates.risk import run_risk

STORED = Path(__file__).parent / "stored"
ANSWERS = json.loads((STORED / "risk-format-1.json").read_text(encoding="utf-8"))
UNMODELLED = {"elements": ["2", "2.1", "2.2", "2.3", "2.4", "5"], "schedule": ["T1", "T4", "T5"]}
NOT_COMPARED = ("Code", "Name", "Basis", "Reserve with risks", "Criticality")


@pytest.fixture(scope="module")
def run():
    return run_risk(STORED / "risk-format-1.xlsx")


@pytest.mark.parametrize("name", UNMODELLED)
def test_lines_without_a_model_have_the_same_results(run, name):
    now, then = by_heading(run.table(name)), by_heading(ANSWERS[name])
    for code in UNMODELLED[name]:
        known = {key: value for key, value in then[code].items() if key not in NOT_COMPARED}
        assert {key: now[code][key] for key in known} == pytest.approx(known, rel=1e-8)


def test_their_trials_are_in_the_same_order(run):
    modelled = {"1.1", "1.2", "T2", "T3"}
    now, then = (
        [pair[3] for pair in pairs[1:] if not modelled.intersection(pair[:2])]
        for pairs in (run.table("correlation"), ANSWERS["correlation"])
    )
    assert len(now) == 45
    assert now == pytest.approx(then, rel=1e-8)


def test_results_keep_their_places_and_the_budget_its_size(run):
    assert [row[0] for row in run.table("summary")[:15]] == [row[0] for row in ANSWERS["summary"]]
    assert all(run.table(name)[0] == rows[0] for name, rows in ANSWERS.items())
    then = dict(ANSWERS["summary"])["P70 cost"]
    assert run.simulation.percentile(70) == pytest.approx(then, rel=0.04)
