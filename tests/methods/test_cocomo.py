import csv
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import pyengine
from addin import call
from pyengine.methods.cocomo import boehm
from tests.methods.tables import fitted, reason, table

CODES = ("vl", "l", "n", "h", "vh", "xh")


def as_published(values_by_name):
    return {
        name.upper(): tuple(values.get(code) for code in CODES)
        for name, values in values_by_name.items()
    }


def test_the_constants_are_the_published_ones(shared_data):
    old, new = (
        json.loads((shared_data / "reference" / f"{name}_constants.json").read_text())
        for name in ("cocomo81", "cocomo2_2000")
    )
    assert as_published(old["multipliers"]) == boehm.MULTIPLIERS_81
    assert as_published(new["effort_multipliers"]) == boehm.MULTIPLIERS_II
    assert as_published(new["scale_factors"]) == boehm.SCALE_FACTORS
    assert [new[name] for name in "ABCD"] == [boehm.A, boehm.B, boehm.C, boehm.D]
    for name, mode in old["modes"].items():
        assert boehm.MODES[name] == (mode["a"], mode["a_basic"], mode["b"], mode["d"])
        assert mode["c"] == boehm.SCHEDULE_81


def test_cocomo_ii_at_an_exponent_of_1_15():
    factors = [[name, 4.8] for name in boehm.SCALE_FACTORS]
    effort, months, _, exponent, _ = call("COST_COCOMO2", 100.0, factors)[1]
    assert (round(effort, 1), round(months, 1), exponent) == (586.6, 29.7, approx(1.15))


def test_a_squeezed_schedule_takes_more_effort_in_fewer_months():
    usual, rushed = (call("COST_COCOMO2", 50.0, [["SCED", r]])[1] for r in ("Nominal", "Very low"))
    assert (rushed[0] / usual[0], rushed[1] / usual[1]) == (approx(1.43), approx(0.75))


def test_basic_cocomo():
    effort, months, *_ = call("COST_COCOMO81", 32.0, "Organic", None, "basic")[1]
    assert (effort, months) == (approx(2.4 * 32**1.05), approx(2.5 * effort**0.38))


def test_intermediate_cocomo_on_boehms_projects(shared_data):
    errors = []
    for row in csv.DictReader((shared_data / "tables" / "cocomo81.csv").read_text().splitlines()):
        ratings = [[name, float(row[name.lower()])] for name in boehm.MULTIPLIERS_81]
        effort = call("COST_COCOMO81", float(row["loc"]), row["dev_mode"], ratings)[1][0]
        errors.append(abs(effort / float(row["actual"]) - 1))
    assert (round(np.mean(errors), 3), round(np.mean(np.less_equal(errors, 0.25)), 3)) == (
        0.323,
        0.556,
    )


@pytest.mark.parametrize(
    "ratings",
    [
        [["CPLX", "High"], ["acap", "vh"]],
        [["CPLX", "ACAP"], ["High", "Very high"]],
        [["Driver", "Rating"], ["CPLX", 1.17], ["ACAP", 0.71], ["TOOL", None], [None, None]],
    ],
)
def test_ratings_in_any_layout(ratings):
    assert call("COST_COCOMO2", 10.0, ratings)[1][4] == approx(1.17 * 0.71)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((10.0, [["RELY", "Extra high"]]), "Very low to Very high"),
        ((10.0, [["RELY", 4.0]]), "its value in the model"),
        ((10.0, [["VIRT", "High"]]), "no cost driver 'VIRT'"),
        ((10.0, [["RELY", "h"], ["TOOL", "h"], ["RELY", "l"]]), "twice"),
        ((0.0,), "above zero"),
    ],
)
def test_refusals(arguments, message):
    assert message in reason(call("COST_COCOMO2", *arguments))


def software(lines=1, rely=("Low", "Nominal", "High")):
    """Exactly twice what COCOMO 81 says."""
    size, rating, mode = np.arange(5, 125.0, 5), np.arange(24) % 3, np.arange(24) // 2 % 2
    cost = 2 * np.where(mode, 2.8 * size**1.2, 3.2 * size**1.05) * np.take([0.88, 1, 1.15], rating)
    modes = np.take(["Organic", "Embedded"], mode).tolist()
    return table(SLOC=size * lines, Mode=modes, RELY=[rely[r] for r in rating], Cost=cost)


@pytest.mark.parametrize("history", [software(), software(1000), software(rely=(0.88, 1, 1.15))])
def test_calibration_finds_the_local_level(history):
    model = pyengine.fit(history, "Cost", "cocomo")
    assert_allclose(model.predict(history).estimate, [row[-1] for row in history[1:]], rtol=1e-9)
    assert (model.unwrapped.fitted.constant, model.unwrapped.fitted.exponent) == approx((6, 1.12))


def test_the_exponent_moves_only_when_asked():
    header, *rows = software()
    history = [header, *([*row[:-1], row[-1] * row[0] ** 0.1] for row in rows)]
    assert fitted(history, "cocomo").exponent == approx(1.22)
    assert fitted(history, "cocomo", calibrate="constant").exponent == 1.12


def test_a_rating_that_the_model_lacks_is_refused():
    model = pyengine.fit(software(), "Cost", "cocomo")
    projects = table(SLOC=[20, 20], Mode=["Organic"] * 2, RELY=["Very high", "Extra high"])
    assert np.isnan(model.predict(projects).estimate).tolist() == [False, True]
    with pytest.raises(pyengine.InputError, match="In the history, RELY is"):
        pyengine.fit(software(rely=(2, 3, 4)), "Cost", "cocomo")


def test_other_tables_are_refused():
    with pytest.raises(pyengine.InputError, match="COCOMO needs software projects"):
        pyengine.fit(
            table(Size=range(1, 9), Time=range(3, 11), Cost=range(2, 10)), "Cost", "cocomo"
        )


def test_a_network_starts_from_cocomo():
    header, *rows = software()
    scatter = np.random.default_rng(0).lognormal(0, 0.1, len(rows))
    history = [header, *([*row[:-1], row[-1] * s] for row, s in zip(rows, scatter, strict=True))]
    # A goal that is met at once leaves the fittest of the first population: the start.
    started = pyengine.fit(
        history, "Cost", "network", architecture="cocomo", training="genetic", goal=1, population=10
    )
    calibrated = pyengine.fit(history, "Cost", "cocomo", calibrate="constant")
    assert_allclose(started.predict(history).estimate, calibrated.predict(history).estimate)
