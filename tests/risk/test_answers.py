"""Simulations whose answers are known from theory."""

import numpy as np
import pytest
from scipy import stats

import addin
from pyengine.risk import ImpossibleCorrelationError, simulate
from tests.risk.tables import by_heading, normals, ranged, row, table

UNIFORM = {"Low": 0, "High": 100}


@pytest.mark.parametrize(("correlation", "known"), [(0, 1053.2), (0.3, 1104.0), (1, 1168.3)])
def test_ten_normals_reach_the_known_p80(correlation, known):
    total = by_heading(simulate(normals(10), correlation=correlation).table("elements"))[None]
    assert abs(total["P80"] - known) < 3 * total["P80 error"] < 9
    assert total["Mean"] == pytest.approx(1000)


def test_the_default_is_a_rank_correlation_of_0_3_and_not_a_linear_one():
    run = simulate(normals(10), trials=100_000)
    linear = 2 * np.sin(0.3 * np.pi / 6)
    assert run.total.std() == pytest.approx(20 * np.sqrt(10 + 90 * linear), abs=0.5)  # not 121.7


def test_the_stated_simulation_error_is_no_less_than_the_spread_over_seeds():
    runs = [
        dict(simulate(normals(10), trials=1000, seed=n).table("summary", 80)) for n in range(40)
    ]
    spread = np.std([run["P80 cost"] for run in runs])
    stated = np.mean([run["Simulation error of the P80 cost"] for run in runs])
    assert 0.4 * stated < spread < 1.1 * stated


@pytest.mark.parametrize(("correlation", "known"), [(0, 0.49), (0.6, 0.576)])
def test_joint_confidence_of_two_p70s(correlation, known):
    run = simulate(table(ranged("A")), schedule=table(ranged("T")), correlation=correlation)
    assert run.chance(run.percentile(70), run.percentile(70, "T")) == pytest.approx(known, abs=0.01)
    for deadline, budget in zip(*run.frontier(70), strict=True):
        assert run.chance(budget, deadline) == 0.7 > run.chance(budget - 1e-6, deadline)


@pytest.mark.parametrize(
    ("cells", "oracle"),
    [
        ({"Low": 10, "Most_likely": 12, "High": 20}, stats.triang(0.2, 10, 10)),
        ({"Low": 10, "Most_likely": 10, "High": 20}, stats.triang(0, 10, 10)),
        ({"Distribution": "PERT", "Low": 0, "Most_likely": 2, "High": 8}, stats.beta(2, 4, 0, 8)),
        ({"Distribution": "pert", "Low": 0, "Most_likely": 8, "High": 8}, stats.beta(5, 1, 0, 8)),
        ({"Low": "$1,000", "High": "$3,000"}, stats.uniform(1000, 2000)),
        ({"Distribution": "normal", "Mean": 5, "SD": 2}, stats.norm(5, 2)),
        (
            {"Distribution": "lognormal", "Mean": np.exp(0.125), "SD": stats.lognorm(0.5).std()},
            stats.lognorm(0.5),
        ),
        ({"Outcomes": "2: 25%; 0: 0.25; 1: 50%"}, stats.binom(2, 0.5)),
        ({"P10": 100 / 3, "P50": 100, "P90": 300}, stats.fisk(2, scale=100)),
    ],
)
def test_each_distribution_is_scipys(cells, oracle):
    drawn = np.sort(simulate(table(row("A", **cells)), trials=500).total)
    assert drawn == pytest.approx(oracle.ppf((np.arange(500) + 0.5) / 500), abs=1e-4)


def test_an_outcome_that_is_listed_twice_is_the_likeliest():
    assert simulate(table(row("A", Outcomes="10; 10; 20; 30; 40"))).point_estimate == 10


def test_parents_sum_and_factors_follow_their_base_with_its_risks():
    run = simulate(
        table(
            row("1.0"),
            ranged("1.1"),
            row("1.10", Amount=7),
            row("1.2.1", Amount=3),
            row("X", Parent="1", Amount=1),
            row("X2", Amount="10%", Factor_on="1"),
            row("3", Amount="1.5x", Factor_on="X2; 1.10"),
        ),
        table({"Risk": "Flood", "Probability": 1, "Element": "1", "Cost": 9}),
    )
    parent = run.trials("1.1") + 20
    assert run.trials(1) == pytest.approx(parent)
    assert run.total == pytest.approx(1.1 * parent + 1.5 * (0.1 * parent + 7))
    assert run.point_estimate == pytest.approx(111 * 1.25 + 10.5)


