"""One project, repeated with one of its inputs at each of several values."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from pyengine.errors import InputError
from pyengine.table import Cell, Table
from pyengine.table.cells import is_blank
from pyengine.table.table import name_key


@dataclass(frozen=True, eq=False)
class _Variants(Table):
    """The values in the last column are not the project's, so no note may blame its cell."""

    project: Table = field(kw_only=True)  # without that column

    def address(self, row: int, column: int) -> str:
        is_own = column < len(self.project.names)
        return self.project.address(0, column) if is_own else "The value tried"


def only_row(projects: Table) -> Table:
    rows = zip(*projects.columns, strict=True)
    filled = np.flatnonzero([not all(map(is_blank, row)) for row in rows])
    if len(filled) != 1:
        raise InputError(f"Give exactly one project under the header, not {len(filled)}.")
    return projects.take(filled)


def variants(project: Table, name: str, values: Sequence[Cell]) -> Table:
    """Given a table of one row, which need not have the named column. That column comes last."""
    kept = [index for index, own in enumerate(project.names) if name_key(own) != name_key(name)]
    others = replace(
        project.with_columns([project.columns[index] for index in kept]),
        names=tuple(project.names[index] for index in kept),
        column_positions=[project.column_positions[index] for index in kept],
    )
    repeated = others.take(np.zeros(len(values), dtype=int))
    whole = replace(
        repeated.with_columns([*repeated.columns, list(values)]),
        names=(*others.names, name),
        headings=(*others.names, name),
        column_positions=[*others.column_positions, max(project.column_positions) + 1],
        cell_formats=(),
    )
    return _Variants(**{f.name: getattr(whole, f.name) for f in fields(Table)}, project=others)
