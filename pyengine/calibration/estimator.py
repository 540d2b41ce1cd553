"""A method fitted to numeric rows and calibrated on rows that it did not see."""

from dataclasses import dataclass, field, replace
from typing import Generic

import numpy as np

from pyengine.calibration.cross_validation import penalise_refusals, refit_forecast
from pyengine.calibration.intervals import (
    CalibratedForecast,
    Tails,
    forecast_quantiles,
    learn_shape,
)
from pyengine.calibration.novelty import Novelty, held_out_values, learn_novelty
from pyengine.core import (
    FEWEST_GROUPS,
    Distribution,
    Fit,
    FittedType,
    Fitter,
    Flags,
    Floats,
    Rows,
    WorkingScale,
    folds,
    in_row_order,
)
from pyengine.errors import InputError

_UNUSUAL = 1.2  # times the widest of the history's own intervals
_BATCH = 10_000
_MANY_LEVELS, _REFITTED_ROWS = 5, 2000
_LEAST_EFFECT = 0.5  # of the usual error: how far a category must move estimates to be worth refits


@dataclass(frozen=True)
class CalibratedEstimator(Generic[FittedType]):
    """A fitted method, with what turns its forecasts into predictive distributions."""

    fitted: FittedType
    scale: WorkingScale
    spread_unit: float  # turns the method's spread into a standard deviation
    novelty: Novelty
    multipliers: Floats
    groups: int  # independent past projects behind the calibration
    excess: float  # of the method's centre over the median: 0 unless the centre is a mean
    tails: Tails = field(default_factory=Tails)
    unusual_width: float = np.inf  # well past that of any project in the history

    group_correlation: float = 0.0  # between the errors of two projects in one group

    def error_loadings(self, values: Floats) -> Floats:
        """Return projects x factors: the errors that projects share, in residual SDs."""
        return np.full((len(values), 1), self.groups**-0.5)

    def distribution(self, values: Floats) -> Distribution:
        """Return the predictive distribution of each row of driver values."""
        batches = (values[start : start + _BATCH] for start in range(0, len(values) or 1, _BATCH))
        parts = [
            forecast_quantiles(self.calibrated_forecast(batch), self.multipliers, self.tails)
            for batch in batches
        ]
        return Distribution(np.concatenate(parts), self.scale, self.excess)

    def calibrated_forecast(self, values: Floats) -> CalibratedForecast:
        forecast = self.fitted.forecast(values)
        deviation = self.spread_unit * forecast.spread
        novelty = self.novelty.variance(values, deviation.mean(axis=1) ** 2)
        return CalibratedForecast(forecast.centre, deviation, novelty, self.excess)


def calibrate(
    rows: Rows, scale: WorkingScale, fit: Fitter, extrapolates: bool, fitted: Fit | None = None
) -> tuple[CalibratedEstimator, CalibratedForecast]:
    """Fit and calibrate a method. Pass `fitted` if it has already been fitted to all the rows.

    Returns the estimator and each row's held-out forecast, whose centre is NaN if it was refused.
    """
    target, splits = scale.forward(rows.target), folds(rows.group)
    fitted = fitted or fit(rows, scale)
    forecast = fitted.held_out or refit_forecast(rows, scale, fit, splits)
    answered, refused = _answered(forecast.centre, rows), np.isnan(forecast.centre)
    forecast = replace(forecast, centre=penalise_refusals(forecast.centre, rows, scale))
    excess = _trimmed_mean((forecast.centre - target)[answered]) if fitted.gives_mean else 0.0
    scores = (target - forecast.centre + excess) / forecast.spread.mean(axis=1)
    unit = _deviation(scores[answered])
    deviation = unit * forecast.spread
    extrapolates = extrapolates if fitted.extrapolates is None else fitted.extrapolates
    novelty = learn_novelty(rows, target, fitted.fitted, extrapolates, unit)
    novelty = _with_unseen_levels(novelty, rows, scale, fit, unit, float(deviation.mean()))
    held_out = CalibratedForecast(forecast.centre, deviation, np.empty(len(rows)), excess)
    for held in splits:
        usual = deviation[held].mean(axis=1) ** 2
        fold_novelty = novelty.within(rows.values[~held])
        held_out.novelty[held] = fold_novelty.variance(held_out_values(rows, held), usual)
    multipliers, tails = _shape(rows, scale, held_out, answered)
    familiar = replace(held_out, novelty=np.zeros(len(rows)))
    widest = float(
        Distribution(forecast_quantiles(familiar, multipliers, tails), scale).width.max()
    )
    calibration = unit, novelty, multipliers, rows.groups, excess, tails, _UNUSUAL * widest
    return CalibratedEstimator(fitted.fitted, scale, *calibration), replace(
        held_out, centre=np.where(refused, np.nan, held_out.centre)
    )


