"""Rows of a text file with a field too many or too few, which moves the values after it."""

from collections import Counter
from collections.abc import Sequence

from pyengine.errors import InputError
from pyengine.table.cells.sheets import SheetData
from pyengine.table.cells.values import Cell, quote
from pyengine.table.layout.headers import count_filled, kind_of
from pyengine.table.layout.summary_rows import is_total_label

_SAMPLE_ROWS = 100
_MAX_SHORT = 0.1  # if more rows than this are short, the exporter omits trailing blanks
_NEARLY_ALL = 0.9


def refuse_overflow(sheet: SheetData, start: int, width: int) -> None:
    """Refuse a row with too many fields, as when a value holds an unquoted separator."""
    lengths = Counter(len(row) for row in sheet.rows[start:] if row)
    always_padded = 2 * sum(n for length, n in lengths.items() if length > width) > lengths.total()
    for index, row in enumerate(sheet.rows[start:], sheet.top + start):
        # What is pushed past the header may be a blank last value.
        if len(row) > width and count_filled(row[width if always_padded else width - 1 :]):
            raise InputError(
                f"Row {index + 1} of {sheet.name} has {len(row)} fields but the header has "
                f'{width}. Put quotation marks round any value that holds "{sheet.separator}", '
                "or give every column a name."
            )


def refuse_shortfall(sheet: SheetData, start: int, header: Sequence[Cell]) -> None:
    """Refuse a short row whose values fit their columns only if an earlier field is missing."""
    width, body = len(header), sheet.rows[start:]
    short = [n for n, row in enumerate(body) if width / 2 < len(row) < width]
    if not 0 < len(short) <= max(2, _MAX_SHORT * len(body)):
        return
    full = [row for row in body if len(row) >= width][:_SAMPLE_ROWS]
    kinds = list(map(_usual_kind, zip(*full, strict=False)))
    for index in short:
        row = body[index]
        own, gap = list(map(kind_of, row)), [""] * (width - len(row))
        if not (wrong := _out_of_place(own, kinds)) or any(map(is_total_label, row)):
            continue
        if any(not _out_of_place(own[:at] + gap + own[at:], kinds) for at in range(wrong[0] + 1)):
            raise InputError(
                f"Row {sheet.top + start + index + 1} of {sheet.name} has {len(row)} fields but "
                f"the header has {width}, which puts {quote(row[wrong[0]])} under "
                f'{quote(header[wrong[0]])}. Add a "{sheet.separator}" where a value is missing.'
            )


def _usual_kind(cells: Sequence[Cell]) -> str:
    kinds = Counter(filter(None, map(kind_of, cells)))
    return next((kind for kind, n in kinds.items() if n >= _NEARLY_ALL * kinds.total()), "")


def _out_of_place(own: list[str], usual: list[str]) -> list[int]:
    pairs = enumerate(zip(own, usual, strict=False))
    return [index for index, (kind, wanted) in pairs if kind and wanted and kind != wanted]
