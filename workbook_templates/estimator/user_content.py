"""Carries into a rebuilt estimator what plain values miss: formulas, other cells, other sheets.

Rebuilding leaves the analyst's cells where they were, so formulas are copied as they stand. Where
a sheet's cells did move, formulas that touch it are replaced by their values, and that is said.
"""

import re
import warnings
from collections import defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from xlsxwriter.exceptions import OverlappingRange
from xlsxwriter.utility import quote_sheetname

from pyengine import InputError
from pyengine.table import Cell, Workbook, join_names, match_key
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.estimator.draft import LISTS
from workbook_templates.estimator.reading import VERSION_NAME, named
from workbook_templates.estimator.settings import Settings
from workbook_templates.estimator.status import WARNINGS
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, Formula, SheetWriter

SETTINGS = ("About", "Target", "Confidence", "Live", "MethodOptions")
UNCOPIED_PARTS = {
    "xl/drawings/drawing": "charts, pictures or shapes",
    "xl/pivotTables/": "pivot tables",
    "xl/vbaProject": "macros",
}
FROZEN = "Formulas kept only as values, since they refer to other files or to cells that moved"
LOST = "Not carried over, since the rebuilt sheet needs these cells"
FIXED = "Array formulas kept at their present size"
NAMES = "Names not carried over, since they refer to other files or to cells that moved"
_OTHER_FILE = re.compile(r"\[\d+\][^\[\]]*!")
_ADD_IN_LINK = re.compile(r"(\[\d+\]!|_xludf\.)(?=COST_)", re.IGNORECASE)


class OldWorkbook:
    def __init__(self, path: Path, cells: Workbook, estimator: EstimatorWorkbook) -> None:
        import openpyxl

        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            self.source = openpyxl.load_workbook(file)
        with ZipFile(path) as archive:
            self.parts = archive.namelist()
        self.cells, self.estimator = cells, estimator
        self.lists = named(cells, VERSION_NAME).sheet  # which is written afresh
        if any(
            match_key(name) == match_key(LISTS)
            for name in self.source.sheetnames
            if name != self.lists
        ):
            raise InputError(f"A rebuilt estimator needs the sheet name {LISTS}. Rename your own.")
        self.moved = {self.lists}
        self.remarks: dict[str, list[str]] = defaultdict(list)

    def column_formulas(self) -> dict[str, str]:
        tables = self.source[self.estimator.history.sheet].tables
        table = tables.get(self.estimator.history_table)
        formulas = _calculated_columns(table) if table else {}
        return {name: text for name, text in formulas.items() if not _OTHER_FILE.search(text)}

    def carry_into(self, book: Book, rebuilt: EstimatorWorkbook) -> list[str]:
        """Returns what the analyst should be told."""
        before = self.estimator
        results = named(self.cells, "Results") if self.cells.area("Results") else before.results
        kept = self._kept_areas(book, rebuilt)
        for old, new in (*kept.items(), (results, rebuilt.results)):
            if (old.top, old.left) != (new.top, new.left):
                self.moved.add(old.sheet)
        if _settings_moved(before.settings, rebuilt.settings):
            self.moved.add(before.start_sheet)
        for source in self.source.worksheets:
            if source.title != self.lists:
                areas = [area for area in kept if area.sheet == source.title]
                self._carry_sheet(book, source, areas, results)
        self._carry_names(book)
        return self._notes()

    def _kept_areas(self, book: Book, rebuilt: EstimatorWorkbook) -> dict[SheetArea, SheetArea]:
        """The analyst's ranges, whose values are already written, and where they are now."""
        before = self.estimator
        settings = [name for name in SETTINGS if self.cells.area(name)]
        return {
            before.history.area: rebuilt.history.area,
            before.columns.area: rebuilt.columns.area,
            before.inputs.area: rebuilt.inputs.area,
            **{named(self.cells, name): book.areas[name] for name in settings},
        }

    def _notes(self) -> list[str]:
        notes = [f"{what}: {join_names(where, 8)}." for what, where in self.remarks.items()]
        if uncopied := {what for start, what in UNCOPIED_PARTS.items() if self._has_part(start)}:
            notes.append(f"Not carried over: any {join_names(sorted(uncopied))}. Copy them across.")
        return [*notes, "Colours, fonts, links and validation of your own are not carried over."]

    def _has_part(self, start: str) -> bool:
        return any(part.startswith(start) for part in self.parts)

    def _carry_sheet(
        self, book: Book, source: Any, kept: list[SheetArea], results: SheetArea
    ) -> None:
        sheet = book.sheets.get(source.title) or _blank_copy(book, source)
        for table in source.tables.values():
            if table.displayName != self.estimator.history_table:
                try:
                    _carry_table(sheet, table)
                except OverlappingRange:
                    self.remarks[LOST].append(f"the table {table.displayName}")
        arrays = []
        for cell in chain.from_iterable(source.iter_rows()):
            row, column = cell.row - 1, cell.column - 1
            if cell.comment:
                sheet.worksheet.write_comment(row, column, cell.comment.text)
            if cell.value is None or (results.sheet == sheet.name and results.holds(row, column)):
                continue
            is_kept = any(area.holds(row, column) for area in kept)
            if is_kept or self._has_room(sheet, cell):
                formula = self._carry_cell(sheet, cell, is_kept)
                if formula and hasattr(cell.value, "ref"):
                    arrays.append((_area(sheet.name, cell.value.ref), formula))
        # Last, since the other cells of an array come after its first.
        for area, formula in arrays:
            columns, rows = range(area.left, area.right + 1), range(area.top, area.bottom + 1)
            stored = [[self._value(sheet, row, column) for column in columns] for row in rows]
            sheet.array(area, formula, stored)
            if area.height * area.width > 1:
                self.remarks[FIXED].append(area.address)

    def _has_room(self, sheet: SheetWriter, cell: Any) -> bool:
        """Whether a cell outside the analyst's ranges is theirs, and its place is still free."""
        is_taken = sheet.style_at(cell.row - 1, cell.column - 1) is not None
        if cell.value in sheet.prose or (cell.data_type == "f" and WARNINGS in str(cell.value)):
            return False
        if (is_taken or sheet.name in self.moved) and cell.value in sheet.texts:
            return False
        if is_taken:
            self.remarks[LOST].append(f"{sheet.name}!{cell.coordinate}")
        return not is_taken

    def _carry_cell(self, sheet: SheetWriter, cell: Any, is_kept: bool) -> str | None:
        """Returns the cell's formula, if it still has one."""
        row, column = cell.row - 1, cell.column - 1
        value, formula = self._value(sheet, row, column), None
        if cell.data_type == "f":
            text = getattr(cell.value, "text", cell.value)
            formula = None if sheet.name in self.moved else self._portable(text)
            if formula is None:
                self.remarks[FROZEN].append(f"{sheet.name}!{cell.coordinate}")
        has_own_format = isinstance(value, float | int) and cell.number_format != "General"
        if not is_kept or formula or (has_own_format and sheet.name not in self.moved):
            style = (sheet.style_at(row, column) or styles.TEXT) | styles.number(cell.number_format)
            entry = Formula(formula, value) if formula else value
            sheet.put(row, column, entry, sheet.book.format(style))
        return formula

    def _value(self, sheet: SheetWriter, row: int, column: int) -> Cell:
        rows = self.cells.sheets[sheet.name].rows
        return rows[row][column] if row < len(rows) and column < len(rows[row]) else None

    def _portable(self, formula: object) -> str | None:
        if not isinstance(formula, str):  # a what-if data table
            return None
        text = _ADD_IN_LINK.sub("", formula)
        touches_moved = any(f"{quote_sheetname(name)}!" in text for name in self.moved)
        return None if touches_moved or _OTHER_FILE.search(text) else text

    def _carry_names(self, book: Book) -> None:
        names = dict(self.source.defined_names)
        for source in self.source.worksheets:
            prefix = quote_sheetname(source.title)
            names |= {f"{prefix}!{name}": each for name, each in source.defined_names.items()}
        for name, defined in names.items():
            if name in book.names or "_xl" in name:
                continue
            if text := self._portable(defined.attr_text):
                book.define(name, text)
            else:
                self.remarks[NAMES].append(name)


