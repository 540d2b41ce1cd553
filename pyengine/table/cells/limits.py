"""The largest inputs that are read. Each is set well above real use."""

from pyengine.errors import InputError

MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 12_000_000
MAX_BYTES = 600_000_000  # of a text file, or of a workbook once unpacked
HEADER_SEARCH_ROWS = 100


def refuse_too_many_cells(what: str, rows: int, columns: int) -> None:
    """Raise InputError if a table is past a limit on rows, columns or cells."""
    for count, limit, unit in (
        (rows - HEADER_SEARCH_ROWS, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{what} is past the limit of {limit:,} {unit}: it reaches row {rows:,} and "
                f"column {columns:,}. Delete stray cells, or keep only the part that you need."
            )


def refuse_too_many_bytes(what: str, size: int) -> None:
    """Raise InputError if a file is past the size limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"{what} holds {size / 1e6:,.0f} MB of data, past the limit of {MAX_BYTES / 1e6:,.0f} "
            "MB. Save a copy with only the rows and columns that you need."
        )
