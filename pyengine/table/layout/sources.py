"""One reader for lists, ranges, DataFrames and files."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Protocol

from pyengine.errors import InputError
from pyengine.table.cells.limits import refuse_too_many_cells
from pyengine.table.cells.sheets import Range, SheetData, parse_range
from pyengine.table.cells.table import Table, default_column_name
from pyengine.table.cells.values import quote
from pyengine.table.layout.file_source import FileSource, table_in_file
from pyengine.table.layout.headers import find_header, holds_number
from pyengine.table.layout.project_rows import only_projects
from pyengine.table.layout.sheet_tables import table_under


class DataFrame(Protocol):
    """What is used of pandas' DataFrame, so that pandas need not be installed."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def items(self) -> Any: ...


Source = Sequence[Sequence[Any]] | Range | DataFrame | str | PathLike[str] | FileSource | Table


def read_table(source: Source, target: str | None = None) -> Table:
    """With a target, finds the table that holds it and takes out rows that are not projects."""
    if target is None:
        return locate_table(source, ())
    table = locate_table(source, (target,), search=True)
    if not any(table.headings) and not table.matches(target):
        raise _no_header(table, target)
    return only_projects(table, table.index(target))


def locate_table(
    source: Source, wanted: Sequence[str], unwanted: str = "", search: bool = False
) -> Table:
    """The table that holds the wanted columns, with every row under its header.

    Of two sheets that hold them, one without the `unwanted` column is preferred. A file's header
    is always searched for; that of cells is their first row, unless `search` finds a better one.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, str | PathLike):
        source = FileSource(source)
    if isinstance(source, FileSource):
        return table_in_file(source, wanted, unwanted)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _from_frame(source)
    sheet = _from_rows(source if isinstance(source, Range) else Range(source))  # type: ignore[arg-type]
    return table_under(sheet, max(find_header(sheet, wanted), 0) if search else 0, search)


def _from_rows(cells: Range) -> SheetData:
    rows: Any = cells.rows.tolist() if hasattr(cells.rows, "tolist") else cells.rows
    if not isinstance(rows, list | tuple) or not all(isinstance(r, list | tuple) for r in rows):
        raise InputError(
            "A table must be a list of rows with the header first, a DataFrame or a file's path."
        )
    if not rows:
        raise InputError("The table is empty. It needs a header row and then a row per project.")
    area = parse_range(cells.address) if cells.address else None
    return (
        SheetData(area.sheet, rows, area.top, area.left, cells.formats)
        if area
        else SheetData("", rows)
    )


def _from_frame(frame: Any) -> Table:
    refuse_too_many_cells("The DataFrame", *frame.shape)
    headings, columns = [], []
    for name, series in frame.items():
        headings.append(name[-1] if isinstance(name, tuple) else name)
        narrow = str(series.dtype) in ("float16", "float32")
        cells = list(series.to_numpy()) if narrow else series.tolist()
        for row in series.isna().to_numpy().nonzero()[0].tolist():
            cells[row] = None
        columns.append(cells)
    # pandas calls a column without a name "Unnamed: 0".
    headings = ["" if str(name).startswith("Unnamed: ") else name for name in headings]
    return table_under(SheetData("", [headings, *zip(*columns, strict=True)]), 0)


def _no_header(table: Table, target: str) -> InputError:
    numeric = [i for i, column in enumerate(table.columns) if any(map(holds_number, column[:20]))]
    example = default_column_name(table.column_positions[numeric[-1]] if numeric else 0)
    return InputError(
        f"{table.sheet or 'The table'} seems to have no header row, so there is no column "
        f"{quote(target)}. Add a row of names, give its number with --header-row, or use "
        f'--header-row 0 and name the target by its letter, as in --target "{example}".'
    )
