"""Money by fiscal year, in base-year and then-year terms."""

import re
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import addin
from pyengine import InputError
from pyengine.risk import simulate
from tests.risk.tables import by_heading, ranged, row, table

INDEX = [["Year", "Index"], *([year, 1.03 ** (year - 2026)] for year in range(2024, 2050))]
PRICED = {"index": INDEX, "base_year": 2026}
THREE_YEARS = {"Start": 2027, "Finish": 2029}


def years(run, code=None, name="phasing"):
    line = by_heading(run.table(name))[code]
    return {year: amount for year, amount in line.items() if type(year) is int and amount}


def lump(**cells):
    return table(row("A", Amount=1200, **cells))


@pytest.mark.parametrize(
    ("cells", "known"),
    [
        (THREE_YEARS, [400, 400, 400]),
        (THREE_YEARS | {"Profile": "beta"}, [311.11, 577.78, 311.11]),
        (THREE_YEARS | {"Profile": "Beta(1, 2)"}, [666.67, 400, 133.33]),
        (THREE_YEARS | {"Profile": "Rayleigh"}, [399.20, 577.56, 223.25]),
        (THREE_YEARS | {"Profile": "20%, 50%, 30%"}, [240, 600, 360]),
        ({"Start": "FY27", "Profile": "33.3%; 33.3%; 33.3%"}, [400, 400, 400]),
        ({"Profile": "2029: 0.5; FY2027: 25%; 2028: 25%"}, [300, 300, 600]),
        ({"Start": date(2027, 7, 1), "Finish": "2029-06-30"}, [300, 600, 300]),
        ({"Start": "Jul 2027", "Finish": "Jun 2029"}, [300, 600, 300]),
        ({"Profile": "20; 50; 30", **THREE_YEARS}, [240, 600, 360]),
    ],
)
def test_profiles(cells, known):
    header, element, total = simulate(lump(**cells), trials=100).table("phasing")
    assert header == ["Code", "Name", 2027, 2028, 2029, "Total"]
    assert element[2:] == total[2:] == pytest.approx([*known, 1200], abs=0.006)


def test_a_fiscal_year_is_named_for_the_year_in_which_it_ends():
    run = simulate(lump(Start="2026-07-01", Finish="2027-06-30"), first_month="Oct")
    assert years(run) == pytest.approx({2026: 300, 2027: 900})


def test_then_year_money_in_python_and_in_cells():
    known = pytest.approx([412, 424.36, 437.09, 1273.45], abs=0.005)
    wbs, dates = lump(**THREE_YEARS), [["Base year", 2026], ["Status date", None]]
    assert simulate(wbs, **PRICED).table("then-year phasing")[1][2:] == known
    assert addin.call("COST_PHASING", wbs, INDEX, 2026)[1][2:] == known
    assert (
        addin.call("COST_RISK", wbs, "Then year phasing", *[None] * 7, INDEX, dates)[1][2:] == known
    )
    [[refused]] = addin.call("COST_RISK", wbs, *[None] * 8, INDEX, [["Base yeer", 2026]])
    assert 'has a row for "Base yeer"' in refused.reason


def test_each_element_takes_its_index_and_a_weighted_one_is_based_on_its_raw_one():
    index = [["FY", "Labour", "Labour weighted"], [2026, 200, 204], [2027, 210, 216]]
    wbs = table(
        row("1", Index="Labour", Start=2027, Finish=2027),
        row("1.1", Amount=100),
        row("1.2", Amount=100, Index="labour weighted"),
        row("1.3", Amount=100, Index="none"),
        row("Fee", Amount=0.1, Factor_on="1.2, 1.3"),
    )
    rows = simulate(wbs, index=index, base_year=2026).table("then-year phasing")
    assert [line[-1] for line in rows[2:6]] == pytest.approx([105, 108, 100, 20.8])
    alone = [["Year", "Weighted"], [2026, 1.02], [2027, 1.05]]
    run = simulate(lump(Start=2027, Finish=2027), index=alone, base_year=2026)
    assert (run.then_year_point, "used as it stands" in run.notes[0]) == (1260, True)


def test_a_slip_moves_money_into_dearer_years():
    tasks = table(row("Wait", Outcomes="0; 18"), row("T", Duration=12, Predecessors="Wait"))
    run = simulate(lump(Tasks="T"), None, tasks, start_date="2027-01-01", trials=100, **PRICED)
    late = run.finish > 12
    assert run.by_year()[late] == pytest.approx(np.tile([0, 600, 600], (50, 1)))
    assert run.then_year_total[~late] == pytest.approx(1236)
    assert run.then_year_total[late] == pytest.approx(600 * (1.03**2 + 1.03**3))


