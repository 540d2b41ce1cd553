"""CERs against known answers, NIST's certified results, statsmodels and scipy."""

import csv
import json

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import curve_fit, minimize

import pyengine
from addin import CellError, call
from pyengine.core.stepwise import choose_terms
from tests.engine import synthetic
from tests.methods.tables import cer, fitted, labelled, reason, table

X = np.array([100, 150, 220, 300, 450, 600, 800, 1100.0])
Y = np.array([12, 19, 20, 33, 36, 58, 55, 90.0])
POWER = table(x=X, Cost=Y)


def digits(text):
    """Equal to as many decimals as are written."""
    return approx(float(text), abs=0.5001 * 10.0 ** -len(text.partition(".")[2]))


@pytest.mark.parametrize(
    ("fit", "factor"),
    [
        ("least squares", "3.714286"),
        ("log least squares", "2.884499"),
        ("MUPE", "3.000000"),
        ("ZMPE", "3.000000"),
    ],
)
def test_factor(fit, factor):
    found = cer(table(x=[1, 2, 4], Cost=[2, 6, 16]), "factor", fit)
    assert found["x"][0] == digits(factor)
    assert found["Degrees of freedom"][0] == 2


@pytest.mark.parametrize(
    ("fit", "a", "b", "gives", "statistics"),
    [
        (
            None,
            "0.320284",
            "0.792654",
            "median",
            {"Standard error": "0.134115", "PING": "1.006768"},
        ),
        ("MUPE", "0.319227", "0.794357", "mean", {"SPE": "0.13205", "Bias": "0.00000000"}),
        ("ZMPE", "0.313543", "0.797421", "mean", {"SPE": "0.14463", "Degrees of freedom": "5.0"}),
    ],
)
def test_power(fit, a, b, gives, statistics):
    found = cer(POWER, "power", fit)
    assert (found["Multiplier"][0], found["x exponent"][0]) == (digits(a), digits(b))
    assert found["Equation"][0] == f"Cost = {a} × x^{b}"
    assert found["Estimates"][0].startswith(f"The {gives}.")
    for name, value in statistics.items():
        assert found[name][0] == digits(value)


def test_the_classical_interval_and_the_estimate_are_the_equations():
    found = cer(POWER, None, None, None, table(x=[500]), 70)["Project 1"]
    assert found[:3] == [digits("44.1453"), digits("37.5002"), digits("51.9678")]
    plain, mean = (pyengine.fit(POWER, "Cost", "cer", ping=ping) for ping in (False, True))
    assert plain.predict(table(x=[500])).estimate[0] == digits("44.1453")
    assert mean.predict(table(x=[500])).estimate[0] == approx(44.1453 * 1.006768, rel=2e-6)
    assert mean.unwrapped.fitted.gives == "mean"


def test_tiny_drivers():
    found = cer(table(x=[1e-7, 2e-7, 3e-7], Cost=[3, 5, 7]), "linear")
    assert (found["x"][0], found["Constant"][0]) == (approx(2e7), approx(1))


def test_longley(shared_data):
    folder = shared_data / "reference"
    header, *rows = csv.reader((folder / "longley.csv").read_text().splitlines())
    known = json.loads((folder / "longley_certified.json").read_text())
    history = [header, *([*map(float, row)] for row in rows)]
    found = labelled(call("COST_CER", history, "y", "linear", None, "all"))
    terms = np.array([found[name][:2] for name in ["Constant", *header[1:]]])
    assert_allclose(terms.T, [known["coef"], known["se"]], rtol=1e-9)
    figures = [found[name][0] for name in ("Standard error", "R²", "F")]
    assert_allclose(figures, [known["residual_sd"], known["r2"], known["F"]], rtol=1e-10)


def test_danwood(shared_data):
    y, x = np.loadtxt(shared_data / "reference" / "DanWood.dat", skiprows=60).T
    found = cer(table(x=x, Cost=y), "power", "least squares")
    assert_allclose(found["Multiplier"][:2], [7.6886226176e-01, 1.8281973860e-02], rtol=1e-9)
    assert_allclose(found["x exponent"][:2], [3.8604055871, 5.1726610913e-02], rtol=1e-9)
    assert found["Standard error"][0] == approx(3.2853114039e-02, rel=1e-9)


