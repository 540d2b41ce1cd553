"""Answers the extension's calls until Calc closes the pipe. See `component` for their form."""

import pickle
import sys
from typing import Any

from addin.calling.arguments import ZERO_OR_BLANK
from addin.calling.dispatch import call
from addin.calling.registry import build_id
from pyengine.table import Cell, CellError

PICKLE_PROTOCOL = 4
STALE = 'The extension is from another version. Close LibreOffice and run "costgrove install".'


def _answer(name: str, arguments: list[Any]) -> list[list[Any]]:
    values = [_from_calc(value, errors) for value, _, errors in arguments]
    rows = call(name, *values, addresses=[address for _, address, _ in arguments])
    return [list(map(_to_calc, row)) for row in rows]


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
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a library's print must not reach the pipe
    is_current = extension_build == build_id()
    while True:
        try:
            name, arguments = pickle.load(requests)
        except EOFError:
            return
        stale = [[STALE if name == "COST_WHY" else {"error": "#N/A"}]]
        pickle.dump(_answer(name, arguments) if is_current else stale, replies, PICKLE_PROTOCOL)
        replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
