"""Copies the analyst's own formulas, cells, sheets and names into a rebuilt estimator.

Rebuilding normally leaves cells where they were, so formulas are copied unchanged. Sheets from
release 0.1.0 gain a column, and references follow. If a sheet's cells moved in any other way,
formulas that refer to it are replaced by their values, and listed in a note.
"""

import re
import warnings
from collections import defaultdict
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from xlsxwriter.exceptions import OverlappingRange
from xlsxwriter.utility import quote_sheetname

from pyengine import InputError
from pyengine.table import Cell, Workbook, join_names, match_key
from workbook_templates.estimator.content import PROJECT_NAMES, EstimatorWorkbook
from workbook_templates.estimator.draft import LISTS
from workbook_templates.estimator.reading import (
    VERSION_NAME,
    exists,
    has_name_column,
    named,
)
from workbook_templates.estimator.rebuilding.inserted_column import InsertedColumn
from workbook_templates.estimator.rebuilding.protection import copy_hiding, copy_protection
from workbook_templates.estimator.rebuilding.upgrading import NEW_ENTRIES, make_room
from workbook_templates.estimator.settings import Settings
from workbook_templates.estimator.status import WARNINGS
from workbook_templates.writing import Book, Formula, SheetArea, SheetWriter, styles

HELP_NAME = "CostgroveHelp"
SETTINGS = ("About", "Target", "Confidence", "Live", "MethodOptions")


UNCOPIED_PARTS = {
    "xl/pivotTables/": "pivot tables",
    "xl/vbaProject": "macros",
}
VALUES_ONLY = "Formulas kept only as values, since they refer to other files or to cells that moved"
LOST = "Not carried over, since the rebuilt sheet needs these cells"
FIXED_SIZE = "Array formulas kept at their present size"
NAMES_LOST = "Names not carried over, since they refer to other files or to cells that moved"
_INTERNAL_NAME = re.compile(r"\bCostgrove[A-Z]")
_DRAWING = re.compile(rb"<(?:\w+:)?(?:twoCell|oneCell|absolute)Anchor\b")
_OUR_CHARTS = 2
_OTHER_FILE = re.compile(r"\[\d+\][^\[\]]*!")
_ADD_IN_LINK = re.compile(r"(\[\d+\]!|_xludf\.)(?=COST_)", re.IGNORECASE)


