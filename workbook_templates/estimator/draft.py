"""The state shared by the functions that write an estimator's sheets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pyengine.table import Cell, Column, History, cell_text
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.estimator.preparing import WHOLE_NUMBER
from workbook_templates.writing import (
    Book,
    Formula,
    SheetArea,
    SheetWriter,
    Style,
    TableColumn,
    styles,
)

LISTS = "Lists"
# Typed into an ordinary cell, such text can turn into a number, a date or a formula.
_CONVERTIBLE = re.compile(r"^[-+=@#]|\d|^(true|false)$", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    """An estimator being written: the output book, its content and its parsed history."""

    book: Book
    estimator: EstimatorWorkbook
    history: History

    @property
    def lists(self) -> SheetWriter:
        return self.book.sheets[LISTS]

    def add_list(self, title: str, values: Sequence[Cell | Formula]) -> SheetArea:
        """Write a dropdown's or a chart's values to the hidden sheet, and return their range."""
        column = TableColumn(title, values, styles.LEFT)
        return self.lists.table(0, len(self.lists.widths), [column]).body

    def add_helper_cell(self, name: str, formula: Formula) -> None:
        """Write a single-cell array formula to the hidden sheet, and give it a defined name."""
        self.add_array(name, formula.text, [[formula.value]])

    def add_array(self, name: str, formula: str, stored: Sequence[Sequence[Cell]]) -> SheetArea:
        """Write an array formula of the size of `stored` to the hidden sheet, and name it."""
        columns = [TableColumn(name, [None] * len(stored), styles.LEFT)] * len(stored[0])
        area = self.lists.table(0, len(self.lists.widths), columns).body
        self.lists.array(area, formula, stored)
        self.book.define(name, area)
        return area

    def find(self, name: Cell) -> int | None:
        """Return the index of the history's column with this heading, if there is one."""
        return next(iter(self.history.table.matches(cell_text(name))), None) if name else None

    def column(self, name: Cell) -> Column | None:
        index = self.find(name)
        return None if index is None else self.history.schema.columns[index]

    def style(self, name: Cell) -> Style:
        """Return the style for cells that hold values of this column of the history."""
        index = self.find(name)
        if index is None:
            return styles.LEFT
        kind = self.history.schema.columns[index].kind
        if kind in ("number", "date"):
            return styles.of_kind(kind, self.history.table.formats[index])
        texts = (cell for cell in self.history.table.scan(index).cells if isinstance(cell, str))
        may_convert = any(_CONVERTIBLE.search(t) and not WHOLE_NUMBER.fullmatch(t) for t in texts)
        return styles.of_kind(kind, "@" if may_convert else "")
