"""Input that would give a plausible wrong budget is refused, by its cell."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import addin
from pyengine import InputError
from pyengine.risk import RESULT_TABLES, simulate
from tests.risk.tables import normals, ranged, row, table

ONE, TASK = row("A", Amount=5), row("T", Duration=5)
RISK = {"Risk": "R", "Probability": 0.5, "Cost": 1}
PARTS = [row(110, Amount=11), ranged(120)]
BAD_WBS = [
    ([row("A", Outcomes="1,000; 2,500")], "Leave out any thousands mark"),
    ([*PARTS, row("B", Name="Hardware total", Amount=111)], "WBS!A4 (Code) costs as much as"),
    ([*PARTS, row("B", Name="Hardware total", Amount=111.4)], "as 110, 120 together"),
    ([*PARTS, row("C", Amount=-9), row("D", Name="Net total", Amount=102)], "as 110, 120, C"),
    ([ONE, row("B", Description="Total", Amount=5)], 'WBS!C3 (Description) says "Total"'),
    ([row(1.1, Amount=5), ranged("1.10.1")], "WBS!A2 (Code) is 1.1, but may have been typed"),
    ([row("1.01", Amount=5), ranged("01.01.01")], "may have been typed as 01.01"),
    ([row(1), row(46034.0, Amount=5), ranged("1-13")], "WBS!A3 (Code) holds 46034, which looks"),
    ([*map(ranged, (1, 2, 12)), row("F", Amount=0.1, Factor_on="1 2")], "comma between codes"),
    ([ranged("1.1"), ranged("1.100"), row("F", Amount=0.1, Factor_on=1.1)], "be 1.1 or 1.100"),
    ([row("A", Outcomes="€10; €20"), row("B", Amount="$5")], "but WBS!B2 (Outcomes) is in €"),
    ([row("A", Amount="25 €"), row("B", Amount="$30")], "WBS!B3 (Amount) is in $, but WBS!B2"),
    ([ONE, row("a", Amount=1)], "WBS!A3 (Code) repeats the code A of WBS!A2"),
    ([row(1.1, Amount=1), row(1.10, Amount=1)], "Format the column as text"),
    ([ONE, row(None, Amount=1)], "WBS!A3 (Code) is blank"),
    ([ranged("A", 120)], "WBS!B2 (Low) is 120, above WBS!C2"),
    ([row("A", Low=9, High=3)], "WBS!B2 (Low) is 9, above WBS!C2 (High)"),
    ([row("A", P90=1, P10=2)], "WBS!C2 (P10) is 2, above"),
    ([row("1.0", Amount=5), row("1.1", Amount=5)], "WBS!B2 (Amount) is filled in, but 1.0 is"),
    ([ONE, row("A-1", Amount=5)], "is the sum of its children, such as A-1"),
    ([ONE, row("B", Name="Subtotal", Amount=5)], 'WBS!C3 (Name) says "Subtotal"'),
    ([ONE, row("B", Name="Forgotten")], "WBS!B3 (Amount) is blank"),
    ([row("1"), row("1.1", Amount=0.1, Factor_on="1")], "WBS!C3 (Factor on) makes a cycle"),
    ([row(c, Amount=0.1, Factor_on=on) for c, on in ("AB", "BA")], "(Factor on) makes a cycle"),
    ([row("A", Parent="B"), row("B", Parent="A")], "(Parent) makes a cycle"),
    ([row("1"), ranged("1.1"), row("F", Amount=0.1, Factor_on="1, 1.1")], "counts 1.1 twice"),
    ([ONE, row("F", Amount=30, Factor_on="A")], "WBS!B3 (Amount) holds 30, which as a factor"),
    ([ONE, row("F", Amount=0.3, Factor_on="Z")], 'WBS!C3 (Factor on) names "Z"'),
    ([ranged("1.1"), ranged("1.10"), row("F", Amount=0.1, Factor_on=1.1)], "could be 1.1 or 1.10"),
    ([ONE, row("F", Amount=0.3, Factor_of="A")], 'WBS!C3 is under "Factor of"'),
    ([row("A", Amount="30%")], 'WBS!B2 (Amount) holds "30%"'),
    ([row("A", Amount="TRUE")], 'holds "TRUE"'),
    ([row("A", Amount="TBD")], 'holds "TBD"'),
    ([row("A", Amount="1,200")], "could be 1200 or 1.2"),
    ([row("A", Amount=True)], 'holds "TRUE"'),
    ([ranged("A", addin.CellError("#REF!"))], "WBS!B2 (Low) holds the error #REF!"),
    ([ranged("A", Amount=5)], "does not make one amount"),
    ([ranged("A", Distribution="normal")], "Fill in Mean, SD"),
    ([row("A", Mean=5, SD=1)], "choose normal or lognormal"),
    ([row("A", Outcomes="1: 50%; 2: 40%")], "add up to 90.0%"),
    ([row("A", Amount=1, Rate_during="all")], "needs a schedule"),
    ([row("A", Model="M", Rate_during="T")], "already for its whole duration"),
    ([row("A", Model="M")], "In a formula, give their percentiles"),
]
BAD_REST = [
    ({"risks": table(RISK | {"Probability": 30})}, "Risks!B2 (Probability) holds 30"),
    ({"risks": table(RISK | {"Probability": -0.1})}, "Risks!B2 (Probability) holds -0.1"),
    ({"risks": table(RISK | {"Probability": None})}, "Risks!B2 (Probability) is blank"),
    ({"risks": table(RISK | {"Element": "Z"})}, 'Risks!D2 (Element) names "Z"'),
    ({"risks": table(RISK | {"Delay": 3})}, "Name the task that this risk delays"),
    ({"risks": table(RISK, RISK)}, "Risks!A3 (Risk) repeats"),
    ({"schedule": table(TASK | {"Predecessors": "Z"})}, 'Schedule!C2 (Predecessors) names "Z"'),
    ({"schedule": table(TASK | {"Predecessors": "T"})}, "C2 (Predecessors) makes a cycle"),
    ({"schedule": table(TASK, TASK)}, "Schedule!A3 (Code) repeats"),
    ({"schedule": table(row("E1", Duration=1))}, "repeats the code E1 of WBS!A3"),
    ({"schedule": table(row("T", Distribution="normal", Mean=5, SD=4))}, "fall below zero"),
    ({"drivers": table({"Driver": "Mass", "Value": 3})}, "no model takes that"),
    ({"correlation": 30}, "The correlation is '30'"),
    ({"correlation": -0.6}, "The nearest possible is -1/2"),
    ({"matrix": [["Code", "E0"], ["E0"], ["E1", 30]]}, "Correlation!B3 (E0) holds 30"),
    ({"matrix": [["Code", "E0"], ["E0", 0.5]]}, "a code with itself"),
    ({"matrix": [["", "E0", "E1"], ["E0", 1, 0.2], ["E1", 0.4, 1]]}, "the other half"),
    ({"matrix": [["Code", "E2"], ["E0", 0.5]]}, "not a code at the side"),
    ({"matrix": [["Code", "E0"], ["E0"], ["Z", 0.5]]}, 'Correlation!A3 (Code) names "Z"'),
    ({"matrix": [["Code", "E0"], ["E0"], ["E1", -0.9]]}, "nearest possible, 0.22"),
    ({"trials": 10**7}, "from 100 to 200,000"),
]


@pytest.mark.parametrize(("rows", "message"), BAD_WBS)
def test_a_bad_wbs(rows, message):
    with pytest.raises(InputError, match=re.escape(message)):
        simulate(table(*rows))


@pytest.mark.parametrize(("arguments", "message"), BAD_REST)
def test_a_bad_table_beside_it(arguments, message):
    with pytest.raises(InputError, match=re.escape(message)):
        simulate(normals(3), **arguments)


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ([row(100, Amount=111), *PARTS], "100: costs as much as 110, 120 together"),
        ([*PARTS, row(100, Amount=111.1)], "100: costs as much as 110, 120 together"),
        ([row(100, Amount=111), row(200, Amount=7), *PARTS], "100: costs as much as 110, 120"),
        ([row(0, Amount=121), *PARTS, row("F", Amount=0.1, Factor_on=120)], "as 110, 120, F"),
        ([row("A", Amount=30), row("A10", Amount=10), row("A20", Amount=20)], "as A10, A20"),
    ],
)
def test_a_total_that_is_not_named_as_one_gets_a_note(rows, note):
    assert note in simulate(table(*rows), trials=100).notes[0]


@pytest.mark.parametrize(
    "amounts",
    [
        {1: 30, 5: 1, 10: 10, 11: 20},
        {"1.1": 30, "1.5": 1, "1.10": 10, "1.11": 20},
        {41000: 30, 42000: 1, 43000: 30},
    ],
)
def test_plain_counting_and_account_numbers_are_not_taken_for_totals_or_dates(amounts):
    wbs = table(*(row(code, Amount=amount) for code, amount in amounts.items()))
    assert simulate(wbs, trials=100).point_estimate == 61


def test_a_deadline_that_is_a_date_is_refused():
    [[refused]] = addin.call("COST_RISK_CHANCE", table(ONE), None, 46_500.0, None, table(TASK))
    assert "looks like a date" in refused.reason
    in_hours = simulate(table(ONE), schedule=table(row("T", Low=40_000, High=50_000)))
    assert in_hours.chance(deadline=46_500) == 0.65


def test_a_parent_cannot_be_correlated():
    wbs = table(row("1"), ranged("1.1"), ranged("2"))
    with pytest.raises(InputError, match=r"A2 \(Code\) names 1, which follows from others"):
        simulate(wbs, matrix=[["Code", "1"], ["1"], ["2", 0.5]])


def test_cells_have_lower_limits_and_name_their_own_addresses():
    assert "Run (costgrove run)" in addin.call("COST_RISK", normals(301))[0][0].reason
    with pytest.raises(InputError, match=r"WBS!A2002 \(Code\) is past the 2,000 rows"):
        simulate(normals(2001))
    refused = addin.call("COST_RISK", table(ranged("A", 120)), addresses=["Plan!C5:F6"])
    assert refused[0][0].reason.startswith("Plan!D6 (Low)")


def test_a_csv_keeps_its_codes_and_reads_as_cells_do(tmp_path):
    path = tmp_path / "wbs.csv"
    path.write_text('My plan\n\nCode,Amount,Notes\n1,,all of it\n1.1,"1,200",\n\n1.10,5.5,\n')
    run = simulate(path)
    assert [run.percentile(50, code) for code in ("1", "1.1", "1.10")] == [1205.5, 1200, 5.5]


NUMBERS = [0, 1, -1, 0.5, 1e30, 1e-300]
CELLS = st.sampled_from(
    [None, *NUMBERS, "A", "B", "T", "all", "5%", "pert", "lognormal", "1: 1; 2: 0"]
)
DATED = {
    "index": [["Year", "Index"], *([year, 1.01**n] for n, year in enumerate(range(2026, 2130)))],
    "funding": [["Year", "Budget"], [2027, 100]],
    "base_year": 2026,
    "start_date": 2027,
}


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 2), st.integers(0, 14), CELLS), max_size=3)
)
def test_any_edit_gives_results_or_a_refusal(edits):
    blanks = dict.fromkeys(["Distribution", "Mean", "SD", "Outcomes"])
    tables = [
        table(
            ranged("A", Actual_to_date=90, Rate_during=None, Tasks="U", Profile="beta"),
            ranged("B", 0.1, 0.2, 0.3, Factor_on="A") | blanks,
        ),
        table(RISK | {"Element": "A", "Task": "T", "Delay": 1}, RISK | {"Risk": "S"}),
        table(ranged("T") | blanks, ranged("U", Predecessors="T SS+2")),
    ]
    for which, line, column, cell in edits:
        tables[which][line][column % len(tables[which][0])] = cell
    try:
        run = simulate(*tables, trials=100, **DATED)
    except InputError:
        return
    results = {name: run.table(name) for name in RESULT_TABLES}
    budgets = [line[4] for line in results["reserve"][1:]]
    size = abs(run.total).max() + max(map(abs, budgets))
    assert sum(budgets[:-1]) == pytest.approx(run.percentile(70), abs=1e-6 * size)
    assert results["phasing"][-1][-1] == pytest.approx(run.percentile(70), abs=1e-6 * size)
