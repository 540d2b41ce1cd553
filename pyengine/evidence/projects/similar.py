"""The past projects most like a new one, with their costs adjusted to it by the model.

The distance is Gower's, with each column weighted by how much it moves this model's estimates.
"""

from dataclasses import dataclass

import numpy as np

from pyengine.core import NOT_APPLICABLE, Floats, Integers, are_categories, column_numbers
from pyengine.errors import InputError
from pyengine.evidence.driver_values import DriverColumn, DriverValues, readable
from pyengine.table import Cell, Projects, cell_text, format_number, truncate

SIMILAR_HEADER = (
    "Past project", "History row", "Similarity", "Actual", "Adjusted", "How it differs",
)  # fmt: skip
_PAIRS = 200  # of past projects, on which a column's weight is measured
_MOST_DIFFERENCES = 3
_LEAST_SHARE = 0.05  # of a project's distance, for a difference to be worth naming


@dataclass(frozen=True)
class Similar:
    """Past projects, most similar first.

    A `similarity` of 1 means the same drivers, and 0 means no closer than two past projects
    usually are. `adjusted` is the actual, moved as the model's estimate moves from that project to
    the new one: in proportion if `by_ratio`, and otherwise by the same amount.
    """

    names: list[str]
    row_numbers: list[int]
    similarity: Floats
    actual: Floats
    adjusted: Floats
    differences: list[str]
    by_ratio: bool

    def cells(self) -> list[list[Cell]]:
        adjusted = [None if np.isnan(each) else each for each in self.adjusted.tolist()]
        figures = self.similarity.tolist(), self.actual.tolist(), adjusted
        rows = zip(self.names, self.row_numbers, *figures, self.differences, strict=True)
        return [list(SIMILAR_HEADER), *map(list, rows)]


class SimilaritySearch:
    """A history, prepared so that each search for similar projects is quick."""

    def __init__(self, past: DriverValues) -> None:
        self._past, rows = past, past.history.rows
        self._is_category = are_categories(rows.drivers)
        self._columns = column_numbers(rows.drivers)
        known = np.where(np.isfinite(rows.values), rows.values, np.inf)
        is_number = np.array([driver.kind == "number" for driver in rows.drivers], dtype=bool)
        # Sizes are compared by ratio. A new project's size is kept positive by this floor.
        self._floor = np.where(is_number & (known > 0).all(axis=0), known.min(axis=0) / 100, np.nan)
        self._values = self._scaled(rows.values)
        # Rows are in a random order, so each and the next make a random pair.
        first = np.arange(_PAIRS) % len(past.values)
        second = (first + 1 + np.arange(_PAIRS) // len(past.values)) % len(past.values)
        self._usual_gap = _mean(self._gaps(self._values[first], self._values[second]))
        self._weight = self._sensitivity(first, second)

    def _scaled(self, values: Floats) -> Floats:
        is_logged = np.isfinite(values) & ~np.isnan(self._floor)
        return np.log(np.fmax(values, self._floor), out=values.copy(), where=is_logged)

    def _gaps(self, left: Floats, right: Floats) -> Floats:
        """Rows x columns of distances. NaN where a value is unknown, or applies to only one."""
        with np.errstate(invalid="ignore"):
            gaps = np.where(left == right, 0.0, np.abs(left - right))
        gaps = np.where(np.isfinite(gaps), np.where(self._is_category, gaps > 0, gaps), np.nan)
        totals = np.zeros((len(self._past.columns), len(gaps)))
        np.add.at(totals, self._columns, gaps.T)
        return totals.T

    def _sensitivity(self, first: Integers, second: Integers) -> Floats:
        """How far estimates move, on average, when each column takes another project's value."""
        past = self._past
        own, other = past.filled(past.values[first]), past.filled(past.values[second])
        usual, moves = past.centres(own), np.zeros((len(own), len(past.columns)))
        for number, column in enumerate(past.columns):
            swapped = np.where(self._columns == number, other, own)
            applies = past.values[first, column.drivers[0]] != NOT_APPLICABLE
            moves[:, number] = np.where(applies, np.abs(past.centres(swapped) - usual), np.nan)
        return np.round(_mean(moves), 9)

    def search(self, project: Projects, count: int) -> Similar:
        """Return the `count` past projects nearest to one that has an estimate."""
        if count < 1:
            raise InputError(f"Ask for at least 1 similar project, not {count}.")
        past, history, model = self._past, self._past.history, self._past.model
        is_given = [np.isfinite(project.values[0, each.drivers]).all() for each in past.columns]
        if not (weight := self._weight * is_given).any():
            raise InputError(
                "None of this project's known drivers moves the estimate, so no past project is "
                "more like it than another."
            )
        gaps = self._gaps(self._values, self._scaled(project.values))
        usual = np.where(self._usual_gap > 0, self._usual_gap, 1.0)
        parts = weight * np.nan_to_num(gaps / usual, nan=1.0)
        distance = np.round(parts.sum(axis=1) / weight.sum(), 9)
        rows = np.argsort(distance, kind="stable")[:count]
        positions, actual = history.positions[rows], history.rows.target[rows]
        theirs = model.predict(history.table.take(positions)).estimate
        own = model.predict(project.table).estimate[0]
        by_ratio = bool(history.rows.target.min() >= 0 and not (theirs <= 0).any())
        adjusted = actual * own / theirs if by_ratio else actual + own - theirs
        return Similar(
            [history.labels[row] for row in rows],
            [int(history.table.row_positions[position]) + 1 for position in positions],
            np.maximum(1 - distance[rows], 0),
            actual,
            adjusted if history.rows.target.min() < 0 else np.maximum(adjusted, 0),
            [self._differences(project, row, parts[row]) for row in rows],
            by_ratio,
        )

    def _differences(self, project: Projects, row: int, parts: Floats) -> str:
        largest = np.argsort(-np.round(parts, 9), kind="stable")[:_MOST_DIFFERENCES]
        named = [self._past.columns[n] for n in largest if parts[n] > _LEAST_SHARE * parts.sum()]
        phrases = []
        for column in named:
            theirs = self._text(column, self._past.cell(column, row))
            typed = project.table.columns[project.driver_columns[column.drivers[0]]][0]
            own = self._text(column, self._past.entry(column, project.values[0], typed))
            phrases.append(f"{column.name} {theirs}, not {own}")
        return truncate("; ".join(phrases)) or "The same in every driver that matters"

    def _text(self, column: DriverColumn, entry: Cell) -> str:
        entry = readable(column, entry)
        return format_number(entry) if isinstance(entry, float) else truncate(cell_text(entry), 30)


def _mean(values: Floats) -> Floats:
    """The mean of each column's known values, or 0 if it has none."""
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
