"""Reads a risk workbook's tables."""

from pyengine import InputError
from pyengine.risk import LAYOUTS
from pyengine.table import (
    Range,
    Workbook,
    cell_address,
    match_key,
)
from workbook_templates.risk.layout import RiskSheet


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
