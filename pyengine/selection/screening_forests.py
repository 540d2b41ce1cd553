"""Small forests that score columns for driver selection.

Each tree corrects a sparse linear fit, as the default method's trees correct its trend. Plain trees
struggle to tell a modest driver from noise.
"""

import numpy as np

from pyengine.core import Flags, Floats, Rows, column_numbers, learn_terms, padded
from pyengine.methods import Bag, draw, grow, on_grid

FORESTS, RANKING_TREES, SCORING_TREES = 10, 60, 18
_LINE_STEPS, _STEP = 60, 0.7
_WORTH_A_STEP = 3.0  # error variances that a term must explain
_TREE_SHARE = 0.6  # of a tree's correction, as single trees are noisy


class ScreeningForests:
    """Out-of-bag importances and errors of a history's columns."""

    def __init__(self, rows: Rows, target: Floats, seed: int) -> None:
        terms, columns = learn_terms(rows, min_rows=2, levels=100), column_numbers(rows.drivers)
        self.matrix, self.column = terms.matrix(rows.values), columns[terms.driver]
        self.columns = columns.max() + 1
        self.rows, self.target, self.seed = rows, on_grid(target), seed

    def importances(self) -> Floats:
        slopes, lines, bag, correction = self._grow(self.matrix, RANKING_TREES)
        residuals = self.target - lines
        usual = (residuals - correction[bag.leaves]) ** 2
        random = np.random.RandomState(self.seed)
        rises = np.zeros((RANKING_TREES, self.columns))
        for column in np.unique(self.column):
            own, shuffled = np.flatnonzero(self.column == column), self.matrix.copy()
            shuffled[:, own] = self.matrix[np.ix_(random.permutation(len(shuffled)), own)]
            moved = slopes[:, own] @ (shuffled[:, own] - self.matrix[:, own]).T
            corrected = correction[bag.trees.leaves(padded(shuffled)).T]
            rise = (residuals - moved - corrected) ** 2 - usual
            rises[:, column] = rise.mean(axis=1, where=~bag.drawn)
        return rises.reshape(FORESTS, -1, self.columns).mean(axis=1)

    def errors(self, columns: tuple[int, ...]) -> Floats:
        matrix = self.matrix[:, np.isin(self.column, columns)]
        _, lines, bag, correction = self._grow(matrix, SCORING_TREES)
        estimate = lines.mean(axis=0, where=~bag.drawn) + bag.out_of_bag(correction)
        return np.round((self.target - estimate) ** 2, 12)

    def _grow(self, matrix: Floats, trees: int) -> tuple[Floats, Floats, Bag, Floats]:
        """Return each tree's slopes, its linear fit at every row, the trees and the leaf values."""
        drawn = draw(self.rows.group, trees, self.seed)
        slopes, lines = _sparse_lines(padded(matrix), self.target, drawn, self.rows.weight)
        residuals = self.target - lines.mean(axis=0, where=~drawn)
        bag = grow(padded(matrix), residuals, self.rows, trees, self.seed)
        return slopes, lines, bag, _TREE_SHARE * bag.leaf_means(residuals)


def _sparse_lines(
    matrix: Floats, target: Floats, drawn: Flags, weight: Floats
) -> tuple[Floats, Floats]:
    """Forward stagewise regression, for all trees at once."""
    share = drawn * weight / (drawn @ weight)[:, None]
    means = share @ matrix
    variances = share @ matrix**2 - means**2
    variances[variances < 1e-9] = np.inf
    residuals = target - (share @ target)[:, None]
    slopes, tree = np.zeros(means.shape), np.arange(len(drawn))
    worth = _WORTH_A_STEP / drawn.sum(axis=1)
    for _ in range(_LINE_STEPS):
        weighted = share * residuals
        covariances = weighted @ matrix
        explained = np.round(covariances**2 / variances, 12)
        best = explained.argmax(axis=1)
        going = explained[tree, best] > worth * (weighted * residuals).sum(axis=1) + 1e-9
        if not going.any():
            break
        step = _STEP * going * covariances[tree, best] / variances[tree, best]
        slopes[tree, best] += step
        residuals -= step[:, None] * (matrix[:, best].T - means[tree, best, None])
    return slopes, target - residuals