class OldWorkbook:
    """The estimator that is being rebuilt, opened with its formulas."""

    def __init__(self, path: Path, cells: Workbook, estimator: EstimatorWorkbook) -> None:
        import openpyxl

        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            self.source = openpyxl.load_workbook(file)
        with ZipFile(path) as archive:
            self.parts = " ".join(archive.namelist())
            drawings = (part for part in archive.namelist() if "xl/drawings/drawing" in part)
            self.drawings = sum(len(_DRAWING.findall(archive.read(part))) for part in drawings)
        self.cells, self.estimator = cells, estimator
        self.lists = named(cells, VERSION_NAME).sheet  # this sheet is rewritten, not copied
        if any(
            match_key(name) == match_key(LISTS)
            for name in self.source.sheetnames
            if name != self.lists
        ):
            raise InputError(f"A rebuilt estimator needs the sheet name {LISTS}. Rename your own.")
        self.moved, self.inserted = {self.lists}, make_room(cells, estimator)
        self.help_text = _help_text(cells)
        self.remarks: dict[str, list[str]] = defaultdict(list)

    def column_formulas(self) -> dict[str, str]:
        """Return the formulas of the History table's calculated columns, by heading."""
        tables = self.source[self.estimator.history.sheet].tables
        table = tables.get(self.estimator.history_table)
        return {
            column.name: self.inserted.formula(text, self.estimator.history.sheet)
            for column in (table.tableColumns if table else ())
            if (formula := column.calculatedColumnFormula) and formula.attr_text
            if not _OTHER_FILE.search(text := _ADD_IN_LINK.sub("", formula.attr_text))
        }

    def copy_into(self, book: Book, rebuilt: EstimatorWorkbook) -> list[str]:
        """Copy the analyst's content into `book`, and return notes on what was not kept."""
        before = self.estimator
        results = named(self.cells, "Results") if self.cells.area("Results") else before.results
        kept = self._kept_areas(book, rebuilt)
        for old, new in (*kept.items(), (results, rebuilt.results)):
            if (old.top, self.inserted.area(old).left) != (new.top, new.left):
                self.moved.add(old.sheet)
        if _settings_moved(before.settings, rebuilt.settings):
            self.moved.add(before.start_sheet)
        for source in self.source.worksheets:
            if source.title != self.lists:
                areas = [area for area in kept if area.sheet == source.title]
                self._copy_sheet(book, source, areas, results)
        self._copy_names(book)
        # A hidden sheet cannot be the one that the workbook opens on.
        shown = (each.worksheet for each in book.sheets.values() if not each.worksheet.hidden)
        next(shown).activate()
        return self._notes()

    def _kept_areas(self, book: Book, rebuilt: EstimatorWorkbook) -> dict[SheetArea, SheetArea]:
        """Map the old settings and tables, which are already written, to their new ranges."""
        before = self.estimator
        names = SETTINGS + NEW_ENTRIES * has_name_column(self.cells)
        settings = [name for name in names if exists(self.cells, name)]
        return {
            before.history.area: rebuilt.history.area,
            before.columns.area: rebuilt.columns.area,
            before.inputs.area: rebuilt.inputs.area,
            **{named(self.cells, name): book.areas[name] for name in settings},
        }

    def _notes(self) -> list[str]:
        notes = [f"{what}: {join_names(where, 8)}." for what, where in self.remarks.items()]
        uncopied = [what for part, what in UNCOPIED_PARTS.items() if part in self.parts]
        if self.drawings > _OUR_CHARTS * exists(self.cells, "CostgroveEstimate"):
            uncopied.insert(0, "charts, pictures or shapes of your own")
        if uncopied:
            notes.append(f"Not carried over: any {join_names(uncopied)}. Copy them across.")
        if self.source.security and self.source.security.lockStructure:
            notes.append("The workbook's structure is no longer protected. Protect it again.")
        return [*notes, "Colours, fonts, links and validation of your own are not carried over."]

    def _copy_sheet(
        self, book: Book, source: Any, kept: list[SheetArea], results: SheetArea
    ) -> None:
        sheet = book.sheets.get(source.title) or _blank_copy(book, source)
        for table in source.tables.values():
            if table.displayName != self.estimator.history_table:
                try:
                    _copy_table(sheet, table, self.inserted)
                except OverlappingRange:
                    self.remarks[LOST].append(f"the table {table.displayName}")
        arrays = []
        # iter_rows would create every blank cell up to the furthest stray one.
        cells = [(cell.row - 1, self._new_column(cell), cell) for cell in source._cells.values()]
        for row, column, cell in cells:
            if cell.comment:
                sheet.worksheet.write_comment(row, column, cell.comment.text)
            was = row, cell.column - 1
            if cell.value is None or (results.sheet == sheet.name and results.holds(*was)):
                continue
            is_kept = any(area.holds(*was) for area in kept)
            if not self._is_our_formula(sheet, cell) and (
                is_kept or self._should_copy(sheet, cell)
            ):
                formula = self._copy_cell(sheet, cell, is_kept)
                if formula and hasattr(cell.value, "ref"):
                    arrays.append((_area(sheet.name, cell.value.ref), formula))
        # Arrays go last, or copying their other cells would overwrite them.
        for area, formula in arrays:
            columns, rows = range(area.left, area.right + 1), range(area.top, area.bottom + 1)
            stored = [[self._value(sheet, row, column) for column in columns] for row in rows]
            sheet.array(area := self.inserted.area(area), formula, stored)
            if area.height * area.width > 1:
                self.remarks[FIXED_SIZE].append(area.address)
        copy_hiding(source, sheet, self.inserted)
        copy_protection(source, sheet, cells)

    def _new_column(self, cell: Any) -> int:
        sheet, row, column = cell.parent.title, cell.row - 1, cell.column - 1
        names = self.estimator.inputs.area.body.column(0)
        if sheet == names.sheet and names.holds(row, column):
            return self.inserted.at.get(sheet, column)  # the names go to any inserted column
        return self.inserted.column(sheet, column)

    def _is_our_formula(self, sheet: SheetWriter, cell: Any) -> bool:
        if cell.data_type != "f":
            return False
        text, inputs = str(getattr(cell.value, "text", cell.value)), self.estimator.inputs
        if (sheet.name, cell.column - 1) == (inputs.sheet, inputs.left):
            return PROJECT_NAMES in text
        # Elsewhere, an internal name is one that Excel wrote when the analyst clicked our cell.
        is_ours_here = sheet.name in self.moved or sheet.style_at(cell.row - 1, cell.column - 1)
        return WARNINGS in text or bool(is_ours_here and _INTERNAL_NAME.search(text))

    def _should_copy(self, sheet: SheetWriter, cell: Any) -> bool:
        """Return whether a cell is the analyst's and its place is free. Note it if it is lost."""
        is_taken = sheet.style_at(cell.row - 1, self._new_column(cell)) is not None
        # Sheets that are the analyst's own have no prose of ours.
        is_help = bool(sheet.prose) and cell.value in self.help_text
        if is_help:
            return False
        if (is_taken or sheet.name in self.moved) and cell.value in sheet.texts:
            return False
        if is_taken:
            self.remarks[LOST].append(f"{sheet.name}!{cell.coordinate}")
        return not is_taken

    def _copy_cell(self, sheet: SheetWriter, cell: Any, is_kept: bool) -> str | None:
        """Copy one cell, and return its formula if that was kept."""
        row, column = cell.row - 1, self._new_column(cell)
        value, formula = self._value(sheet, row, cell.column - 1), None
        if cell.data_type == "f":
            text = getattr(cell.value, "text", cell.value)
            formula = None if sheet.name in self.moved else self._portable(text, sheet.name)
            if formula is None:
                self.remarks[VALUES_ONLY].append(f"{sheet.name}!{cell.coordinate}")
        has_own_format = isinstance(value, float | int) and cell.number_format != "General"
        if not is_kept or formula or (has_own_format and sheet.name not in self.moved):
            style = (sheet.style_at(row, column) or styles.TEXT) | styles.number(cell.number_format)
            entry = Formula(formula, value) if formula else value
            sheet.put(row, column, entry, sheet.book.format(style))
        return formula

    def _value(self, sheet: SheetWriter, row: int, column: int) -> Cell:
        rows = self.cells.sheets[sheet.name].rows
        return rows[row][column] if row < len(rows) and column < len(rows[row]) else None

    def _portable(self, formula: object, home: str = "") -> str | None:
        """Return the formula to write, or None if it refers to moved cells or another file."""
        if not isinstance(formula, str):  # a what-if data table
            return None
        text = _ADD_IN_LINK.sub("", formula)
        touches_moved = any(f"{quote_sheetname(name)}!" in text for name in self.moved)
        return (
            None if touches_moved or _OTHER_FILE.search(text) else self.inserted.formula(text, home)
        )

    def _copy_names(self, book: Book) -> None:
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
                self.remarks[NAMES_LOST].append(name)


