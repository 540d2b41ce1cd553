"""The largest inputs that are read. Each is set well above real use."""

from pyengine.errors import InputError

MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 12_000_000
MAX_BYTES = 600_000_000  # of a text file, or of a workbook once unpacked
MAX_LINE_BYTES = 4_000_000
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


def refuse_long_lines(what: str, content: bytes) -> None:
    """Raise InputError if a text file has a huge line, which is slow to decode and to split."""
    start = 0
    while len(content) > (end := start + MAX_LINE_BYTES):
        start = max(content.rfind(mark, start, end + 1) for mark in (b"\n", b"\r")) + 1
        if not start:
            raise InputError(
                f"{what} has a line past the limit of {MAX_LINE_BYTES / 1e6:,.0f} MB. Save it "
                "again as CSV, with a line for each project."
            )
