"""A fitted production curve, and its forecasts of a buy."""

import math
from dataclasses import dataclass

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Floats, read_confidence
from pyengine.errors import InputError
from pyengine.prediction import Estimates, Total, one_note
from pyengine.production.analogues import ProgrammePrior
from pyengine.production.backtest import ForecastErrors
from pyengine.production.forecast import BuyForecast
from pyengine.production.lots import Lot, has_cost, lot_numbers, read_buy, refuse_earlier_years
from pyengine.production.prediction_error import given_past, least_squares_error
from pyengine.production.regression import LotRegression, log_costs
from pyengine.table import Source

TOTAL_TRIALS = 40_000
NO_INTERVAL = "Nothing measures the scatter, so there is no interval. Add past lots or analogues."
_FAR_RATE = 2  # times the largest past lot, or its inverse of the smallest
_FAR_UNITS = 10  # times the units built


@dataclass(frozen=True, repr=False)
class ProductionCurve:
    """A programme's learning and rate curve, from `fit_lots`.

    Under unit theory, a lot of q units costs `first_unit` times the sum of i^b over its units,
    times q^c, where 2^b is `learning_slope` and 2^c is `rate_slope`. `notes` holds the cautions.
    """

    theory: str
    lots: list[Lot]  # the past lots, with any that are excluded
    built: int  # the last unit before a buy
    regression: LotRegression
    calibration: ForecastErrors
    prior: ProgrammePrior | None
    first_unit_sd: float  # of its log, when the first unit's cost was given with a range
    notes: list[str]

    def __repr__(self) -> str:
        return (
            f"ProductionCurve(first_unit={self.first_unit:.6g}, learning_slope="
            f"{self.learning_slope:.4f}, rate_slope={self.rate_slope:.4f}, theory='{self.theory}')"
        )

    @property
    def fitted_lots(self) -> list[Lot]:
        return [lot for lot in self.lots if not lot.excluded]

    @property
    def first_unit(self) -> float:
        """The cost of unit 1, in a lot of one."""
        return math.exp(self.regression.coefficients[0])

    @property
    def learning_slope(self) -> float:
        """The share of cost left when cumulative quantity doubles, such as 0.85."""
        return float(self.regression.slopes[0])

    @property
    def rate_slope(self) -> float:
        """The share of unit cost left when the lot's quantity doubles: 1 without a rate term."""
        return float(self.regression.slopes[1])

    @property
    def standard_errors(self) -> tuple[float, float, float]:
        """Of the first unit's cost and the two slopes: 0 if fixed, and NaN if not measured."""
        level, learning, rate = self.regression.standard_errors.tolist()
        return (
            self.first_unit * math.hypot(level, self.first_unit_sd),
            self.learning_slope * math.log(2) * learning,
            self.rate_slope * math.log(2) * rate,
        )

    def on_curve(self, lots: list[Lot]) -> Floats:
        """Return the cost of each lot on the curve itself."""
        return np.exp(log_costs(self.regression.coefficients, lots, self.theory)[0])

    def forecast(self, buy: Source) -> BuyForecast:
        """Return the joint distribution of a buy's lots. `buy` is as for `predict`."""
        fit, past, future = self.regression, self.fitted_lots, read_buy(buy, self.built)
        refuse_earlier_years(future, self.lots)
        known, numbers = len(past), lot_numbers(past + future)
        logs, design = log_costs(fit.coefficients, past + future, self.theory)
        residuals = np.log([lot.cost for lot in past]) - logs[:known]
        carry, fresh, remaining = given_past(fit.errors.covariance(numbers), design, known)
        if fit.is_least_squares and fit.degrees_of_freedom > 0:
            lacks_rate = fit.coefficients[2] == 0
            covariance = least_squares_error(residuals, design, numbers, fit.free, lacks_rate)
        else:
            ahead = numbers[known:] - (numbers[known - 1] if known else 0)
            scales = fit.scatter * self.calibration.multipliers(ahead)
            covariance = (remaining + fresh @ fit.covariance @ fresh.T) * np.outer(scales, scales)
        if self.first_unit_sd:
            covariance = np.nan_to_num(covariance) + self.first_unit_sd**2
        on_curve, freedom = np.exp(logs[known:]), self.calibration.degrees_of_freedom
        estimate = on_curve * np.exp(carry @ residuals)
        return BuyForecast(future, on_curve, estimate, covariance, freedom)

    def predict(self, buy: Source, confidence: float = DEFAULT_CONFIDENCE) -> Estimates:
        """Return each future lot's cost with its prediction interval, in the order of `buy`'s rows.

        `buy` is a table with Quantity, or First unit and Last unit, and optionally Fiscal year.
        Lots with only a quantity follow on from the last past lot.
        """
        forecast = self.forecast(buy)
        rows = [lot.entry.row for lot in forecast.lots]
        count = len(forecast.lots[0].entry.table)
        figures, notes = np.full((3, count), np.nan), [""] * count
        figures[:, rows] = forecast.estimate, *forecast.interval(read_confidence(confidence))
        for row, note in zip(rows, self.lot_notes(forecast), strict=True):
            notes[row] = note
        index = getattr(buy, "index", None) if hasattr(buy, "iloc") else None
        return Estimates(figures[0], figures[1], figures[2], notes, np.isnan(figures[0]), index)

    def simulate(
        self, buy: Source, trials: int, generator: np.random.Generator
    ) -> tuple[BuyForecast, Floats]:
        """Return the buy's forecast, and its simulated costs as lots by trials."""
        forecast = self.forecast(buy)
        if not forecast.has_interval:
            raise InputError(NO_INTERVAL)
        return forecast, forecast.simulate(trials, generator)

    def total(self, buy: Source) -> Total:
        """Return the distribution of the whole buy's cost. `buy` is as for `predict`."""
        totals = self.simulate(buy, TOTAL_TRIALS, np.random.default_rng(0))[1].sum(axis=0)
        return Total(np.sort(totals), float(totals.mean()))

    def lot_notes(self, forecast: BuyForecast) -> list[str]:
        """Return a note on each future lot, which is empty if there is nothing to say."""
        sizes = [lot.quantity for lot in self.fitted_lots]
        notes, before = [], self.built
        for lot in forecast.lots:
            remarks = [] if forecast.has_interval else [NO_INTERVAL]
            if lot.first > before + 1:
                remarks.append(f"Units {before + 1:,} to {lot.first - 1:,} are in no lot.")
            if sizes and not min(sizes) / _FAR_RATE <= lot.quantity <= max(sizes) * _FAR_RATE:
                nearest = min(sizes) if lot.quantity < min(sizes) else max(sizes)
                remarks.append(f"Far from any past quantity: the nearest was {nearest:,}.")
            if sizes and lot.last > _FAR_UNITS * self.built:
                remarks.append(f"Far beyond the {self.built:,} units built.")
            if has_cost(lot):
                remarks.append("The cost typed for this lot is not used.")
            notes.append(one_note(remarks))
            before = lot.last
        return notes