def _help_text(cells: Workbook) -> set[Cell]:
    """Return the titles and help that the workbook was written with, which may differ from ours."""
    if cells.area(HELP_NAME):
        return {text for text, *_ in cells.range(HELP_NAME).rows}
    # Release 0.1.0 kept no record of them.
    recorded = files("workbook_templates.estimator") / "help_text_0.1.0.txt"
    return set(recorded.read_text("utf-8").splitlines())


def _settings_moved(before: Settings, after: Settings) -> bool:
    rows = after.option_rows()
    filled = [(index, list(row)) for index, row in enumerate(before.options) if row[1]]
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
    for column in source.column_dimensions.values():
        if column.min and column.width:
            sheet.set_widths(*[column.width] * (column.max - column.min + 1), left=column.min - 1)
    return sheet


def _copy_table(sheet: SheetWriter, table: Any, inserted: InsertedColumn) -> None:
    """Define the table, without its cells. A totals row becomes ordinary cells under it."""
    area = inserted.area(_area(sheet.name, table.ref))
    options = {
        "name": table.displayName,
        "header_row": table.headerRowCount != 0,
        "columns": [{"header": column.name} for column in table.tableColumns],
    }
    rows = replace(area, height=area.height - (table.totalsRowCount or 0))
    sheet.worksheet.add_table(*rows.corners, options)
