"""Elements and tasks that fitted models estimate."""

import re

import numpy as np
import pytest
from scipy import stats

import addin
import pyengine
from pyengine.risk import simulate
from tests.engine import shapes
from tests.risk.tables import past_projects, row, table
from workbook_templates.samples.software import SOFTWARE

STEEL = {"Driver": "Material", "Value": "Steel"}
TONNES = {"Driver": "Tonnes", "Value": 45}
FIXED = table(TONNES, STEEL)
BRIDGE = [["Tonnes", "Material"], [45, "Steel"]]
ONE, TASK = table(row("A", Model="cost")), table(row("T", Model="months"))
LEVELS = [0.01, 0.1, 0.3, 0.5, 0.8, 0.95, 0.99]


def fit(history, target, other, **options):
    return pyengine.fit(history, target, columns=[["Column", "Role"], [other, "ignore"]], **options)


@pytest.fixture(scope="module")
def models():
    history = past_projects()
    return {"cost": fit(history, "Cost", "Months"), "months": fit(history, "Months", "Cost")}


@pytest.mark.parametrize("method", ["forest", "quantile forest"])
def test_with_fixed_drivers_an_element_has_its_models_percentiles(method):
    model = fit(past_projects(), "Cost", "Months", method=method, trees=10)
    run = simulate(ONE, drivers=FIXED, models={"Cost": model})
    simulated = [run.percentile(level, "A") for level in LEVELS]
    assert simulated == pytest.approx(model.quantiles(BRIDGE, LEVELS)[0], rel=1e-3)
    assert run.total.mean() == pytest.approx(model.mean(BRIDGE)[0], rel=1e-3)
    assert run.point_estimate == pytest.approx(model.predict(BRIDGE).estimate[0])


def test_cocomo_is_a_leaf_like_any_other_and_says_what_it_cannot_take():
    software = SOFTWARE.estimator()
    model = pyengine.fit(software.read_history(), method="cocomo")
    project = software.inputs.rows[:2]
    drivers = [["Driver", "Value"], *list(zip(*project, strict=True))[1:]]
    run = simulate(ONE, drivers=drivers, models={"cost": model})
    simulated = [run.percentile(level) for level in LEVELS]
    assert simulated == pytest.approx(model.quantiles(project, LEVELS)[0], rel=2e-3)
    assert '"Person-months" is added as it stands' in run.notes[0]
    drivers = [(name, "Extra high" if name == "RELY" else value) for name, value in drivers]
    with pytest.raises(pyengine.InputError, match="cannot estimate A: RELY is 'Extra high'"):
        simulate(ONE, drivers=drivers, models={"cost": model})


def test_in_cells_a_models_percentiles_stand_in_for_it(models):
    levels = [1, 5, 10, 30, 50, 70, 90, 95, 99]
    cells = zip(levels, models["cost"].quantiles(BRIDGE, [n / 100 for n in levels])[0], strict=True)
    wbs = table(row("A", **{f"P{level}": float(value) for level, value in cells}))
    simulated = [addin.call("COST_RISK_PERCENTILE", wbs, level)[0][0] for level in LEVELS]
    assert simulated == pytest.approx(models["cost"].quantiles(BRIDGE, LEVELS)[0], rel=0.01)


def test_a_discrete_driver_mixes_the_models_distributions_with_its_own_error(models):
    drivers = table(
        {"Driver": "Tonnes", "Value": 45},
        {"Driver": "Material", "Outcomes": "Steel: 75%; alloy: 25%"},
    )
    run = simulate(ONE, drivers=drivers, models=models, trials=4000)
    for budget in (400, 500, 900):
        chances = models["cost"].chance_under([*BRIDGE, [45, "Alloy"]], budget)
        assert run.chance(budget) == pytest.approx(chances @ [0.75, 0.25], abs=0.012)


@pytest.mark.parametrize(("users", "least", "most"), [([None], 0.75, 1), (["A", "B"], -0.1, 0.1)])
def test_a_shared_driver_is_drawn_once(models, users, least, most):
    tonnes = [{"Driver": "Tonnes", "Applies_to": code, "Low": 10, "High": 80} for code in users]
    wbs = table(row("A", Model="cost"), row("B", Model="cost"))
    run = simulate(wbs, None, None, table(*tonnes, STEEL), models, correlation=0, trials=1000)
    assert least < stats.spearmanr(run.trials("A"), run.trials("B")).statistic < most


def test_a_driver_that_does_not_apply_moves_nothing():
    history = [["Method", "Size", "Depth", "Cost"]]
    for size in range(10, 50):
        depth = 1 + size % 7 if size % 2 else None
        history.append(["dig" if depth else "lay", size, depth, size * (depth or 3) + size % 3])
    columns = [["Column", "Role", "Applies to"], ["Method", "method"], ["Depth", "driver", "dig"]]
    models = {"cost": pyengine.fit(history, "Cost", columns=columns)}

    def total(method, **depth):
        fixed = [{"Driver": "Method", "Value": method}, {"Driver": "Size", "Value": 30}]
        drivers = table(*fixed, {"Driver": "Depth", **depth})
        return simulate(ONE, drivers=drivers, models=models, trials=200).total

    assert total("lay", Low=1, High=70) == pytest.approx(total("lay", Value=2))
    assert total("dig", Low=4, High=7).mean() > 2 * total("dig", Value=2).mean()


