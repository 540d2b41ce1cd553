"""Reads a risk workbook's settings and tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyengine import InputError
from pyengine.table import (
    Cell,
    Range,
    Workbook,
    cell_address,
    cell_text,
    describe_error,
    error_in,
    is_blank,
    is_date_format,
    match_key,
)
from workbook_templates.risk.layout import FORMAT_VERSION, SETTINGS, VERSION_NAME, RiskSheet


@contextmanager
def blaming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as refusal:
        raise InputError(f"{place}: {refusal}") from refusal


def refuse_newer_format(book: Workbook, file_name: str) -> None:
    place, version = _named_cell(book, VERSION_NAME)
    if not isinstance(version, int | float) or version > FORMAT_VERSION:
        raise InputError(
            f"{file_name} has risk workbook format {cell_text(version) or '(blank)'} at {place}, and "
            f"this Costgrove reads formats up to {FORMAT_VERSION}. Upgrade Costgrove, or restore "
            "that cell if it was edited."
        )


def read_settings(book: Workbook) -> tuple[dict[str, Any], dict[str, str]]:
    """Each setting's value, and its cell's address, by label."""
    values, places = {}, {}
    for setting in SETTINGS:
        places[setting.label], cell = _named_cell(book, setting.name)
        with blaming(f"{places[setting.label]} ({setting.label})"):
            values[setting.label] = setting.default if is_blank(cell) else setting.read(cell)
    return values, places


def _named_cell(book: Workbook, name: str) -> tuple[str, Cell]:
    area = book.area(name)
    if area is None or area.sheet not in book.sheets:
        raise InputError(
            f'The cell named "{name}" has been deleted from Start. Undo that, or copy your tables '
            "into a fresh workbook from costgrove new-risk."
        )
    place, cell = cell_address(area.sheet, area.top, area.left), book.range(name).rows[0][0]
    if error := error_in(cell):
        raise InputError(f"{place} {describe_error(error)}")
    shown_as = book.sheets[area.sheet].formats.get((area.top, area.left), "")
    if isinstance(cell, int | float) and is_date_format(shown_as):
        raise InputError(
            f"{place} is a date. Format the cell as General and enter a number: a deadline is the "
            "time from the start, such as 18 for 18 months."
        )
    return place, cell


def read_form(book: Workbook, form: RiskSheet) -> Range:
    """From its header to the end of the sheet, so that nothing typed on it is missed."""
    # A sheet that was only renamed would otherwise drop its risks from the budget unseen.
    sheet = next(
        (each for each in book.sheets.values() if match_key(each.name) == match_key(form.sheet)),
        None,
    )
    if sheet is None:
        raise InputError(f"The workbook needs its sheet {form.sheet}, even if it is left empty.")
    first = next(iter(form.columns))
    top = next(
        (top for top, row in enumerate(sheet.rows) if match_key(first) in map(match_key, row)), None
    )
    if top is None:
        raise InputError(f"{sheet.name} has no header row with the column {first}. Put it back.")
    for area in sheet.merged:
        if top < area.top < area.bottom:
            raise InputError(f"{area} is merged, so only its first row has the value. Unmerge it.")
    return Range(sheet.rows[top:], cell_address(sheet.name, top, 0), sheet.formats)
