"""One project, repeated with one of its inputs at each of several values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pyengine.errors import InputError
from pyengine.table import Cell, Table, is_blank, name_key


def only_row(projects: Table) -> Table:
    """Return a table's one row that is not blank, or raise InputError."""
    rows = zip(*projects.columns, strict=True)
    filled = np.flatnonzero([not all(map(is_blank, row)) for row in rows])
    if len(filled) != 1:
        raise InputError(f"Give exactly one project under the header, not {len(filled)}.")
    return projects.take(filled)


def variants(project: Table, name: str, values: Sequence[Cell]) -> Table:
    """Return a one-row table repeated, with each of `values` in the named column, placed last."""
    kept = [index for index, own in enumerate(project.names) if name_key(own) != name_key(name)]
    names, tried = (*(project.names[i] for i in kept), name), max(project.column_positions) + 1
    repeated = project.take(np.zeros(len(values), dtype=int))
    return replace(
        repeated.with_columns([*(repeated.columns[index] for index in kept), list(values)]),
        names=names,
        headings=names,
        column_positions=[*(project.column_positions[index] for index in kept), tried],
        cell_formats=(),
        # The values are not the project's, so no note may blame its cell.
        cell_name=lambda at: "The value tried" if at == tried else project.address_at(0, at),
    )