def test_cost_and_months_that_were_always_ten_to_one_stay_so(models):
    drivers = table({"Driver": "Tonnes", "Applies_to": "A", "Low": 20, "High": 60}, STEEL)
    run = simulate(ONE, None, TASK, drivers, models, trials=1000)
    assert run.total / run.finish == pytest.approx(10, rel=0.002)


def test_opposed_errors_stay_opposed_even_from_tables_cut_differently():
    history = past_projects(months=lambda cost, random: None)
    for line in history[1:]:
        rate = 10 if line[1] == "Steel" else 20
        line[3] = line[0] ** 2 * rate / line[2]
    history[5][3] = None
    cost = pyengine.fit([line[:3] for line in history], "Cost")
    months = pyengine.fit([[*line[:2], line[3]] for line in history], "Months")
    run = simulate(ONE, None, TASK, FIXED, {"cost": cost, "months": months})
    assert stats.spearmanr(run.total, run.finish).statistic < -0.85
    assert run.percentile(80, "T") == pytest.approx(months.quantiles(BRIDGE, [0.8])[0, 0], rel=1e-3)


def test_a_saved_model_works_and_says_that_it_is_not_paired(models, tmp_path):
    models["months"].save(tmp_path / "months")
    saved = models | {"months": pyengine.load(tmp_path / "months")}
    run = simulate(ONE, None, TASK, FIXED, saved)
    assert np.corrcoef(run.total, run.finish)[0, 1] < 0.4
    assert "not paired" in run.notes[0]


def test_a_models_notes_are_passed_on(models):
    drivers = table({"Driver": "Tonnes", "Low": 50, "High": 130}, STEEL | {"Value": "unknown"})
    notes = " ".join(simulate(ONE, drivers=drivers, models=models, trials=200).notes)
    assert re.search(r"A, in 5\d\.\d% of trials.*Drivers!2:2 \(Tonnes\).* outside the hist", notes)
    assert '(Material) is "unknown", so it is taken as unknown' in notes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [{"Driver": "Tonnes", "Distribution": "normal", "Mean": 20, "SD": 9}, STEEL],
            "in some trials",
        ),
        ([{"Driver": "Tonnes", "Value": "heavy"}, STEEL], 'Drivers!2:2 (Tonnes) holds "heavy"'),
        ([{"Driver": "Material", "Low": 0, "High": 1}], "Drivers!A2 (Driver) is a category"),
        ([STEEL, TONNES, {"Driver": "Tons", "Value": 4}], "their drivers: Material, Tonnes"),
        ([STEEL, STEEL], "Drivers!A3 (Driver) repeats"),
        ([STEEL], "WBS!B2 (Model) needs a row in Drivers for Tonnes"),
    ],
)
def test_bad_drivers_are_refused(models, rows, message):
    with pytest.raises(pyengine.InputError, match=re.escape(message)):
        simulate(ONE, drivers=table(*rows), models=models, trials=1000)


def test_a_doubtful_pairing_is_refused(models):
    two = table(row("A", Model="cost"), row("B", Model="cost"))
    with pytest.raises(pyengine.InputError, match="Name the one whose duration this is"):
        simulate(two, None, TASK, FIXED, models)
    leaky = models | {"cost": pyengine.fit(past_projects(), "Cost", "cer")}
    with pytest.raises(pyengine.InputError, match='has "Months" as a driver'):
        simulate(ONE, None, TASK, [*FIXED, ["Months", 45]], leaky)


def test_a_refused_held_out_estimate_ranks_as_the_largest_underestimate():
    history = [["Tonnes", "Cost", "Months"], [1, 5, 2]]
    history += [[n, 10 * n - 80 + n % 3, n + n % 4] for n in range(10, 30)]
    cost = fit(history, "Cost", "Months", method="cer", form="linear")
    [refused] = np.flatnonzero(np.isnan(cost.held_out().estimate))
    models = {"cost": cost, "months": fit(history, "Months", "Cost")}
    run = simulate(ONE, None, TASK, table(TONNES | {"Value": 20}), models, trials=200)
    chances = models["months"].held_out_distribution.chance_under(
        models["months"].history.rows.target
    )
    own = chances[models["months"].history.positions == cost.history.positions[refused]]
    assert run.plan.pairs["T"][-1] == np.sum(chances < own)
    assert np.isfinite(run.finish).all()