def _settings_moved(before: Settings, after: Settings) -> bool:
    rows = after.option_rows()
    filled = [(index, list(row)) for index, row in enumerate(before.options) if any(row)]
    return match_key(before.target) != match_key(after.target) or any(
        rows[i : i + 1] != [r] for i, r in filled
    )


def _area(sheet: str, reference: str) -> SheetArea:
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(reference)
    return SheetArea(sheet, top - 1, left - 1, bottom - top + 1, right - left + 1)


def _blank_copy(book: Book, source: Any) -> SheetWriter:
    sheet = book.add_sheet(source.title)
    sheet.worksheet.hide_gridlines(1)
    if source.sheet_state != "visible":
        sheet.worksheet.hide()
    for column in source.column_dimensions.values():
        if column.min and column.width:
            sheet.worksheet.set_column(column.min - 1, column.max - 1, column.width)
    return sheet


def _calculated_columns(table: Any) -> dict[str, str]:
    return {
        column.name: _ADD_IN_LINK.sub("", column.calculatedColumnFormula.attr_text)
        for column in table.tableColumns
        if column.calculatedColumnFormula and column.calculatedColumnFormula.attr_text
    }


def _carry_table(sheet: SheetWriter, table: Any) -> None:
    """Its cells follow. A totals row becomes ordinary cells under it."""
    area = _area(sheet.name, table.ref)
    options = {
        "name": table.displayName,
        "header_row": table.headerRowCount != 0,
        "columns": [{"header": column.name} for column in table.tableColumns],
    }
    rows = replace(area, height=area.height - (table.totalsRowCount or 0))
    sheet.worksheet.add_table(*rows.corners, options)