def _answered(centre: Floats, rows: Rows) -> Flags:
    """The rows that calibrate the intervals: those with an estimate, unless they are too few."""
    answered = ~np.isnan(centre) | (rows.target.min() <= 0)
    are_too_few = len(np.unique(rows.group[answered])) < max(FEWEST_GROUPS, rows.groups / 2)
    return answered | are_too_few


def _shape(
    rows: Rows, scale: WorkingScale, held_out: CalibratedForecast, chosen: Flags
) -> tuple[Floats, Tails]:
    groups = len(np.unique(rows.group[chosen]))
    return learn_shape(scale.forward(rows.target[chosen]), held_out.take(chosen), groups, scale)


def _trimmed_mean(errors: Floats) -> float:
    """The 10% trimmed mean, which is steadier on a short history than the median."""
    cut = len(errors) // 10
    return float(np.sort(errors)[cut : len(errors) - cut].mean())


def _deviation(errors: Floats) -> float:
    """The standard deviation implied by the mean absolute error, if errors are normal."""
    return float(np.sqrt(np.pi / 2) * np.abs(errors).mean())


def _with_unseen_levels(
    novelty: Novelty, rows: Rows, scale: WorkingScale, fit: Fitter, unit: float, usual: float
) -> Novelty:
    """Measures the error on a new programme or supplier, by holding out whole ones.

    Withholding the name from a fitted model understates it, as other drivers give the name away.
    """
    many = [d.kind == "category" and len(d.levels) >= _MANY_LEVELS for d in rows.drivers]
    variances = novelty.gap_variance * np.array(many, dtype=bool)
    if variances.max(initial=0) <= (_LEAST_EFFECT * usual) ** 2:
        return novelty
    driver = variances.argmax()
    named = np.flatnonzero(rows.values[:, driver] >= 0)
    sample = rows.take(named[:: len(named) // _REFITTED_ROWS + 1])
    level = sample.values[:, driver].astype(int)
    # Each group goes with one of its levels, so that it stays together here too.
    _, first, member = np.unique(sample.group, return_index=True, return_inverse=True)
    splits = folds(level[first][member], 2)
    if min(sample.take(~held).groups for held in splits) < FEWEST_GROUPS:
        return novelty
    try:
        forecast = refit_forecast(sample, scale, fit, splits)
    except InputError:  # half the history is too little for this method
        return novelty
    residuals = scale.forward(sample.target) - penalise_refusals(forecast.centre, sample, scale)
    seen = _deviation(residuals[_answered(forecast.centre, sample)])
    gap_variance = novelty.gap_variance.copy()
    gap_variance[driver] = max(variances[driver], seen**2 - (unit * forecast.spread.mean()) ** 2)
    return replace(novelty, gap_variance=gap_variance)


def held_out_distribution(
    rows: Rows, scale: WorkingScale, held_out: CalibratedForecast
) -> Distribution:
    """Return each row's distribution, with its fold left out of both fit and calibration."""
    answered, splits = _answered(held_out.centre, rows), folds(rows.group)
    scored = replace(held_out, centre=penalise_refusals(held_out.centre, rows, scale))
    parts = [
        forecast_quantiles(held_out.take(held), *_shape(rows, scale, scored, answered & ~held))
        for held in splits
    ]
    return Distribution(in_row_order(splits, parts), scale, held_out.excess)
