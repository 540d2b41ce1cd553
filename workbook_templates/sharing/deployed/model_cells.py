"""Stores a saved model in a column of cells, as base64: numbers in cells would lose precision."""

import base64
from collections.abc import Sequence

from pyengine import InputError, Model
from pyengine.storage import damaged
from pyengine.table import Cell, is_blank

HEADING = "Costgrove model"
LINE_LENGTH = 4_000
# Every formula that uses the model hands all of it to Python.
MOST_LINES = 2_000


def to_lines(data: bytes) -> list[str]:
    """Encode a saved model as lines of text, one for each cell under HEADING."""
    text = base64.b64encode(data).decode()
    return [text[start : start + LINE_LENGTH] for start in range(0, len(text), LINE_LENGTH)]


def is_model_range(rows: Sequence[Sequence[Cell]]) -> bool:
    """Return whether these cells start with a deployed model's heading."""
    return bool(rows) and rows[0][0] == HEADING and all(map(is_blank, rows[0][1:]))


def from_cells(rows: Sequence[Sequence[Cell]], address: str) -> Model:
    """Load a model from its cells, heading included. `address` is for error messages."""
    source = f"The deployed model{address and f' at {address}'}"
    lines = [str(cell) for row in rows[1:] for cell in row if not is_blank(cell)]
    if sum(map(len, lines)) > MOST_LINES * LINE_LENGTH:
        raise InputError(
            f"{source} is larger than a sheet may hold. Select only the model's cells."
        )
    try:
        data = base64.b64decode("".join(lines))
    except ValueError as error:
        raise damaged(source) from error
    # b64decode ignores stray characters, so encode again and compare.
    if not is_model_range(rows) or "".join(to_lines(data)) != "".join(lines):
        raise damaged(source)
    return Model.from_bytes(data, source)