@pytest.mark.parametrize(("form", "bend"), [("linear", np.array), ("power", np.log)])
def test_statistics_agree_with_statsmodels(form, bend):
    history, new = synthetic.history(), synthetic.projects(1)
    arguments = form, None, "Weight, Power, Unit"

    def design(rows):
        return np.array([[1, *bend(row[1:3]), row[3] == level] for row in rows[1:]], dtype=float)

    found = cer(history, *arguments, new, 0.8)
    level = "South" if "[Unit is South]" in found else "North"
    oracle = sm.OLS(bend([row[-1] for row in history[1:]]), design(history)).fit()
    names = ["Constant", "Weight", "Power"]
    names = names if form == "linear" else ["ln Multiplier", "Weight exponent", "Power exponent"]
    ours = np.array([found[name][:5] for name in [*names, f"[Unit is {level}]"]], dtype=float).T
    assert_allclose(
        ours[:4], [oracle.params, oracle.bse, oracle.tvalues, oracle.pvalues], rtol=1e-8
    )
    assert_allclose(ours[4, 1:], np.linalg.inv(np.corrcoef(design(history).T[1:])).diagonal())
    assert_allclose(
        [found[name][0] for name in ("F", "p of F", "R²")],
        [oracle.fvalue, oracle.f_pvalue, oracle.rsquared],
    )
    assert found["SPE"][1] > 0 and found["R²"][1] < found["R²"][0]
    interval = oracle.get_prediction(design(new)).conf_int(obs=True, alpha=0.2)[0]
    assert_allclose(bend(found["Project 1"][1:3]), interval)
    rows, sway = call("COST_CER_INFLUENCE", history, "Cost", *arguments)[1:], oracle.get_influence()
    assert [row[0] for row in rows] == [row[0] for row in history[1:]]
    expected = sway.resid_studentized_internal, sway.hat_matrix_diag, sway.cooks_distance[0]
    assert_allclose(np.transpose([row[3:] for row in rows]), expected)


def test_mupe_is_a_gamma_regression():
    gamma = sm.families.Gamma(sm.families.links.Log())
    oracle = sm.GLM(Y, sm.add_constant(np.log(X)), gamma).fit(tol=1e-13)
    found = cer(POWER, "power", "MUPE")
    ours = [found[name][:2] for name in ("ln Multiplier", "x exponent")]
    assert_allclose(np.transpose(ours), [oracle.params, oracle.bse], rtol=1e-6)


SIZES = np.arange(1, 21.0)
FIXED_PART = (30 + 2 * SIZES**1.4) * np.random.default_rng(0).lognormal(0, 0.05, 20)


def triad(x, a, b, c):
    return a + b * x**c


def triad_coefficients(fit):
    found = cer(table(x=SIZES, Cost=FIXED_PART), "triad", fit)
    return [found[name][0] for name in ("Constant", "Multiplier", "x exponent")]


def test_triads_agree_with_scipy():
    def errors(coefficients):
        return FIXED_PART / triad(SIZES, *coefficients) - 1

    start = [30, 2, 1.4]
    plain = curve_fit(triad, SIZES, FIXED_PART, start, ftol=1e-14)[0]
    assert_allclose(triad_coefficients("least squares"), plain, rtol=1e-5)
    mupe = triad_coefficients("MUPE")
    assert_allclose(mupe, curve_fit(triad, SIZES, FIXED_PART, start, triad(SIZES, *mupe))[0], 1e-5)
    unbiased = {"type": "eq", "fun": lambda c: errors(c).sum()}
    zmpe = minimize(lambda c: errors(c) @ errors(c), start, constraints=unbiased, tol=1e-15).x
    assert_allclose(triad_coefficients("ZMPE"), zmpe, rtol=1e-4)


@pytest.mark.parametrize(
    ("history", "arguments", "message"),
    [
        (table(x=[1, 2, 4], Cost=[2, 6, 16]), ["triad"], "no degrees of freedom"),
        (table(x=[1, 2, 4], Cost=[2, 6, 16]), ["power", "ZMPE"], "no degrees of freedom"),
        # A logarithm is the limit of triads whose coefficients grow without end.
        (table(x=SIZES, Cost=5 + np.log(SIZES)), ["triad"], "did not converge"),
        (table(x=X - 100, Cost=Y), ["power", None, "x"], "x is 0 on some row"),
        (table(x=X, Cost=Y - 12), ["power"], "above zero"),
        (table(x=[0, ""] * 4, Cost=Y), ["factor"], "needs a numeric driver"),
        (POWER, ["cubic"], "factor, linear, power, exponential, triad"),
        (POWER, [None, None, "x, z"], "'z' is not a driver"),
        (synthetic.history(), ["factor", None, "Unit"], "numbers only"),
        (synthetic.history(), [None, None, "Name"], "'Name' is not a driver"),
    ],
)
def test_refusals(history, arguments, message):
    assert message in reason(call("COST_CER", history, "Cost", *arguments))


