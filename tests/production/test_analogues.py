import numpy as np
import pytest

import pyengine
from pyengine.production import fit_lots, fitting
from pyengine.production.analogues import Panel, fit_prior
from pyengine.production.backtest import _forecast_errors, calibrate
from pyengine.production.lots import read_analogues
from tests.production.programmes import analogues, buy, programme, table

OTHERS = analogues(np.random.default_rng(0), 30)
QUANTITIES, COSTS, _ = programme(np.random.default_rng(1))
OWN, BUY = table(QUANTITIES[:4], COSTS[:4]), buy(*QUANTITIES[4:])


@pytest.mark.parametrize("autocorrelation", [0.1, 0.8])
def test_the_analogues_slopes_and_autocorrelation_are_recovered(autocorrelation):
    others = analogues(np.random.default_rng(2), 60, lots=16, autocorrelation=autocorrelation)
    prior = fit_lots(OWN, others).prior
    assert 2**prior.means == pytest.approx([0.88, 0.93], abs=0.02)
    assert prior.sds[0] == pytest.approx(0.04 / 0.88 / np.log(2), rel=0.3)
    assert prior.errors.autocorrelation == pytest.approx(autocorrelation, abs=0.15)


@pytest.mark.parametrize("known", [1, 4])
def test_totals_hold_on_new_programmes(known, monkeypatch):
    random, chances = np.random.default_rng(3), []
    for _ in range(6):
        others = analogues(random, 15)
        read = read_analogues(others)
        panel = Panel.of(list(read.values()), "unit", True)
        fitted = fit_prior(panel)
        # These are the same for each programme, and the slow steps.
        steps = {"read_analogues": read, "fit_prior": fitted}
        for step, result in (steps | {"calibrate": calibrate(panel, *fitted, known)}).items():
            monkeypatch.setattr(fitting, step, lambda *_, same=result: same)
        for _ in range(20):
            quantities, costs, _ = programme(random, known + 4)
            curve = fit_lots(table(quantities[:known], costs[:known]), others)
            trials = curve.simulate(buy(*quantities[known:]), 1000, random)[1].sum(axis=0)
            chances.append((trials < costs[known:].sum()).mean())
    assert 0.68 < (np.abs(np.array(chances) - 0.5) < 0.4).mean() < 0.92


def test_the_backtest_makes_the_same_forecast_as_the_curve():
    curve = fit_lots(OWN, OTHERS)
    whole = read_analogues(
        [["Programme", *OWN[0]], *(["A", *r] for r in table(QUANTITIES, COSTS)[1:])]
    )
    panel = Panel.of(list(whole.values()), "unit", True)
    errors, sds = _forecast_errors(panel, curve.prior, curve.prior.means[None], np.array([4]))
    forecast = curve.forecast(BUY)
    assert forecast.estimate == pytest.approx(COSTS[4:] / np.exp(errors[0, 4:]), rel=2e-3)
    multipliers = curve.calibration.multipliers(np.arange(1, 7))
    assert forecast.standard_errors == pytest.approx(sds[0, 4:] * multipliers, rel=0.01)


def test_with_no_lots_a_models_first_unit_and_its_error_are_used():
    tonnes = np.arange(1, 21)
    history = {"Tonnes": tonnes, "T1": 10 * tonnes * np.random.default_rng(4).lognormal(0, 0.3, 20)}
    first = pyengine.fit(history, target="T1", method="cer").predict({"Tonnes": 12})
    others = analogues(np.random.default_rng(5), 30, rate=1)
    curve = fit_lots(None, others, first_unit=first)
    assert curve.learning_slope == pytest.approx(0.88, abs=0.02)
    found = curve.predict(buy(1, 20))
    assert found.estimate[0] == pytest.approx(first.estimate[0])
    certain = fit_lots(None, others, first_unit=first.estimate[0]).predict(buy(1, 20))
    assert found.high[0] / found.low[0] > first.high[0] / first.low[0]
    assert (found.high > certain.high).all()


def test_the_analogues_order_and_money_do_not_matter():
    expected = fit_lots(OWN, OTHERS).total(BUY).percentile(80)
    reordered = [OTHERS[0], *sorted(OTHERS[1:], key=lambda row: row[0], reverse=True)]
    assert fit_lots(OWN, reordered).total(BUY).percentile(80) == expected
    rescaled = [OTHERS[0], *([name, q, cost * 10 ** len(name)] for name, q, cost in OTHERS[1:])]
    assert fit_lots(OWN, rescaled).total(BUY).percentile(80) == pytest.approx(expected, rel=1e-3)


def test_a_programme_is_not_its_own_analogue():
    itself = [["Ours", *row] for row in table(QUANTITIES, COSTS)[1:]]
    curve = fit_lots(OWN, OTHERS + itself)
    assert curve.learning_slope == fit_lots(OWN, OTHERS).learning_slope
    assert "Ours is this programme" in curve.notes[0]


@pytest.mark.parametrize("theory", ["unit", "cumulative average"])
def test_one_short_analogue_is_enough_to_answer_with_a_note(theory):
    curve = fit_lots(OWN[:2], OTHERS[:3], theory=theory)
    found = curve.predict(BUY)
    assert (found.low < found.estimate).all()
    assert "1 analogue cannot confirm" in curve.notes[-1]


def test_a_fixed_slope_is_not_drawn_toward_the_analogues():
    curve = fit_lots(OWN, OTHERS, learning_slope=75)
    assert (curve.learning_slope, curve.rate_slope) == pytest.approx((0.75, 1))