def test_an_elements_point_is_its_equations_value_and_not_its_median():
    model = fit(past_projects(), "Cost", "Months", method="cer", fit="mupe")
    [estimate], [median] = model.predict(BRIDGE).estimate, model.quantiles(BRIDGE, 0.5)
    wbs = table(row("A", Model="cost", Quantity=3), row("B", Low=0, High=2))
    run = simulate(wbs, drivers=FIXED, models={"cost": model})
    assert run.point_estimate == pytest.approx(3 * estimate + 1)
    assert run.percentile(50, "A") == pytest.approx(3 * median, rel=1e-3) != 3 * estimate
    assert run.table("tornado")[2][2:4] == pytest.approx(3 * estimate + np.array([0.2, 1.8]))


def bridges(count, *others):
    return table(*(row(f"B{n}", Model="cost") for n in range(count)), *others)


@pytest.mark.parametrize("common", [0, 0.4])
def test_elements_of_one_model_add_up_as_its_total_does(models, common):
    options = {"model_correlation": common, "trials": 40_000}
    run = simulate(bridges(12), drivers=FIXED, models=models, **options)
    total = models["cost"].total([BRIDGE[0], *BRIDGE[1:] * 12], correlation=common)
    for level in (10, 50, 90):
        assert run.percentile(level) == pytest.approx(total.percentile(level), rel=0.006)


def test_a_given_correlation_overrides_the_models_and_other_lines_keep_their_trials(models):
    others = [row(code, Low=0, High=9) for code in "UVWXYZ"]
    matrix = [["Code", "B0"], ["B0"], ["B1", 0.8], ["U", 0.5]]
    run = simulate(bridges(12, *others), drivers=FIXED, models=models, matrix=matrix)
    pairs = {tuple(pair[:2]): pair[2:4] for pair in run.table("correlation")[1:]}
    assert pairs["B0", "B1"] == pytest.approx([0.8, 0.8], abs=0.02)
    assert pairs["B0", "U"] == pytest.approx([0.5, 0.5], abs=0.02)
    assert pairs["B2", "B3"][0] < 0.1 < pairs["B2", "V"][0] < 0.3
    assert all(asked == pytest.approx(achieved, abs=0.04) for asked, achieved in pairs.values())
    assert "correlation with other lines is lowered" in " ".join(run.notes)
    alone = simulate(table(*others))
    beside = simulate(bridges(3, *others), drivers=FIXED, models=models)
    assert np.array_equal(alone.trials("V"), beside.trials("V"))


def test_elements_in_one_group_share_its_effect():
    history = [[*line[:3], f"Site {n // 6}"] for n, line in enumerate(past_projects()[1:])]
    for n, line in enumerate(history):
        line[2] *= (0.6, 1.5, 1, 0.8, 1.3)[n // 6 % 5]
    columns = [["Column", "Role"], ["Site", "group"]]
    model = pyengine.fit(
        [["Tonnes", "Material", "Cost", "Site"], *history], "Cost", columns=columns
    )
    site = {"Driver": "Site", "Applies_to": "B0, B1", "Value": "New site"}
    run = simulate(bridges(3), drivers=table(TONNES, STEEL, site), models={"cost": model})
    projects = [[*BRIDGE[0], "Site"], *([*BRIDGE[1], name] for name in ("New", "New", None))]
    known = model.error_correlation(projects)[0, 1:]
    together, apart, _ = (pair[2] for pair in run.table("correlation")[1:])
    assert [together, apart] == pytest.approx(6 / np.pi * np.arcsin(known / 2))
    assert together > apart + 0.2


@pytest.mark.parametrize("shape", [shapes.depths, shapes.often_zero, shapes.overruns])
def test_an_element_follows_its_model_whatever_the_shape_of_cost(shape):
    history, _ = shapes.table(shape)
    model, project = pyengine.fit(history, "Cost"), [line[1:-1] for line in history[:2]]
    drivers = [["Driver", "Value"], *zip(*project, strict=True)]
    run = simulate(ONE, drivers=drivers, models={"cost": model})
    assert run.point_estimate == pytest.approx(model.predict(project).estimate[0])
    simulated = [run.percentile(level) for level in (0.1, 0.6, 0.9)]
    assert simulated == pytest.approx(model.quantiles(project, [0.1, 0.6, 0.9])[0], rel=5e-3)


def test_none_stands_for_a_blank_that_means_none():
    model = pyengine.fit(shapes.table(shapes.blank_for_none)[0], "Cost")
    drivers = [["Driver", "Value"], ["Floor", 150], ["Basement", "none"], ["Listed", "None"]]
    [known] = model.predict({"Floor": 150, "Basement": None, "Listed": None}).estimate
    assert simulate(ONE, drivers=drivers, models={"cost": model}).point_estimate == known


def test_a_span_outside_the_history_gets_one_note():
    model = pyengine.fit(shapes.table(shapes.depths)[0], "Cost")
    drivers = [["Driver", "Low", "High"], ["Top", 1000, 1001], ["Bottom", 1002, 1040]]
    run = simulate(ONE, drivers=drivers, models={"cost": model}, trials=200)
    assert sum("of trials" in note for note in run.notes) == 1
