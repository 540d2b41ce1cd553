import re
from dataclasses import replace

import numpy as np
import pytest

import pyengine
from pyengine import InputError
from pyengine.core.rows import NOT_APPLICABLE
from pyengine.evidence import importance, refits
from tests.engine.synthetic import changed, history, projects


def test_importance_follows_the_true_effects(fitted):
    """The variances of the four effects on log cost are 0.31, 0.086, 0.044 and 0.033."""
    found = fitted().evidence.importance()
    assert found.columns[:2] == ["Weight", "Unit"]
    assert all(found.beyond_chance)


@pytest.mark.parametrize("method", ["forest", "quantile forest"])
def test_suppliers_unrelated_to_cost_are_not_important(method):
    random = np.random.default_rng(0)
    sizes = random.lognormal(3, 1, 180)
    rows = [[f"S{n // 3}", s, s * random.lognormal(0, 0.3)] for n, s in enumerate(sizes.tolist())]
    columns = [["Column", "Role"], ["Supplier", "driver"]]
    model = pyengine.fit([["Supplier", "Size", "Cost"], *rows], "Cost", method, columns, trees=45)
    found = model.evidence.importance()
    assert (found.columns, found.beyond_chance) == (["Size", "Supplier"], [True, False])
    assert found.rise[1] < 0.05


def test_a_text_column_is_one_driver():
    random, table = np.random.default_rng(0), [["Work", "Size", "Cost"]]
    for number in range(80):
        job, part = random.choice(["replace", "paint"]), random.choice(["roof", "boiler", "door"])
        size = random.uniform(1, 2)
        cost = size * (9 if job == "replace" else 1) * random.lognormal(0, 0.1)
        table.append([f"{job} the {part} at site{number}", size, cost])
    model = pyengine.fit(
        table, "Cost", columns=[["Column", "Role", "Type"], ["Work", "driver", "text"]]
    )
    assert len(model.schema.drivers) > 3
    assert model.evidence.importance().columns == ["Work", "Size"]
    effect = model.evidence.effect("Work")
    dear = np.array(["replace" in text for text in effect.values])
    assert effect.estimate[dear].min() > 4 * effect.estimate[~dear].max()


def test_shuffling_never_makes_a_project_that_could_not_be_entered(by_method):
    seen = []

    class Watched:
        def forecast(self, values):
            seen.append(values)
            return by_method.estimator.fitted.forecast(values)

    folds = refits.refit(by_method)
    importance.importance(by_method, replace(folds, fitted=[Watched()] * len(folds.fitted)))
    drivers = {driver.column: (i, driver) for i, driver in enumerate(by_method.schema.drivers)}
    (method, levels), (maturity, _) = drivers["Method"], drivers["Maturity"]
    values = np.concatenate(seen)
    is_opd = values[:, method] == levels.levels.index("opd")
    assert np.isfinite(values[is_opd, maturity]).all()
    assert (values[~is_opd, maturity] == NOT_APPLICABLE).all()


def test_effect_curves_recover_the_exponent_and_the_factors(fitted):
    weight, rigour = map(fitted().evidence.effect, ["weight", "Rigour"])
    slope = np.polyfit(np.log(weight.values), np.log(weight.estimate), 1)[0]
    assert slope == pytest.approx(0.8, abs=0.1)
    assert rigour.values == ["Low", "Medium", "High"]
    assert rigour.estimate[2] / rigour.estimate[0] == pytest.approx(1.25 / 0.8, rel=0.15)
    with pytest.raises(InputError, match=r"not one of the drivers .*Power"):
        fitted().evidence.effect("Name")


def test_a_what_if_is_the_estimate_of_each_variant(fitted):
    header, project = projects(1)
    found = fitted().evidence.what_if([header, project], "Weight", [100, 1e5, "big"], 90)
    variants = [header, *([project[0], weight, *project[2:]] for weight in (100, 1e5))]
    assert found.estimates.high[:2] == pytest.approx(fitted().predict(variants, 0.9).high)
    assert "outside the history" in found.estimates.notes[1]
    assert np.isnan(found.estimates.estimate[2])
    assert found.estimates.notes[2].startswith('The value tried (Weight) holds "big"')


