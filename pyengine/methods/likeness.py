"""How alike projects are, judged mostly on the drivers that move the target."""

from dataclasses import dataclass

import numpy as np

from pyengine.methods.shrinkage import Design, Line, Prior
from pyengine.rows import Floats

_RANGE = 2.5  # in typical distances from the middle of the history
_LEAST_SAY = 0.15  # of a driver that the line ignores, beside an average one's 1


@dataclass(frozen=True)
class Likeness:
    """A Matérn 3/2 kernel between projects and some anchor projects from the history."""

    stretch: Floats  # for each term
    level_gap: float  # the squared distance between two levels of the widest category
    anchors: Design  # stretched

    def to_anchors(self, design: Design) -> Floats:
        """Projects x anchors, from 1 for the same drivers down to 0."""
        points, anchors = design.matrix * self.stretch, self.anchors.matrix
        squared = (
            (points**2).sum(axis=1)[:, None] + (anchors**2).sum(axis=1) - 2 * points @ anchors.T
        )
        squared += self.level_gap * (design.level[:, None] != self.anchors.level)
        distance = np.sqrt(np.maximum(squared, 0))
        return (1 + distance) * np.exp(-distance)


def learn_likeness(design: Design, prior: Prior, line: Line, anchors: int) -> Likeness:
    families = np.eye(len(prior.penalties))[prior.family]
    effects = design.matrix[:, 1:] @ (line.coefficients[1:, None] * families)
    effects[:, 0] = line.offsets[design.level]
    sizes = effects.std(axis=0)
    say = sizes / (sizes.mean() or 1) + _LEAST_SAY
    term_say = np.append(0, say[prior.family])
    shares = np.bincount(design.level) / len(design.level)
    spread = design.matrix.var(axis=0) @ term_say + say[0] * (1 - shares @ shares)
    unit = 3 / _RANGE**2 / (spread or 1)
    stretch = np.sqrt(unit * term_say)
    first = design.take(slice(anchors))
    return Likeness(stretch, float(2 * unit * say[0]), Design(first.matrix * stretch, first.level))