def test_factors_follow_their_base_and_risks_their_element():
    wbs = table(
        row("1"),
        row("1.1", Amount=300, Start=2027, Finish=2027),
        row("1.2", Amount=100, Start=2028, Finish=2028),
        row("2", Amount=0.1, Factor_on="1"),
    )
    risk = {"Probability": 1, "Cost": 100}
    risks = table(
        *({"Risk": name, "Element": on} | risk for name, on in (("a", "1.2"), ("b", "1")))
    )
    run = simulate(wbs, [*risks, ["c", None, 1, 10]], trials=100)
    assert years(run, "1") == pytest.approx({2027: 360, 2028: 240})
    assert years(run, "2") == pytest.approx({2027: 36, 2028: 24})
    assert years(run, "Risk") == pytest.approx({2027: 6, 2028: 4})
    assert years(run, name="point phasing") == pytest.approx({2027: 330, 2028: 110})


def test_lots_fall_in_their_own_years():
    lots = [["Element", "Fiscal year", "Quantity"], ["A", 2029, 124], ["A", 2027, 1]]
    wbs = table(row("A", Amount=100, Learning_slope="85%"))
    assert years(simulate(wbs, lots=lots)) == pytest.approx({2027: 100, 2029: 5101.085})


def test_the_chance_that_cumulative_funding_suffices():
    wbs = table(row("A", Low=0, High=300, **THREE_YEARS))
    run = simulate(wbs, funding=[["Year", "Budget"], [2027, 90], [2028, 30]])
    assert [line[-1] for line in run.table("funding")[1:]] == pytest.approx([0.9, 0.6, 0.4])
    assert by_heading(run.table("annual"))[2028]["Cumulative P90"] == pytest.approx(180, abs=0.1)


TIMINGS = st.sampled_from(
    [
        {"Start": 2027, "Finish": 2031, "Profile": "Rayleigh"},
        {"Start": "2026-02-11", "Finish": "2029-08-30", "Profile": "beta(0.5, 7)"},
        {"Profile": "2026: 10%; 2030: 90%"},
        {"Tasks": "T"},
        {"Tasks": "Milestone", "Profile": "beta"},
        {"Tasks": "all", "Profile": "beta(5, 2)"},
        {"Rate_during": "U"},
    ]
)
ACTUALS = st.sampled_from(
    [{}, *({"Actual_to_date": 90, "Percent_complete": done} for done in (None, 0.4, 1))]
)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(TIMINGS, ACTUALS, st.sampled_from([-50, 0, 80])), min_size=3, max_size=3),
    ACTUALS,
    st.sampled_from([None, "2026-03-31", 2028]),
    st.integers(1, 12),
)
def test_every_trial_and_every_table_adds_up(leaves, on_factor, status, first_month):
    rows = [
        ranged(f"1.{n}", low, **when, **spent) for n, (when, spent, low) in enumerate(leaves, 1)
    ]
    wbs = table(row("1"), *rows, ranged("2", 0, 0.1, 0.2, Factor_on="1.1, 1.2", **on_factor))
    risk = {"Risk": "R", "Probability": 0.4, "Cost_low": -200, "Cost_high": 50, "Task": "T"}
    risks = table(*(risk | {"Element": on, "Delay": 9} for on in (None, "1", "1.1", "2")))
    tasks = table(
        ranged("T", 5, 9, 40),
        ranged("U", 0, 3, 20, Predecessors="T SS+2"),
        row("Milestone", Duration=0, Predecessors="T"),
    )
    dates = {"start_date": "2026-01-15", "status_date": status, "first_month": first_month}
    run = simulate(wbs, risks, tasks, trials=100, **dates, **PRICED)
    for code in (None, "1", "1.1", "1.2", "1.3", "2"):
        assert run.by_year(code).sum(axis=1) == pytest.approx(run.trials(code), abs=1e-6)
    for name, whole in {
        "phasing": run.percentile(70),
        "point phasing": run.point_estimate,
        "then-year phasing": np.sort(run.then_year_total)[69],
    }.items():
        parent, *_, factor, own_risk, total = cells = np.array([r[2:] for r in run.table(name)[1:]])
        assert cells[:, :-1].sum(axis=1) == pytest.approx(cells[:, -1], abs=1e-6)
        assert parent + factor + own_risk == pytest.approx(total, abs=1e-6)
        assert total[-1] == pytest.approx(whole, abs=1e-6)


TWO_INDICES = {"index": [["Year", "A", "B"], [2026, 1, 1]], "base_year": 2026}
LOT = {"lots": [["Element", "Fiscal year", "Quantity"], ["A", 2027, 5]]}


