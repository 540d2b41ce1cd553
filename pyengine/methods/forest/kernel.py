"""The kernel of the trend, in which distance counts the drivers that move the target."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import FEWEST_SUMMARISED, Floats, Integers
from pyengine.methods.forest.bayesian_regression import SLICE, Design, LinearFit, Prior

_LENGTH_SCALE = 2.5  # in typical distances from the middle of the history
_INDUCING_POINTS = 200  # at most
_MOST_POINTS = 5_000  # in a loaded model
_LEAST_RELEVANCE = 0.15  # of a driver that the line ignores, beside an average one's 1


@dataclass(frozen=True)
class MaternKernel:
    """A Matérn 3/2 kernel between projects and a few inducing points."""

    scaling: Floats  # for each term
    level_distance: float  # the squared distance between two levels of the widest category
    inducing_points: Design  # scaled

    def similarities(self, design: Design) -> Floats:
        """Return projects x inducing points: 1 for the same terms, falling to 0 with distance."""
        scaled = Design(design.matrix * self.scaling, design.level)
        return _matern(scaled, self.inducing_points, self.level_distance)

    def is_consistent(self) -> bool:
        return len(self.inducing_points.matrix) <= _MOST_POINTS


@dataclass(frozen=True)
class Kernels:
    """The kernel of each fold. They share their inducing points, but scale them differently."""

    scaling: Floats  # folds x 1 x terms
    level_distance: Floats  # folds x 1 x 1

    def similarities(self, design: Design, points: Design) -> Floats:
        """Return folds x rows x points."""
        scaled = (Design(each.matrix * self.scaling, each.level) for each in (design, points))
        return _matern(next(scaled), next(scaled), self.level_distance)

    def first(self, points: Design) -> MaternKernel:
        """Return the first fold's kernel, as a model keeps it."""
        scaling = self.scaling[0, 0]
        return MaternKernel(
            scaling, self.level_distance[0].item(), Design(points.matrix * scaling, points.level)
        )


def _squared_distances(rows: Design, points: Design, level_distance: Floats | float) -> Floats:
    left, right = rows.matrix, points.matrix
    squared = left @ (-2 * right.mT)
    squared += np.vecdot(left, left)[..., None]
    squared += np.vecdot(right, right)[..., None, :]
    squared += level_distance * (rows.level[:, None] != points.level)
    return np.maximum(squared, 0, out=squared)


def _matern(rows: Design, points: Design, level_distance: Floats | float) -> Floats:
    distance = np.sqrt(_squared_distances(rows, points, level_distance))
    return (1 + distance) * np.exp(-distance)


def fit_kernels(design: Design, prior: Prior, line: LinearFit) -> Kernels:
    """Scale each term by how much it moves each fold's linear fit."""
    design = design.take(slice(5 * SLICE))
    slopes = line.coefficients[:, 1:, None] * np.eye(prior.penalties.shape[1])[prior.family]
    effects = design.matrix[:, 1:] @ slopes
    effects[..., 0] = line.offsets[:, design.level]
    sizes = effects.std(axis=1)
    relevance = sizes / (sizes.mean(axis=1, keepdims=True) + 1e-300) + _LEAST_RELEVANCE
    by_term = np.insert(relevance[:, prior.family], 0, 0, axis=1)
    shares = np.bincount(design.level) / len(design.level)
    spread = by_term @ design.matrix.var(axis=0) + relevance[:, 0] * (1 - shares @ shares)
    unit = 3 / _LENGTH_SCALE**2 / np.where(spread > 0, spread, 1)
    return Kernels(
        np.sqrt(unit[:, None] * by_term)[:, None], (2 * unit * relevance[:, 0])[:, None, None]
    )


def choose_clusters(design: Design, kernels: Kernels) -> list[Integers]:
    """Return disjoint clusters of five or more rows, whose means give away none of them.

    This is microaggregation: the project farthest from the middle takes its nearest ones, in turn.
    """
    sample = design.take(slice(_INDUCING_POINTS * FEWEST_SUMMARISED))
    scaled = Design(sample.matrix * kernels.scaling[0], sample.level)
    squares = np.round(_squared_distances(scaled, scaled, kernels.level_distance[0]), 9)
    is_left, clusters = np.ones(len(squares), dtype=bool), list[Integers]()
    for seed in np.argsort(-squares.sum(axis=1).round(6), kind="stable"):
        if is_left[seed]:
            left = np.flatnonzero(is_left)
            size = FEWEST_SUMMARISED if len(left) >= 2 * FEWEST_SUMMARISED else len(left)
            clusters.append(left[np.argsort(squares[seed, left], kind="stable")[:size]])
            is_left[clusters[-1]] = False
    return clusters


def cluster_means(design: Design, clusters: list[Integers]) -> Design:
    """Return each cluster's mean terms, and its commonest level."""
    sizes = np.array([len(rows) for rows in clusters])
    totals = np.add.reduceat(design.matrix[np.concatenate(clusters)], np.cumsum(sizes) - sizes)
    levels = [np.bincount(design.level[rows]).argmax() for rows in clusters]
    return Design(totals / sizes[:, None], np.array(levels))
