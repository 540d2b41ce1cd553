"""From an earlier budget to a new one, and the sample's two quarters against plain arithmetic."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

import addin
import pyengine
from pyengine.risk import reconcile, simulate
from tests.risk.tables import by_heading, past_projects, ranged, row, table
from tests.risk.test_phasing import INDEX, PRICED, THREE_YEARS
from workbook_templates.risk import run_risk, sample

A, B = ranged("A", **THREE_YEARS), ranged("B", Tasks="T")
RISK = {"Risk": "Flood", "Probability": 0.3, "Element": "B", "Cost": 50}
PLAN = PRICED | {
    "wbs": table(A, B, row("Fee", Amount=0.1, Factor_on="A, B")),
    "risks": table(RISK),
    "schedule": table(ranged("T", 10, 12, 30)),
    "matrix": [["Code", "A"], ["A"], ["B", 0.6]],
    "start_date": 2027,
    "trials": 500,
}


def wbs(*rows, base="A, B"):
    return table(*rows, row("Fee", Amount=0.1, Factor_on=base))


def steps(earlier, later, *levels):
    _, first, *rows, last = reconcile(earlier, later, *levels)
    assert np.sum([line[1:-1] for line in (first, *rows)], axis=0) == pytest.approx(
        last[1:-1], 1e-12
    )
    return {line[0]: line[1:] for line in rows}


EDITS = {
    "Scope added": ({"wbs": wbs(A, B, row("C", Amount=10, **THREE_YEARS), base="A, B, C")}, 11),
    "Scope removed": ({"wbs": wbs(A, base="A"), "risks": None, "matrix": None}, -110),
    "Inputs": ({"wbs": wbs(B, A | {"Most_likely": 120})}, 22),
    "Risks": ({"risks": table(RISK | {"Status": "happened"})}, 55),
    "Schedule": ({"schedule": table(ranged("T", 10, 20, 30))}, 0),
    "Actuals": ({"wbs": wbs(A | {"Actual_to_date": 60, "Percent_complete": 0.5}, B)}, 11),
    "Indices": ({"index": [*INDEX[:4], *([y, v * 1.1] for y, v in INDEX[4:])]}, 0),
    "Settings": ({"matrix": None, "seed": 1}, 0),
}


@pytest.mark.parametrize("cause", EDITS)
def test_one_cause_makes_one_step(cause):
    edit, change = EDITS[cause]
    found = steps(simulate(**PLAN), simulate(**PLAN | edit))
    assert (list(found), found[cause][0]) == ([cause], pytest.approx(change))
    assert found[cause][2] != 0


def test_an_unchanged_line_contributes_nothing():
    assert steps(simulate(**PLAN), simulate(**PLAN | {"wbs": wbs(B, A | {"Name": "Shell"})})) == {}
    edits = {"wbs": wbs(A, B, row("C", Amount=10, Start=2026, Finish=2026))} | EDITS["Indices"][0]
    found = steps(simulate(**PLAN), simulate(**PLAN | edits), 80, 70)
    assert list(found) == ["Scope added", "Indices", "Settings"]
    assert found["Scope added"][:3] == pytest.approx([10, 10, 10])
    assert found["Indices"][:2] == [0, 0]
    assert found["Settings"][-1] == "Confidence P70 to P80"


def test_a_step_that_needs_a_later_one_waits_for_it():
    split = [row("A", **THREE_YEARS), ranged("A.1"), ranged("A.2", Tasks="U")]
    later = {"wbs": wbs(*split, B), "schedule": [*PLAN["schedule"], ["U", 1, 2, 3]], "matrix": None}
    found = steps(simulate(**PLAN | {"matrix": None}), simulate(**PLAN | later))
    assert [(name, line[0], line[-1]) for name, line in found.items()] == [
        ("Schedule", 0, "U added"),
        ("Scope added", pytest.approx(110), "A; A.1; A.2"),
    ]


def test_a_new_history_is_a_step_and_a_refit_is_not():
    def run(count, tonnes):
        model = pyengine.fit([line[:3] for line in past_projects(count)], "Cost", "cer")
        drivers = [["Driver", "Value"], ["Tonnes", tonnes], ["Material", "Steel"]]
        return simulate(table(row("A", Model="M")), None, None, drivers, {"M": model}, trials=100)

    assert steps(run(20, 40), run(20, 40)) == {}
    found = steps(run(20, 40), run(30, 50))
    assert [line[-1] for line in found.values()] == [
        "Tonnes: Value 40 to 50",
        "Model M: its history or method",
    ]
    assert found["Inputs"][0] == pytest.approx(
        run(20, 50).point_estimate - run(20, 40).point_estimate
    )


def test_cells_give_pythons_steps():
    earlier, later = table(ranged("A")), table(ranged("A", high=200), ranged("B"))
    known = reconcile(simulate(earlier), simulate(later), 80)
    assert addin.call("COST_RISK_CHANGES", earlier, later, 80) == known


def satellite(quarter, cost, months):
    """The sample's then-year spending in each year from 2026, given one trial's draws."""
    status, spent = 3 * quarter, {code: both[quarter - 1] for code, both in sample.ACTUALS.items()}
    designed = status + (1 - (0.3, 0.5)[quarter - 1]) * months["T1"]
    built = {task: designed + months[task] for task in ("T2", "T3", "T4", "T5")}
    tested = max(built.values()) + months["T6"]
    launched = tested + months["T7"]
    done = {code: paid / 1.027 for code, paid in spent.items() if code[0] in "12"}
    hardware = sum(amount for code, amount in cost.items() if code[0] in "12")
    hardware += sum(spent[code] - done[code] for code in done)
    beta, rayleigh = stats.beta(2, 2).cdf, lambda x: (1 - 0.03 ** (x**2)) / 0.97
    lines = [
        (cost["1.1"] - done["1.1"], 0, built["T2"], beta),
        (cost["1.2"] - done["1.2"], 0, built["T3"], beta),
        *((cost[code] - done[code], 0, built["T4"], rayleigh) for code in ("2.1", "2.2", "2.3")),
        (cost["2.4"] - done["2.4"], 0, built["T5"], rayleigh),
        (cost.get("2.5", 0), 12, 36, rayleigh),
        (cost["share"] * hardware, max(built.values()), tested, float),
        (cost["rate"] * (launched - status), 0, launched, float),
        (0.4 * 62, 36, 48, float),
        (0.6 * 62, 48, 60, float),
    ]
    by_year = np.zeros(12)
    for amount, start, end, curve in lines:
        edges = [
            curve(np.clip((max(12 * n, status) - start) / (end - start), 0, 1)) for n in range(13)
        ]
        by_year += [amount * (after - before) / (1 - edges[0]) for before, after in pairwise(edges)]
    by_year *= [round(1.027**n, 4) for n in range(1, 13)]
    by_year[0] += sum(spent.values())
    return by_year


def test_the_samples_two_quarters_agree_with_plain_arithmetic(tmp_path, monkeypatch):
    monkeypatch.setitem(sample.SETTINGS, "Trials", 100)
    for quarter in (1, 2):
        sample.write_sample(tmp_path / f"{quarter}.xlsx", quarter)
    later = run_risk(tmp_path / "2.xlsx", previous=tmp_path / "1.xlsx")
    projects = [
        ["Kind", "Mass (kg)", "Design life (years)"],
        ["Optical", 90, 5],
        ["Microwave", 45, 5],
    ]
    (imager, sounder), (slow, quick) = (m.predict(projects).estimate for m in later.models.values())
    cost = {"1.1": imager, "1.2": sounder, "2.1": 17, "2.2": 12, "2.3": 22, "2.4": 16}
    cost |= {"share": 0.1, "rate": 0.4}
    months = {"T1": 9, "T2": slow, "T3": quick, "T4": 30, "T5": 27, "T6": 10, "T7": 3}
    for run, known in (
        (later.earlier, satellite(1, cost, months)),
        (later, satellite(2, cost | {"2.3": 25, "2.5": 6}, months | {"T6": 11})),
    ):
        *by_year, total = run.table("then-year point phasing")[-1][2:]
        assert [*by_year, total] == pytest.approx([*known[: len(by_year)], known.sum()], rel=1e-6)
    points = {step: line["Point estimate"] for step, line in by_heading(later.changes).items()}
    # Actuals: the project office spent 1.3, and the months left of Design fell from 6.3 to 4.5.
    # The inflation in what the hardware paid is no part of its estimate, and bears the 10% share.
    paid = sum(now - then for code, (then, now) in sample.ACTUALS.items() if code[0] in "12")
    known = {"Scope added": 6.6, "Inputs": 3.3, "Risks": 0, "Schedule": 0.4}
    known["Actuals"] = 1.3 - 0.72 + 1.1 * (paid - paid / 1.027)
    assert {step: points[step] for step in known} == pytest.approx(known)


def test_a_year_written_another_way_is_no_change():
    plans = (table(row("A", Amount=9, Start=year, Finish=2029)) for year in (2027, "FY27"))
    steps = reconcile(*(simulate(plan, trials=100) for plan in plans))
    assert [line[0] for line in steps[1:]] == ["Earlier", "Now"]
