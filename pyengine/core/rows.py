"""Projects as numbers: what the table reader hands to the estimating methods."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# A saved array must be one-dimensional, unless its field has one of these types.
Matrix = Annotated[Floats, "matrix"]
IntegerMatrix = Annotated[NDArray[np.integer], "matrix"]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]

# A matrix of driver values has a row per project and a column per Driver. Besides plain values:
UNKNOWN = np.nan
NOT_APPLICABLE = -np.inf
UNSEEN = -1.0  # a category that the history does not have


@dataclass(frozen=True)
class Driver:
    """One column of a matrix of driver values.

    A number (dates too, as serials) is held as itself, a rating as its rank in `levels`, a category
    as its position in `levels`. A free-text column gives many word drivers, each 1 or 0 for whether
    the text holds `levels[0]`.
    """

    column: str
    kind: Literal["number", "rating", "category", "word"]
    levels: tuple[str, ...] = ()
    blank: str = ""  # what a blank means: "none", "unknown", or "" if the history is to decide
    derived: bool = False  # it is the span between two columns, and not a column itself
    is_date: bool = field(default=False, compare=False)  # read only when fitting


def column_names(drivers: Sequence[Driver]) -> list[str]:
    """Return the names of the drivers' columns, each once, in the drivers' order."""
    return list(dict.fromkeys(driver.column for driver in drivers))


def column_numbers(drivers: Sequence[Driver]) -> Integers:
    """Return the position of each driver's column in `column_names`."""
    place = {name: number for number, name in enumerate(column_names(drivers))}
    return np.array([place[driver.column] for driver in drivers], dtype=int)


def are_categories(drivers: Sequence[Driver]) -> Flags:
    """Return whether each driver is a category."""
    return np.array([driver.kind == "category" for driver in drivers], dtype=bool)


def are_gaps(values: Floats, is_category: Flags) -> Flags:
    """Return which values are unknown, or are categories that the history does not have."""
    return np.isnan(values) | (is_category & (values == UNSEEN))


@dataclass(frozen=True)
class Rows:
    """Past projects as numbers.

    Rows, drivers and categories are ordered by their content, so that reordering a table changes
    nothing. Rows are sorted by a hash, which makes the first n of them a random sample.
    """

    drivers: tuple[Driver, ...]
    values: Floats
    target: Floats
    weight: Floats  # positive, with mean 1 over the whole history
    group: Integers  # rows that share a number stay together in every held-out split

    def __len__(self) -> int:
        return len(self.target)

    @property
    def groups(self) -> int:
        """The number of independent groups of rows."""
        return len(np.unique(self.group))

    def with_drivers(self, kept: Integers) -> Self:
        """Return the same rows with only these drivers."""
        drivers = tuple(self.drivers[index] for index in kept)
        return replace(self, drivers=drivers, values=self.values[:, kept])

    def take(self, chosen: Integers | Flags | slice) -> Self:
        """Return the chosen rows."""
        return replace(
            self,
            values=self.values[chosen],
            target=self.target[chosen],
            weight=self.weight[chosen],
            group=self.group[chosen],
        )


def distinct_rows(rows: Rows) -> tuple[Rows, Integers]:
    """Return the rows with each set of duplicates merged, and each row's place among them."""
    if rows.groups == len(rows):
        return rows, np.arange(len(rows))
    content = np.ascontiguousarray(np.column_stack([rows.group, rows.target, rows.values]))
    _, first, member = np.unique(content.view(f"V{content[0].nbytes}").ravel(), True, True)
    place = np.argsort(np.argsort(first))[member]
    weight = np.bincount(place, rows.weight)
    return replace(rows.take(np.sort(first)), weight=weight / weight.mean()), place


def span(start: Floats, end: Floats) -> Floats:
    """Return the distance between two drivers' values. It is unknown if either is."""
    with np.errstate(invalid="ignore"):
        distance = np.abs(end - start)
    return np.where(np.isfinite(distance), distance, np.minimum(start, end))
