"""The Elman and neuro-fuzzy networks, and threshold accepting."""

import datetime
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyengine
from addin import call
from pyengine.methods.network import layers, training
from pyengine.storage.archive import from_bytes, to_bytes
from tests.engine import synthetic
from tests.methods.tables import fitted, labelled, table

RANDOM = np.random.default_rng(0)
SIZE = RANDOM.lognormal(4, 1, 40)
COST = SIZE**0.8 * RANDOM.lognormal(0, 0.1, 40)
DAYS = [str(datetime.date(2001, 1, 1) + datetime.timedelta(99 * n)) for n in range(40)]
ELMAN = {"architecture": "elman", "drivers": "Size"}


def test_elmans_context_is_the_nodes_of_the_project_before():
    random = np.random.RandomState(0)
    features = random.normal(size=(3, layers.ELMAN_PASSES + 1))
    start = layers.starting_weights("elman", features, 2, 1, random)
    weights, nodes, expected = start.shaped(random.normal(size=13 + 2)), np.full(2, 0.5), []
    for project in features.T:
        net = weights.hidden @ [*project, *(nodes - 0.5)] + weights.hidden_bias
        expected.append(nodes := 1 / (1 + np.exp(-net)))
    assert_allclose(layers.forward("elman", weights, features, 1).nodes.T, expected)


@pytest.mark.parametrize("when", [DAYS, np.arange(1980, 2020)], ids=["dates", "years"])
def test_a_dated_history_leaves_the_context_of_its_latest_projects(when):
    network = fitted(table(Size=SIZE, When=when, Cost=COST), "network", **ELMAN)
    features = (np.log(SIZE) - np.log(SIZE).mean())[None] / np.log(SIZE).std()
    nodes = layers.forward("elman", network.weights, features, 1).nodes
    assert_allclose(network.context, nodes[:, -5:].mean(axis=1) - 0.5)


def test_without_a_date_the_context_settles(monkeypatch):
    model = pyengine.fit(table(Size=SIZE, Cost=COST), "Cost", "network", **ELMAN)
    assert not len(model.unwrapped.fitted.context)
    found = model.predict(table(Size=SIZE)).estimate
    monkeypatch.setattr(layers, "ELMAN_PASSES", 200)
    assert_allclose(found, model.predict(table(Size=SIZE)).estimate, rtol=1e-3)


@pytest.mark.parametrize("dates", [{"When": np.arange(40) // 2 + 2000}, {}], ids=["dated", "not"])
def test_an_elman_estimate_depends_on_no_other_row_or_order(dates):
    history = table(Size=SIZE, **dates, Cost=COST)
    header, *rows = history
    model, turned = (
        pyengine.fit(each, "Cost", "network", **ELMAN) for each in (history, [header, *rows[::-1]])
    )
    together = model.predict(history).high
    assert_allclose(turned.predict([header, *rows[::-1]]).high[::-1], together, rtol=1e-9)
    loaded = from_bytes(to_bytes(model), "It")
    assert_allclose(loaded.predict([header, rows[7]]).high, together[7], rtol=1e-9)


def test_the_fuzzy_rules_as_printed_give_the_estimate():
    x = np.exp(np.linspace(-3, 3, 80))
    history = table(x=x, Cost=1 + x)
    method = [["method", "network"], ["architecture", "neuro-fuzzy"]]
    cells = call("COST_WORKINGS", history, "Cost", None, None, method)
    rules = [labelled(cells)[f"Rule {n}"][0] for n in (1, 2)]
    assert rules[0].startswith("If x is low (near ") and rules[1].startswith("If x is high")
    lines = [re.sub(r".*ln\(Cost\) = ", "", rule).replace("×", "*") for rule in rules]
    results = [eval(line, {"ln": np.log, "x": x}) for line in lines]
    memberships = [row[2:4] for row in cells if row[0] == "ln(x)"]
    strengths = [np.exp(-(((np.log(x) - at) / width) ** 2) / 2) for at, width in memberships]
    by_hand = np.exp(np.average(results, axis=0, weights=strengths))
    model = pyengine.fit(history, "Cost", "network", architecture="neuro-fuzzy")
    assert_allclose(by_hand, model.predict(history).estimate, rtol=1e-4)
    assert_allclose(by_hand, 1 + x, rtol=0.1)


def test_threshold_accepting_crosses_a_rise_that_descent_cannot(monkeypatch):
    class Ridge(training.Search):
        def scores(self, members):
            distance = np.linalg.norm(members, axis=1)
            fitness = np.where(distance < 2, 1 + 1e-3 * (distance > 0) - 1e-4 * distance, 0.5)
            return fitness, fitness

    start = layers.Weights(*(np.zeros(shape) for shape in [(0, 1), 0, (1, 0), (1, 1), 1]))
    data = training.TrainingSet("power", start, *[None] * 5, 0)

    def reached():
        search = Ridge(data, 20, 200, 0, 0, np.random.RandomState(0))
        return training.accept_by_threshold(search).curve[-1, 0]

    assert reached() == 0.5
    monkeypatch.setattr(training, "_THRESHOLDS", (1e-12, 1e-12))
    assert reached() == 1


@pytest.mark.parametrize("method", ["cer", "network"])
def test_only_the_drivers_used_can_change_the_forecast(method):
    header, *rows = synthetic.noisy_table(60, 5, seed=0, real=1)
    history = [["Twin", *header], *([r[0] * RANDOM.lognormal(0, 0.5), *r] for r in rows)]
    model = pyengine.fit(history, "Cost", method)
    own, values = model.unwrapped, model.history.rows.values.copy()
    for index in range(values.shape[1]):
        values[index, index] = np.nan

    def matters(index):
        changed = values * np.where(np.arange(values.shape[1]) == index, 2, 1)
        return (own.fitted.forecast(changed).centre != own.fitted.forecast(values).centre).any()

    used = own.fitted.drivers_used().tolist()
    assert used == [index for index in range(values.shape[1]) if matters(index)]
    assert ("Twin" in {own.drivers[index].column for index in used}) == (method == "network")
