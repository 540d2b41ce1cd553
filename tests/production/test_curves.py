import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import curve_fit
from scipy.stats import linregress

from pyengine import InputError
from pyengine.production import fit_lots
from tests.production.programmes import (
    HEADER,
    KNOWN,
    QUANTITIES,
    buy,
    exact_costs,
    programme,
    table,
)

NOISE = np.exp([0.02, -0.015, 0.01, -0.02, 0.005, 0.012])
RAMP = [2, 4, 8, 16, 32]


def test_known_answer_with_a_rate_term():
    curve = fit_lots(KNOWN)
    found = curve.first_unit, curve.learning_slope, curve.rate_slope
    assert found == pytest.approx((100, 0.85, 0.9), rel=1e-6)
    assert curve.predict(buy(36)).estimate == pytest.approx([651.107], rel=1e-6)
    assert curve.total(buy(36)).percentile(80) == pytest.approx(651.107, rel=1e-6)


def test_known_answer_under_cumulative_average_theory_with_prior_units():
    options = {"theory": "Wright", "learning_slope": 85, "prior_units": 200}
    estimates = fit_lots(None, first_unit=75, **options).predict(buy(50))
    assert estimates.estimate == pytest.approx([806.772], rel=1e-6)
    assert "no interval" in estimates.notes[0]


def test_slopes_errors_and_estimate_agree_with_scipy():
    costs = exact_costs(QUANTITIES, 100, 0.85, 0.8) * NOISE

    def logs(quantities, *parameters):
        return np.log(exact_costs([int(quantity) for quantity in quantities], *parameters))

    known, covariance = curve_fit(logs, QUANTITIES, np.log(costs), [90, 0.9, 0.9])
    curve = fit_lots(table(QUANTITIES, costs))
    assert [curve.first_unit, curve.learning_slope, curve.rate_slope] == pytest.approx(known, 1e-6)
    assert curve.standard_errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-4)

    found = curve.predict(buy(36), 80)
    assert found.estimate[0] == pytest.approx(np.exp(logs([*QUANTITIES, 36], *known)[-1]), 1e-6)
    assert curve.total(buy(36)).percentile(90) == pytest.approx(found.high[0], rel=2e-3)


def test_with_independent_errors_the_total_matches_a_simulation_of_the_regression(monkeypatch):
    monkeypatch.setattr("pyengine.production.prediction_error._AUTOCORRELATIONS", [0])
    costs = exact_costs([1] * 6, 100, 0.85) * NOISE**5
    x, new = np.log(np.arange(1, 7)), np.log(np.arange(7, 13))
    line, random, draws = linregress(x, np.log(costs)), np.random.default_rng(5), (200_000, 1)
    squares = ((np.log(costs) - line.intercept - line.slope * x) ** 2).sum()
    sd = np.sqrt(squares / random.chisquare(4, draws))
    errors = random.normal(size=draws) / math.sqrt(6) + random.normal(size=(200_000, 6))
    errors += random.normal(size=draws) * (new - x.mean()) / np.linalg.norm(x - x.mean())
    totals = np.exp(line.intercept + line.slope * new + sd * errors).sum(axis=1)
    total = fit_lots(table([1] * 6, costs)).total(buy(*[1] * 6))
    found = [total.percentile(level) for level in (10, 80)]
    assert found == pytest.approx(np.percentile(totals, [10, 80]), rel=3e-3)


def test_without_analogues_totals_hold_on_programmes_that_drift():
    random, chances = np.random.default_rng(0), []
    for _ in range(150):
        quantities, costs, _ = programme(random, 9, autocorrelation=random.random(), rate=1)
        curve = fit_lots(table(quantities[:5], costs[:5]))
        trials = curve.simulate(buy(*quantities[5:]), 500, random)[1].sum(axis=0)
        chances.append((trials < costs[5:].sum()).mean())
    assert 0.72 < (np.abs(np.array(chances) - 0.5) < 0.4).mean() < 0.88


def test_erratic_lots_get_a_level_curve_but_lot_costs_typed_as_unit_costs_are_refused():
    curve = fit_lots(table([30] * 4, 30 * np.array([10, 105, 95, 100])))
    assert curve.learning_slope == pytest.approx(1, abs=0.03)
    assert "too erratic" in curve.notes[0]
    assert curve.total(buy(30)).percentile(10) < 3000 < curve.total(buy(30)).percentile(80)
    with pytest.raises(InputError, match="outside 50% to 150%"):
        fit_lots({"Quantity": RAMP, "Average unit cost": exact_costs(RAMP, 100, 0.95)})


def test_a_buy_cannot_list_past_years_again():
    curve = fit_lots({"Fiscal year": [2024, 2025], "Quantity": [4, 8], "Lot cost": [40, 60]})
    with pytest.raises(InputError, match=r"Buy!A2 .* is before 2025"):
        curve.predict({"Fiscal year": [2024, 2025, 2026], "Quantity": [4, 8, 8]})


@pytest.mark.parametrize("rate", ["auto", "yes"])
def test_a_ramp_up_is_called_confounded_and_gives_no_absurd_slope(rate):
    for seed in range(20):
        noise = np.random.default_rng(seed).lognormal(0, 0.05, 5)
        curve = fit_lots(table(RAMP, exact_costs(RAMP, 100, 0.9, 0.95) * noise), rate=rate)
        assert min(curve.learning_slope, curve.rate_slope) > 0.7
        assert max(curve.learning_slope, curve.rate_slope) <= 1.02
        assert any("confounded" in note for note in curve.notes)


def test_fixing_one_slope_recovers_the_other_from_a_ramp_up():
    lots = table(RAMP, exact_costs(RAMP, 100, 0.9, 0.95))
    assert fit_lots(lots, learning_slope="90%", rate=True).rate_slope == pytest.approx(0.95)
    assert fit_lots(lots, rate_slope=0.95).learning_slope == pytest.approx(0.9)


