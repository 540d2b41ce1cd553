"""Answers the extension's calls until Calc closes the pipe. See `component` for their form."""

import os
import pickle
import sys
from typing import Any

from addin.calling.arguments import ZERO_OR_BLANK
from addin.calling.registry import build_id
from addin.hosts import REINSTALL, jobs, serving
from pyengine.table import Cell, CellError

PICKLE_PROTOCOL = 4
STALE = f"The extension is from another version. {REINSTALL}"


def _answer(name: str, arguments: list[Any], dates_shifted: bool) -> list[list[Cell]]:
    values = [_from_calc(value, errors) for value, _, errors in arguments]
    return serving.answer(name, values, [address for _, address, _ in arguments], dates_shifted)


def _from_calc(value: Any, errors: list[tuple[int, int, str]]) -> Any:
    if not errors:
        return ZERO_OR_BLANK if value == 0 else value
    rows = [list(row) for row in value]
    for top, left, code in errors:
        rows[top][left] = CellError(code)
    return rows


def _to_calc(cell: Cell) -> Any:
    return {"error": cell.code} if isinstance(cell, CellError) else cell


def main(extension_build: str) -> None:
    """Serve requests from standard input. An outdated extension gets only errors."""
    requests, replies = os.fdopen(os.dup(0), "rb"), sys.stdout.buffer
    sys.stdout = sys.stderr  # a library's print must not reach the pipe
    # On Windows, loading a DLL can wait for a pending read of standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    is_current = extension_build == build_id()
    jobs.sweep()
    serving.preload()
    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        rows = _answer(*request) if is_current else serving.refusal(request[0], "#N/A", STALE)
        pickle.dump([list(map(_to_calc, row)) for row in rows], replies, PICKLE_PROTOCOL)
        replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
