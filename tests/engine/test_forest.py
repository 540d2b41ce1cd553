"""Tables on which plain forests go wrong, and the right answers for the default method."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyengine
from pyengine.methods.forest.bayesian_regression import Design, Prior, Regression
from tests.engine import synthetic
from tests.engine.synthetic import figures


def test_a_kind_is_estimated_the_same_alone_or_among_others():
    history = [["Kind", "Cost"], *[["A", 10], ["B", 20], ["C", 90]] * 10]
    model = pyengine.fit(history, "Cost")
    alone = figures(model.predict([["Kind"], ["C"]]))
    assert_allclose(alone[0], figures(model.predict([["Kind"], ["A"], ["C"], ["B"]]))[1])
    assert alone[0, 0] == pytest.approx(90, rel=0.01)


def test_another_fit_in_between_changes_nothing():
    def estimate(seed):
        return figures(pyengine.fit(synthetic.history(seed=seed), "Cost").predict(new))

    new = synthetic.projects()
    first, _, again = estimate(0), estimate(1), estimate(0)
    assert_array_equal(first, again)


def test_the_unit_of_cost_only_scales_the_answer():
    dollars, new = synthetic.history(), synthetic.projects()
    thousands = [dollars[0], *[[*row[:-1], row[-1] / 1000] for row in dollars[1:]]]
    answers = [figures(pyengine.fit(table, "Cost").predict(new)) for table in (dollars, thousands)]
    assert_allclose(answers[0], answers[1] * 1000, rtol=1e-9)


@pytest.mark.parametrize("method", ["forest", "quantile forest"])
def test_with_very_few_trees_every_row_still_has_a_held_out_estimate(method):
    history = [["Size", "Cost"], [2.5, 100], [3.5, 104], [5.5, 98], [7.5, 103], [9.5, 101]]
    held = pyengine.fit(history, "Cost", method, trees=3).held_out()
    assert ((held.estimate > 80) & (held.estimate < 125)).all()


def test_a_project_twice_the_largest_costs_twice_as_much():
    history = [["x", "Cost"], *[[x, 10 * x] for x in range(1, 21)]]
    result = pyengine.fit(history, "Cost").predict([["x"], [40]])
    assert result.estimate[0] == pytest.approx(400, rel=0.01)
    assert result.low[0] < 380 < 420 < result.high[0]
    assert "outside the history" in result.notes[0]


def test_a_curve_is_followed_closely_when_there_is_little_noise():
    random = np.random.default_rng(0)
    weight, hours = random.lognormal(0, 1, (2, 260))
    cost = (5 + 3 * weight + 2 * hours) * random.lognormal(0, 0.01, 260)
    rows = np.column_stack([weight, hours, cost]).tolist()
    model = pyengine.fit([["Weight", "Hours", "Cost"], *rows[:60]], "Cost")
    estimate = model.predict([["Weight", "Hours", "Cost"], *rows[60:]]).estimate
    assert np.median(np.abs(estimate / cost[60:] - 1)) < 0.02


def supplied(random, suppliers, rows_each, effect):
    table = [["Supplier", "Size", "Cost"]]
    for supplier in suppliers:
        premium = random.normal(0, effect)
        for size in random.lognormal(3, 1, rows_each).tolist():
            table.append([f"Firm {supplier}", size, size * random.lognormal(premium, 0.15)])
    return table


def test_suppliers_that_do_not_matter_leave_coverage_alone():
    random = np.random.default_rng(0)
    model = pyengine.fit(supplied(random, range(60), 3, effect=0), "Cost")
    later = supplied(random, range(60), 20, effect=0)
    assert synthetic.coverage(model, later, 0.7) == pytest.approx(0.7, abs=0.07)


def test_intervals_hold_for_a_new_supplier_when_suppliers_matter():
    random = np.random.default_rng(0)
    model = pyengine.fit(supplied(random, range(40), 6, effect=1), "Cost")
    newcomers = supplied(random, range(100, 600), 1, effect=1)
    assert synthetic.coverage(model, newcomers, 0.7) == pytest.approx(0.7, abs=0.12)


def test_three_groups_give_no_false_certainty():
    history = [["Programme", "Kind", "Cost"]]
    history += [["P", "A", 10], ["Q", "B", 20], ["R", "C", 90]] * 10
    model = pyengine.fit(history, "Cost", columns=[["Column", "Role"], ["Programme", "group"]])
    result = model.predict([["Kind"], ["C"]])
    assert result.low[0] <= 90 <= result.high[0]


def test_few_rows_of_mostly_useless_drivers_keep_their_coverage():
    held = []
    for seed in range(12):
        table = synthetic.noisy_table(130, 70, seed)
        model = pyengine.fit(table[:31], "Cost")
        held.append(synthetic.coverage(model, [table[0], *table[31:]], 0.7))
    assert 0.63 <= np.mean(held) <= 0.8


def test_heavier_rows_count_for_more():
    random = np.random.default_rng(0)
    history = [["Size", "Trust", "Cost"]]
    for rate, trust in [(10, 9), (20, 1)] * 20:
        size = random.lognormal()
        history.append([size, trust, rate * size * random.lognormal(0, 0.2)])
    model = pyengine.fit(history, "Cost", columns=[["Column", "Role"], ["Trust", "weight"]])
    assert model.predict([["Size"], [1.0]]).estimate[0] == pytest.approx(10.7, rel=0.15)


def test_solving_levels_apart_equals_one_ridge_regression():
    random = np.random.default_rng(0)
    matrix = np.column_stack([np.ones(30), random.normal(size=(30, 2))])
    design, target = Design(matrix, random.integers(0, 4, 30)), random.normal(size=30)
    weight = random.uniform(0.5, 2, 30)
    sums = Regression(design, target, weight[None], levels=4).sums(np.ones(30))
    line, posterior = Prior(np.array([1, 2]), np.array([[3.0, 0.5, 7.0]])).solve(sums)

    whole = np.column_stack([matrix, np.eye(4)[design.level][:, 1:]])
    inverse = np.linalg.inv(whole.T * weight @ whole + np.diag([0, 0.5, 7, 3, 3, 3]))
    assert_allclose(line.at(design)[0], whole @ inverse @ whole.T @ (weight * target))
    assert_allclose(posterior.leverage(design)[0], np.diag(whole @ inverse @ whole.T))


@pytest.mark.parametrize("method", ["forest", "quantile forest"])
def test_a_two_price_list_gets_intervals_of_that_size(method):
    random = np.random.default_rng(0)
    history = [["Size", "Cost"], *zip(random.lognormal(size=40), [1, 2] * 20, strict=True)]
    result = pyengine.fit(history, "Cost", method).predict(history)
    assert result.low.min() > 0.3
    assert result.high.max() < 6


def two_units(seed, rows):
    random = np.random.default_rng(seed)
    units = random.permutation(np.resize(["North", "South"], rows)).tolist()
    return [["Unit", "Cost"], *zip(units, random.lognormal(0, 0.3, rows), strict=True)]


def test_a_history_with_no_signal_keeps_its_coverage():
    models = [pyengine.fit(two_units(seed, 14), "Cost") for seed in range(25)]
    later = two_units(99, 1000)
    assert 0.63 <= np.mean([synthetic.coverage(model, later, 0.7) for model in models]) <= 0.8


@pytest.mark.parametrize("seed", range(8))
def test_an_unseen_unit_is_less_sure_than_either_known_one(seed):
    new = [["Unit"], ["North"], ["South"], ["West"]]
    result = pyengine.fit(two_units(seed, 20), "Cost").predict(new)
    assert np.argmax(result.high / result.low) == 2


def test_a_narrow_history_is_followed_well_past_its_range():
    history = [["Weight", "Cost"], *[[w, 10 * w * 1.01 ** (-1) ** w] for w in range(90, 110)]]
    estimate = pyengine.fit(history, "Cost").predict([["Weight"], [300], [1000]]).estimate
    assert estimate == pytest.approx([3000, 10_000], rel=0.2)


def test_a_cost_in_the_wrong_units_is_named_and_hardly_moves_estimates():
    clean = synthetic.history(25)
    slipped = synthetic.changed(clean, 7, Cost=clean[7][-1] * 1000)
    model = pyengine.fit(slipped, "Cost")
    ratio = model.predict(clean).estimate / pyengine.fit(clean, "Cost").predict(clean).estimate
    assert np.abs(np.log(ratio)).max() < np.log(1.35)
    assert [line[:11] for line in model.history.warnings()] == ["F8: Cost is"]


@pytest.mark.parametrize(("method", "options"), [("forest", {}), ("cer", {"drivers": "all"})])
def test_a_mix_of_drivers_that_no_past_project_has_gets_a_note(method, options):
    model = pyengine.fit(synthetic.heavy_means_powerful(), "Cost", method, **options)
    usual, heavy_and_weak = model.predict([["Weight", "Power"], [800, 800], [800, 15]]).notes
    assert not usual
    assert "this mix of drivers" in heavy_and_weak


def test_one_wild_miss_does_not_blow_up_the_mean_of_an_uncertain_project():
    random = np.random.default_rng(0)
    size, noise = random.lognormal(0, 1, 300), np.where(np.arange(300) < 40, 1.0, 0.1)
    cost = size * random.lognormal(0, noise)
    cost[-1] *= 10
    kinds = np.where(noise == 1, "Novel", "Routine").tolist()
    model = pyengine.fit([["Kind", "Size", "Cost"], *zip(kinds, size, cost, strict=True)], "Cost")
    true_mean = np.exp(1 / 2)
    assert model.mean([["Kind", "Size"], ["Novel", 1]])[0] == pytest.approx(true_mean, rel=0.4)


def test_a_cost_that_lacks_a_zero_does_not_raise_the_upper_tail():
    history, project = synthetic.history(64), synthetic.projects(1)
    slipped = synthetic.changed(history, 5, Cost=history[5][-1] / 10)
    clean, mistyped = (
        pyengine.fit(table, "Cost").quantiles(project, [0.5, 0.99])[0]
        for table in (history, slipped)
    )
    assert mistyped[1] / mistyped[0] == pytest.approx(clean[1] / clean[0], rel=0.25)


def test_one_past_gap_does_not_teach_what_an_unknown_driver_means():
    history = synthetic.history(noise=0.05)
    heaviest = max(range(1, len(history)), key=lambda row: history[row][1])
    unweighed = synthetic.changed(synthetic.projects(1), 1, Weight=None)
    whole, with_gap = (
        pyengine.fit(table, "Cost").predict(unweighed).estimate[0]
        for table in (history, synthetic.changed(history, heaviest, Weight=None))
    )
    assert with_gap == pytest.approx(whole, rel=0.15)
