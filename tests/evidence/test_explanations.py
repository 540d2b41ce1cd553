import math
from itertools import permutations

import numpy as np
import pytest

import pyengine
from pyengine import InputError
from tests.engine.synthetic import changed, history, noisy_table, projects

PROJECT = projects(1)


def reproduced(cells):
    """As a reviewer would, from the columns and the formula in the last row."""
    total = sum(row[3] * row[4] for row in cells[1:-1])
    formula = cells[-1][0].removeprefix("Estimate: ").replace("SUMPRODUCT(Weight,Value)", "total")
    return eval(formula, {"EXP": math.exp, "SINH": math.sinh, "MAX": max, "total": total})


def signed():
    header, *rows = history(40)
    return [header, *([*row[:-1], row[-1] - 400] for row in rows)]


def weighted_in_groups():
    header, *rows = history(40)
    return [[*header, "Trust", "Lot"], *([*r, 1 + n % 3, f"L{n // 2}"] for n, r in enumerate(rows))]


ROLES = [["Column", "Role"], ["Trust", "weight"], ["Lot", "group"]]
MODELS = {
    "costs": lambda: pyengine.fit(history(40), "Cost", seed=3, trees=50),
    "signed": lambda: pyengine.fit(signed(), "Cost"),
    "weights and groups": lambda: pyengine.fit(weighted_in_groups(), "Cost", columns=ROLES),
    "selected": lambda: pyengine.fit(history(20), "Cost", select_drivers=True, trees=9),
    "neighbours": lambda: pyengine.fit(weighted_in_groups(), "Cost", "nearest neighbours", ROLES),
    "tree": lambda: pyengine.fit(weighted_in_groups(), "Cost", "regression tree", ROLES),
    "quantile forest": lambda: pyengine.fit(history(40), "Cost", "quantile forest", trees=50),
}


@pytest.mark.parametrize("make", MODELS.values(), ids=list(MODELS))
def test_analogies_and_contributions_reproduce_the_estimate(make):
    model = make()
    for project in PROJECT, changed(PROJECT, 1, Weight=5000, Unit="West", Power=None):
        estimate = pytest.approx(model.predict(project).estimate[0], rel=1e-9)
        found = model.evidence.analogies(project)
        assert reproduced(found.cells()) == estimate
        assert reproduced(found.cells(most=3)) == estimate
        assert sum(row[3] for row in found.cells()[2:-1]) == pytest.approx(1)
        assert model.evidence.contributions(project).cells()[-1][-1] == estimate


@pytest.mark.parametrize("name", ["neighbours", "tree"])
def test_a_plain_average_of_analogies_needs_no_adjustment(name):
    assert MODELS[name]().evidence.analogies(PROJECT).sum.base == pytest.approx(0, abs=1e-9)


def test_a_method_says_why_it_gave_no_estimate():
    rows = [[x, 10.0 * x - 95 + x % 2] for x in range(10, 22)]
    model = pyengine.fit([["Size", "Cost"], *rows], "Cost", "cer", form="linear")
    with pytest.raises(InputError, match="not a possible cost"):
        model.evidence.contributions([["Size"], [2]])


@pytest.mark.parametrize("method", ["forest", "quantile forest"])
def test_analogies_are_projects_of_the_same_kind(method):
    kinds = {"A": 10, "B": 20, "C": 90}
    rows = [[kind, cost * (1 + n / 100)] for kind, cost in kinds.items() for n in range(10)]
    model = pyengine.fit([["Kind", "Cost"], *rows], "Cost", method)
    for _, row, actual, _, _ in model.evidence.analogies([["Kind"], ["C"]]).cells()[2:7]:
        assert rows[row - 2] == ["C", pytest.approx(actual)]


def test_contributions_are_the_mean_step_over_every_order(fitted):
    model, project = fitted(), ["New", 400, 10, "South", "High"]
    found = model.evidence.contributions([PROJECT[0], project])
    typical = dict(zip(found.columns, found.typical, strict=True))
    assert typical["Weight"] == sorted(row[1] for row in history(60)[1:])[29]
    own, expected = dict(zip(PROJECT[0], project, strict=True)), dict.fromkeys(typical, 0.0)
    for order in permutations(typical):
        path = [[own[c] if c in order[:n] else typical[c] for c in typical] for n in range(5)]
        steps = np.diff(np.log(model.predict([list(typical), *path]).estimate))
        for column, step in zip(order, steps, strict=True):
            expected[column] += step / 24
    assert found.steps == pytest.approx(list(expected.values()), abs=1e-9)


def test_evidence_ignores_the_order_and_the_names_of_many_columns():
    table = noisy_table(40, 14, seed=0)
    renamed = [[name.replace("x", "z") for name in table[0]], *table[:0:-1]]
    turned = [row[::-1] for row in renamed]
    answers = []
    for past, project in ((table, table[:2]), (turned, [turned[0], turned[-1]])):
        model = pyengine.fit(past, "Cost", trees=9)
        steps, ranking = model.evidence.contributions(project), model.evidence.importance()
        assert steps.running[-1] == pytest.approx(model.predict(project).estimate[0], rel=1e-9)
        assert steps.pooled(3).running[-1] == pytest.approx(steps.running[-1])
        numbers = [int(name[1:]) for name in steps.columns + ranking.columns]
        answers.append([*numbers, *steps.steps, *ranking.rise])
    assert answers[0] == pytest.approx(answers[1], abs=1e-9)


def test_a_greyed_input_contributes_nothing(by_method):
    project = [["Method", "Site", "Size", "Maturity"], ["rcm", "1.1", 80, "High"]]
    found = by_method.evidence.contributions(project)
    assert found.steps[found.columns.index("Maturity")] == 0
    assert found.running[-1] == pytest.approx(by_method.predict(project).estimate[0])


def test_a_project_that_cannot_be_estimated_is_not_explained(fitted):
    with pytest.raises(InputError, match=r"B2 \(Weight\) holds"):
        fitted().evidence.contributions(changed(PROJECT, 1, Weight="big"))
    with pytest.raises(InputError, match="exactly one project"):
        fitted().evidence.analogies(projects(2))
