"""Tables as analysts ordinarily keep them."""

import re

import pytest

from pyengine import InputError
from pyengine.risk import simulate
from tests.risk.tables import ranged, row, table

TWO = table(row("1", Amount=100), row("2", Amount=200))
BREAKDOWN = {"Risk": "Plant breakdown", "Probability": 0.3, "Cost": 980}


def test_risks_may_share_a_name_and_still_happen_apart():
    run = simulate(TWO, table(BREAKDOWN | {"Element": "1"}, BREAKDOWN | {"Element": "2"}))
    assert run.total.mean() == pytest.approx(888)
    assert run.chance(300) == pytest.approx(0.49, abs=0.01)
    assert list(run.outcomes.risk_costs) == ["Plant breakdown (1)", "Plant breakdown (2)"]


@pytest.mark.parametrize(
    "apart", [({"Risk_ID": "R1"}, {"Risk_ID": "R2"}), ({"Task": "T", "Delay": 1}, {"Element": 2})]
)
def test_an_id_or_a_task_also_tells_risks_apart(apart):
    risks = table(*(BREAKDOWN | cells for cells in apart))
    assert simulate(TWO, risks, table(row("T", Duration=1))).total.mean() == pytest.approx(888)


@pytest.mark.parametrize(
    "header",
    [
        ["WBS", "Name", "Optimistic", "Most likely", "Pessimistic"],
        ["Code", "Name", "Low ($)", "Most likely ($)", "High ($)"],
        ["WBS No.", "Element", "Min cost [kEUR]", "Likely cost [kEUR]", "Max cost [kEUR]"],
        ["ID", "Title", "Best case (2025 £M)", "Mode", "Cost (worst case)"],
    ],
)
def test_a_wbs_in_other_words(header, tmp_path):
    (path := tmp_path / "wbs.csv").write_text(
        f"My plan\n\n{','.join(header)}\nA,Roof,80,100,150\n", encoding="utf-8"
    )
    known = simulate(table(ranged("A", Name="Roof")), trials=100).table("elements")
    assert simulate(path, trials=100).table("elements") == known


@pytest.mark.parametrize(
    "risks",
    [
        [["Risk", "Probability (%)", "Cost ($)"], ["Flood", 30, 50]],
        [["Risk", "Probability (%)", "Cost ($)"], ["Flood", 0.3, 50]],
        [["Risk name", "Likelihood %", "WBS", "Impact"], ["Flood", "30", 1, 50]],
        [["Risk", "Risk description", "Risk owner", "Chance", "Cost"], ["R", "x", "y", 0.3, 50]],
        [["Title", "Chance", "Min cost", "Max cost"], ["Flood", "30%", 40, 60]],
        [["Risk", "Probability", "Optimistic", "Most likely", "High"], ["Flood", 0.3, 30, 40, 80]],
    ],
)
def test_a_register_in_other_words(risks):
    assert simulate(TWO, risks).total.mean() == pytest.approx(315, abs=0.01)


@pytest.mark.parametrize(
    ("wbs", "risks", "message"),
    [
        ([["Code", "Low ($k)", "High ($M)"], ["A", 1, 2]], None, "WBS!C2 (High) is in $M, but"),
        ([["Code", "Low (P10)", "High"], ["A", 1, 2]], None, 'under "Low (P10)"'),
        ([["Code", "Low (%)", "High"], ["A", 1, 2]], None, 'under "Low (%)"'),
        ([["Code", "Low", "Min", "High"], ["A", 1, 1, 2]], None, 'under "Min"'),
        ([["Code", "Amount", "Exclude"], ["A", 1, "yes"]], None, 'under "Exclude"'),
        (
            [["Code", "Amount (€)"], ["A", 1]],
            [["Risk", "Probability", "Cost ($)"], ["R", 0.1, 5]],
            "Risks!C2 (Cost) is in $, but WBS!B2 (Amount) is in €",
        ),
        (TWO, [["Risk", "Probability", "High (weeks)"], ["R", 0.1, 5]], 'under "High (weeks)"'),
        (
            TWO,
            [["Risk", "Probability (%)", "Cost"], ["R", 30, 5], ["S", 0.5, 5]],
            "Risks!B3 (Probability) could be 0.5% or 50%",
        ),
        (TWO, table(BREAKDOWN | {"Status": "maybe"}), 'Risks!D2 (Status) holds "maybe"'),
    ],
)
def test_a_heading_that_may_mean_something_else_is_refused(wbs, risks, message):
    with pytest.raises(InputError, match=re.escape(message)):
        simulate(wbs, risks)


@pytest.mark.parametrize(
    "amounts", [[48, 24, 24, 35], [5000, 15_000, 20_000, 7500], [1.5, 0.5, 0.5, 0.5, 2.5, 4]]
)
def test_round_numbers_that_add_up_by_chance_get_no_note(amounts):
    wbs = table(*(row(code, Amount=amount) for code, amount in enumerate(amounts, 1)))
    assert not simulate(wbs, trials=100).notes
