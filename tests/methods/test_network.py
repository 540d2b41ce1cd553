import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime

import pyengine
from addin import call
from pyengine.evidence.metrics import statistics
from pyengine.methods.network import layers, training
from pyengine.storage.archive import from_bytes, to_bytes
from tests.engine import synthetic
from tests.methods.tables import fitted, labelled, table

HISTORY = synthetic.history(60)
QUICK = {"population": 40, "steps": 60}


def fitted_errors(model, history=HISTORY):
    return statistics(np.array([row[-1] for row in history[1:]]), model.predict(history).estimate)


@pytest.mark.parametrize(
    ("architecture", "lag"), [*((name, 0) for name in layers.ARCHITECTURES), ("elman", 1)]
)
def test_back_propagation_gives_the_gradient(architecture, lag):
    random = np.random.RandomState(0)
    features = layers.expand(architecture, random.normal(size=(7, 3)))
    start = layers.starting_weights(architecture, features, 3, 2, random)
    flat, pull = random.normal(0, 0.4, len(start.flat())), random.normal(size=(2, 7))

    def signals(weights):
        return layers.forward(architecture, start.shaped(weights), features, lag)

    numeric = approx_fprime(flat, lambda weights: (signals(weights).outputs * pull).sum())
    assert_allclose(signals(flat).back(pull).flat(), numeric, atol=1e-5)
    assert_allclose(signals(np.array([flat * 2, flat])).outputs[1], signals(flat).outputs)


@pytest.mark.parametrize("kind", ["chebyshev", "legendre", "power"])
def test_functional_links_are_those_polynomials(kind):
    vander = {
        "chebyshev": np.polynomial.chebyshev.chebvander,
        "legendre": np.polynomial.legendre.legvander,
        "power": np.polynomial.polynomial.polyvander,
    }[kind]
    inputs = np.linspace(-4, 4, 5)
    assert_allclose(layers.expand(kind, inputs[:, None]).T, vander(np.tanh(inputs / 3), 3)[:, 1:])


@pytest.mark.parametrize(
    "options",
    [{"architecture": kind} for kind in layers.ARCHITECTURES if kind != "cocomo"]
    + [{"training": "genetic", **QUICK}, {"training": "swarm", **QUICK}]
    + [{"training": "threshold accepting", "architecture": "morlet", "steps": 100}],
    ids=str,
)
def test_each_kind_learns_and_can_be_saved_and_read(options):
    model, later = pyengine.fit(HISTORY, "Cost", "network", **options), synthetic.history(200, 9)
    # The noise alone gives 0.14, and the history's median 0.5.
    assert fitted_errors(model, later).mdmre < 0.25
    loaded = from_bytes(to_bytes(model), "It")
    assert_array_equal(loaded.predict(later).high, model.predict(later).high)
    method = [["method", "network"], *map(list, options.items())]
    shown = labelled(call("COST_WORKINGS", HISTORY, "Cost", None, None, method))
    assert ("Rules" if "neuro-fuzzy" in options.values() else "Outputs") in shown


def test_it_follows_a_bend_that_a_power_cer_cannot():
    x = np.exp(np.linspace(-3, 3, 80))
    history = table(x=x, Cost=np.exp(2 * np.tanh(1.5 * np.log(x))))
    network, power = (pyengine.fit(history, "Cost", method) for method in ("network", "cer"))
    assert fitted_errors(network, history).mmre < fitted_errors(power, history).mmre / 4


def test_the_listed_weights_give_the_estimate():
    method = [["method", "network"], ["drivers", "Weight"]]
    cells = call("COST_WORKINGS", HISTORY, "Cost", None, None, method)
    heads = [row[0] for row in cells]
    centre, deviation = cells[heads.index("Inputs") + 2][1:3]
    bias, slope = (np.array(cells[heads.index("Hidden nodes") + n][1:3]) for n in (2, 3))
    nodes = 1 / (1 + np.exp(-(bias + slope * (np.log(200) - centre) / deviation)))
    about, _, *weights = (row[1] for row in cells[heads.index("Outputs") :])
    formula = about.partition("Cost = ")[2].rstrip(".").replace("×", "*")
    by_hand = eval(formula, {"exp": np.exp, "output": np.dot(weights, [1, *nodes])})
    project = [synthetic.HEADER[1:5], [200.0, 9.0, "North", "Low"]]
    estimate = call("COST_PREDICT", HISTORY, "Cost", project, None, method)[1][0]
    assert by_hand == pytest.approx(estimate, rel=1e-5)


def test_training_stops_early_at_the_least_error_on_rows_left_out():
    network = fitted(synthetic.noisy_table(30, 12, seed=0, real=1), "network", stepwise="no")
    taught, watched = network.curve.T
    assert network.kept_step < len(watched) - 1 < 300
    assert watched[network.kept_step] <= watched.min() * 1.001
    assert taught[-1] < taught[network.kept_step]


