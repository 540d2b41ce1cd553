"""One project at every level of a category, cheapest first: a shipment from each site, say."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE
from pyengine.errors import InputError
from pyengine.model import Model
from pyengine.prediction import Estimates, only_row, variants
from pyengine.table import Cell, Column, Schema, Source, Table, join_names, name_key


@dataclass(frozen=True)
class Ranking:
    """One project's estimate at each level of a category, lowest first."""

    category: str
    levels: list[str]
    estimates: Estimates  # in the order of `levels`

    def cells(self) -> list[list[Cell]]:
        """Return the ranking as rows under a header."""
        names = [self.category, *self.levels]
        return [[name, *row] for name, row in zip(names, self.estimates.cells(), strict=True)]


def across(
    model: Model, project: Source, category: str, confidence: object = DEFAULT_CONFIDENCE
) -> Ranking:
    """Estimate one project at every level of a category, and return the levels lowest first.

    `project` is a table of one project. Its own value of the category, if any, is not used.
    """
    tried = at_every_level(model.schema, project, category)
    return lowest_first(tried, model.predict(tried, confidence))


def lowest_first(tried: Table, found: Estimates) -> Ranking:
    """Rank the rows that `at_every_level` made by their estimates."""
    order = np.argsort(found.estimate, kind="stable")
    notes = [found.notes[index] for index in order]
    figures = found.estimate[order], found.low[order], found.high[order]
    levels = [str(tried.columns[-1][index]) for index in order]
    return Ranking(tried.names[-1], levels, Estimates(*figures, notes, found.blank))


def _category(schema: Schema, name: str) -> Column:
    choices = {name_key(column.name): column for column in schema.columns if column.levels}
    if name_key(name) not in choices:
        known = join_names([column.name for column in choices.values()], 12)
        raise InputError(
            f'"{name}" is not a category among the drivers ({known or "there are none"}). Choose '
            "one of those, or give it the role driver and the type category in the Columns table."
        )
    return choices[name_key(name)]


def at_every_level(schema: Schema, project: Source, name: str) -> Table:
    """Return the project once for each level of the named category, which is the last column."""
    category = _category(schema, name)
    return variants(only_row(schema.locate_projects(project)), category.name, category.levels)