def test_a_leaf_that_looks_like_a_subtotal_is_kept_and_noted():
    amounts = {10: 30, 11: 11, 12: 19, 20: 7}
    rows = [row(code, Amount=amount) for code, amount in amounts.items()]
    run = simulate(table(*rows, row(300, Name="Total station", Amount=1)))
    assert run.point_estimate == 68
    assert [note.partition(":")[0] for note in run.notes] == ["10", "300 Total station"]


def test_a_chance_sum_in_another_branch_is_no_subtotal():
    branches = [row("1"), row("1.1", Amount=600), row("2")]
    rows = [*branches, row("2.1", Amount=400), row("2.2", Amount=200)]
    assert not simulate(table(*rows)).notes
    [note] = simulate(table(*rows, row("3", Amount=1200))).notes
    assert note.startswith("3: costs as much as 1.1, 2.1, 2.2 together")


def test_a_low_that_may_be_a_difference_is_noted():
    assert simulate(table(ranged("A", -30))).notes[0].startswith("A: its Low is below zero")


def test_a_matrix_is_achieved_and_blanks_take_the_usual_correlation():
    wbs = table(*(row(code, Distribution="lognormal", Mean=10, SD=30) for code in "ABCD"))
    matrix = [[None, "C", "A", "B"], ["A", -0.5, 1, None], ["B", None, "60%", 1], ["C"]]
    run = simulate(wbs, matrix=matrix, correlation=0.1, trials=40_000)
    pairs = run.table("correlation")[1:]
    assert [pair[2] for pair in pairs] == [0.6, -0.5, 0.1, 0.1, 0.1, 0.1]
    for first, second, asked, achieved, _ in pairs:
        seen = stats.spearmanr(run.trials(first), run.trials(second)).statistic
        assert achieved == pytest.approx(seen)
        assert seen == pytest.approx(asked, abs=0.015)
    on_average = dict(run.table())["Rank correlation achieved, on average"]
    assert on_average == pytest.approx(np.mean([pair[3] for pair in pairs]))


def test_an_impossible_matrix_is_named_and_the_nearest_is_accepted():
    wbs = table(*map(ranged, "ABC"))
    matrix = [["Code", "A", "B"], ["A"], ["B", 0.9], ["C", 0.9, -0.9]]
    with pytest.raises(ImpossibleCorrelationError, match=r"Correlation!B3.* -0\.5 for B") as error:
        simulate(wbs, matrix=matrix)
    achieved = [pair[3] for pair in simulate(wbs, matrix=error.value.nearest).table("correlation")]
    edge = 6 / np.pi * np.arcsin(0.5 / 2)  # the most that normal scores can reach
    assert achieved[1:] == pytest.approx([edge, edge, -edge], abs=0.025)


def test_the_nearest_matrix_is_highams_published_one():
    matrix = [["Code", "A", "B", "C"], ["A", 1, 1, 0], ["B", 1, 1, 1], ["C", 0, 1, 1]]
    assert addin.call("COST_NEAREST_CORRELATION", matrix)[1][2:] == pytest.approx(
        [0.7607, 0.1573], abs=2e-4
    )


def test_a_risks_cost_and_delay_happen_together_and_apart_from_the_correlation():
    risk = {"Probability": "20%", "Cost_low": 10, "Cost_high": 30, "Task": "T", "Delay": 4}
    risks = table({"Risk": "Flood"} | risk, {"Risk": "Fire", "Probability": 0.5, "Cost": 1})
    run = simulate(table(ranged("A")), risks, table(row("T", Duration=6)), correlation=0.9)
    flood, fire = run.outcomes.risk_costs.values()
    assert np.array_equal(flood > 0, run.finish == 10)
    assert (flood > 0).mean() == 0.2
    assert flood.mean() == pytest.approx(4)
    for other in (run.trials("A"), fire):
        assert abs(np.corrcoef(flood > 0, other)[0, 1]) < 0.03
    assert run.point_estimate == 100


def test_merging_paths_criticality_and_a_rate_paid_once_over_parallel_tasks():
    tasks = table(
        row("End", Predecessors="A, B", Duration=5),
        row("A", **UNIFORM),
        row("B", Low=0, High=50),
        row("Aside", Duration=1),
    )
    wbs = table(row("1", Amount=2, Rate_during="A,B"), row("2", Amount=1, Rate_during="All"))
    run = simulate(wbs, schedule=tasks, correlation=0)
    assert run.chance(deadline=30) == pytest.approx(0.25 * 0.5, abs=0.01)
    assert run.criticality() == pytest.approx(
        {"End": 1, "A": 0.75, "B": 0.25, "Aside": 0}, abs=0.01
    )
    assert run.total == pytest.approx(2 * (run.finish - 5) + run.finish)


