"""What calamine does not report of an .xlsx: names, tables, formats, size, unsaved formulas."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from xml.etree import ElementTree
from zipfile import ZipFile

from pyengine.table.cells.limits import refuse_too_many_bytes, refuse_too_many_cells
from pyengine.table.cells.number_formats import TIME, unit_of_format
from pyengine.table.cells.sheets import column_index

_FORMAT_SAMPLE_BYTES = 400_000
_PLACE = re.compile(rb'\br="([A-Z]+)([0-9]+)"')
_STYLE = re.compile(rb'\bs="([0-9]+)"')
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c ([^>]*[^/])>")
_FILLED_FAR_RIGHT = re.compile(rb' r="([A-Z]{2,3})[0-9]+"[^>/]*>')
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)"
    rb"\s*(?:<(?:\w+:)?v\b[^>]*>([^<]*))?"
)


class XlsxParts:
    """The XML parts of an .xlsx archive."""

    def __init__(self, name: str, archive: ZipFile) -> None:
        refuse_too_many_bytes(name, sum(part.file_size for part in archive.infolist()))
        self._archive = archive
        self._part_names = {part.lower(): part for part in archive.namelist()}
        self._book = self._tree("xl/workbook.xml")
        links = {link_id: part for link_id, _, part in self._links("xl/workbook.xml")}
        self._sheet_parts = {
            sheet.attrib["name"]: links.get(link_id, "")
            for sheet in self._book.iterfind("{*}sheets/{*}sheet")
            for attribute, link_id in sheet.items()
            if attribute.endswith("}id")
        }

    def names(self) -> dict[str, str]:
        defined = self._book.findall("{*}definedNames/{*}definedName")
        defined.sort(key=lambda name: "localSheetId" not in name.attrib)  # the workbook's own win
        return {name.attrib["name"]: name.text or "" for name in defined}

    def tables(self) -> dict[str, str]:
        return {
            table.attrib["displayName"]: f"'{sheet}'!{table.attrib['ref']}"
            for sheet, sheet_part in self._sheet_parts.items()
            for _, kind, part in self._links(sheet_part)
            if kind.endswith("/table")
            for table in [self._tree(part)]
        }

    def inspect(self, sheet: str) -> tuple[dict[tuple[int, int], str], list[tuple[int, int]]]:
        """A sheet's number formats and unsaved formulas, by row and column."""
        xml = self._read(self._sheet_parts.get(sheet, ""))
        _refuse_huge_grid(sheet, xml)
        formats = {}
        for attributes in _FILLED_CELL.findall(xml, 0, _FORMAT_SAMPLE_BYTES):
            style, place = _STYLE.search(attributes), _place(attributes)
            if style and place and (code := self._formats.get(int(style[1]))):
                formats[place] = code
        return formats | self._unit_formats(xml), self._unsaved(xml)

    def _unit_formats(self, xml: bytes) -> dict[tuple[int, int], str]:
        """Every time, and every amount if currencies differ: a late row may be the odd one."""
        shown = {s: c for s, code in self._formats.items() if (c := unit_of_format(code))}
        if len(set(shown.values())) < 2 and TIME not in shown.values():
            return {}
        styles = "|".join(map(str, shown)).encode()
        cells = re.findall(rb'<(?:\w+:)?c ([^>]*\bs="(%b)"[^>/]*)>' % styles, xml)
        return {place: self._formats[int(s)] for cell, s in cells if (place := _place(cell))}

    @cached_property
    def ods_content(self) -> bytes:
        """The sheets of an .ods, which is an archive too. It is empty for an .xlsx."""
        return self._read("content.xml")

    def _unsaved(self, xml: bytes) -> list[tuple[int, int]]:
        formulas = _FORMULA_CELL.findall(xml) if re.search(rb"[<:]f[ >]", xml) else []
        # Libraries that cannot calculate store 0 for every formula and ask Excel to start afresh.
        settings = self._book.find("{*}calcPr")
        asks_to_calculate = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
        if not (asks_to_calculate and all(value == b"0" for _, value in formulas)):
            formulas = [(cell, v) for cell, v in formulas if not v and b't="str"' not in cell]
        return [place for cell, _ in formulas if (place := _place(cell))]

    @cached_property
    def _formats(self) -> dict[int, str]:
        styles = self._tree("xl/styles.xml")
        used = [int(xf.get("numFmtId", 0)) for xf in styles.iterfind("{*}cellXfs/{*}xf")]
        codes = {
            int(custom.attrib["numFmtId"]): custom.attrib["formatCode"]
            for custom in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        if set(used) - set(codes) - {0}:
            from openpyxl.styles.numbers import BUILTIN_FORMATS

            codes = BUILTIN_FORMATS | codes
        chosen = {style: codes.get(number, "General") for style, number in enumerate(used)}
        return {style: code for style, code in chosen.items() if code not in ("General", "@")}

    def _read(self, part: str) -> bytes:
        name = self._part_names.get(part.lower())
        return self._archive.read(name) if name else b""

    def _tree(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(part) or b"<absent/>")

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        folder, file = posixpath.split(part)
        for link in self._tree(f"{folder}/_rels/{file}.rels"):
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
            yield link.attrib["Id"], link.attrib["Type"], target.lstrip("/")


def _place(attributes: bytes) -> tuple[int, int] | None:
    found = _PLACE.search(attributes)
    return (int(found[2]) - 1, column_index(found[1].decode())) if found else None


def _refuse_huge_grid(sheet: str, xml: bytes) -> None:
    """calamine allocates every cell up to the last one filled, so one stray cell can cost GBs."""
    last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0)
    start = xml.rfind(b' r="', 0, last_value)
    last_cell = _place(xml[start : start + 20]) if start >= 0 else None
    far_right = [column_index(letters.decode()) for letters in set(_FILLED_FAR_RIGHT.findall(xml))]
    if last_cell:
        columns = max([last_cell[1], *far_right]) + 1
        refuse_too_many_cells(f'The sheet "{sheet}"', last_cell[0] + 1, columns)
