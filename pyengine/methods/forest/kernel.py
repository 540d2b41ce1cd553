"""How alike projects are, judged mostly on the drivers that move the target."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats
from pyengine.methods.forest.bayesian_regression import Design, LinearFit, Prior

_LENGTH_SCALE = 2.5  # in typical distances from the middle of the history
_MOST_POINTS = 5_000  # in a loaded model
_LEAST_RELEVANCE = 0.15  # of a driver that the line ignores, beside an average one's 1


@dataclass(frozen=True)
class MaternKernel:
    """A Matérn 3/2 kernel between projects and some anchor projects from the history."""

    scaling: Floats  # for each term
    level_distance: float  # the squared distance between two levels of the widest category
    inducing_points: Design  # stretched

    def similarities(self, design: Design) -> Floats:
        """Projects x anchors, from 1 for the same drivers down to 0."""
        points, inducing_points = design.matrix * self.scaling, self.inducing_points.matrix
        squared = (
            (points**2).sum(axis=1)[:, None]
            + (inducing_points**2).sum(axis=1)
            - 2 * points @ inducing_points.T
        )
        squared += self.level_distance * (design.level[:, None] != self.inducing_points.level)
        distance = np.sqrt(np.maximum(squared, 0))
        return (1 + distance) * np.exp(-distance)

    def is_consistent(self) -> bool:
        return len(self.inducing_points.matrix) <= _MOST_POINTS


def fit_kernel(design: Design, prior: Prior, line: LinearFit, inducing_points: int) -> MaternKernel:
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
    first = design.take(slice(inducing_points))
    return MaternKernel(
        scaling, float(2 * unit * relevance[0]), Design(first.matrix * scaling, first.level)
    )
