"""The sheets of numbers and lists that a live workbook's formulas refer to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbook_templates.sharing.published import number_formats
from workbook_templates.sharing.published.expressions import Expression
from workbook_templates.sharing.published.steps import NoFormulas
from workbook_templates.writing import Book, SheetArea, TableColumn, styles

MOST_CONSTANTS = 400_000  # keeps the file small enough to mail
MOST_COLUMNS = 16_384  # Excel's own limit


@dataclass
class Constants:
    """Collects tables of constants for one sheet. Long tables get sheets of their own."""

    name: str
    title: str
    prints_every_row: bool = True
    _tables: list[tuple[int, str, list[TableColumn]]] = field(default_factory=list)
    _sheets: dict[str, list[TableColumn]] = field(default_factory=dict)
    _names: dict[str, SheetArea] = field(default_factory=dict)
    _free_row: int = 2
    _size: int = 0

    def next_labels(self, count: int) -> SheetArea:
        """Return the range that the next table's labels will take."""
        return SheetArea(self.name, self._free_row + 2, 0, count)

    def table(self, title: str, labels: Sequence[Any], columns: Mapping[str, Any]) -> SheetArea:
        """Add a table, and return the range of its labels and columns without the header."""
        self._count(len(labels), len(columns) + 1)
        written = [
            TableColumn("", labels, styles.LEFT, number_formats.LABEL_WIDTH),
            *_written(columns),
        ]
        self._tables.append((self._free_row, title, written))
        area = replace(self.next_labels(len(labels)), width=len(written))
        self._free_row = area.bottom + 2
        return area

    def columns(
        self, title: str, labels: Sequence[Any], columns: Mapping[str, Any]
    ) -> list[Expression]:
        """Add a table of numbers, and return an Expression for each column's range."""
        area = self.table(title, labels, columns)
        return [
            Expression(area.column(index).reference, np.asarray(cells, dtype=float)[:, None])
            for index, cells in enumerate(columns.values(), 1)
        ]

    def sheet(self, name: str, columns: Mapping[str, np.ndarray]) -> list[Expression]:
        """Add a table on its own sheet, and return a named range for each column.

        Each range includes its header, so that an index into it is also the sheet's row number.
        """
        height = len(next(iter(columns.values())))
        self._count(height, len(columns))
        self._sheets[name], named = _written(columns), []
        for index, (header, cells) in enumerate(columns.items()):
            short = header.title().replace(" ", "")
            self._names[short] = SheetArea(name, 0, index, height + 1)
            named.append(Expression(short, np.append(0.0, cells)[:, None]))
        return named

    def _count(self, height: int, width: int) -> None:
        self._size += height * width
        if self._size > MOST_CONSTANTS or width > MOST_COLUMNS:
            raise NoFormulas(f"the model has over {MOST_CONSTANTS:,} numbers")

    def write(self, book: Book) -> None:
        sheet, width = book.add_sheet(self.name), 0
        sheet.title(self.title)
        sheet.worksheet.set_portrait()
        for row, title, columns in self._tables:
            sheet.write(row, 0, title, styles.HEADING)
            width = max(width, sheet.table(row + 1, 0, columns).width)
        if not self.prints_every_row:
            sheet.print_only(number_formats.PRINTED_ROWS, width, "first rows")
        elif width > number_formats.PRINTED_COLUMNS:
            sheet.print_only(self._free_row, number_formats.PRINTED_COLUMNS, "first columns")
        for name, columns in self._sheets.items():
            sheet = book.add_sheet(name)
            sheet.table(0, 0, columns, styles.TEXT)
            sheet.freeze_header(0)
            sheet.worksheet.set_portrait()
            sheet.print_only(number_formats.PRINTED_ROWS, len(columns), "first rows")
        for name, area in self._names.items():
            book.define(name, area)


def _written(columns: Mapping[str, Any]) -> list[TableColumn]:
    return [
        TableColumn(
            name,
            np.asarray(cells).tolist(),
            number_formats.number_style(cells),
            number_formats.NUMBER_WIDTH,
        )
        for name, cells in columns.items()
    ]