def test_a_negative_cost_and_the_log_of_zero_are_errors_not_numbers():
    history = table(x=SIZES + 2, Cost=10 * SIZES + SIZES % 3)
    model = pyengine.fit(history, "Cost", "cer", form="linear")
    assert np.isnan(model.predict(table(x=[0.5, 5])).estimate).tolist() == [True, False]
    assert "gives -" in model.predict(table(x=[0.5])).notes[0]
    *numbers, note = cer(history, "power", None, None, table(x=[0]))["Project 1"][:4]
    assert all(isinstance(number, CellError) for number in numbers)
    assert "logarithm" in note


def test_the_default_makes_room_for_zeros_and_keeps_years_readable():
    random = np.random.default_rng(1)
    count, year = random.integers(0, 9, 40), random.integers(1990, 2020, 40)
    cost = (count + 1) ** 0.7 * 1.2 ** (year - 1990)
    text = cer(table(Count=count, Year=year, Cost=cost))["Equation"][0]
    assert "(Count + 1)^0.7" in text and "(Year / 2000)^36" in text


def test_stepwise_finds_the_real_drivers():
    model = pyengine.fit(synthetic.noisy_table(200, 8, seed=0), "Cost", "cer")
    own = model.unwrapped
    assert set(own.fitted.variables.names(own.drivers)) == {"x0", "x1", "x2"}


def test_stepwise_drops_a_term_that_later_ones_replace():
    a, b, blur, noise = np.random.default_rng(0).normal(size=(4, 200))
    matrix = np.column_stack([a + b + 0.3 * blur, a, b])
    assert choose_terms(matrix, a + b + 0.05 * noise, np.ones(200), True).tolist() == [1, 2]


def test_a_named_driver_that_repeats_another_is_left_out_and_said_to_be():
    found = cer(table(x=X, Twice=2 * X, Cost=Y), None, None, "x, Twice")
    assert found["x exponent"][0] == digits("0.792654")
    assert "Left out, as other terms determine them: Twice." in found["Coefficients"][0]


def test_an_unknown_category_is_an_average_one():
    equation = pyengine.fit(synthetic.history(), "Cost", "cer")
    projects = [synthetic.HEADER[1:5], *([150, 20, u, "Low"] for u in ("North", "West", "South"))]
    assert (np.diff(equation.predict(projects).estimate) > 0).all()


def test_a_weight_counts_as_repeated_rows():
    weighted = table(x=X, Times=[3, *[1] * 7], Cost=Y)
    model = fitted(weighted, "cer", columns=[["Column", "Role"], ["Times", "weight"]])
    repeated = np.polyfit(np.log([*X, 100, 100]), np.log([*Y, 12, 12]), 1)
    assert model.slopes[0] == approx(repeated[0])


def test_an_unusual_mix_of_usual_values_widens_the_interval():
    random = np.random.default_rng(0)
    weight = random.lognormal(0, 1, 30)
    thrust = weight * random.lognormal(0, 0.3, 30)
    cost = weight * thrust**0.5 * random.lognormal(0, 0.2, 30)
    history = [["Weight", "Thrust", "Cost"], *np.column_stack([weight, thrust, cost]).tolist()]
    model = pyengine.fit(history, "Cost", "cer", drivers="all")
    result = model.predict([["Weight", "Thrust"], [1, 1], [3, 0.4]])
    usual, unusual = np.log(result.high / result.low)
    assert unusual > 1.3 * usual


def test_a_factor_keeps_drivers_that_add_up_to_a_constant():
    steel = np.array([10, 25, 30, 55, 60, 85.0])
    mix = table(Steel=steel, Alloy=100 - steel, Cost=2 * steel + 5 * (100 - steel))
    assert cer(mix, "factor", None, "Steel, Alloy")["Equation"][0] == "Cost = 2 × Steel + 5 × Alloy"


def test_a_factor_does_not_charge_for_a_driver_that_does_not_apply():
    applies = np.arange(8) > 2
    steel = [y if used else "not applicable" for y, used in zip(Y, applies, strict=True)]
    history = table(Concrete=X, Steel=steel, Cost=2 * X + 5 * Y * applies)
    model = pyengine.fit(history, "Cost", "cer", form="factor", drivers=["Concrete", "Steel"])
    found = model.predict(table(Concrete=[500, 500], Steel=[40, "not applicable"])).estimate
    assert_allclose(found, [1200, 1000])


def test_what_stands_in_for_a_gap_is_shown():
    cells = call("COST_CER", table(x=[*X[:7], "?"], Cost=Y), "Cost", "power", None, "x")
    assert cells[-1][:2] == ["x", approx(np.exp(np.log(X[:7]).mean()))]


