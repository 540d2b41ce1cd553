"""Fits a method, and calibrates its intervals on rows that it did not see."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pyengine.calibration.cross_validation import penalise_refusals, refit_forecast
from pyengine.calibration.estimator import CalibratedEstimator
from pyengine.calibration.glm import fit_glm
from pyengine.calibration.intervals import (
    CalibratedForecast,
    Tails,
    learn_shape,
    quantile_distances,
)
from pyengine.calibration.mixture import classify_rows
from pyengine.calibration.novelty import Novelty, held_out_values, learn_novelty
from pyengine.calibration.sample import ORDINARY, PLACEHOLDER, ZERO, TrainingSample
from pyengine.core import (
    FEWEST_GROUPS,
    MIDDLE,
    Distribution,
    Fit,
    Fitter,
    Flags,
    Floats,
    Forecast,
    Integers,
    Rows,
    WorkingScale,
    drivers_used,
    folds,
    in_row_order,
    joined,
    round_figure,
)
from pyengine.errors import InputError

_UNUSUAL = 1.2  # times the widest of the history's own intervals
_MANY_LEVELS, _REFITTED_ROWS = 5, 2000
_LEAST_EFFECT = 0.5  # of the usual error: how far a category must move estimates to be worth refits
_PRIOR_GAPS = 3  # past gaps that count for as much as withholding the driver does


@dataclass(frozen=True)
class Calibration:
    """An estimator, the sample behind it, and each past project's held-out forecast."""

    estimator: CalibratedEstimator
    sample: TrainingSample
    held_out: CalibratedForecast  # with a NaN centre where the method refused the row

    def held_out_distribution(self) -> Distribution:
        """Return each row's distribution, with its fold left out of both fit and calibration."""
        sample, rows = self.sample, self.sample.rows
        sizes, parts = np.broadcast_to(sample.sizes, len(rows)), []
        splits = folds(rows.group)
        for held in splits:
            multipliers, tails = _shape(sample, self.held_out, ~held)
            estimator = replace(self.estimator, multipliers=multipliers, tails=tails)
            zero_chance = np.zeros(held.sum())
            if sample.zero_chance:
                is_zero = (sample.kind[~held] == ZERO).astype(float)
                zero_chance = fit_glm("logit", rows.take(~held), is_zero).at(rows.values[held])
            parts.append(
                estimator.distribution_of(self.held_out.take(held), sizes[held], zero_chance)
            )
        return joined(splits, parts)


def fit_sample(
    sample: TrainingSample, fit: Fitter, cross_validate: Callable[[TrainingSample, Fit], Forecast]
) -> tuple[TrainingSample, Fit]:
    """Fit a method, and again without any outlying rows. The Fit has held-out forecasts."""

    def fitted(sample: TrainingSample) -> Fit:
        found = fit(sample.fitted_rows, sample.scale)
        return replace(found, held_out=cross_validate(sample, found))

    first, candidates = fitted(sample), sample.kind == ORDINARY
    assert first.held_out
    centre, kind = first.held_out.centre[candidates[sample.is_fitted]], sample.kind.copy()
    kind[candidates] = classify_rows(sample.rows.take(candidates), sample.scale, centre)
    classified = replace(sample, kind=kind)
    if (classified.is_fitted == sample.is_fitted).all():
        return classified, first
    try:
        return classified, fitted(classified)
    except InputError:  # the other rows are too few for this method
        return sample, first


def calibrate(
    sample: TrainingSample, fitted: Fit, slope_error: float, fit: Fitter | None
) -> Calibration:
    """Calibrate a fit on its held-out forecasts. `fit` repeats it, to measure unseen categories."""
    rows, scale = sample.rows, sample.scale
    forecast = _of_every_row(sample, fitted)
    ordinary = _calibrating(sample, forecast.centre) & (sample.kind == ORDINARY)
    errors = np.zeros(len(rows))
    errors[ordinary] = (
        scale.forward(rows.target[ordinary])
        - penalise_refusals(forecast.centre, sample.fitted_rows, scale)[ordinary]
    )
    spread = forecast.spread.mean(axis=1)
    excess = _excess(sample, fitted, errors[ordinary], spread, ordinary)
    errors += excess
    slope_error = slope_error if fitted.slope_error is None else fitted.slope_error
    used = drivers_used(fitted.fitted, len(rows.drivers))
    is_complete = ordinary & ~np.isnan(rows.values[:, used]).any(axis=1)
    sizing = is_complete if is_complete.sum() >= max(10, ordinary.sum() / 2) else ordinary
    unit = _deviation((errors / spread)[sizing])
    deviation = unit * forecast.spread
    usual = deviation.mean(axis=1) ** 2

    novelty = learn_novelty(sample.fitted_rows, scale, fitted.fitted, slope_error, unit)
    novelty = _with_past_gaps(novelty, rows.values[ordinary], (errors**2 - usual)[ordinary])
    if fit:
        novelty = _with_unseen_levels(
            novelty, sample.fitted_rows, scale, fit, unit, float(deviation.mean())
        )
    held_out = CalibratedForecast(forecast.centre, deviation, np.empty(len(rows)), excess)
    for held in folds(rows.group):
        without = novelty.within(rows.values[~held])
        held_out.novelty[held] = without.assess(
            held_out_values(rows, held), forecast.centre[held], usual[held]
        )[0]

    multipliers, tails = _shape(sample, held_out, np.ones(len(rows), dtype=bool))
    estimator = CalibratedEstimator(
        fitted.fitted, scale, unit, novelty, multipliers, rows.groups,
        float(np.median(excess)), tails,
        group_correlation=_group_correlation(errors[ordinary], rows.group[ordinary]),
        gives_mean=fitted.gives_mean,
        is_equation=fitted.gives_mean or sample.fits_every_row,
        zero_chance=sample.zero_chance,
        size=sample.size,
    )  # fmt: skip
    familiar = replace(held_out, centre=np.zeros(len(rows)), novelty=np.zeros(len(rows)))
    reach = quantile_distances(familiar, multipliers)[:, MIDDLE].sum(axis=1)
    return Calibration(
        replace(estimator, unusual_width=round_figure(_UNUSUAL * reach.max())), sample, held_out
    )


