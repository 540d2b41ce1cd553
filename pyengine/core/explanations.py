"""What a method is given, and what it returns, when it explains itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from pyengine.core.rows import Driver, Floats, Integers, Rows
from pyengine.core.scale_formulas import forward_text, origin
from pyengine.core.working_scale import WorkingScale

Kind = Literal["text", "prose", "figure", "amount", "share", "count"]


@dataclass(frozen=True)
class LineChart:
    """Lines to draw under a block. Each axis is a title and the kind of its numbers."""

    title: str
    series: Mapping[str, tuple[Floats, Floats]]
    x_axis: tuple[str, Kind]
    y_axis: tuple[str, Kind]
    guides: Mapping[str, tuple[Floats, Floats]] = field(default_factory=dict)  # reference lines


@dataclass(frozen=True)
class Block:
    """A titled table, with a sentence about it."""

    heading: str
    about: str
    rows: Sequence[Sequence[Any]] = ()  # the header first. NaN is a figure that has no meaning.
    kinds: Sequence[Kind] = ("text", "figure")  # of each column; the last serves any further ones
    role: Literal["", "equation", "statistics"] = ""  # a basis of estimate repeats the statistics
    chart: LineChart | None = None

    def cells(self) -> list[list[Any]]:
        """Return the rows, with blanks for NaN."""
        return [[None if cell != cell else cell for cell in row] for row in self.rows]


@dataclass(frozen=True)
class NewProjects:
    """The new projects that are not blank, as driver values."""

    names: list[str]
    values: Floats
    problems: list[str]
    notes: list[str]

    def narrowed(self, kept: Integers) -> Self:
        """Return the same projects with only these drivers."""
        return replace(self, values=self.values[:, kept])

    def usable(self) -> tuple[list[str], Floats]:
        """Return the names and values of the projects that could be read."""
        rows = [row for row, problem in enumerate(self.problems) if not problem]
        return [self.names[row] for row in rows], self.values[rows]


@dataclass(frozen=True)
class PastProjects:
    """The rows that a method was fitted to, with only the drivers that it reads."""

    rows: Rows
    labels: Sequence[str]
    positions: Integers  # of each row in the analyst's table
    held_out: Floats | None  # each row's held-out estimate; NaN where it was refused


@dataclass(frozen=True)
class FitContext:
    """A fitted method, with all that it may use to explain itself."""

    fitted: Any
    kept: Integers  # which of the history's drivers it reads
    drivers: tuple[Driver, ...]  # those drivers
    scale: WorkingScale
    options: Mapping[str, Any]
    target: str
    date_columns: frozenset[str]
    rows_used: int
    has_history: bool
    past: Callable[[], PastProjects]  # raises InputError unless `has_history`


@dataclass(frozen=True)
class WeightedSum:
    """One estimate on the working scale, as base + weight @ value over the past projects."""

    base_name: str
    base: float
    weight: Floats
    value: Floats
    about: str


Decomposer = Callable[[Floats], WeightedSum]  # takes the driver values of one project


def mean_of_neighbours(
    context: FitContext,
    nearest: Callable[[Floats], tuple[Integers, Floats]],
    base_name: str = "Adjustment",
) -> Decomposer:
    """Return analogies for a method that averages past targets.

    `nearest` gives a project's neighbours among the past rows, and their shares, which add up to
    1. Whatever separates the estimate from that weighted mean is shown as `base_name`.
    """
    scale = context.scale
    target = scale.forward(context.past().rows.target)
    about = f"A past project's Value is {forward_text(scale, 'Actual')}."

    def decompose(values: Floats) -> WeightedSum:
        neighbours, shares = nearest(values)
        weight = np.bincount(neighbours.ravel(), shares.ravel(), len(target)).astype(float)
        base = round(float(context.fitted.forecast(values).centre[0] - weight @ target), 13)
        return WeightedSum(base_name, base, weight, target + origin(scale), about)

    return decompose
