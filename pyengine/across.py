"""One project at every level of a category, cheapest first: a shipment from each site, say."""

from dataclasses import dataclass, replace

import numpy as np

from pyengine.errors import InputError
from pyengine.estimates import Estimates
from pyengine.model import Model
from pyengine.options import DEFAULT_CONFIDENCE
from pyengine.table import Cell, Column, Schema, Source, Table
from pyengine.table.cells import is_blank, listing
from pyengine.table.table import name_key


@dataclass(frozen=True)
class Ranking:
    category: str
    levels: list[str]
    estimates: Estimates  # in the order of `levels`

    def cells(self) -> list[list[Cell]]:
        names = [self.category, *self.levels]
        return [[name, *row] for name, row in zip(names, self.estimates.cells(), strict=True)]


def across(
    model: Model, project: Source, category: str, confidence: object = DEFAULT_CONFIDENCE
) -> Ranking:
    """`project` is a table of one project. Its own value of the category, if any, is not used."""
    variants = at_every_level(model.schema, project, category)
    return lowest_first(variants, model.predict(variants, confidence))


def lowest_first(variants: Table, found: Estimates) -> Ranking:
    order = np.argsort(found.estimate, kind="stable")
    notes = [found.notes[index] for index in order]
    figures = found.estimate[order], found.low[order], found.high[order]
    levels = [str(variants.columns[-1][index]) for index in order]
    return Ranking(variants.names[-1], levels, Estimates(*figures, notes, found.blank))


def _category(schema: Schema, name: str) -> Column:
    choices = {name_key(column.name): column for column in schema.columns if column.levels}
    if name_key(name) not in choices:
        known = listing([column.name for column in choices.values()], 12)
        raise InputError(
            f'"{name}" is not a category among the drivers ({known or "there are none"}). Choose '
            "one of those, or give it the role driver and the type category in the Columns table."
        )
    return choices[name_key(name)]


def at_every_level(schema: Schema, project: Source, name: str) -> Table:
    """The one project repeated, with each level of the named category in the last column."""
    category, table = _category(schema, name), schema.locate_projects(project)
    rows = zip(*table.columns, strict=True)
    filled = [index for index, row in enumerate(rows) if not all(map(is_blank, row))]
    if len(filled) != 1:
        raise InputError(f"Give exactly one project under the header, not {len(filled)}.")
    kept = [i for i, name in enumerate(table.names) if name_key(name) != name_key(category.name)]
    count = len(category.levels)
    names = (*(table.names[index] for index in kept), category.name)
    repeated = [[table.columns[index][filled[0]]] * count for index in kept]
    return replace(
        table.with_columns([*repeated, category.levels]),
        names=names,
        headings=names,
        row_positions=[table.row_positions[filled[0]]] * count,
        column_positions=[*(table.column_positions[index] for index in kept), len(table.names)],
        cell_formats=(),
    )
