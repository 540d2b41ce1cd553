"""A history once it has been read."""

from dataclasses import dataclass

from pyengine.core import Integers, Rows
from pyengine.table.cells.table import Finding, Table
from pyengine.table.schema.history_columns import FittedColumn
from pyengine.table.schema.schema import Schema


@dataclass(frozen=True, eq=False)
class ParsedHistory:
    """The fields of a `History`, apart from it so that the checks need not import it."""

    table: Table
    schema: Schema
    rows: Rows
    positions: Integers  # for each of `rows`, its index in `table`
    left_out: tuple[Finding, ...]
    fitted_columns: tuple[FittedColumn, ...]  # for each column of `table`