def test_prior_and_excluded_units_count_toward_learning():
    costs = exact_costs([5, 8, 9, 12, 20], 100, 0.8, built=3)
    rows = [[*HEADER, "Exclude"], [5, costs[0], "no"], [8, None, "strike"], [9, costs[2], False]]
    curve = fit_lots([*rows, [12, "lost", True]], prior_units=3)
    assert (curve.first_unit, curve.learning_slope) == pytest.approx((100, 0.8))
    assert curve.predict(buy(20)).estimate == pytest.approx(costs[4:])
    assert "Units 9 to 16 (strike)" in curve.notes[0]


@settings(max_examples=25)
@given(st.permutations(range(6)), st.sampled_from(["years", "labels", "ranges", "unit costs"]))
def test_every_way_of_writing_the_lots_gives_one_curve(order, form):
    costs, last = exact_costs(QUANTITIES, 100, 0.85) * NOISE, np.cumsum(QUANTITIES)
    years = {"Fiscal year": [f"FY{20 + n}" for n in range(6)], "Quantity": QUANTITIES}
    columns = {
        "years": years | {"Lot cost": costs},
        "labels": {
            "Lot": [f"Lot {n}" for n in range(7, 13)],
            "Quantity": QUANTITIES,
            "Lot cost": costs,
        },
        "ranges": {"Last unit": last, "First unit": last - QUANTITIES + 1, "Lot cost": costs},
        "unit costs": years | {"Average unit cost": costs / QUANTITIES},
    }[form]
    found = fit_lots(pd.DataFrame(columns).iloc[list(order)]).learning_slope
    assert found == pytest.approx(fit_lots(table(QUANTITIES, costs)).learning_slope, rel=1e-9)


def test_lots_named_for_years_across_2000_stay_in_their_order():
    names = ["Lot", "FY97", "FY98", "FY99", "FY00", "FY01", "FY02"]
    curve = fit_lots([[name, *row] for name, row in zip(names, KNOWN, strict=True)])
    assert curve.learning_slope == pytest.approx(0.85)


def test_a_buy_keeps_its_rows_and_index():
    rows = {"Fiscal year": [2029, None, 2027, 2028], "Quantity": [20, None, 36, 0]}
    estimates = fit_lots(KNOWN).predict(pd.DataFrame(rows, index=list("abcd")))
    first, second = exact_costs([36, 20], 100, 0.85, 0.9, built=126)
    assert estimates.to_frame().Estimate[["a", "c"]].tolist() == pytest.approx([second, first])
    assert estimates.blank.tolist() == [False, True, False, True]


def test_a_first_unit_range_is_kept_at_its_own_confidence():
    curve = fit_lots(None, first_unit=(100, 80, 125), first_unit_confidence=90, learning_slope=0.8)
    found = curve.predict(buy(1, 1), 90)
    assert [*found.low, *found.high] == pytest.approx([80, 64, 125, 100])


RANGES = ["First unit", "Last unit", "Lot cost"]


@pytest.mark.parametrize(
    ("lots", "options", "message"),
    [
        ([[*HEADER, "Exlude"], [1, 5, "x"]], {}, "Lots!C2 is under"),
        ([HEADER, [1, 5], [2.5, 4]], {}, "Lots!A3 (Quantity) is 2.5"),
        ([HEADER, [1, 5], [2, None]], {}, "Lots!B3 (Lot cost) is blank"),
        ([HEADER, [1, 5], [0, 4]], {}, "is 0, with a cost"),
        ([HEADER, [1, 5], [2, 8], [3, 13]], {}, "Lots!A4 (Quantity) is the sum"),
        ([["Lot", *HEADER], ["A", 1, 5], ["Total", 1, 5]], {}, "Lots!A3 (Lot) is a total"),
        ([["Programme", *HEADER], ["A", 1, 5], ["B", 2, 5]], {}, "a second programme"),
        ([["Fiscal year", *HEADER], [46_000, 1, 5]], {}, "Enter a year"),
        ([["Fiscal year", *HEADER], [2021, 1, 5], [None, 1, 5]], {}, "Lots!A3 (Fiscal year)"),
        ([["Quantity", *RANGES], [4, 1, 5, 9]], {}, "is 4, but units 1 to 5 are 5"),
        ([[*HEADER, "Average unit cost"], [4, 40, 12]], {}, "makes the lot cost 48, not 40"),
        ([RANGES, [1, 5, 9]], {"prior_units": 2}, "Number from 3 on"),
        ([HEADER, [1, 5]], {}, "give analogues that have two lots"),
        ([HEADER], {}, "no past lots"),
        (None, {"first_unit": (100, 120, 80), "learning_slope": 85}, "its low and its high"),
        (KNOWN, {"rate": "no", "rate_slope": 90}, "Clear one"),
        ([HEADER, *[[1, 5]] * 201], {}, "past the 200 lots"),
    ],
)
def test_bad_lots_are_refused(lots, options, message):
    with pytest.raises(InputError) as refusal:
        fit_lots(lots, **options)
    assert message in str(refusal.value)


def test_a_buy_cannot_start_again_from_unit_one():
    with pytest.raises(InputError, match="126 units are already built"):
        fit_lots(KNOWN).total([RANGES[:2], [1, 36]])


def test_two_lots_give_an_estimate_but_no_total():
    curve = fit_lots([HEADER, [1, 100], [1, 80]])
    assert curve.predict(buy(1, 1)).estimate[1] == pytest.approx(64)
    with pytest.raises(InputError, match="no interval"):
        curve.total(buy(1))
