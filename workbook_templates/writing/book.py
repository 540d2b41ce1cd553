"""A thin layer over XlsxWriter.

Strings are always written as text, so user text cannot become a formula. Use Formula for one.
"""

import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter

from pyengine import VERSION
from pyengine.core import new_file
from pyengine.table import Cell, CellError, rounded, truncate
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.columns import TableColumn
from workbook_templates.writing.formulas import Formula, error_code, stored_result
from workbook_templates.writing.styles import Style

DEFAULT_WIDTH = 8.43  # characters
LINE_HEIGHT = 15  # points
MAX_ROW_HEIGHT = 409
MOST_FROZEN_ROWS = 8  # more would fill a laptop's screen


@contextmanager
def new_book(path: Path, overwrite: bool = False) -> Iterator["Book"]:
    """Yield an empty Book, and save it to `path` only if the block ends without an error."""
    with new_file(path, overwrite) as draft:
        # In memory, or XlsxWriter would put each sheet in the system's temporary folder.
        book = Book(xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}))
        yield book
        book.workbook.close()
        draft.write_bytes(content.getbuffer())


class Book:
    """A workbook being written, with its sheets and defined names."""

    def __init__(self, workbook: xlsxwriter.Workbook) -> None:
        self.workbook = workbook
        self.sheets: dict[str, SheetWriter] = {}
        self.names: set[str] = set()
        self.areas: dict[str, SheetArea] = {}  # the defined names that refer to cells
        self.styles: dict[Any, Style] = {}  # of each XlsxWriter format
        self._formats: dict[frozenset[Any], Any] = {}
        workbook.set_properties({"comments": f"Written by Costgrove {VERSION}"})

    def add_sheet(self, name: str) -> "SheetWriter":
        self.sheets[name] = SheetWriter(self, name)
        return self.sheets[name]

    def define(self, name: str, meaning: SheetArea | str) -> None:
        """Add a defined name for a range, or for a formula given without its equals sign."""
        self.names.add(name)
        if isinstance(meaning, SheetArea):
            self.areas[name] = meaning
            meaning = meaning.reference
        self.workbook.define_name(name, f"={meaning}")

    def format(self, style: Style) -> Any:
        """Return the XlsxWriter format for a style, creating it only once."""
        key = frozenset(style.items())
        if key not in self._formats:
            if built_in := styles.BUILT_IN_FORMATS.get(style.get("num_format", "")):
                style = style | {"num_format": built_in}
            self._formats[key] = self.workbook.add_format(style)
            self.styles[self._formats[key]] = style
        return self._formats[key]