def test_the_equation_as_written_gives_the_estimate_where_its_parts_cancel():
    day = 45_000 + np.arange(8)
    history = table(Day=day, Cost=Y)
    written = cer(history, "linear", None, "Day")["Equation"][0].removeprefix("Cost = ")
    found = eval(written.replace("×", "*"), {"Day": day})
    assert_allclose(found, np.polyval(np.polyfit(day, Y, 1), day), rtol=1e-4)


def test_an_exact_fit_has_no_influential_project():
    rows = call("COST_CER_INFLUENCE", table(x=X, Cost=X / 7), "Cost", "linear")[1:]
    assert {row[-1] for row in rows} == {None}


def test_a_project_without_an_estimate_is_wholly_missed_and_has_no_share_of_one():
    history = table(x=X, Cost=np.round(X**2 / 1000))
    found = pyengine.fit(history, "Cost", "cer", form="linear").evidence.statistics()
    actual = np.round(X**2 / 1000)
    fitted = np.polyval(np.polyfit(X, actual, 1), X)
    assert found.training.mmre == approx(np.mean(abs(np.maximum(fitted, 0) / actual - 1)))
    others = ~np.eye(8, dtype=bool)
    lines = [np.polyfit(X[kept], actual[kept], 1) for kept in others]
    held = np.array([np.polyval(line, x) for line, x in zip(lines, X, strict=True)])
    spe = np.sqrt(np.mean((actual / held - 1)[held > 0] ** 2))
    shown = cer(history, "linear")
    assert found.held_out.spe == approx(spe) == shown["SPE"][1]
    assert f"for {(held < 0).sum()} held-out projects" in " ".join(map(str, shown.values()))


def test_a_constant_cost_in_one_group_is_refused():
    history = table(x=X, Lot=["A"] * 8, Cost=[300] * 8)
    with pytest.raises(pyengine.InputError, match="too few to hold some out"):
        pyengine.fit(history, "Cost", "cer", [["Column", "Role"], ["Lot", "group"]])


def test_a_project_that_lacks_a_driver_has_no_classical_interval():
    _, low, high, note, *_ = cer(POWER, None, None, None, table(x=["?"]))["Project 1"]
    assert (low, high) == (None, None) and "needs every driver known" in note


def test_a_factors_r2_is_centred_and_its_f_is_said_not_to_be():
    found, oracle = cer(POWER, "factor"), sm.OLS(Y, X).fit()
    assert found["R²"][0] == approx(1 - oracle.ssr / oracle.centered_tss)
    line = sm.OLS(Y, sm.add_constant(X)).fit()
    assert found["R²"][0] < cer(POWER, "linear")["R²"][0] == approx(line.rsquared)
    assert cer(POWER, "linear")["Adjusted R² of amounts"][0] == approx(line.rsquared_adj)
    assert (found["F"][0], found["p of F"][0]) == (approx(oracle.fvalue), approx(oracle.f_pvalue))
    assert "uncentred" in " ".join(map(str, call("COST_CER", POWER, "Cost", "factor")))


def test_the_exponential_form_by_each_fit():
    def coefficients(fit):
        found = cer(POWER, "exponential", fit)
        return np.transpose([found[name][:2] for name in ("ln Multiplier", "x")])

    design, log = sm.add_constant(X), sm.families.links.Log()
    for fit, oracle in [
        (None, sm.OLS(np.log(Y), design).fit()),
        ("MUPE", sm.GLM(Y, design, sm.families.Gamma(log)).fit(tol=1e-13)),
        ("least squares", sm.GLM(Y, design, sm.families.Gaussian(log)).fit(tol=1e-13)),
    ]:
        assert_allclose(coefficients(fit), [oracle.params, oracle.bse], rtol=1e-6)

    def errors(c):
        return Y / np.exp(c[0] + c[1] * X / 1000) - 1

    unbiased = {"type": "eq", "fun": lambda c: errors(c).sum()}
    zmpe = minimize(lambda c: errors(c) @ errors(c), [2, 2], constraints=unbiased, tol=1e-15).x
    assert_allclose(coefficients("ZMPE")[0], zmpe / [1, 1000], rtol=1e-5)


def test_an_exponential_of_a_year_does_not_overflow():
    history = table(Year=np.arange(2001, 2010), Cost=5 * 2.0 ** np.arange(9))
    assert cer(history, "exponential")["Equation"][0] == "Cost = 80 × exp(0.693147 × (Year - 2005))"
