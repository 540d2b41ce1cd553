"""Which past projects a method is fitted to, and on what scale. The rest shape its intervals."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyengine.calibration.glm import Glm, fit_glm
from pyengine.core import (
    FEWEST_GROUPS,
    Flags,
    Floats,
    Integers,
    Method,
    Rows,
    WorkingScale,
    design_matrix,
    folds,
    learn_terms,
    minority_sign_share,
    out_of_sample_errors,
)

ORDINARY, ZERO, LOW, HIGH, PLACEHOLDER = range(5)
_FEWEST_ZEROS, _LEAST_ZERO_SHARE = 2, 0.04
_LEAST_MINORITY = 0.08  # with fewer of the other sign, they are reversals
_FEWEST_SIZED = 12  # projects. With fewer, the sizes would be mostly noise.
_LINEAR = WorkingScale("linear", 1.0, never_negative=False)


@dataclass(frozen=True)
class TrainingSample:
    """A history as a method sees it."""

    rows: Rows  # all of them, with each target divided by its entry of `sizes`
    scale: WorkingScale
    kind: Integers  # of each row: ORDINARY, ZERO, LOW, HIGH or PLACEHOLDER
    fits_every_row: bool
    zero_chance: Glm | None = None
    size: Glm | None = None
    sizes: Floats | float = 1.0  # each row's, from a fit without its fold

    @cached_property
    def is_fitted(self) -> Flags:
        """Which rows the method is fitted to."""
        return (self.kind == ORDINARY) | self.fits_every_row

    @cached_property
    def fitted_rows(self) -> Rows:
        """The rows that the method is fitted to."""
        return self.rows if self.is_fitted.all() else self.rows.take(self.is_fitted)


def choose_sample(rows: Rows, method: Method) -> TrainingSample:
    """Set frequent zeros apart, and divide amounts of either sign by their size if that helps."""
    is_zero = rows.target == 0
    are_many = is_zero.sum() >= max(_FEWEST_ZEROS, _LEAST_ZERO_SHARE * len(rows))
    is_zero &= are_many and len(np.unique(rows.group[~is_zero])) > FEWEST_GROUPS
    zero_chance = fit_glm("logit", rows, is_zero.astype(float)) if is_zero.any() else None
    sample = TrainingSample(rows, _LINEAR, is_zero * ZERO, method.fits_every_row, zero_chance)
    sample = replace(sample, scale=method.scale(sample.fitted_rows))
    if method.fits_every_row or minority_sign_share(rows.target[~is_zero]) < _LEAST_MINORITY:
        return sample
    return _sized(sample) or sample


def _sized(sample: TrainingSample) -> TrainingSample | None:
    """The sample in units of each project's size, if held-out errors are then more likely."""
    rows = sample.fitted_rows
    if rows.groups < _FEWEST_SIZED or not rows.target.any():
        return None
    if not len((size := fit_glm("log", rows, np.abs(rows.target))).chosen):
        return None
    sizes = np.empty(len(sample.rows))
    for held in folds(sample.rows.group):
        others = sample.rows.take(sample.is_fitted & ~held)
        if not others.target.any():
            return None
        sizes[held] = fit_glm("log", others, np.abs(others.target)).at(sample.rows.values[held])
    ratios = replace(sample.rows, target=sample.rows.target / sizes)
    sized = replace(sample, rows=ratios, scale=_LINEAR, size=size, sizes=sizes)
    matrix = design_matrix(learn_terms(rows, min_rows=2), rows.values)
    asinh_step = np.hypot(rows.target, sample.scale.unit)
    loss = _log_loss(matrix, sample.scale.forward(rows.target), asinh_step)
    return (
        sized
        if _log_loss(matrix, sized.fitted_rows.target, sizes[sample.is_fitted]) < loss
        else None
    )


def _log_loss(matrix: Floats, working: Floats, step: Floats) -> float:
    """Of a ridge regression's held-out errors as Student's t. `step` is d(amount) / d(working)."""
    errors = out_of_sample_errors(matrix, working, np.ones(len(working), dtype=bool))
    deviation = 1.35 * np.median(np.abs(errors)) + 1e-12
    return float(np.mean(2.5 * np.log1p((errors / deviation) ** 2 / 4) + np.log(deviation * step)))
