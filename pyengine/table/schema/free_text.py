"""Free text as drivers: whether a description holds each of its column's commoner words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pyengine.core import Driver, Floats
from pyengine.table.cells.values import standardise
from pyengine.table.schema.levels import Levels

Vocabulary = dict[str, list[int]]  # each word, and the levels that hold it

TRIAL_ROWS = 2_000
_MOST_WORDS = 40
_ROWS_PER_WORD = 4
_FEWEST_USES = 3
_TRIAL_LEVELS, _TRIAL_WIDTH = 30, 300
_PENALTIES = (0.06, 0.25, 1.0, 4.0, 16.0, 64.0)
_WORD = re.compile(r"[^\W\d_]{2,}")
_FILLERS = frozenset(
    re.findall(r"\w+", "an and are as at be by for from in into is it of on or per the to was with")
)


def words_in(text: str) -> set[str]:
    return set(map(_singular, set(_WORD.findall(standardise(text).casefold())) - _FILLERS))


@lru_cache(maxsize=20_000)
def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "suio" else word


def vocabulary(levels: Levels) -> Vocabulary:
    """Chosen without a look at the target, so that held-out errors stay honest."""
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
        if split[word] < _FEWEST_USES or len(chosen) >= min(_MOST_WORDS, filled // _ROWS_PER_WORD):
            break
        if holders[word] not in chosen.values():  # words that always come together count as one
            chosen[word] = holders[word]
    return chosen


def word_columns(levels: Levels, words: Vocabulary) -> list[Floats]:
    everything = np.arange(len(levels.names))
    return [levels.per_row(np.isin(everything, held).astype(float)) for held in words.values()]


def trial_design(drivers: Sequence[Driver], columns: Sequence[Floats], rows: int) -> Floats:
    """The other drivers, as a rough linear model would take them."""
    parts = [np.zeros(rows)]
    for driver, column in zip(drivers, columns, strict=True):
        known = np.isfinite(column)
        if driver.kind == "category":
            common = range(min(len(driver.levels), _TRIAL_LEVELS))
            parts += [(column == level).astype(float) for level in common]
        elif known.any():
            values = _evened(column[known])
            part = np.zeros(rows)
            part[known] = (values - values.mean()) / (values.std() or 1)
            parts.append(part)
    return np.column_stack(parts[:_TRIAL_WIDTH])


def words_help(others: Floats, levels: Levels, words: Vocabulary, target: Floats) -> bool:
    """Whether the words say more than the other drivers and the description as a category do."""
    indicators = np.column_stack([column == 1 for column in word_columns(levels, words)])
    if not _clearly_lowers_error(others, indicators, target):
        return False
    level, rows = np.unique(levels.values[np.isfinite(levels.values)], return_counts=True)
    recurring = levels.values[:, None] == level[rows > 1][:_TRIAL_WIDTH]
    return _clearly_lowers_error(np.hstack([others, recurring]), indicators, target)


def _clearly_lowers_error(design: Floats, extra: Floats, target: Floats) -> bool:
    """The error is that of a ridge regression, leaving one row out at a time."""
    evened = _evened(target)
    without = _held_out_errors(design, evened)
    gain = without - _held_out_errors(np.hstack([design, extra]), evened)
    standard_error = gain.std() / np.sqrt(len(gain))
    return bool(gain.mean() > max(2 * standard_error, 0.005 * without.mean(), 1e-9))


def _evened(values: Floats) -> Floats:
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