@pytest.mark.parametrize(
    ("cells", "arguments", "message"),
    [
        ({"Start": 2029, "Finish": 2027}, {}, "WBS!D2 (Finish) is before WBS!C2 (Start)"),
        ({"Start": 2027}, {}, "(Finish) is blank"),
        ({"Start": 27, "Finish": 2029}, {}, "WBS!C2 (Start): '27' is not a fiscal year or a date"),
        ({"Start": "3/4/2027", "Finish": 2029}, {}, "could be 2027-04-03 or 2027-03-04"),
        ({"Start": 2027, "Finish": 2199}, {}, "WBS!A2 (Code) takes the plan past 100 years"),
        (
            {"Start": 2027, "Profile": "20%; 70%"},
            {},
            "WBS!D2 (Profile) has shares that add up to 90",
        ),
        ({"Start": 2027, "Profile": "-20%; 120%"}, {}, "WBS!D2 (Profile) has a share below zero"),
        (THREE_YEARS | {"Profile": "50%; 50%"}, {}, "does not match WBS!D2 (Finish)"),
        (THREE_YEARS | {"Profile": "bell"}, {}, 'WBS!E2 (Profile) holds "bell"'),
        ({}, PRICED, "(Start) is blank"),
        ({"Tasks": "T"}, {"schedule": table(row("T", Duration=1))}, "WBS!C2 (Tasks) follows tasks"),
        (THREE_YEARS, {"index": INDEX}, "no base year"),
        (THREE_YEARS, PRICED | {"base_year": 2020}, "The index has no year 2020"),
        (THREE_YEARS, PRICED | {"index": INDEX[:6]}, "WBS!A2 (Code) spends in 2029. The index has"),
        (THREE_YEARS | {"Index": "Steel"}, PRICED, 'WBS!E2 (Index) names "Steel"'),
        (THREE_YEARS | {"Index": "Steel"}, {}, "Give a table of indices"),
        (THREE_YEARS, TWO_INDICES, "(Index) is blank. Choose: A, B, none"),
        (THREE_YEARS, PRICED | {"index": [["Year", "Weighted"], [2026, 1.3]]}, "has another base"),
        (
            THREE_YEARS,
            {"funding": [["Year", "Budget", "Extra"], [2027, 1, 2]]},
            "Funding!C2 (Extra)",
        ),
        (THREE_YEARS, {"status_date": 2029}, "(Percent complete) is not 100%"),
        (THREE_YEARS, LOT, "WBS!C2 (Start) is filled in, but comes from this element's lots"),
        ({"Learning_slope": 0.15}, LOT, "WBS!C2 (Learning slope)"),
        ({"Learning_slope": 0.85}, {}, "WBS!C2 (Learning slope) needs lots"),
    ],
)
def test_bad_input_names_its_cell(cells, arguments, message):
    with pytest.raises(InputError, match=re.escape(message)):
        simulate(lump(**cells), trials=100, **arguments)


@pytest.mark.parametrize("index", [[line[::-1] for line in INDEX], dict(INDEX[1:])])
def test_an_index_may_have_its_years_last_or_be_a_dict(index):
    run = simulate(lump(**THREE_YEARS), index=index, base_year="FY26", trials=100)
    assert run.then_year_point == pytest.approx(1273.45, abs=0.005)


@pytest.mark.parametrize("rates", [[1.03] * 4, [3] * 4, [2, 2.1, 2.1, 2.4]])
def test_level_or_rising_rates_are_not_taken_for_an_index(rates):
    index = [["Year", "Inflation"], *enumerate(rates, 2026)]
    with pytest.raises(InputError, match="looks like a yearly rate"):
        simulate(lump(**THREE_YEARS), index=index, base_year=2026)


def test_funding_needs_whole_years_and_a_finish_cannot_be_a_quarter():
    with pytest.raises(InputError, match=r"Funding!A2 .*'27' is not a fiscal year"):
        simulate(lump(**THREE_YEARS), funding=[["FY", "Budget"], [27, 1200]])
    with pytest.raises(InputError, match="fiscal or a calendar quarter"):
        simulate(lump(Start=2027, Finish="Q4 2028"))


def test_a_formula_says_where_the_base_year_goes():
    [[error]] = addin.call("COST_PHASING", lump(**THREE_YEARS), INDEX)
    assert "in the dates argument, as Base year" in error.reason
    assert addin.call("COST_PHASING", lump(**THREE_YEARS), INDEX, "FY26")[1][2] == pytest.approx(
        412
    )


def test_every_bad_row_is_named_at_once():
    with pytest.raises(InputError, match=r"WBS!B2 \(Low\) is 5.* WBS!B3 \(Low\) holds"):
        simulate([["Code", "Low", "High"], ["A", 5, 3], ["B", "x", 3]])
