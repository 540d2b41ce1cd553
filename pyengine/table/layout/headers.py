"""Finds a sheet's header, under any titles and group names."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from pyengine.table.cells.dates import parse_date
from pyengine.table.cells.limits import HEADER_SEARCH_ROWS
from pyengine.table.cells.numbers import BOOLEAN, PERCENT, parse_number
from pyengine.table.cells.sheets import SheetData
from pyengine.table.cells.table import name_key
from pyengine.table.cells.values import (
    Cell,
    cell_text,
    is_blank,
    is_missing_marker,
    match_key,
    to_cells,
)

NO_HEADER = -1
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%#]|.{0,3}[$€£¥].{0,4}|[km]? ?(usd|eur|gbp)|units?|[kcm]?m[23²³]?|k?g|t|lbs?"
    r"|(sq )?ft|h|hrs?|hours|days|weeks|months|years|[km]wh?|k?s?loc|each|ea|count|date|text|pcs"
    r"|ftes?|people|y/n|yes/no",
    re.IGNORECASE,
)
_LONGEST_UNIT = 16


def holds_number(cell: Cell) -> bool:
    """Return whether a cell is a number, or text that is one without a unit of measure."""
    if isinstance(cell, str):
        written = parse_number(cell)
        return written is not None and written.unit in ("", PERCENT, BOOLEAN)
    return isinstance(cell, float | int) and cell == cell


def is_word(cell: Cell) -> bool:
    """Return whether a cell is text that is not a number."""
    return isinstance(cell, str) and not is_blank(cell) and not holds_number(cell)


def _count_words(row: Sequence[Cell]) -> int:
    return sum(map(is_word, row))


def count_filled(row: Sequence[Cell]) -> int:
    """Return how many cells are not blank."""
    return len(row) - sum(map(is_blank, row))


def find_header(sheet: SheetData, wanted: Sequence[str]) -> int:
    """Return the row with most of the wanted names, else the first full row of words, else -1."""
    rows = [to_cells(row) for row in sheet.rows[:HEADER_SEARCH_ROWS]]
    # "Price (Bidder 2)" is found by its heading, "Price".
    keys = {name_key(part) for name in wanted for part in (name, name.partition(" (")[0])} - {""}
    header = _row_naming(rows, keys)
    if header == NO_HEADER:
        header = _first_full_row(rows)
    while 0 <= header < len(rows) - 2 and _continues_header(rows[header], rows[header + 1], keys):
        header += 1
    return header


def _row_naming(rows: Sequence[Sequence[Cell]], keys: set[str]) -> int:
    if any(map(parse_number, keys)):  # a column may be named 2024
        rows = [list(map(cell_text, row)) for row in rows]
    hits = [len(keys.intersection([name_key(c) for c in row if type(c) is str])) for row in rows]
    if not (most := max(hits, default=0)):
        return NO_HEADER
    best = [index for index, count in enumerate(hits) if count == most]
    # A title above may hold the name too, and so may a row of data below.
    best = [index for index in best if count_filled(rows[index]) > 1] or best
    best = [index for index in best if index == best[0] or not any(map(holds_number, rows[index]))]
    return max(best, key=lambda index: _count_words(rows[index]))


def _first_full_row(rows: Sequence[Sequence[Cell]]) -> int:
    filled = list(map(count_filled, rows))
    for index, count in enumerate(filled):
        if count > 0.6 * max(filled):
            return index if _count_words(rows[index]) >= 0.7 * count else NO_HEADER
    return NO_HEADER


def _continues_header(upper: Sequence[Cell], lower: Sequence[Cell], keys: set[str]) -> bool:
    """Whether `lower` names the columns that `upper` only groups."""
    if any(map(holds_number, lower)) or _count_words(lower) < 2 or _is_units_row(lower):
        return False
    pairs = list(zip_longest(upper, lower))
    grouped = [is_blank(above) and not is_blank(below) for above, below in pairs] + [False]
    wanted = [index for index, (above, _) in enumerate(pairs) if name_key(cell_text(above)) in keys]
    spans = (grouped[i + 1] or is_blank(pairs[i][1]) or pairs[i][0] == pairs[i][1] for i in wanted)
    return any(grouped[1:]) and (not wanted or any(spans))


def _is_units_row(row: Sequence[Cell]) -> bool:
    filled = [cell_text(cell) for cell in row if not is_blank(cell)]
    return any(text != "-" for text in filled) and all(map(_UNIT.fullmatch, filled))


def kind_of(cell: Cell) -> str:
    """Return "date", "number" or "word", or "" for a blank or missing value."""
    if not isinstance(cell, str):
        return "number" if holds_number(cell) else ""
    if is_missing_marker(match_key(cell)):
        return ""
    return "date" if parse_date(cell) else "number" if parse_number(cell) else "word"


def gives_units(rows: Sequence[Sequence[Cell]]) -> bool:
    """Return whether the first row is a row of units.

    It needs one known unit above a column of numbers, so that ratings such as M and H are not taken
    for units. Any other short word above numbers then counts as a unit too.
    """
    if any(map(holds_number, rows[0])):
        return False
    has_known_unit = False
    for cell, *below in zip_longest(*map(to_cells, rows)):
        if kind := kind_of(cell):
            is_known = bool(_UNIT.fullmatch(text := cell_text(cell)))
            is_measure = not {"number", "date"}.isdisjoint(map(kind_of, below))
            if not (is_known or (is_measure and kind == "word" and len(text) <= _LONGEST_UNIT)):
                return False
            has_known_unit |= is_known and is_measure
    return has_known_unit
