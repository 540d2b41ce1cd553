"""The kernel of the trend, in which distance counts the drivers that move the target."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import FEWEST_SUMMARISED, Floats, Integers
from pyengine.methods.distances import squared_distances
from pyengine.methods.forest.bayesian_regression import Design, LinearFit, Prior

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
        return self._between(design.matrix * self.scaling, design.level)

    def gram(self) -> Floats:
        """Return the similarities among the inducing points."""
        return self._between(self.inducing_points.matrix, self.inducing_points.level)

    def _between(self, points: Floats, level: Integers) -> Floats:
        squared = squared_distances(points, self.inducing_points.matrix)
        squared += self.level_distance * (level[:, None] != self.inducing_points.level)
        distance = np.sqrt(squared)
        return (1 + distance) * np.exp(-distance)

    def is_consistent(self) -> bool:
        return len(self.inducing_points.matrix) <= _MOST_POINTS


def fit_kernel(design: Design, prior: Prior, line: LinearFit) -> MaternKernel:
    """Scale each term by how much it moves the linear fit, and place the inducing points."""
    families = np.eye(len(prior.penalties))[prior.family]
    effects = design.matrix[:, 1:] @ (line.coefficients[1:, None] * families)
    effects[:, 0] = line.offsets[design.level]
    sizes = effects.std(axis=0)
    relevance = sizes / (sizes.mean() or 1) + _LEAST_RELEVANCE
    term_relevance = np.append(0, relevance[prior.family])
    shares = np.bincount(design.level) / len(design.level)
    spread = design.matrix.var(axis=0) @ term_relevance + relevance[0] * (1 - shares @ shares)
    unit = 3 / _LENGTH_SCALE**2 / (spread or 1)
    scaling = np.sqrt(unit * term_relevance)
    level_distance = float(2 * unit * relevance[0])
    sample = design.take(slice(_INDUCING_POINTS * FEWEST_SUMMARISED))
    return MaternKernel(
        scaling,
        level_distance,
        _cluster_means(Design(sample.matrix * scaling, sample.level), level_distance),
    )


def _cluster_means(points: Design, level_distance: float) -> Design:
    """The means of disjoint clusters of five or more projects, from which none can be recovered.

    This is microaggregation by MDAV: the project farthest from the middle takes its nearest ones.
    """
    squares = squared_distances(points.matrix, points.matrix)
    squares = np.round(squares + level_distance * (points.level[:, None] != points.level), 9)
    is_left, clusters = np.ones(len(squares), dtype=bool), []
    for seed in np.argsort(-squares.sum(axis=1).round(6), kind="stable"):
        if is_left[seed]:
            left = np.flatnonzero(is_left)
            size = FEWEST_SUMMARISED if len(left) >= 2 * FEWEST_SUMMARISED else len(left)
            clusters.append(left[np.argsort(squares[seed, left], kind="stable")[:size]])
            is_left[clusters[-1]] = False
    means = [points.matrix[rows].mean(axis=0) for rows in clusters]
    return Design(
        np.array(means), np.array([np.bincount(points.level[rows]).argmax() for rows in clusters])
    )
