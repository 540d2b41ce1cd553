"""Drivers as a gapless numeric matrix: standardised numbers first, then 0/1 indicators."""

from dataclasses import dataclass

import numpy as np

from pyengine.core.rows import NOT_APPLICABLE, Floats, Integers, Rows, are_categories
from pyengine.core.standardiser import Standardiser, fit_standardiser

# Past the history, a driver counts for more up to this ratio, or these standard deviations.
_REACH_RATIO, _LEAST_REACH, _MOST_REACH = 20, 6.0, 60.0
# With fewer, an indicator of a number's gaps would only learn how large those projects were.
_FEWEST_GAPS = 6
_MOST_TERMS = 20_000  # in a loaded model
# A driver's state picks its indicator. A category's levels are the states from FIRST_LEVEL on.
PLAIN, GAP, NOT_APPLYING, FIRST_LEVEL = range(4)


def states(values: Floats, categories: Integers) -> Integers:
    """PLAIN stands for a known number and for an unseen category: neither has an indicator."""
    state = np.where(np.isnan(values), GAP, np.where(values == NOT_APPLICABLE, NOT_APPLYING, PLAIN))
    levels = values[:, categories]
    state[:, categories] = np.where(levels >= 0, levels + FIRST_LEVEL, state[:, categories])
    return state


@dataclass(frozen=True)
class Terms:
    standardiser: Standardiser
    least: Floats
    most: Floats
    # An unknown number is filled from the axis most correlated with it.
    impute_from: Integers
    impute_slope: Floats
    categories: Integers
    indicator_driver: Integers
    indicator_state: Integers

    @property
    def driver(self) -> Integers:
        """The driver behind each term."""
        return np.concatenate([self.standardiser.drivers, self.indicator_driver])

    def matrix(self, values: Floats) -> Floats:
        numbers = np.clip(self.standardiser.standardise(values), self.least, self.most)
        gaps = np.isnan(numbers)
        if gaps.any():
            numbers[gaps] = 0
            unknown = np.isnan(values[:, self.standardiser.drivers])
            numbers = np.where(unknown, numbers[:, self.impute_from] * self.impute_slope, numbers)
        state = states(values, self.categories).astype(np.int32)
        return np.hstack([numbers, state[:, self.indicator_driver] == self.indicator_state])

    def is_consistent(self) -> bool:
        return len(self.driver) <= _MOST_TERMS


def learn_terms(
    rows: Rows, min_rows: int = 1, levels: int = 30, indicators: int = 300, skip: int = -1
) -> Terms:
    """Indicators go to the commonest states: `levels` a driver, `indicators` in all."""
    standardiser = fit_standardiser(rows)
    categories = np.flatnonzero(are_categories(rows.drivers))
    found = []
    for driver, column in enumerate(states(rows.values, categories).T):
        counts = np.bincount(column, minlength=FIRST_LEVEL)
        counts[PLAIN] = 0
        if driver not in categories and counts[GAP] < min(_FEWEST_GAPS, len(rows) / 5):
            counts[GAP] = 0
        if driver != skip and counts.max() < len(rows):
            commonest = np.argsort(-counts, kind="stable")[:levels]
            found += [(counts[s], driver, s) for s in commonest if counts[s] >= min_rows]
    kept = sorted(found, key=lambda entry: -entry[0])[:indicators]
    indicator_driver, state = np.array(sorted(k[1:] for k in kept), dtype=int).reshape(-1, 2).T
    places = standardiser.standardise(rows.values)
    filled = np.nan_to_num(places)
    reach = np.clip(
        standardiser.logged * np.log(_REACH_RATIO) / standardiser.deviation,
        _LEAST_REACH,
        _MOST_REACH,
    )
    least, most = filled.min(axis=0) - reach, filled.max(axis=0) + reach
    impute_from, slope = _imputations(filled, np.isfinite(places).astype(float))
    return Terms(standardiser, least, most, impute_from, slope, categories, indicator_driver, state)


def _imputations(filled: Floats, known: Floats) -> tuple[Integers, Floats]:
    if not filled.size:
        return np.zeros(0, dtype=int), np.zeros(0)
    squares = (filled**2).T @ known + 1e-9
    correlation = np.round(filled.T @ filled / np.sqrt(squares * squares.T), 9)
    # The best of many chance correlations is large, so discount each by what chance would give.
    chance = np.minimum((2 * np.log(len(squares)) + 1) / np.maximum(known.T @ known, 1), 0.999)
    explained = np.maximum(correlation**2 - chance, 0) / (1 - chance)
    np.fill_diagonal(explained, 0)
    best, axis = explained.argmax(axis=1), np.arange(len(squares))
    return best, np.sign(correlation[axis, best]) * np.sqrt(explained[axis, best])


def tree_matrix(terms: Terms, values: Floats) -> Floats:
    return padded(terms.matrix(values))


def padded(matrix: Floats) -> Floats:
    """A tree needs a column, even if the history has no drivers."""
    return matrix if matrix.shape[1] else np.zeros((len(matrix), 1))