class SheetWriter:
    """A sheet being written, set to print one page wide. `worksheet` is XlsxWriter's object."""

    def __init__(self, book: Book, name: str) -> None:
        self.book, self.name = book, name
        self.worksheet = book.workbook.add_worksheet(name)
        self.worksheet.hide_gridlines(2)
        self.worksheet.set_landscape()
        self.worksheet.fit_to_pages(1, 0)
        self.worksheet.set_margins(0.5, 0.5, 0.5, 0.7)
        self.worksheet.set_footer("&L&F, &A&RPage &P of &N")
        self.widths: dict[int, float] = {}
        self.texts: set[str] = set()  # all text outside the bodies of tables
        self.prose: set[str] = set()  # only the titles and paragraphs
        self._heights: dict[int, float] = {}
        self._column_formats: dict[int, Any] = {}
        self._written: dict[int, list[tuple[range, Style]]] = defaultdict(list)

    def write(self, row: int, column: int, value: Any, style: Style = styles.TEXT) -> None:
        """Write one cell."""
        self.write_down(row, column, [value], style)
        if isinstance(value, str):
            self.texts.add(value)

    def write_down(
        self, top: int, column: int, values: Sequence[Any] | np.ndarray, style: Style
    ) -> None:
        """Write values down a column, starting at row `top`."""
        cell_format = self.book.format(style)
        for row, value in enumerate(values, top):
            self.put(row, column, value, cell_format)
        self._written[column].append((range(top, top + len(values)), style))

    def put(self, row: int, column: int, value: Any, cell_format: Any) -> None:
        """Write one cell in an XlsxWriter format, without recording it for `style_at`.

        NaN and infinity become #N/A, so that a sum over them is an error too.
        """
        if isinstance(value, str) and value:
            self.worksheet.write_string(row, column, value, cell_format)
        elif value is None or isinstance(value, str):
            self.worksheet.write_blank(row, column, None, cell_format)
        elif isinstance(value, bool | np.bool_):
            self.worksheet.write_boolean(row, column, bool(value), cell_format)
        elif isinstance(value, Formula):
            self.worksheet.write_formula(
                row, column, value.text, cell_format, stored_result(value.value)
            )
        elif isinstance(value, CellError):
            self.worksheet.write_error(row, column, error_code(value), cell_format)
        elif math.isfinite(value):
            # Round as the reader does: XlsxWriter's 16 digits could round the other way.
            self.worksheet.write_number(row, column, rounded(value), cell_format)
        else:
            self.worksheet.write_error(row, column, "#N/A", cell_format)

    def array(
        self, area: SheetArea, formula: str, stored: Sequence[Sequence[Cell]], spills: bool = False
    ) -> None:
        """Write an array formula and its stored results, keeping the styles of its cells."""

        def format_at(row: int, column: int) -> Any:
            return self.book.format(self.style_at(row, column) or styles.TEXT)

        sheet = self.worksheet
        write = sheet.write_dynamic_array_formula if spills else sheet.write_array_formula
        write(*area.corners, formula, format_at(area.top, area.left), stored_result(stored[0][0]))
        for row, values in enumerate(stored, area.top):
            for column, value in enumerate(values, area.left):
                if (row, column) != (area.top, area.left):
                    self.put(row, column, value, format_at(row, column))

    def style_at(self, row: int, column: int) -> Style | None:
        """Return the style last written to a cell, or None if nothing has been written there."""
        return next((style for rows, style in reversed(self._written[column]) if row in rows), None)

    def restyle(self, row: int, column: int, change: Style) -> None:
        """Change part of a cell's style, and keep its content."""
        cells = self.worksheet.table[row]
        if cell := cells.get(column):
            style = self.book.styles.get(cell.format, {}) | change
            cells[column] = cell._replace(format=self.book.format(style))
        else:
            self.put(row, column, None, self.book.format(change))

    def set_widths(self, *widths: float, left: int = 0, style: Style | None = None) -> None:
        """Set columns' widths and, with `style`, the style of their unwritten cells."""
        for column, width in enumerate(widths, left):
            self.widths[column] = width
            self._column_formats[column] = style and self.book.format(style)
            self.set_column_options(column, {})

    def set_column_options(self, column: int, options: dict[str, Any]) -> None:
        """Hide or group a column, and keep its width and style."""
        width = self.widths.get(column, DEFAULT_WIDTH)
        self.worksheet.set_column(column, column, width, self._column_formats.get(column), options)

    def set_row_options(self, row: int, options: dict[str, Any]) -> None:
        """Hide or group a row, and keep its height."""
        self.worksheet.set_row(row, self._heights.get(row), None, options)

    def widen(self, column: int, width: float) -> None:
        """Make a column at least `width` characters wide."""
        if width > self.widths.get(column, 0):
            self.set_widths(width, left=column)

    def pixels_across(self, columns: range) -> int:
        return round(sum(7 * self.widths.get(column, DEFAULT_WIDTH) + 5 for column in columns))

    def pixels_down(self, rows: range) -> int:
        return round(sum(self._heights.get(row, LINE_HEIGHT) for row in rows) * 4 / 3)

    def make_room(self, row: int, text: str, width: float, padding: float = 0) -> None:
        """Make a row tall enough for wrapped text. Spreadsheets do not autofit merged cells."""
        lines = 1 if len(text) <= width else len(textwrap.wrap(text, max(1, int(width))))
        self.heighten(row, min(MAX_ROW_HEIGHT, LINE_HEIGHT * lines + padding))

    def heighten(self, row: int, points: float) -> None:
        """Make a row at least `points` tall."""
        if points > self._heights.get(row, LINE_HEIGHT):
            self._heights[row] = points
            self.worksheet.set_row(row, points)

    def title(self, text: str, column: int = 0) -> None:
        self.write(0, column, text, styles.TITLE)
        self.prose.add(text)
        self.heighten(0, 30)

    def caption(self, row: int, column: int, text: str) -> None:
        """Write one line of help, which runs on over the empty cells to its right."""
        self.write(row, column, text, styles.TEXT | styles.LEFT | {"font_color": styles.GREY})
        self.prose.add(text)

    def paragraph(
        self, row: int, columns: range, text: str | Formula, style: Style = styles.HELP
    ) -> None:
        """Write wrapped text across merged columns. Set their widths first."""
        if len(columns) > 1:
            self.worksheet.merge_range(
                row, columns[0], row, columns[-1], "", self.book.format(style)
            )
        self.write(row, columns[0], text, style)
        if isinstance(text, str):
            self.prose.add(text)
            width = sum(self.widths.get(column, DEFAULT_WIDTH) for column in columns)
            self.make_room(row, text, 1.05 * width, padding=4)

    def table(
        self,
        top: int,
        left: int,
        columns: Sequence[TableColumn],
        body: Style = styles.BODY,
        header: Style = styles.HEADER,
    ) -> SheetArea:
        """Write a header and rows, and return their range. Columns are widened, never narrowed."""
        for index, column in enumerate(columns, left):
            self.widen(index, column.width or column.fitting_width())
            alignment = {
                key: column.style[key] for key in ("align", "indent") & column.style.keys()
            }
            self.write(top, index, column.header, header | alignment)
            self.make_room(top, column.header, self.widths[index] - 1, padding=6)
            self.write_down(top + 1, index, column.cells, body | column.style)
        height = max(len(column.cells) for column in columns) + 1
        return SheetArea(self.name, top, left, height, len(columns))

    def page(
        self,
        title: str,
        columns: Sequence[TableColumn],
        paragraphs: Sequence[tuple[str, Style]] = (),
        fitted: int = 0,
    ) -> SheetArea:
        """Write a title, some paragraphs and a table, and return the table's range."""
        self.title(title)
        area = self.table(len(paragraphs) + 2, 0, columns)
        for row, (text, style) in enumerate(paragraphs, 1):
            self.paragraph(row, range(area.width), text, style)
        self.worksheet.set_row(area.top - 1, 6)
        if area.top <= MOST_FROZEN_ROWS:
            self.freeze_header(area.top, fitted)
        return area

    def freeze_header(self, row: int, columns: int = 0) -> None:
        self.worksheet.freeze_panes(row + 1, columns)
        self.worksheet.repeat_rows(row)

    def print_only(self, rows: int, columns: int, part: str) -> None:
        """Print only the top left of a large sheet. `part` describes it in the footer."""
        self.worksheet.print_area(0, 0, rows - 1, columns - 1)
        self.worksheet.set_footer(f"&L&F, &A: {part} only&RPage &P of &N")

    def dropdown(
        self, area: SheetArea, title: str, help_text: str, choices: SheetArea, warning: str = ""
    ) -> None:
        """Add a dropdown. With `warning`, other values are allowed after that warning."""
        self.guide(
            area,
            title,
            help_text,
            validate="list",
            source=f"={choices.reference}",
            error_type="warning" if warning else "stop",
            error_message=warning or "Pick a value from the list.",
        )

    def highlight(self, area: SheetArea, condition: str, style: Style) -> None:
        """Add a conditional format.

        Write `condition` for the top left cell, and refer to other sheets only by defined name.
        """
        rule = {"type": "formula", "criteria": condition}
        self.worksheet.conditional_format(
            *area.corners, rule | {"format": self.book.workbook.add_format(style)}
        )

    def guide(self, area: SheetArea, title: str, help_text: str, **rule: Any) -> None:
        """Add help that shows when a cell is selected. `rule` is an XlsxWriter data validation."""
        # XlsxWriter drops the whole validation if a text is over Excel's limit.
        prompt = {"input_title": truncate(title, 32), "input_message": truncate(help_text, 255)}
        self.worksheet.data_validation(*area.corners, {"validate": "any"} | prompt | rule)
