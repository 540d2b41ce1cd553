"""What calamine does not report of an .ods: merged cells and currencies."""

import io
from xml.etree.ElementTree import iterparse

from pyengine.table.cells.limits import refuse_too_many_cells
from pyengine.table.cells.sheets import CellRange

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CURRENCY = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}currency"


def inspect_ods(xml: bytes, sheet: str) -> tuple[dict[tuple[int, int], str], list[CellRange]]:
    """Return a sheet's currencies, as Excel number formats by place, and its merged cells."""
    formats: dict[tuple[int, int], str] = {}
    merged: list[CellRange] = []
    if b"rows-spanned" not in xml and b":currency=" not in xml:
        return formats, merged
    top, is_wanted = 0, False
    for event, element in iterparse(io.BytesIO(xml), ("start", "end")):
        if element.tag == f"{_TABLE}table" and event == "start":
            is_wanted = element.get(f"{_TABLE}name") == sheet
        elif element.tag == f"{_TABLE}table-row" and event == "end":
            left, bottom = 0, top + int(element.get(f"{_TABLE}number-rows-repeated", 1))
            for cell in element if is_wanted else ():
                right = left + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if currency := cell.get(_CURRENCY):
                    refuse_too_many_cells(f'The sheet "{sheet}"', bottom, right)
                    places = ((r, c) for r in range(top, bottom) for c in range(left, right))
                    formats |= dict.fromkeys(places, f"#,##0.00 [${currency}]")
                if (rows := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    columns = int(cell.get(f"{_TABLE}number-columns-spanned", 1))
                    merged.append(CellRange(sheet, top, left, top + rows - 1, left + columns - 1))
                left = right
            top = bottom if is_wanted else 0
            element.clear()
    return formats, merged
