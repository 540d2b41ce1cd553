"""Actual costs, tasks' links, dates and progress, and risks that are over."""

import re
from datetime import date

import numpy as np
import pytest

from pyengine import InputError
from pyengine.risk import simulate
from tests.risk.tables import by_heading, ranged, row, table
from tests.risk.test_phasing import PRICED, THREE_YEARS, years

ONE = table(row("A", Amount=1))
DATED = {"start_date": "2027-01-01", "status_date": "2027-06-30"}


def triangle(**cells):
    return table(ranged("A", 100, 150, 250, **cells))


def test_money_spent_conditions_the_estimate():
    run = simulate(triangle(Actual_to_date=140))
    assert (run.percentile(50), run.total.min()) == pytest.approx((173.19, 140), abs=0.02)
    assert run.table("tornado")[1][2] == pytest.approx(run.percentile(10), abs=0.02)


@pytest.mark.parametrize("done", [0.4, "40%", 40])
def test_percent_complete_leaves_a_share_of_the_estimate_to_go(done):
    run = simulate(triangle(Actual_to_date=80, Percent_complete=done))
    assert (run.total.mean(), run.percentile(80)) == pytest.approx((180, 197.14), abs=0.02)
    assert run.table("completion", 80)[-1][2:] == pytest.approx(
        [80, 170, 90, 197.14, 117.14], abs=0.02
    )


@pytest.mark.parametrize(("done", "notes"), [(1, 0), (None, 1)])
def test_a_complete_or_overspent_element_is_its_actual(done, notes):
    run = simulate(triangle(Actual_to_date=260, Percent_complete=done))
    assert (set(run.total), run.point_estimate, len(run.notes)) == ({260}, 260, notes)


def test_a_saving_cannot_undo_money_spent():
    risks = table({"Risk": "Discount", "Probability": 0.5, "Cost": -60})
    run = simulate(triangle(Actual_to_date=140), risks)
    assert run.total.min() == pytest.approx(140)
    assert run.total == pytest.approx(run.trials("A") + run.outcomes.risk_costs["Discount"])


@pytest.mark.parametrize("status", [2027, None])
def test_money_spent_is_not_escalated_again(status):
    wbs = table(row("A", Amount=1200, Actual_to_date=500, Percent_complete=1 / 3, **THREE_YEARS))
    run = simulate(wbs, status_date=status, **PRICED)
    known = {2027: 500, 2028: 424.36, 2029: 437.09}
    assert years(run, name="then-year phasing") == pytest.approx(known, abs=0.005)
    assert len(run.notes) == (status is None)


def test_funding_that_starts_after_the_money_spent_has_only_the_rest_to_cover():
    wbs = table(row("A", Amount=1200, Actual_to_date=400, **THREE_YEARS))
    funding = [["Year", "Budget"], [2028, 400], [2029, 399]]
    rows = simulate(wbs, status_date=2027, funding=funding).table("funding")
    assert [line[-2:] for line in rows[1:]] == [pytest.approx(x) for x in ([0, 1], [0, 1], [1, 0])]


def test_a_retired_risk_is_gone_and_one_that_happened_is_in_the_point():
    risk = {"Probability": 0.1, "Cost_low": 10, "Cost_high": 30}
    risks = table(*({"Risk": each, "Status": each} | risk for each in ("Retired", "Happened")))
    run = simulate(ONE, risks)
    assert (run.point_estimate, run.total.mean()) == pytest.approx((21, 21))
    assert [swing[0] for swing in run.table("tornado")[1:]] == ["Happened"]
    assert [line[2] for line in run.table("reserve")[1:]] == [1, 0, 20, 21]


@pytest.mark.parametrize(
    ("link", "start", "critical"),
    [
        ("T-1", 10, 1),
        ("T-1+3", 13, 1),
        ("T-1 FS-4", 6, 1),
        ("T-1ss + 7.5", 7.5, 1),
        ("T-1 FF+1", 6, 1),
        ("T-1 SS, Other", 8, 0),
    ],
)
def test_links_and_lags(link, start, critical):
    tasks = [row("T-1", Duration=10), row("Other", Duration=8)]
    tasks.append(row("U", Duration=5, Predecessors=link))
    run = simulate(ONE, schedule=table(*tasks), trials=100)
    assert (run.point_finish, run.criticality()["T-1"]) == (start + 5, critical)


