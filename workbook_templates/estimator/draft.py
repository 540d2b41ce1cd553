"""What the functions that write an estimator's sheets share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pyengine.table import Cell, Column, History, cell_text
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.estimator.preparing import WHOLE_NUMBER
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, Formula, SheetWriter
from workbook_templates.writing.columns import TableColumn
from workbook_templates.writing.styles import Style

LISTS = "Lists"
# Typed into an ordinary cell, such text can turn into a number, a date or a formula.
_CONVERTIBLE = re.compile(r"^[-+=@#]|\d|^(true|false)$", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    book: Book
    estimator: EstimatorWorkbook
    history: History

    @property
    def lists(self) -> SheetWriter:
        return self.book.sheets[LISTS]

    def add_list(self, title: str, values: Sequence[Cell]) -> SheetArea:
        """A dropdown's choices, on the hidden sheet."""
        column = TableColumn(title, values, styles.LEFT)
        return self.lists.table(0, len(self.lists.widths), [column]).body

    def add_working(self, name: str, formula: Formula) -> None:
        """A named cell on the hidden sheet. It is calculated as an array."""
        cell = self.add_list(name, [None])
        self.lists.array(cell, formula.text, [[formula.value]])
        self.book.define(name, cell)

    def find(self, name: Cell) -> int | None:
        """A column's index in the history's table."""
        return next(iter(self.history.table.matches(cell_text(name))), None) if name else None

    def column(self, name: Cell) -> Column | None:
        index = self.find(name)
        return None if index is None else self.history.schema.columns[index]

    def style(self, name: Cell) -> Style:
        """How a column of the history looks, wherever its values are typed."""
        index = self.find(name)
        if index is None:
            return styles.LEFT
        kind = self.history.schema.columns[index].kind
        if kind in ("number", "date"):
            return styles.of_kind(kind, self.history.table.formats[index])
        texts = (cell for cell in self.history.table.scan(index).cells if isinstance(cell, str))
        at_risk = any(_CONVERTIBLE.search(t) and not WHOLE_NUMBER.fullmatch(t) for t in texts)
        return styles.of_kind(kind, "@" if at_risk else "")