def test_a_what_if_names_the_projects_own_cell_for_its_own_fault(fitted):
    found = fitted().evidence.what_if(changed(projects(1), 1, Power="big"), "Weight", [100])
    assert found.estimates.notes[0].startswith("C2 (Power)")


def test_a_what_if_on_a_greyed_input_is_refused(by_method):
    project = [["Method", "Site", "Size", "Maturity"], ["rcm", "1.1", 40, None]]
    with pytest.raises(InputError, match="does not apply"):
        by_method.evidence.what_if(project, "Maturity")


def meets(row, header, condition):
    ranks = ["Low", "Medium", "High"]
    name, rest = condition.split(" ", 1)
    value = row[header.index(name)]
    if found := re.fullmatch(r"([>≤]) (.+)", rest):
        return (value > float(found[2].replace(",", ""))) == (found[1] == ">")
    if found := re.fullmatch(r"is (\w+) or (higher|lower)", rest):
        gap = ranks.index(value) - ranks.index(found[1])
        return gap >= 0 if found[2] == "higher" else gap <= 0
    return (value == rest.split()[-1]) != rest.startswith("is not")


@pytest.mark.parametrize("tree", range(1, 9))
def test_rules_read_as_written_pick_out_their_projects(fitted, tree):
    header, *rows = history(60)
    cells = fitted("quantile forest").evidence.tree_rules(tree, 4).cells()[1:]
    assert sum(count for _, count, *_ in cells) == 60
    for rule, count, median, _ in cells:
        costs = [r[-1] for r in rows if all(meets(r, header, c) for c in rule.split(" and "))]
        assert (len(costs), np.median(costs)) == (count, pytest.approx(median)), rule


@pytest.mark.parametrize(("tree", "depth"), [(0, 3), (121, 3), (1.5, 3), (1, 9)])
def test_a_tree_that_is_not_there_is_refused(fitted, tree, depth):
    with pytest.raises(InputError, match="whole number from 1"):
        fitted().evidence.tree_rules(tree, depth)


def test_more_trees_lower_a_plain_forests_error(fitted):
    found = fitted("quantile forest").evidence.tree_errors()
    assert found.trees[[0, -1]].tolist() == [1, 200]
    # The costs' own scatter is 0.2, which no held-out error can beat.
    assert 0.2 < found.error[-1] < 0.8 * found.error[0]


def test_rules_name_only_the_ratings_that_the_history_has():
    costs = {"None": 10, "Weak": 20, "Medium": 40, "Strong": 80}
    past = [
        ["Rigour", "Cost"],
        *([level, cost + n] for level, cost in costs.items() for n in range(6)),
    ]
    evidence = pyengine.fit(past, "Cost", "quantile forest").evidence
    rules = " ".join(rule.text for tree in range(1, 21) for rule in evidence.tree_rules(tree).rules)
    assert set(re.findall(r"is ((?:Very )?\w+)", rules)) == set(costs)
    assert "None or lower" not in rules


def test_a_split_among_filled_in_ratings_can_be_read():
    sizes = np.linspace(-2, 2, 41).tolist()
    rows = [[x, None if abs(x) > 1.2 else "Yes" if x > 0 else "No", 3**x] for x in sizes]
    model = pyengine.fit([["Size", "Big", "Cost"], *rows], "Cost", "quantile forest", trees=20)
    rules = [rule for tree in range(1, 21) for rule in model.evidence.tree_rules(tree, 4).rules]
    past_the_scale = [rule for rule in rules if "[Big is Yes], as filled in, > 1." in rule.text]
    assert past_the_scale and all(rule.median_actual > 3**1.2 for rule in past_the_scale)


def test_a_rule_says_when_it_takes_in_projects_to_which_the_driver_does_not_apply():
    rows = [[size, 10 if size < 3 else 90] for size in range(1, 13)]
    rows += [["not applicable", 91], ["not applicable", 92]]
    model = pyengine.fit([["Size", "Cost"], *rows], "Cost", "regression tree", leaves=2)
    found = {rule.text: len(rule.rows) for rule in model.evidence.tree_rules().rules}
    assert found == {"Size ≤ 2.44949": 2, "(Size > 2.44949, or does not apply)": 12}
