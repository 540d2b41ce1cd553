"""Estimating by analogy: the nearest past projects, the closer counting for more."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import (
    Block,
    Fit,
    FitContext,
    Floats,
    Forecast,
    Integers,
    Matrix,
    Method,
    NewProjects,
    Option,
    Rows,
    WorkingScale,
    limit_rows,
    mean_of_neighbours,
    plain_forecast,
)
from pyengine.methods.distances import (
    FeatureSpace,
    fit_feature_space,
    in_batches,
    squared_distances,
)

MOST_ROWS = 20_000
_MOST_TRIED, _TUNING_ROWS = 20, 300
_SOFTENING = 0.1  # added to distances, so that an exact match does not silence the others
_GRID = 2.0**30  # squared distances are rounded to it, so that ties fall alike in any batch


@dataclass(frozen=True)
class Neighbours:
    """Every past project's coordinates and target, and how many of them to average."""

    space: FeatureSpace
    points: Matrix  # of the history's rows, in their order
    targets: Floats  # on the working scale
    weight: Floats
    count: int

    def nearest(self, values: Floats) -> tuple[Integers, Floats]:
        """Return each project's neighbours as rows, nearest first, and their weights."""
        batches = in_batches(self.space.coordinates(values), len(self.points))
        found = [_nearest(squared_distances(each, self.points), self.count) for each in batches]
        rows = np.concatenate([rows for rows, _ in found])
        weights = np.concatenate([closeness for _, closeness in found]) * self.weight[rows]
        return rows, weights / weights.sum(axis=1, keepdims=True)

    def forecast(self, values: Floats) -> Forecast:
        rows, shares = self.nearest(values)
        return plain_forecast((self.targets[rows] * shares).sum(axis=1))

    def is_consistent(self) -> bool:
        return len(self.points) == len(self.targets) == len(self.weight)


def _nearest(squares: Floats, count: int) -> tuple[Integers, Floats]:
    """The nearest rows and their inverse distances. The earlier row wins a tie."""
    squares = np.round(squares * _GRID) / _GRID
    keys = squares + np.arange(squares.shape[1]) / (2 * _GRID * squares.shape[1])
    rows = np.argpartition(keys, count - 1, axis=1)[:, :count]
    rows = np.take_along_axis(rows, np.take_along_axis(keys, rows, 1).argsort(kind="stable"), 1)
    return rows, 1 / (np.sqrt(np.take_along_axis(squares, rows, 1)) + _SOFTENING)


def _best_count(points: Floats, target: Floats, rows: Rows) -> int:
    """The number of neighbours with the least leave-one-group-out error."""
    tried = slice(_TUNING_ROWS)
    squares = squared_distances(points[tried], points)
    squares[rows.group[tried, None] == rows.group] = 1e30
    nearest, closeness = _nearest(squares, min(_MOST_TRIED, len(rows)))
    weights = closeness * rows.weight[nearest]
    estimates = np.cumsum(weights * target[nearest], axis=1) / np.cumsum(weights, axis=1)
    return int((rows.weight[tried] @ (estimates - target[tried, None]) ** 2).argmin()) + 1


def fit(rows: Rows, scale: WorkingScale, neighbours: int) -> Fit:
    """Fit the distance and, if `neighbours` is 0, the number of neighbours."""
    limit_rows(MOST_ROWS, rows, "Nearest neighbours")
    target = scale.forward(rows.target)
    space = fit_feature_space(rows, target)
    points = space.coordinates(rows.values)
    count = min(neighbours, len(rows)) or _best_count(points, target, rows)
    return Fit(Neighbours(space, points, target, rows.weight, count))


def workings(context: FitContext, projects: NewProjects, confidence: float) -> list[Block]:
    """Each new project's neighbours by name, with their shares in its estimate."""
    neighbours, history = context.fitted, context.past()
    about = (
        f"Each estimate averages the {neighbours.count} nearest past projects, in these shares, on "
        "a ratio scale. Drivers that move the target more count for more in the distance."
    )
    blocks = [Block("Neighbours", about)]
    names, values = projects.usable()
    for name, rows, shares in zip(names, *neighbours.nearest(values), strict=True):
        table = [
            [history.labels[r], history.rows.target[r], s]
            for r, s in zip(rows, shares, strict=True)
        ]
        header = ["Past project", context.target, "Share"]
        blocks.append(Block(name, "", [header, *table], ("text", "amount", "share")))
    return blocks


METHOD = Method(
    "nearest neighbours",
    "Analogy: an average of the most similar past projects, which the report names.",
    fit,
    Neighbours,
    (Option("neighbours", 0, "How many past projects to average. 0 finds the best.", (0, 100)),),
    holds_past_projects=True,
    reveals="It holds every past project's cost and drivers.",
    workings=workings,
    analogies=lambda context: mean_of_neighbours(context, context.fitted.nearest),
)
