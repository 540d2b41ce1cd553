"""Where projects lie beside one another, for the methods that go by distance."""

from dataclasses import dataclass

import numpy as np

from pyengine.methods.terms import Terms, learn_terms
from pyengine.rows import Floats, Rows

RIDGE_PENALTIES = 10.0 ** np.arange(-1, 3.5, 0.5)
_PAIRS = 1 << 21  # distances worked out at once


@dataclass(frozen=True)
class Space:
    """Each term stretched by how much it matters, so that idle drivers do not decide distances."""

    terms: Terms
    stretch: Floats

    def place(self, values: Floats) -> Floats:
        return self.terms.matrix(values) * self.stretch


def learn_space(rows: Rows, target: Floats) -> Space:
    """A term matters as much as its slope in a ridge regression. Places get unit variance."""
    from sklearn.linear_model import RidgeCV

    terms = learn_terms(rows, min_rows=2)
    matrix = terms.matrix(rows.values)
    if not matrix.shape[1] or not np.ptp(target):
        return Space(terms, np.zeros(matrix.shape[1]))
    slopes = np.abs(RidgeCV(RIDGE_PENALTIES).fit(matrix, target, rows.weight).coef_)
    return Space(terms, slopes / (np.sqrt(slopes**2 @ matrix.var(axis=0)) or 1.0))


def squared_distances(places: Floats, others: Floats) -> Floats:
    lengths = (places**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.maximum(lengths - 2 * places @ others.T, 0)


def in_batches(places: Floats, others: int) -> list[Floats]:
    return np.array_split(places, len(places) * others // _PAIRS + 1)
