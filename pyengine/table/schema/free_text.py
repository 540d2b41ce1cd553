"""Free text as drivers: a bag of words, with an indicator for each common word."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pyengine.core import Driver, Floats
from pyengine.table.cells.values import normalise_text
from pyengine.table.schema.levels import Levels

Vocabulary = dict[str, list[int]]  # each word, and the levels that hold it

SCREENING_ROWS = 2_000
_MAX_WORDS = 40
_ROWS_PER_WORD = 4
_MIN_USES = 3
_MAX_DUMMIES, _MAX_FEATURES = 30, 300
_PENALTIES = (0.06, 0.25, 1.0, 4.0, 16.0, 64.0)
_WORD = re.compile(r"[^\W\d_]{2,}")
_STOP_WORDS = frozenset(
    re.findall(r"\w+", "an and are as at be by for from in into is it of on or per the to was with")
)


def words_in(text: str) -> set[str]:
    """Return the words of a text in lower case and singular, without stop words."""
    return set(map(_singular, set(_WORD.findall(normalise_text(text).casefold())) - _STOP_WORDS))


@lru_cache(maxsize=20_000)
def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "suio" else word


def vocabulary(levels: Levels) -> Vocabulary:
    """Choose the words to encode. The target is not used, so held-out errors are unbiased."""
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for position, name in enumerate(levels.names):
        for word in words_in(name):
            holders[word].append(position)
    filled = int(levels.counts.sum())
    # A word of one description only repeats its category.
    rows = {word: levels.counts[held].sum() for word, held in holders.items() if len(held) > 1}
    split = {word: min(count, filled - count) for word, count in rows.items()}
    chosen: Vocabulary = {}
    for word in sorted(split, key=lambda word: (-split[word], word)):
        if split[word] < _MIN_USES or len(chosen) >= min(_MAX_WORDS, filled // _ROWS_PER_WORD):
            break
        if holders[word] not in chosen.values():  # words that always come together count as one
            chosen[word] = holders[word]
    return chosen


def word_columns(levels: Levels, words: Vocabulary) -> list[Floats]:
    """Return, for each word, whether each row's text holds it."""
    everything = np.arange(len(levels.names))
    return [levels.per_row(np.isin(everything, held).astype(float)) for held in words.values()]


def design_matrix(drivers: Sequence[Driver], columns: Sequence[Floats], rows: int) -> Floats:
    """Return a linear model's design matrix: dummies for categories, other drivers standardised."""
    parts = [np.zeros(rows)]
    for driver, column in zip(drivers, columns, strict=True):
        known = np.isfinite(column)
        if driver.kind == "category":
            common = range(min(len(driver.levels), _MAX_DUMMIES))
            parts += [(column == level).astype(float) for level in common]
        elif known.any():
            values = _log_scaled(column[known])
            part = np.zeros(rows)
            part[known] = (values - values.mean()) / (values.std() or 1)
            parts.append(part)
    return np.column_stack(parts[:_MAX_FEATURES])


def words_help(others: Floats, levels: Levels, words: Vocabulary, target: Floats) -> bool:
    """Return whether the words improve on the other drivers and on the text as a category."""
    indicators = np.column_stack([column == 1 for column in word_columns(levels, words)])
    if not _clearly_lowers_error(others, indicators, target):
        return False
    level, rows = np.unique(levels.values[np.isfinite(levels.values)], return_counts=True)
    recurring = levels.values[:, None] == level[rows > 1][:_MAX_FEATURES]
    return _clearly_lowers_error(np.hstack([others, recurring]), indicators, target)


def _clearly_lowers_error(design: Floats, extra: Floats, target: Floats) -> bool:
    """Return whether the extra columns significantly lower a ridge fit's leave-one-out error."""
    scaled = _log_scaled(target)
    without = _held_out_errors(design, scaled)
    gain = without - _held_out_errors(np.hstack([design, extra]), scaled)
    standard_error = gain.std() / np.sqrt(len(gain))
    return bool(gain.mean() > max(2 * standard_error, 0.005 * without.mean(), 1e-9))


def _log_scaled(values: Floats) -> Floats:
    if (values > 0).all():
        return np.log(values)
    return np.arcsinh(values / (np.median(abs(values)) or abs(values).max() or 1))


def _held_out_errors(design: Floats, target: Floats) -> Floats:
    design, target = design - design.mean(axis=0), target - target.mean()
    spread, axes = np.linalg.eigh(design.T @ design)
    scores = design @ axes
    trials = []
    for penalty in _PENALTIES:
        shrunk = scores / (spread + penalty)
        leverage = (shrunk * scores).sum(axis=1) + 1 / len(target)
        trials.append(abs(target - shrunk @ (scores.T @ target)) / (1 - leverage))
    return min(trials, key=lambda errors: errors.mean())
