"""How columns become drivers, where the cells alone cannot say and held-out errors can.

A blank may mean none, a rare negative may be a credit line in a column of sizes, and cost may
follow the span between two columns.
"""

from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import (
    MIXED,
    NOT_APPLICABLE,
    SCREENED_ROWS,
    UNKNOWN,
    UNKNOWN_STATE,
    Driver,
    Flags,
    Floats,
    Rows,
    Terms,
    choose_scale,
    design_matrix,
    fit_ridge,
    learn_terms,
    log_shift,
    minority_sign_share,
    span,
)

_CLEAR_LEAD = 3.0  # in log likelihood: odds of 20 to 1
_FEWEST_ROWS, _FEWEST_BLANKS = 8, 3
_RARE = 0.07  # the most of a column's values that may be negative, if it holds sizes
_MOST_SPANS, _MOST_PAIRED = 3, 40


@dataclass(frozen=True)
class Recoding:
    """Changes to a history's drivers, which are given by their indices."""

    blank_is_none: tuple[int, ...] = ()
    negative_is_unknown: tuple[int, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()

    def apply(self, rows: Rows, is_blank: Flags) -> Rows:
        """Return the recoded rows. `is_blank` is rows x drivers: the cells that were empty."""
        if self == Recoding():
            return rows
        values, drivers = rows.values.copy(), list(rows.drivers)
        for index in self.blank_is_none:
            values[is_blank[:, index], index] = (
                0 if drivers[index].kind == "number" else NOT_APPLICABLE
            )
            drivers[index] = replace(drivers[index], blank="none")
        for index in self.negative_is_unknown:
            values[(values[:, index] < 0) & np.isfinite(values[:, index]), index] = UNKNOWN
        drivers += [
            Driver(f"{drivers[b].column} − {drivers[a].column}", "number", derived=True)
            for a, b in self.spans
        ]
        values = np.column_stack(
            [values, *(span(values[:, a], values[:, b]) for a, b in self.spans)]
        )
        return replace(rows, drivers=tuple(drivers), values=values)


def choose_recoding(rows: Rows, is_blank: Flags) -> Recoding:
    """Return the changes that clearly improve a ridge regression's leave-one-out errors."""
    rows, is_blank = rows.take(slice(SCREENED_ROWS)), is_blank[:SCREENED_ROWS]
    evident = [
        i
        for i, d in enumerate(rows.drivers)
        if _is_evidently_none(d, rows.values[:, i], is_blank[:, i])
    ]
    found = Recoding(tuple(evident))
    screen = _Screen(rows.target)
    if screen.chosen.sum() < _FEWEST_ROWS:
        return found
    found = replace(found, negative_is_unknown=_sizes(found.apply(rows, is_blank), screen))
    none = _blanks(found.apply(rows, is_blank), is_blank, screen)
    found = replace(found, blank_is_none=tuple(sorted([*evident, *none])))
    while len(found.spans) < _MOST_SPANS and (pair := _span(found.apply(rows, is_blank), screen)):
        found = replace(found, spans=(*found.spans, pair))
    return found


class _Screen:
    """Leave-one-out errors on the rows whose target has the usual sign, if there is one."""

    def __init__(self, target: Floats) -> None:
        self.chosen = target != 0
        if self.chosen.any() and minority_sign_share(target[self.chosen]) <= MIXED:
            self.chosen = target * np.median(target[self.chosen]) > 0
            self.target = np.log(np.abs(target[self.chosen]))
        else:
            self.target = choose_scale(target).forward(target[self.chosen])

    def terms(self, rows: Rows) -> tuple[Terms, Floats]:
        terms = learn_terms(rows, min_rows=2, indicators=60)
        return terms, design_matrix(terms, rows.values[self.chosen])

    def errors(self, matrix: Floats) -> Floats:
        return fit_ridge(matrix, self.target).loo_errors(self.target)

    def lead(self, matrix: Floats, rival: Floats) -> float:
        """The log likelihood ratio of `matrix` over `rival`, if errors are Laplace."""
        ours, theirs = (np.abs(self.errors(each)).mean() + 1e-9 for each in (matrix, rival))
        return len(self.target) * float(np.log(theirs / ours))


def _is_evidently_none(driver: Driver, values: Floats, is_blank: Flags) -> bool:
    """As the analyst says, or as in a column that is either ticked or left blank."""
    if driver.blank or driver.kind == "word" or is_blank.sum() < 2:
        return driver.blank == "none"
    filled = np.unique(values[np.isfinite(values)])
    if driver.kind == "number":
        return filled.tolist() == [1]
    return len(filled) == 1 and (driver.kind == "category" or filled[0] == len(driver.levels) - 1)


def _sizes(rows: Rows, screen: _Screen) -> tuple[int, ...]:
    """The numbers that are better logged, without their few negative values."""
    found, known = [], np.isfinite(rows.values)
    negatives = ((rows.values < 0) & known).sum(axis=0)
    for index in np.flatnonzero(
        (negatives > 0) & (negatives <= np.maximum(_RARE * known.sum(axis=0), 1))
    ).tolist():
        if rows.drivers[index].kind == "number":
            logged = Recoding(negative_is_unknown=(index,)).apply(rows, known)
            if screen.lead(screen.terms(logged)[1], screen.terms(rows)[1]) > _CLEAR_LEAD / 2:
                found.append(index)
    return tuple(found)


def _blanks(rows: Rows, is_blank: Flags, screen: _Screen) -> list[int]:
    """The drivers whose blank rows are too alike to hide unknown values, and lie at the low end."""
    blank, values = is_blank[screen.chosen], rows.values[screen.chosen]
    has_both = np.minimum(blank.sum(axis=0), np.isfinite(values).sum(axis=0)) >= _FEWEST_BLANKS
    candidates = [
        i
        for i in np.flatnonzero(has_both).tolist()
        if not rows.drivers[i].blank and rows.drivers[i].kind != "word"
    ]
    if not candidates:
        return []
    terms, _ = screen.terms(rows)
    terms = replace(terms, impute_slope=0 * terms.impute_slope)
    is_gap_term = np.append(
        np.zeros(len(terms.least), dtype=bool), terms.indicator_state == UNKNOWN_STATE
    )
    kept = ~(is_gap_term & np.isin(terms.driver, candidates))
    matrix, driver = (
        np.hstack([terms.matrix(values)[:, kept], 3.0 * blank[:, candidates]]),
        terms.driver[kept],
    )
    ridge = fit_ridge(matrix, screen.target)
    slopes, squares = ridge.slopes(screen.target), ridge.loo_errors(screen.target) ** 2 + 1e-12
    found = []
    for place, index in enumerate(candidates, len(driver)):
        own, empty = np.flatnonzero(driver == index), blank[:, index]
        effect = matrix[np.isfinite(values[:, index])][:, own] @ slopes[own]
        noise = squares.mean()
        # If blanks hid ordinary values, their rows' errors would have the effect's variance too.
        hidden = max(min(squares[~empty].mean(), noise) + effect.var(), noise)
        lead = np.sum(np.log(hidden / noise) + squares[empty] * (1 / hidden - 1 / noise)) / 2
        if rows.drivers[index].kind != "category":
            slope, offset = slopes[own[0]], 3 * slopes[place]
            t = offset / np.sqrt((noise + effect.var()) / (~empty).sum() + noise / empty.sum())
            # A quantity that few projects have has an unsure slope, but its absence is cheaper.
            is_rare_extra = empty.mean() > 0.5 and t < -3 and effect.var() * (slope < 0) < noise
            is_low = offset * np.sign(slope) < -0.5 * abs(slope)
            lead = lead + 2 * _CLEAR_LEAD if is_rare_extra else lead * is_low
        if lead > _CLEAR_LEAD:
            found.append(index)
    return found


def _span(rows: Rows, screen: _Screen) -> tuple[int, int] | None:
    """The two numbers whose difference best explains what the drivers leave, if it clearly does."""
    values = rows.values[screen.chosen]
    is_filled = np.isfinite(values).mean(axis=0) >= 0.8
    numbers = [
        i
        for i, d in enumerate(rows.drivers)
        if d.kind == "number" and is_filled[i] and not d.derived
    ]
    if len(numbers) < 2:
        return None
    known = np.where(np.isfinite(values[:, numbers]), values[:, numbers], np.nan)
    # A start and its end rise together, and one is past the other on nearly every row.
    filled = np.where(np.isnan(known), np.nanmean(known, axis=0), known)
    scaled = (filled - filled.mean(axis=0)) / (filled.std(axis=0) + 1e-300)
    size = np.median(np.abs(filled), axis=0) + 1e-300
    likeness = np.triu(scaled.T @ scaled / len(scaled), 1) * (
        np.abs(np.log(size[:, None] / size)) < np.log(4)
    )
    ranked = np.argsort(-likeness.round(9), axis=None, kind="stable")[:_MOST_PAIRED]
    pairs = [
        (a, b)
        for a, b in zip(*np.unravel_index(ranked, likeness.shape), strict=True)
        if likeness[a, b] > 0.3
    ]
    spans = {pair: span(filled[:, pair[0]], filled[:, pair[1]]) for pair in pairs}
    logs = {
        pair: np.log(each + log_shift(each) * (each.min() == 0))
        for pair, each in spans.items()
        if np.ptp(each)
    }
    if not logs:
        return None
    matrix = screen.terms(rows)[1]
    ridge, columns = fit_ridge(matrix, screen.target), np.array(list(logs.values()))
    errors, unexplained = ridge.loo_errors(screen.target), ridge.loo_errors(columns)
    best = int(np.round((unexplained @ errors) ** 2 / (unexplained**2).sum(axis=1), 9).argmax())
    added = np.column_stack([matrix, (columns[best] - columns[best].mean()) / columns[best].std()])
    lead = screen.lead(added, matrix)
    if lead < max(2 * _CLEAR_LEAD + np.log(len(logs)), len(matrix) / 10):
        return None
    a, b = sorted(list(logs)[best], key=lambda column: filled[:, column].mean())
    return numbers[a], numbers[b]
