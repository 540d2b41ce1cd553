"""Turns any source of a table into a `Table`: rows, dicts, pandas objects, ranges and files."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice, repeat
from os import PathLike
from typing import Any, Protocol

import numpy as np

from pyengine.errors import InputError, argument
from pyengine.table.cells.limits import HEADER_SEARCH_ROWS, refuse_too_many_cells
from pyengine.table.cells.sheets import Range, SheetData, parse_range
from pyengine.table.cells.table import Table, default_column_name, file_option, name_key
from pyengine.table.cells.values import cell_text, join_names, quote
from pyengine.table.layout.file_source import FileSource, table_in_file
from pyengine.table.layout.headers import find_header, holds_number
from pyengine.table.layout.project_rows import only_projects
from pyengine.table.layout.sheet_tables import table_under


class PandasObject(Protocol):
    """A pandas DataFrame or Series, described so that pandas need not be installed."""

    @property
    def iloc(self) -> Any: ...


_ROW = (list, tuple)
_EMPTY = "The table is empty. It needs a header row and then a row per project."
_InMemory = Sequence[Sequence[Any] | Mapping[str, Any]] | Mapping[str, Any] | PandasObject
Source = _InMemory | Range | str | PathLike[str] | FileSource | Table


def read_table(source: Source, target: str | None = None) -> Table:
    """Read a source as a `Table`.

    `source` is a file's path, a `FileSource`, a `Range`, a list of rows with the header first, a
    list of dicts, a dict of columns or of single values, a DataFrame, or a Series (one row).

    With a `target`, the header that holds it is searched for, and rows that are not projects, such
    as totals, are removed.
    """
    if target is None:
        return locate_table(source, ())
    table = locate_table(source, (target,), search=True)
    _refuse_sideways(table, target)
    if not any(table.headings) and not table.matches(target):
        raise _no_header(table, target)
    return only_projects(table, table.index(target))


def locate_table(
    source: Source, wanted: Sequence[str], unwanted: str = "", search: bool = False
) -> Table:
    """Return the table that holds the `wanted` columns, keeping every row under its header.

    Of two sheets that hold them, one without the `unwanted` column is preferred. A file's header is
    always searched for. In a list of rows it is the first row, unless `search` is true.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, str | PathLike):
        source = FileSource(source)
    if isinstance(source, FileSource):
        return table_in_file(source, wanted, unwanted)
    if (columns := _named_columns(source)) is not None:
        return _from_columns(columns)
    sheet = _from_rows(source if isinstance(source, Range) else Range(source))  # type: ignore[arg-type]
    return table_under(sheet, max(find_header(sheet, wanted), 0) if search else 0, search)


def _from_rows(cells: Range) -> SheetData:
    rows: Any = cells.rows.tolist() if hasattr(cells.rows, "tolist") else cells.rows
    if not isinstance(rows, _ROW) or not all(map(isinstance, rows, repeat(_ROW))):
        raise InputError(
            "A table must be a list of rows with the header first, a list of dicts, a dict, a "
            "DataFrame, a Series or a file's path."
        )
    if not rows:
        raise InputError(_EMPTY)
    area = parse_range(cells.address) if cells.address else None
    if not area:
        return SheetData("", rows)
    return SheetData(area.sheet, rows, area.top, area.left, cells.formats)


def _named_columns(source: Any) -> list[tuple[Any, Any]] | None:
    """Return the (name, values) pairs of a DataFrame, Series, dict or list of dicts."""
    if hasattr(source, "iloc"):
        frame = source.to_frame().T if source.ndim == 1 else source
        refuse_too_many_cells("The DataFrame", *frame.shape)
        return list(frame.items())
    if isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        names = dict.fromkeys(name for record in source for name in record)
        return [(name, [record.get(name) for record in source]) for name in names]
    if not isinstance(source, Mapping):
        return None
    if len({tuple(each.index) for each in source.values() if hasattr(each, "iloc")}) > 1:
        raise InputError("The dict's Series have different indexes. Join them in a DataFrame.")
    return list(source.items())


def _from_columns(named: list[tuple[Any, Any]]) -> Table:
    """Make a table of named columns. A single value is repeated in every row."""
    if not named:
        raise InputError(_EMPTY)
    names = [name[-1] if isinstance(name, tuple) else name for name, _ in named]
    columns = [_column_cells(name, values) for name, values in named]
    lengths = {len(cells): names[i] for i, cells in enumerate(columns) if type(cells) is list}
    if len(lengths) > 1:
        found = join_names([f'"{name}" has {length}' for length, name in lengths.items()])
        raise InputError(f"Every column needs the same number of values, but {found}.")
    columns = [c if type(c) is list else [c] * max(lengths, default=1) for c in columns]
    # pandas calls a column without a name "Unnamed: 0".
    header = ["" if str(name).startswith("Unnamed: ") else name for name in names]
    return table_under(SheetData("", [header, *zip(*columns, strict=True)]), 0)


def _column_cells(name: object, values: Any) -> Any:
    """Return a column's values as a list, or a single value as it is."""
    if isinstance(values, Mapping | Set) or getattr(values, "ndim", 1) > 1:
        raise InputError(f'"{name}" must be one value, or a list with a value for each row.')
    if hasattr(values, "iloc"):
        narrow = str(values.dtype) in ("float16", "float32")
        cells = list(values.to_numpy()) if narrow else values.tolist()
        return [None if na else cell for cell, na in zip(cells, values.isna(), strict=True)]
    if getattr(values, "ndim", 1) == 0:
        return values[()] if isinstance(values, np.ndarray) else values
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else values


def _refuse_sideways(table: Table, target: str) -> None:
    """Refuse a table in which the target names a row of numbers, and not a column."""
    if found := table.matches(target):
        is_row = not any(map(holds_number, table.columns[found[0]]))
        rows: list[Sequence[Any]] = [table.headings] if is_row else []
    else:
        rows = list(islice(zip(*table.columns, strict=True), HEADER_SEARCH_ROWS))
    for row in rows:
        is_named = name_key(target) in (name_key(cell_text(cell)) for cell in row[:3])
        if is_named and sum(map(holds_number, row)) >= max(3, len(row) / 2):
            raise InputError(
                f"{table.sheet or 'The table'} has {quote(target)} along a row, so it seems to "
                "have a column for each project. Projects must be rows: copy the table, and use "
                "Paste Special with Transpose."
            )


def _no_header(table: Table, target: str) -> InputError:
    message = (
        f"{table.sheet or 'The table'} seems to have no header row, so there is no column "
        f"{quote(target)}. Add a row of names."
    )
    if not table.is_file:
        return InputError(message)
    numeric = [i for i, column in enumerate(table.columns) if any(map(holds_number, column[:20]))]
    example = default_column_name(table.column_positions[numeric[-1]] if numeric else 0)
    return InputError(
        f"{message} Or give the header's row number, or use {file_option('header_row', 0)} and "
        f"name the target by its letter, as in {argument('target', example)}."
    )
