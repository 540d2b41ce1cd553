import csv
import math

import numpy as np
import pytest
from scipy.optimize import curve_fit

import addin
from pyengine.risk import fit_learning, learning_curve

INDEX = [["FY", "Raw index"], [2020, 0.8], [2021, 1.0], [2023, 1.2]]
LOTS = ["First unit", "Last unit", "Lot cost"]


@pytest.mark.parametrize(
    ("arguments", "known"),
    [
        ((100, 0.85, 100), 33.96796),
        ((100, 85, 1, 125), 5201.085),
        ((75, 0.85, 201, 250, "Cumulative average"), 806.772),
    ],
)
def test_known_learning_answers(arguments, known):
    assert addin.call("COST_LEARNING", *arguments) == [[pytest.approx(known, rel=1e-6)]]


def test_a_long_run_equals_its_sum_unit_by_unit():
    exact = math.fsum(np.arange(9_000, 400_001) ** math.log2(0.8))
    assert learning_curve(1, 0.8).cost(9_000, 400_000) == pytest.approx(exact, rel=1e-9)


@pytest.mark.parametrize("theory", ["unit", "cumulative average"])
def test_a_real_programme_agrees_with_scipy(shared_data, theory):
    with (shared_data / "tables" / "dod_lots.csv").open(encoding="utf-8") as file:
        rows = [r for r in csv.DictReader(file) if r["program"] == "AH-64E Apache Remanufacture"]
    lots = [[float(r[c]) for c in ("first_unit", "last_unit", "unit_cost_by_musd")] for r in rows]

    def log_average(_, first_cost, slope):
        b = math.log2(slope)
        totals = [
            sum(unit**b for unit in range(int(first), int(last) + 1))
            if theory == "unit"
            else last * last**b - (first - 1) ** (1 + b)
            for first, last, _ in lots
        ]
        return np.log(first_cost * np.array(totals) / [last - first + 1 for first, last, _ in lots])

    known, covariance = curve_fit(log_average, None, np.log([lot[2] for lot in lots]), [30, 0.9])
    fit = fit_learning([[*LOTS[:2], "Average unit cost"], *lots[::-1]], theory)
    assert [fit.curve.first_unit_cost, fit.curve.slope] == pytest.approx(known, rel=1e-5)
    assert fit.slope_error == pytest.approx(math.sqrt(covariance[1, 1]), rel=1e-3)


def test_an_excluded_lot_is_left_out_of_the_fit():
    lots = [[*LOTS, "Exclude"], [1, 1, 100, None], [2, 2, 80, None], [3, 3, 500, "supplemental"]]
    found = dict(addin.call("COST_LEARNING_FIT", lots))
    assert (found["Slope"], found["Lots"]) == pytest.approx((0.8, 2))


def test_dollar_years_convert_both_ways():
    assert addin.call("COST_INFLATE", 40, 2020, 2023, INDEX) == [[pytest.approx(60)]]
    assert addin.call("COST_INFLATE", 60, 2023, 2020, INDEX) == [[pytest.approx(40)]]


@pytest.mark.parametrize(
    ("heading", "values", "is_index"),
    [
        ("CPI", [0.012, 0.047, 0.08], False),
        ("Inflation %", [1.2, 4.7, 8.0], False),
        ("CPI", [4.7, 8.0, 4.1], False),
        ("CPI", [1.047, 1.08, 1.041], False),
        ("CPI", [1.0, 1.08, 1.041], True),
        ("CPI", [2.1, 2.3, 2.2], True),
        ("Labour rate", [80, 95, 110], True),
    ],
)
def test_yearly_rates_do_not_pass_for_an_index(heading, values, is_index):
    index = [["Year", heading], *enumerate(values, 2020)]
    [[result]] = addin.call("COST_INFLATE", values[0], 2020, 2022, index)
    assert result == pytest.approx(values[2]) if is_index else "a yearly rate" in result.reason


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("COST_INFLATE", 1, 2019, 2021, INDEX), "no year 2019"),
        (("COST_INFLATE", 1, 2020, 2022, INDEX), "no year 2022"),
        (("COST_INFLATE", 1, 2020, 2021, [*INDEX, [2020, 1]]), "Index!A5 (Year) repeats"),
        (("COST_LEARNING", 100, 0.15, 4), "85% for a saving of 15%"),
        (("COST_LEARNING", 100, 0.85, 9, 4), "from unit 9 to 4"),
        (("COST_LEARNING_FIT", [LOTS, [1, 5, 50], [5, 9, 40]]), "Lots!A3 (First unit) overlaps"),
        (("COST_LEARNING_FIT", [LOTS, [1, 2, 9], [3, 200, 1]]), "outside 50% to 150%"),
        (("COST_LEARNING_FIT", [[*LOTS, "Weight"], [1, 2, 9, 3]]), "not a column of Lots"),
    ],
)
def test_refusals(call, message):
    assert message in addin.call(*call)[0][0].reason
