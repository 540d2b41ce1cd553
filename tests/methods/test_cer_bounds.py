"""Bounds and fixed values, against statsmodels and scipy."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import curve_fit, minimize

import pyengine
from addin import call
from pyengine.core import PLAIN_STATE, Driver
from pyengine.methods.cer import read_bounds
from tests.engine import synthetic
from tests.methods.tables import fitted, labelled, reason, table

RANDOM = np.random.default_rng(3)
MASS = RANDOM.lognormal(4, 0.7, 15)
POWER = MASS * RANDOM.lognormal(0, 0.3, 15)
COST = (40 + 3 * MASS**0.3 * POWER**0.7) * RANDOM.lognormal(0, 0.1, 15)
HISTORY = table(Mass=MASS, Power=POWER, Cost=COST)
NEW = table(Mass=[80], Power=[50])


def cells(bounds, form=None, fit=None, history=HISTORY):
    method = [["method", "cer"], ["bounds", bounds]]
    return call("COST_CER", history, "Cost", form, fit, "Mass, Power", NEW, 0.8, method)


@pytest.mark.parametrize("bounds", ["Mass = 0.8", "Mass between 0.8 and 1"])
def test_a_fixed_or_binding_exponent_is_a_regression_with_an_offset(bounds):
    found = labelled(cells(bounds))
    oracle = sm.OLS(np.log(COST / MASS**0.8), sm.add_constant(np.log(POWER))).fit()
    ours = [found[name][:4] for name in ("ln Multiplier", "Power exponent")]
    assert_allclose(np.transpose(ours), [oracle.params, oracle.bse, oracle.tvalues, oracle.pvalues])
    assert found["Mass exponent"][:5] == [0.8, None, None, None, None]
    assert (found["Degrees of freedom"][0], found["F"][0]) == (oracle.df_resid, None)
    interval = oracle.get_prediction([1, np.log(50)]).conf_int(obs=True, alpha=0.2)[0]
    assert_allclose(found["Project 1"][1:3], np.exp(interval) * 80**0.8)


@pytest.mark.parametrize("fit", ["least squares", "log least squares", "MUPE", "ZMPE"])
def test_a_bound_that_does_not_bind_changes_nothing(fit):
    free, bounded = (labelled(cells(bounds, None, fit)) for bounds in ("", "-5 <= Mass <= 5"))
    for name in ("Mass exponent", "Power exponent", "Project 1"):
        assert_allclose(bounded[name][:3], free[name][:3], rtol=1e-5)


def test_bounded_mupe_is_a_gamma_regression_with_an_offset():
    gamma, design = sm.families.Gamma(sm.families.links.Log()), sm.add_constant(np.log(POWER))
    oracle = sm.GLM(COST, design, gamma, offset=0.8 * np.log(MASS)).fit(tol=1e-13)
    found = labelled(cells("Mass >= 0.8", None, "MUPE"))
    ours = [found[name][:2] for name in ("ln Multiplier", "Power exponent")]
    assert_allclose(np.transpose(ours), [oracle.params, oracle.bse], rtol=1e-6)


FORMS = {
    "linear": (lambda a, b, c: a + b * MASS + c * POWER, [20, 2, 1], ["Constant", "Mass", "Power"]),
    "triad": (
        lambda a, m, b, c: a + m * MASS**b * POWER**c,
        [20, 1, 0.8, 0.4],
        ["Constant", "Multiplier", "Mass exponent", "Power exponent"],
    ),
}


@pytest.mark.parametrize("fit", ["least squares", "log least squares", "MUPE", "ZMPE"])
@pytest.mark.parametrize(("form", "least"), [("linear", 2), ("triad", 0.8)])
def test_each_fit_agrees_with_scipy(form, least, fit):
    curve, start, names = FORMS[form]
    found = labelled(cells(f"Constant between 10 and 30; Mass >= {least}", form, fit))
    ours = [found[name][0] for name in names]
    limits = [(10, 30), *[(0, np.inf)] * (form == "triad"), (least, np.inf), (-np.inf, np.inf)]
    assert ours[-2] == least
    if fit == "ZMPE":
        unbiased = {"type": "eq", "fun": lambda c: (COST / curve(*c) - 1).sum()}
        oracle = minimize(
            lambda c: ((COST / curve(*c) - 1) ** 2).sum(),
            start, bounds=limits, constraints=unbiased, tol=1e-15, options={"maxiter": 999},
        ).x  # fmt: skip
    else:
        bend = np.log if fit == "log least squares" else np.array
        oracle = curve_fit(
            lambda _, *c: bend(curve(*c)), MASS, bend(COST), start,
            curve(*ours) if fit == "MUPE" else None, bounds=np.transpose(limits), ftol=1e-15,
        )[0]  # fmt: skip
    assert_allclose(ours, oracle, rtol=2e-4)


def test_an_equation_may_be_wholly_fixed():
    model = pyengine.fit(
        HISTORY, "Cost", "cer", drivers="Mass", bounds=["Multiplier = 4", "Mass = 1"]
    )
    result = model.predict(NEW)
    assert result.low[0] < result.estimate[0] == approx(320)
    assert labelled(cells("Multiplier=4; Mass=1; Power=0"))["Degrees of freedom"][0] == 15


def test_stepwise_keeps_a_bounded_driver_and_chooses_around_it():
    model = pyengine.fit(
        synthetic.noisy_table(200, 8, 0), "Cost", "cer", bounds="x7 >= 0; x1 = 0.4"
    )
    own = model.unwrapped
    assert {own.drivers[n].column for n in own.fitted.drivers_used()} == {"x0", "x1", "x2", "x7"}


@pytest.mark.parametrize("level", ["North", "South"])
def test_either_level_of_a_category_can_be_fixed(level):
    options = {"drivers": "Weight, Unit", "bounds": f"[Unit is {level}] = 0.25"}
    model = pyengine.fit(synthetic.history(), "Cost", "cer", **options)
    projects = [synthetic.HEADER[1:5], *([150, 20, unit, "Low"] for unit in ("North", "South"))]
    north, south = model.predict(projects).estimate
    assert np.log(north / south) == approx(0.25 if level == "North" else -0.25)


def test_a_fixed_exponent_tells_apart_drivers_that_repeat_each_other():
    history = table(Mass=MASS, Power=2 * MASS, Cost=MASS**0.9)
    equation = fitted(history, "cer", drivers="Mass, Power", bounds="Power = 0.2")
    assert sorted(equation.slopes) == approx([0.2, 0.7])


def test_a_fixed_exponent_adds_no_leverage():
    model = pyengine.fit(HISTORY, "Cost", "cer", drivers="all", bounds="Mass = 0.25")
    own, rows = model.unwrapped, model.history.rows
    power = rows.values[:, [driver.column for driver in own.drivers].index("Power")]
    leverage = sm.OLS(power, sm.add_constant(np.log(power))).fit().get_influence().hat_matrix_diag
    assert_allclose(own.fitted.forecast(rows.values).spread[:, 0] ** 2 - 1, leverage - 1 / 15)


def test_every_way_of_writing_a_bound_reads_back():
    random = np.random.default_rng(0)
    for _ in range(200):
        name = str(random.choice(["Mass", "Dry mass, kg", "2020", "A=B", "Size <large>"]))
        low, high = np.sort(random.normal(size=2) * 10.0 ** random.integers(-9, 9)).tolist()
        gap = " " * random.integers(3)
        written = [
            f"{name} exponent is between {low} and {high}",
            f"{low}{gap}<={gap}{name}{gap}≤{gap}{high}",
            f"{name.upper()}{gap}>={gap}{low};{gap}{name}{gap}<{gap}{high};",
        ][random.integers(3)]
        assert read_bounds(written, [Driver(name, "number")]).terms == {
            (0, PLAIN_STATE): (low, high)
        }


@pytest.mark.parametrize(
    ("bounds", "arguments", "message"),
    [
        ("Mass about 1", [], "Cannot read the bound 'Mass about 1'"),
        ("Mass = 0,7", [], "Cannot read"),
        ("Mass = 0.7, Power = 1", [], "semicolons"),
        ("Volume >= 0", [], "The bounds name 'Volume'"),
        ("Mass between 1 and 0.5", [], "lower bound first"),
        ("Constant = 0", [], "The power form has no Constant"),
        ("Multiplier <= 0", [], "above zero"),
        ("Multiplier = 1; Mass <= 0; Power <= 0", [None, "ZMPE"], "bounds allow none"),
        ("Constant = -500; Mass = 0; Power = 0", ["linear", "MUPE"], "check the bounds"),
    ],
)
def test_refusals(bounds, arguments, message):
    assert message in reason(cells(bounds, *arguments))
