"""Drivers as a design matrix with no missing values: standardised numbers, then indicators."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyengine.core.rows import NOT_APPLICABLE, Floats, Integers, Rows, are_categories
from pyengine.core.standardiser import Standardiser, fit_standardiser

# Extrapolation is capped at this ratio past the history, kept within these standard deviations.
_CAP_RATIO, _LEAST_CAP, _MOST_CAP = 20, 6.0, 60.0
# With fewer, an indicator of a number's gaps would only learn how large those projects were.
_FEWEST_GAPS = 6
_MOST_TERMS = 20_000  # in a loaded model
# A driver's state picks its indicator. A category's levels are the states from FIRST_LEVEL on.
PLAIN_STATE, UNKNOWN_STATE, NOT_APPLICABLE_STATE, FIRST_LEVEL = range(4)


def states(values: Floats, categories: Integers) -> Integers:
    """Return each value's state: unknown, not applicable, a category's level, or else plain."""
    is_level = np.zeros(values.shape, dtype=bool)
    is_level[:, categories] = True
    state = np.where(is_level & (values >= 0), values + FIRST_LEVEL, PLAIN_STATE).astype(int)
    state[np.isnan(values)] = UNKNOWN_STATE
    state[values == NOT_APPLICABLE] = NOT_APPLICABLE_STATE
    return state


@dataclass(frozen=True)
class Terms:
    """How driver values become a design matrix."""

    standardiser: Standardiser
    least: Floats  # the limits to which standardised numbers are clipped
    most: Floats
    # An unknown number is filled from the driver most correlated with it.
    impute_from: Integers
    impute_slope: Floats
    categories: Integers
    indicator_driver: Integers
    indicator_state: Integers

    @property
    def driver(self) -> Integers:
        """The driver behind each term."""
        return np.concatenate([self.standardiser.drivers, self.indicator_driver])

    @cached_property
    def _indicated_values(self) -> Floats:
        """The driver value at which each indicator is 1, with infinity standing for unknown."""
        state = self.indicator_state
        cases = (
            state == UNKNOWN_STATE,
            state == NOT_APPLICABLE_STATE,
            np.isin(self.indicator_driver, self.categories),
        )
        return np.select(cases, [np.inf, NOT_APPLICABLE, state - FIRST_LEVEL], np.nan)

    def matrix(self, values: Floats) -> Floats:
        """Return projects x terms."""
        numbers = self.standardiser.standardise(values).clip(self.least, self.most)
        gaps = np.isnan(numbers)
        if np.count_nonzero(gaps):
            numbers[gaps] = 0
            unknown = np.isnan(values[:, self.standardiser.drivers])
            numbers = np.where(unknown, numbers[:, self.impute_from] * self.impute_slope, numbers)
        if not len(self.indicator_driver):
            return numbers
        given = np.fmin(values, np.inf).take(self.indicator_driver, axis=1)
        return np.concatenate([numbers, given == self._indicated_values], axis=1)

    def is_consistent(self) -> bool:
        return len(self.driver) <= _MOST_TERMS

    def sources(self, chosen: Integers) -> Integers:
        """Return the drivers that the chosen terms depend on, for imputation too."""
        numbers = chosen[chosen < len(self.impute_from)]
        imputing = self.impute_from[numbers[self.impute_slope[numbers] != 0]]
        return np.unique(self.driver[np.append(chosen, imputing)])


def learn_terms(
    rows: Rows, min_rows: int = 1, levels: int = 30, indicators: int = 300, skip: int = -1
) -> Terms:
    """Learn the design matrix of these rows.

    A state gets an indicator if at least `min_rows` rows have it. The commonest come first, up to
    `levels` for one driver and `indicators` in all. The driver `skip` gets none.
    """
    standardiser = fit_standardiser(rows)
    categories = np.flatnonzero(are_categories(rows.drivers))
    found = []
    for driver, column in enumerate(states(rows.values, categories).T):
        counts = np.bincount(column, minlength=FIRST_LEVEL)
        counts[PLAIN_STATE] = 0
        if driver not in categories and counts[UNKNOWN_STATE] < min(_FEWEST_GAPS, len(rows) / 5):
            counts[UNKNOWN_STATE] = 0
        if driver != skip and counts.max() < len(rows):
            commonest = np.argsort(-counts, kind="stable")[:levels]
            found += [(counts[s], driver, s) for s in commonest if counts[s] >= min_rows]
    kept = sorted(found, key=lambda entry: -entry[0])[:indicators]
    indicator_driver, state = np.array(sorted(k[1:] for k in kept), dtype=int).reshape(-1, 2).T
    standardised = standardiser.standardise(rows.values)
    filled = np.nan_to_num(standardised)
    cap = np.clip(
        standardiser.logged * np.log(_CAP_RATIO) / standardiser.deviation,
        _LEAST_CAP,
        _MOST_CAP,
    )
    least, most = standardiser.bounds(rows.values)
    impute_from, slope = _imputations(filled, np.isfinite(standardised).astype(float))
    return Terms(
        standardiser,
        least - cap,
        most + cap,
        impute_from,
        slope,
        categories,
        indicator_driver,
        state,
    )


def _imputations(filled: Floats, known: Floats) -> tuple[Integers, Floats]:
    """For each numeric driver: the one most correlated with it, and the regression slope."""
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


def design_matrix(terms: Terms, values: Floats) -> Floats:
    """Return `terms.matrix(values)`, with a column of zeros if there are no terms."""
    return padded(terms.matrix(values))


def padded(matrix: Floats) -> Floats:
    """Return the matrix, or one column of zeros if it has none, as most learners need one."""
    return matrix if matrix.shape[1] else np.zeros((len(matrix), 1))