def _excess(
    sample: TrainingSample, fitted: Fit, errors: Floats, spread: Floats, ordinary: Flags
) -> Floats:
    """How far each row's centre lies above an ordinary project's median."""
    if (sample.is_fitted & (sample.kind != ORDINARY)).any():
        # An equation's value is pulled away from the ordinary rows by the others.
        return np.full(len(spread), -_trimmed_mean(errors))
    if fitted.gives_mean:  # which exceeds the median in proportion to the variance
        return -_trimmed_mean(errors / spread[ordinary]) * spread**2 / spread[ordinary].mean()
    return np.zeros(len(spread))


def _of_every_row(sample: TrainingSample, fitted: Fit) -> Forecast:
    """Held-out forecasts, joined by the forecasts of the rows that were kept from the fit."""
    assert fitted.held_out
    if sample.is_fitted.all():
        return fitted.held_out
    splits = [sample.is_fitted, ~sample.is_fitted]
    parts = fitted.held_out, fitted.fitted.forecast(sample.rows.values[~sample.is_fitted])
    centres, spreads = [part.centre for part in parts], [part.spread for part in parts]
    return Forecast(in_row_order(splits, centres), in_row_order(splits, spreads))


def _calibrating(sample: TrainingSample, centre: Floats) -> Flags:
    """The rows that size the intervals: those with a cost and, usually, an estimate."""
    return ~np.isin(sample.kind, (ZERO, PLACEHOLDER)) & _answered(centre, sample.rows)


def _answered(centre: Floats, rows: Rows) -> Flags:
    answered = ~np.isnan(centre) | (rows.target.min() <= 0)
    return answered | (len(np.unique(rows.group[answered])) < max(FEWEST_GROUPS, rows.groups / 2))


def _shape(
    sample: TrainingSample, held_out: CalibratedForecast, chosen: Flags
) -> tuple[Floats, Tails]:
    rows, scale = sample.rows, sample.scale
    chosen = chosen & _calibrating(sample, held_out.centre)
    scored = replace(held_out, centre=penalise_refusals(held_out.centre, sample.fitted_rows, scale))
    groups = len(np.unique(rows.group[chosen]))
    return learn_shape(
        scale.forward(rows.target[chosen]), scored.take(chosen), sample.kind[chosen], groups, scale
    )


def _trimmed_mean(errors: Floats) -> float:
    """The 10% trimmed mean, which is steadier on a short history than the median."""
    cut = len(errors) // 10
    return float(np.sort(errors)[cut : len(errors) - cut].mean())


def _deviation(errors: Floats) -> float:
    """The standard deviation implied by the mean absolute error, if errors are normal."""
    return float(np.sqrt(np.pi / 2) * np.abs(errors).mean())


def _group_correlation(errors: Floats, group: Integers) -> float:
    """The intraclass correlation of the errors, with each group counted once."""
    counts = np.bincount(group)
    if not (several := counts > 1).any() or not errors.any():
        return 0.0
    sums, squares = np.bincount(group, errors)[several], np.bincount(group, errors**2)[several]
    products = (sums**2 - squares) / (counts[several] - 1) / counts[several]
    return float(np.clip(products.sum() / ((squares / counts[several]).sum() or 1), 0, 0.99))


def _with_past_gaps(novelty: Novelty, values: Floats, excess: Floats) -> Novelty:
    """Draw each number's gap variance toward the `excess` squared error of rows that lacked it."""
    prior = novelty.gap_variance
    gaps = np.isnan(values) * prior
    shares = gaps / np.maximum(gaps.sum(axis=1, keepdims=True), 1e-300)
    measured = (excess @ shares + _PRIOR_GAPS * prior) / ((gaps > 0).sum(axis=0) + _PRIOR_GAPS)
    return replace(
        novelty, gap_variance=np.where(novelty.is_category, prior, np.maximum(measured, 0))
    )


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