def test_adding_or_reordering_rows_changes_nobody_elses_numbers():
    rows, risks = [ranged("B"), ranged("C")], [{"Risk": "R", "Probability": 0.3, "Cost": 5}]
    before = simulate(table(*rows), table(*risks))
    wider = table(ranged("A"), *rows[::-1])
    after = simulate(wider, table({"Risk": "Q", "Probability": 0.1, "Cost": 1}, *risks))
    assert np.array_equal(before.trials("C"), after.trials("C"))
    assert np.array_equal(before.outcomes.risk_costs["R"], after.outcomes.risk_costs["R"])
    assert not np.array_equal(before.total, simulate(table(*rows), table(*risks), seed=1).total)

    matrix = [["Code", "A"], ["A"], ["C", 0.8]]
    linked = simulate(wider, matrix=matrix)
    assert np.array_equal(np.sort(linked.trials("C")), np.sort(before.trials("C")))
    assert linked.total == pytest.approx(simulate(wider[:1] + wider[:0:-1], matrix=matrix).total)


def test_reserve_goes_by_variance_among_independent_normals_and_adds_up():
    wbs = table(
        row("1"),
        row("1.1", Distribution="normal", Mean=500, SD=30),
        row("1.2", Distribution="normal", Mean=500, SD=40),
        row("2", Amount=0.7),
    )
    run = simulate(wbs, correlation=0, trials=100_000)
    *lines, total = [line[3] for line in run.table("reserve", 80)[1:]]
    assert lines == pytest.approx([0.36 * 42.08, 0.64 * 42.08, 0], rel=0.04, abs=0)
    assert sum(lines) == pytest.approx(total) == run.percentile(80) - 1000.7
    assert by_heading(run.table("elements", 80))["1"]["Reserve with risks"] == pytest.approx(total)


@pytest.mark.parametrize(("confidence", "reserves"), [(0.68, [0, 0, 0]), (0.72, [0, 50, 50])])
def test_reserve_at_a_step_in_the_curve(confidence, reserves):
    risks = table({"Risk": "R", "Probability": 0.3, "Cost": 50})
    run = simulate(table(row("A", Amount=10)), risks)
    assert [line[3] for line in run.table("reserve", confidence)[1:]] == pytest.approx(reserves)


def test_the_tornado_moves_one_input_at_a_time():
    wbs = table(row("A", **UNIFORM), row("B", Low=0, High=1), row("F", Amount=0.5, Factor_on="A"))
    risks = table({"Risk": "R", "Probability": 0.1, "Cost_low": 10, "Cost_high": 30})
    swings = simulate(wbs, risks, correlation=0.9).table("tornado")[1:]
    assert [swing[0] for swing in swings] == ["A", "R", "B"]
    assert [swing[4] for swing in swings] == pytest.approx([120, 20, 0.8])


def test_a_plan_with_no_uncertainty_is_certain():
    run = simulate(table(row("A", Amount=0.1), ranged("B", 0.2, 0.2, 0.2)))
    assert run.chance(0.3) == 1
    assert run.table("tornado")[1:] == run.table("correlation")[1:] == []
    assert by_heading(run.table("elements"))[None]["SD"] == 0


def test_cells_give_pythons_numbers_and_follow_an_edit():
    wbs, tasks = table(ranged("1.1"), ranged("1.10", high=300)), table(ranged("T"))
    run = simulate(wbs, schedule=tasks, correlation=0, trials=500, seed=3)
    rest = None, tasks, 0.0, None, 500.0, 3.0
    assert addin.call("COST_RISK", wbs, "Schedule", 80, *rest) == run.table("schedule", 80)
    assert addin.call("COST_RISK_CHANCE", wbs, 250, 110, *rest) == [[run.chance(250, 110)]]
    assert addin.call("COST_RISK_PERCENTILE", wbs, 80, "1.10", *rest) == [
        [run.percentile(80, "1.10")]
    ]
    assert "could be 1.1 or 1.10" in addin.call("COST_RISK_PERCENTILE", wbs, 80, 1.1)[0][0].reason
    wbs[2][1:] = [5, 5, 5]
    assert addin.call("COST_RISK_PERCENTILE", wbs, 80, "1.10", *rest) == [[5]]


def test_a_simulation_prints_as_one_line():
    run = simulate(table(row("A", Low=0, High=100), row("B", Amount=950)), trials=500)
    assert repr(run) == (
        "<Simulation of 2 elements, 500 trials: point estimate 1,000, P50 999.9, P80 1,030, "
        "0 notes>"
    )
