"""The rows of a history that can be fitted: not excluded, with a target and a weight."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.errors import InputError
from pyengine.table.cells.column_scan import BLANK, ERROR, NUMBER, TEXT
from pyengine.table.cells.refusals import CellsError, Problem
from pyengine.table.cells.table import Finding, Table
from pyengine.table.cells.values import Cell, cell_text, is_blank, quote
from pyengine.table.schema.column_cells import ColumnCells
from pyengine.table.schema.quantities import Quantities, read_numbers

_NOT_EXCLUDED = ("no", "n", "none")


@dataclass(frozen=True)
class UsableRows:
    """The rows to fit, with their targets and weights, and why each other row is left out."""

    positions: Integers  # in the table
    target: Floats
    weight: Floats
    left_out: tuple[Finding, ...]
    warnings: tuple[Finding, ...]  # about the target
    problems: list[Problem]  # targets to refuse, together with any drivers


def usable_rows(table: Table, roles: list[str]) -> UsableRows:
    """Select the rows to fit, given each column's role. Raise InputError if there are none."""
    reasons = dict(_exclusions(table, roles))
    rows = np.delete(np.arange(len(table)), list(reasons))
    cells = ColumnCells.of(table, roles.index("target"), rows)
    read = read_numbers(cells)
    unread = _unread_amounts(cells, read)
    problems = cells.errors() + cells.problems(unread, _describe_unread)
    if problems and not np.isfinite(read.values).any():
        raise CellsError(problems)
    # These rows stay only so that their drivers are checked too.
    read.values[unread] = read.values[cells.scan.row_states == ERROR] = 1.0
    known = np.isfinite(read.values)
    reasons |= {row: _without_target(cells, row) for row in rows[~known].tolist()}
    rows, target = rows[known], read.values[known]
    weight = np.ones(len(rows))
    if "weight" in roles:
        weight = _weights(ColumnCells.of(table, roles.index("weight"), rows))
        for row in rows[weight == 0].tolist():
            where = table.address(row, roles.index("weight"))
            reasons[row] = Finding(where, "Its weight is 0.", role="weight")
    left_out = tuple(reasons[row] for row in sorted(reasons))
    if not weight.any():
        why = f"{left_out[0].where}: {left_out[0].what}" if left_out else "It has only a header."
        raise InputError(f'The history has no usable row with a number under "{cells.name}". {why}')
    used = weight > 0
    return UsableRows(rows[used], target[used], weight[used], left_out, read.warnings, problems)


def _exclusions(table: Table, roles: list[str]) -> Iterator[tuple[int, Finding]]:
    for column in [index for index, role in enumerate(roles) if role == "exclude"]:
        ColumnCells.of(table, column).refuse_errors()
        scan = table.scan(column)
        numbers = scan.numbers(table.decimal)
        marks = [index for index in scan.present(NUMBER) if numbers[index]]
        marks += [index for index in scan.present(TEXT) if scan.key(index) not in _NOT_EXCLUDED]
        for row in scan.rows_holding(marks).tolist():
            reason = cell_text(table.columns[column][row])
            yield row, Finding(table.address(row, column), f"Excluded: {reason}", role="exclude")


def _unread_amounts(cells: ColumnCells, read: Quantities) -> Integers:
    """Return the rows whose target has digits but was not read, such as 1,03 Mio. or >500.

    Often only the largest costs are written so, and leaving them out would bias every estimate.
    """
    scan, table = cells.scan, cells.table
    texts = (index for index in read.unparsed if not cells.is_code(index))
    rows = scan.rows_holding([i for i in texts if any(map(str.isdigit, str(scan.cells[i])))])
    if len(table.names) == 1:
        return rows
    # A cell alone in its row is a footnote.
    states = (table.scan(i).row_states[cells.rows[rows]] for i in range(len(table.names)))
    return rows[sum(state != BLANK for state in states) > 1]


def _describe_unread(cell: Cell) -> str:
    return (
        f"holds {quote(cell)}, which is not a number in the unit of the other rows. Write it in "
        "full, or clear it to leave the row out."
    )


def _without_target(cells: ColumnCells, row: int) -> Finding:
    table, column = cells.table, cells.column
    cell = table.columns[column][row]
    if is_blank(cell):
        held = "is blank"
    elif cells.is_code(table.scan(column).codes[row]):
        held = f"holds {quote(cell)}, which looks like a code for unknown"
    else:
        held = f"holds {quote(cell)}, not a number"
    return Finding(table.address(row, column), f"{cells.name} {held}.", role="target")


def _weights(cells: ColumnCells) -> Floats:
    cells.refuse_errors()
    read = read_numbers(cells)
    negative = cells.scan.codes[np.isfinite(read.values) & (read.values < 0)].tolist()
    if wrong := read.unparsed + negative:
        raise InputError(
            f"{cells.holding(wrong)}. A weight must be a number, 0 or more; a blank counts as 1."
        )
    return np.where(np.isfinite(read.values), read.values, 1.0)
