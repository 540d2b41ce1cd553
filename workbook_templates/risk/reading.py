"""Reads a risk workbook's settings and tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyengine import InputError
from pyengine.risk import LAYOUTS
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
from workbook_templates.risk.layout import RiskSheet
from workbook_templates.risk.settings import FORMAT_VERSION, SETTINGS, VERSION_NAME


@contextmanager
def prefix_errors(address: str) -> Iterator[None]:
    """Put a cell's address at the start of any InputError raised in this block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{address}: {error}") from error


def read_format(book: Workbook, file_name: str) -> float:
    """Return the workbook's format, or raise InputError if this release cannot read it."""
    address, version = _named_cell(book, VERSION_NAME)
    if not isinstance(version, int | float) or version > FORMAT_VERSION:
        raise InputError(
            f"{file_name} has risk workbook format {cell_text(version) or '(blank)'} at {address}, "
            f"and this Costgrove reads formats up to {FORMAT_VERSION}. Upgrade Costgrove, or "
            "restore that cell if it was edited."
        )
    return version


def read_settings(book: Workbook, version: float) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the settings' values and their cells' addresses, both by label."""
    values, addresses = {}, {}
    for setting in SETTINGS:
        if setting.since > version:
            values[setting.label] = setting.default
            continue
        addresses[setting.label], cell = _named_cell(book, setting.name, setting.takes_date)
        with prefix_errors(f"{addresses[setting.label]} ({setting.label})"):
            values[setting.label] = setting.default if is_blank(cell) else setting.read(cell)
    return values, addresses


def _named_cell(book: Workbook, name: str, takes_date: bool = False) -> tuple[str, Cell]:
    area = book.area(name)
    if area is None or area.sheet not in book.sheets:
        raise InputError(
            f'The cell named "{name}" has been deleted from Start. Undo that, or copy your tables '
            "into a fresh workbook from costgrove new-risk."
        )
    address, cell = cell_address(area.sheet, area.top, area.left), book.range(name).rows[0][0]
    if error := error_in(cell):
        raise InputError(f"{address} {describe_error(error)}")
    shown_as = book.sheets[area.sheet].formats.get((area.top, area.left), "")
    if isinstance(cell, int | float) and is_date_format(shown_as) and not takes_date:
        raise InputError(f"{address} is a date. Format the cell as General and enter a number.")
    return address, cell


def read_sheet(book: Workbook, spec: RiskSheet) -> Range:
    """Return an input sheet from its header to its last row, so that nothing typed is missed."""
    # A sheet that was only renamed would otherwise drop its risks from the budget unseen.
    sheets = {match_key(name): sheet for name, sheet in book.sheets.items()}
    sheet = sheets.get(match_key(spec.sheet))
    if sheet is None:
        raise InputError(f"The workbook needs its sheet {spec.sheet}, even if it is left empty.")
    first = next(iter(spec.columns))
    others = next((each.first_headings for each in LAYOUTS if each.title == spec.sheet), [])
    keys = set(map(match_key, [first, *others]))
    headers = (top for top, row in enumerate(sheet.rows) if keys.intersection(map(match_key, row)))
    top = next(headers, None)
    if top is None:
        raise InputError(f"{sheet.name} has no header row with the column {first}. Put it back.")
    for area in sheet.merged:
        if top < area.top < area.bottom:
            raise InputError(f"{area} is merged, so only its first row has the value. Unmerge it.")
    return Range(sheet.rows[top:], cell_address(sheet.name, top, 0), sheet.formats)