@pytest.mark.parametrize(
    ("unit", "duration", "last_day"),
    [
        ("months", 14, date(2028, 2, 29)),
        ("Quarters", 1, date(2027, 3, 31)),
        ("weeks", 2, date(2027, 1, 14)),
        ("days", 365, date(2027, 12, 31)),
    ],
)
def test_results_and_deadlines_as_dates(unit, duration, last_day):
    tasks = table(row("T", Duration=duration))
    run = simulate(ONE, schedule=tasks, start_date=date(2027, 1, 1), time_unit=unit, trials=100)
    assert run.finish_date(70) == last_day
    assert dict(run.table())["P70 finish date"] == run.table("finish dates")[2][2] == str(last_day)
    day_before = date.fromordinal(last_day.toordinal() - 1)
    assert (run.chance(deadline=str(last_day)), run.chance(deadline=day_before)) == (1, 0)


def test_a_deadline_may_be_a_fiscal_year():
    run = simulate(ONE, schedule=table(row("T", Low=0, High=48)), start_date=2027)
    assert (run.chance(deadline=2027), run.chance(deadline=36)) == (0.25, 0.75)


def test_the_rest_of_the_schedule_follows_the_status_date():
    tasks = table(
        ranged("Done", 1, 2, 9, Actual_finish="2027-03-31"),
        row("Half", Duration=10, Predecessors="Done", Percent_complete="50%"),
        row("Begun", Low=0, High=10, Actual_start="2027-03-01"),
        row("Late", Duration=2, Predecessors="Done"),
    )
    risks = table({"Risk": "R", "Probability": 0.5, "Task": "Done", "Delay": 5})
    wbs = table(row("Office", Amount=2, Rate_during="Half", Actual_to_date=7))
    run = simulate(wbs, risks, tasks, **DATED)
    finishes = {code: line["Mean"] for code, line in by_heading(run.table("schedule")).items()}
    assert [*finishes.values()][1:] == pytest.approx([3, 11, 9, 8], abs=0.001)
    assert np.unique(run.total) == [7 + 2 * 5]
    assert [note.partition(":")[0] for note in run.notes] == ["R", "Late"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"wbs": triangle(Percent_complete=0.5)}, "(Actual to date) is blank, but"),
        ({"wbs": triangle(Actual_to_date=-5)}, "WBS!E2 (Actual to date) is negative"),
        ({"wbs": triangle(Actual_to_date=5, Percent_complete=140)}, "WBS!F2 (Percent complete)"),
        ({"wbs": table(row("1", Actual_to_date=5), ranged("1.1"))}, "WBS!B2 (Actual to date) is"),
        ({"schedule": table(ranged("T", Percent_complete=0.5))}, "Give a status date"),
        ({"schedule": table(ranged("T")), "status_date": 2027}, "has no start date"),
        (
            {"schedule": table(ranged("T", Actual_finish=2027))} | DATED,
            "E2 (Actual finish) is after",
        ),
        (
            {"schedule": table(ranged("T", Actual_start=2026))} | DATED,
            "E2 (Actual start) is before",
        ),
        ({"schedule": table(ranged("T"), ranged("U", Predecessors="T SF"))}, 'names "T SF"'),
        ({"schedule": table(ranged("T")), "time_unit": "shifts"} | DATED, "turned into dates"),
    ],
)
def test_bad_progress_names_its_cell(arguments, message):
    with pytest.raises(InputError, match=re.escape(message)):
        simulate(**{"wbs": ONE} | arguments)


@pytest.mark.parametrize("complete", [None, 0.5])
def test_inflation_in_an_actual_is_not_taken_for_work_done(complete):
    on_plan = [300 * 1.03**n for n in (5, 6, 7, 8)]
    cells = {"Actual_to_date": sum(on_plan[:2]), "Percent_complete": complete}
    wbs = table(row("A", Amount=1200, Start=2031, Finish=2034, **cells))
    run = simulate(wbs, status_date=2032, trials=100, **PRICED)
    assert run.then_year_total == pytest.approx(sum(on_plan))
    assert run.total == pytest.approx(sum(on_plan[:2]) + 600)


def test_a_month_includes_its_last_day():
    schedule = table(row("T", Duration=5, Actual_finish="Feb 2027"), row("U", Duration=3))
    run = simulate(ONE, schedule=schedule, start_date="Jan 2027", status_date="2027-03", trials=100)
    assert run.finish_date(50, "T") == date(2027, 2, 28)
    assert run.finish_date(50, "U") == date(2027, 6, 30)
    assert (run.chance(deadline="May 2027"), run.chance(deadline="June 2027")) == (0, 1)


def test_a_factor_with_no_actual_is_noted_once_its_base_has_one():
    wbs = table(
        row("A", Amount=90, Actual_to_date=9, **THREE_YEARS), row("B", Amount=0.1, Factor_on="A")
    )
    assert "B: under way with no Actual" in simulate(wbs, status_date=2027, trials=100).notes[0]
