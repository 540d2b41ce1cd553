"""Past projects that lie far below or above the rest, with a gap between, for no known reason.

They may be cancelled jobs, a second population or placeholder costs. Left in a fit, they would
bend it and widen every interval. They become components of the error distribution instead.
"""

from dataclasses import dataclass

import numpy as np

from pyengine.calibration.sample import HIGH, LOW, ORDINARY, PLACEHOLDER
from pyengine.core import (
    FEWEST_GROUPS,
    FEWEST_SUMMARISED,
    SCREENED_ROWS,
    Flags,
    Floats,
    Integers,
    Rows,
    WorkingScale,
    design_matrix,
    learn_terms,
    out_of_sample_errors,
)

_FEWEST_ROWS = 10
_ORDINARY_SDS, _APART_SDS = 3.5, 5.0
_CAUTION = 3.0  # rows. Of 100 clean synthetic histories of 12 rows, 1 has a row set apart, not 6.
_LEAST_GAP = 0.4  # on the working scale, so that a nearly exact fit has no outliers
_UNEXPLAINED = 0.7  # of the gap must remain in the method's own held-out errors
_PLACEHOLDER_GAP = float(np.log(50))
# One or two high rows are more often mistyped than real, so they count as at most five times.
_FEWEST_BELIEVED, _MOST_UNBELIEVED = 3, float(np.log(5))
COMPONENT_LEVELS = np.array([0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
_SCORES = np.array([-2.33, -1.28, -0.52, 0, 0.52, 1.28, 2.33])  # the normal's, at those levels


@dataclass(frozen=True)
class Component:
    """A share of projects whose working-scale errors have these quantiles at COMPONENT_LEVELS."""

    share: float
    quantiles: Floats

    def is_consistent(self) -> bool:
        return 0 < self.share < 1 and len(self.quantiles) == len(COMPONENT_LEVELS)


def fit_component(errors: Floats, share: float, usual: float) -> Component | None:
    """Return a normal component for these errors, with its SD drawn toward the `usual` one."""
    if not (count := len(errors)):
        return None
    if count < _FEWEST_BELIEVED:
        errors = np.minimum(errors, _MOST_UNBELIEVED)
    deviation = np.sqrt((count * errors.var() + 2 * usual**2) / (count + 1) * (1 + 1 / count))
    quantiles = np.clip(
        errors.mean() + deviation * _SCORES, errors.min() - 3 * usual, errors.max() + 3 * usual
    )
    return Component(share, quantiles.round(1 if count < FEWEST_SUMMARISED else 12))


def classify_rows(rows: Rows, scale: WorkingScale, centre: Floats) -> Integers:
    """Return each row's kind: ORDINARY, LOW, HIGH or PLACEHOLDER.

    A robust regression proposes the outlying rows. They stay ordinary if the method, whose held-out
    forecasts are `centre`, can tell them by their drivers.
    """
    target = scale.forward(rows.target)
    terms = learn_terms(rows.take(slice(SCREENED_ROWS)), min_rows=2, indicators=60)
    matrix = design_matrix(terms, rows.values)
    is_cost = ~_placeholders(rows, matrix, target, centre)
    kind = np.where(is_cost, ORDINARY, PLACEHOLDER)
    if (costs := rows.take(is_cost)).groups >= _FEWEST_ROWS:
        # A fit that placeholders have bent says nothing about the other rows.
        own = (target - centre)[is_cost] if is_cost.all() else np.full(len(costs), np.nan)
        kind[is_cost] = _sides(costs, matrix[is_cost], target[is_cost], own)
    is_enough = len(np.unique(rows.group[kind == ORDINARY])) > max(FEWEST_GROUPS, rows.groups / 3)
    return kind * is_enough


def _placeholders(rows: Rows, matrix: Floats, target: Floats, centre: Floats) -> Flags:
    """Different projects that repeat the smallest amount, far below what their drivers suggest."""
    least = (rows.target == rows.target.min()) & (rows.target > 0)
    if len(np.unique(rows.group[least])) < 2 or (~least).sum() <= FEWEST_GROUPS:
        return least & False
    errors = out_of_sample_errors(matrix, target, ~least)[least]
    is_unexplained = not np.median((target - centre)[least]) > _UNEXPLAINED / 2 * np.median(errors)
    return least & (np.median(errors) < -_PLACEHOLDER_GAP and is_unexplained)


def _sides(rows: Rows, matrix: Floats, target: Floats, own: Floats) -> Integers:
    """Each row's kind, given the method's `own` held-out errors."""
    kind, (errors, deviation) = np.full(len(rows), ORDINARY), _robust_errors(matrix, target)
    is_ordinary = np.abs(errors) <= _ORDINARY_SDS * deviation
    is_far = ~is_ordinary & _has_peers(rows, is_ordinary)
    # An unknown driver can explain an error, up to about the spread of the whole history.
    is_far &= ~np.isnan(rows.values).any(axis=1) | (np.abs(errors) > 2 * target[is_ordinary].std())
    own = np.where(np.isnan(own), errors, own)
    own -= np.median(own[is_ordinary])
    for side, sign in ((LOW, -1), (HIGH, 1)):
        distance = sign * errors
        if not (far := is_far & (distance > 0)).any():
            continue
        gap = np.quantile(distance[far], 0.4)
        apart = far & (distance > gap / 2)
        between = ((0.35 * gap < distance) & (distance < 0.65 * gap)).sum()
        is_separate = gap > max(_APART_SDS * deviation, _LEAST_GAP) and between <= apart.sum() / 4
        if is_separate and np.median(sign * own[apart]) > _UNEXPLAINED * np.median(distance[apart]):
            kind[apart] = side
    return kind


def _robust_errors(matrix: Floats, target: Floats) -> tuple[Floats, float]:
    """Residuals from a regression on the largest tight cluster of rows, and that cluster's SD."""
    chosen = np.ones(len(target), dtype=bool)
    errors = out_of_sample_errors(matrix, target, chosen)
    for _ in range(2):  # once for each side
        count = chosen.sum()
        chosen[chosen] = _larger_cluster(errors[chosen])
        for _ in range(6):
            errors = out_of_sample_errors(matrix, target, chosen)
            # Few rows can be a tight cluster by chance, so their SD is taken to be larger.
            deviation = (
                np.sqrt(np.pi / 2) * np.abs(errors[chosen]).mean() * (1 + _CAUTION / chosen.sum())
                + 1e-9
            )
            before, chosen = chosen, np.abs(errors) <= _ORDINARY_SDS * deviation
            if (before == chosen).all():
                break
        if chosen.sum() >= count or chosen.sum() < _FEWEST_ROWS:
            break
    return errors, float(deviation)


def _larger_cluster(errors: Floats) -> Flags:
    """The larger side of the split that leaves the least variance (2-means in one dimension)."""
    order, count = np.argsort(errors.round(9), kind="stable"), len(errors)
    below = np.arange(1, count)
    between = np.cumsum(errors[order] - errors.mean())[:-1] ** 2 / (below * (count - below))
    cut = int(between.round(12).argmax()) + 1
    return (np.argsort(order) < cut) == (cut > count / 2)


def _has_peers(rows: Rows, is_ordinary: Flags) -> Flags:
    """Rows whose every category has two ordinary rows too, and so is not the cause."""
    found = np.ones(len(rows), dtype=bool)
    for driver, column in zip(rows.drivers, rows.values.T, strict=True):
        if driver.kind != "number" or np.isin(column, (0, 1)).all():
            member = np.unique(column, return_inverse=True)[1]
            found &= np.bincount(member, is_ordinary)[member] >= 2
    return found