def test_duration_is_an_output_and_never_an_input():
    size = np.linspace(10, 200, 40)
    months = [None if n == 3 else m for n, m in enumerate((2 * size**0.4).tolist())]
    history = [["Size", "Months", "Cost"], *zip(size, months, 5 * size**0.9, strict=True)]
    method = [["method", "network"], ["duration", "Months"]]
    projects = [["Size", "Months"], [100.0, None], [100.0, 8.0], [None, 8.0], [None, 15.0]]
    found = labelled(call("COST_WORKINGS", [*map(list, history)], "Cost", projects, None, method))
    assert found["Project 1"][:2] == pytest.approx([5 * 100**0.9, 2 * 100**0.4], rel=0.05)
    assert (found["Project 1"], found["Project 3"]) == (found["Project 2"], found["Project 4"])


def test_an_adaptive_network_favours_the_marked_rows():
    size, marked = np.linspace(10, 100, 60), np.arange(60) % 4 == 0
    cost = size * np.where(marked, 1.5, 1) * np.random.default_rng(0).lognormal(0, 0.05, 60)
    history = table(Size=size, Mark=1 + 8 * marked, Cost=cost)
    plain = pyengine.fit(history, "Cost", "network", [["Column", "Role"], ["Mark", "ignore"]])
    roles = [["Column", "Role"], ["Mark", "weight"]]
    adaptive, weighted = (
        pyengine.fit(history, "Cost", "network", roles, adaptive=a) for a in (1, 0)
    )
    favoured = [history[0], *(row for row in history[1:] if row[1] > 1)]
    assert fitted_errors(adaptive, favoured).mmre < fitted_errors(plain, favoured).mmre / 2
    # Its stopping rows are the marked ones, which lie nearer the fit than the others do.
    assert adaptive.unwrapped.fitted.curve[:, 1].min() < weighted.unwrapped.fitted.curve[:, 1].min()
    with pytest.raises(pyengine.InputError, match="role weight"):
        pyengine.fit(HISTORY, "Cost", "network", adaptive=True)


def test_the_genetic_curve_is_the_spe_and_the_penalty_removes_bias():
    history = synthetic.history(30, noise=0.5)
    free, fair = (
        pyengine.fit(history, "Cost", "network", training="genetic", bias_penalty=p, **QUICK)
        for p in (0, 2)
    )
    assert free.unwrapped.fitted.curve[-1, 0] == pytest.approx(fitted_errors(free, history).spe)
    assert (np.diff(free.unwrapped.fitted.curve[:, 0]) <= 0).all()
    assert abs(fitted_errors(fair, history).bias) < 0.02 < fitted_errors(free, history).bias


@pytest.mark.parametrize("how", ["genetic", "swarm", "threshold accepting"])
def test_a_goal_ends_the_search(how):
    curve = fitted(HISTORY, "network", training=how, goal=0.4, population=30).curve[:, 0]
    assert curve[-1] <= 0.4 < curve[:-1].min()


def test_a_stalled_population_starts_over(monkeypatch):
    starts, scatter = [], training.Search.scatter
    monkeypatch.setattr(training.Search, "scatter", lambda s: starts.append(s) or scatter(s))
    fitted(HISTORY, "network", training="genetic", mutation=0, population=10, steps=60, stall=3)
    assert sum(s is starts[0] for s in starts) > 1


def test_the_elite_survive_and_the_fit_mate_most():
    ranked = np.repeat(np.arange(2000.0)[:, None], 5, axis=1)
    children = training.next_generation(ranked, 3, 0, 2, np.random.RandomState(0))
    assert_array_equal(children[:2], ranked[:2])
    # The best of three places drawn at random is, on average, a quarter of the way down.
    assert children.mean() == pytest.approx(500, rel=0.06)


def test_all_four_crossovers_are_used():
    shares = training.crossovers(4000, 40, np.random.RandomState(0))
    cuts, blended = np.abs(np.diff(shares)).sum(axis=1), shares[:, 0] % 1 != 0
    kinds = [cuts == 1, cuts == 2, cuts > 5, blended]
    assert_allclose(np.mean(kinds, axis=1), 0.25, atol=0.04)


@pytest.mark.parametrize(
    ("history", "options", "message"),
    [
        (synthetic.history(501), {"training": "genetic"}, "at most 500 past projects"),
        (table(x=range(8), Cost=range(8)), {"training": "swarm"}, "above zero"),
        (HISTORY, {"duration": "Unit"}, "column of numbers"),
        (HISTORY, {"architecture": "cocomo"}, "COCOMO needs"),
    ],
)
def test_refusals(history, options, message):
    with pytest.raises(pyengine.InputError, match=message):
        pyengine.fit(history, "Cost", "network", **options)


def test_selection_cannot_choose_the_duration_in_place_of_the_inputs():
    with pytest.raises(pyengine.InputError, match="Switch Select drivers off"):
        pyengine.fit(HISTORY, "Cost", "network", duration="Power", select_drivers=True)
