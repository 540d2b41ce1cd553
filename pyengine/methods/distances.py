"""Distances between projects, for nearest neighbours and support vectors."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats, Rows, Terms, fit_ridge, learn_terms

_PAIRS = 1 << 21  # distances worked out at once


@dataclass(frozen=True)
class FeatureSpace:
    """Terms scaled by their relevance, so that irrelevant drivers do not decide distances."""

    terms: Terms
    scaling: Floats

    def coordinates(self, values: Floats) -> Floats:
        """Return projects x terms: each project's coordinates."""
        return self.terms.matrix(values) * self.scaling


def fit_feature_space(rows: Rows, target: Floats) -> FeatureSpace:
    """Scale each term by its ridge regression slope, to a total variance of 1."""
    terms = learn_terms(rows, min_rows=2)
    matrix = terms.matrix(rows.values)
    if not matrix.shape[1] or not np.ptp(target):
        return FeatureSpace(terms, np.zeros(matrix.shape[1]))
    slopes = np.abs(fit_ridge(matrix, target).slopes(target))
    return FeatureSpace(terms, slopes / (np.sqrt(slopes**2 @ matrix.var(axis=0)) or 1.0))


def squared_distances(points: Floats, others: Floats) -> Floats:
    """Return the squared Euclidean distance between each of `points` and each of `others`."""
    lengths = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.maximum(lengths - 2 * points @ others.T, 0)


def in_batches(points: Floats, others: int) -> list[Floats]:
    """Split `points` so that each batch's distances to `others` points fit in memory."""
    return np.array_split(points, len(points) * others // _PAIRS + 1)
