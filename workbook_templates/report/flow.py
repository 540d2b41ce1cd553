"""Lays out a report sheet from top to bottom: headings, paragraphs, tables and charts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyengine import InputError
from workbook_templates.writing import Book, SheetArea, Style, charts, shown_length, styles

# A printed page's height over its width, on the shorter of A4 and Letter.
_LANDSCAPE, _PORTRAIT = 0.65, 1.29
_LONGEST_WORD = 28  # characters: a column is not widened beyond this
_HEADINGS = 6  # rows: a page with no more than this holds only headings
TEXT = "@"  # the format of a text column
PROSE = "prose"  # the format of a last column of sentences, merged to the right edge
PERCENT, SIGNED, COUNT, FIGURE = "0%", "+0%;-0%;0%", "#,##0", "0.000"


def cell_style(number_format: str) -> Style:
    """Return the style for a table cell with this number format, or with TEXT."""
    if number_format == TEXT:
        return styles.PROSE
    return styles.RIGHT | styles.number(number_format)


class Flow:
    """A report sheet that is written downwards. `row` is the next free row.

    With a `chart_width`, in pixels, charts go beside their tables. Otherwise they go below.
    """

    def __init__(
        self,
        book: Book,
        name: str,
        title: str,
        widths: Sequence[float],
        chart_width: int = 0,
        portrait: bool = True,
    ) -> None:
        self.book, self.sheet = book, book.add_sheet(name)
        self.sheet.set_widths(*widths, 2, *[chart_width / 7] * bool(chart_width))
        self.sheet.title(title)
        self.columns, self.row = range(len(widths)), 1
        self._chart_width = chart_width
        self._part_top = self._chart_end = 0
        self._page_tops = [0]
        self._page_shape = _PORTRAIT if portrait else _LANDSCAPE
        if portrait:
            self.sheet.worksheet.set_portrait()

    def say(self, text: str, style: Style = styles.HELP) -> None:
        """Add a paragraph across the sheet."""
        self.sheet.paragraph(self.row, self.columns, text, style)
        self.row += 1

    def field(self, label: str, text: str, style: Style = styles.BODY) -> None:
        """Add a row with a label and its text."""
        sheet, columns = self.sheet, self.columns
        sheet.paragraph(self.row, columns[:1], label, styles.BODY | styles.PROSE | styles.LABEL)
        sheet.paragraph(self.row, columns[1:], text, style | styles.PROSE)
        self.row += 1

    def banner(self, text: str) -> None:
        """Add a major heading. It starts a new printed page if this one is over half full."""
        self.skip_a_row()
        if self._page_used() > 0.5:
            self._start_page(self.row)
        self.say(text, styles.BANNER | {"font_size": 12})

    @contextmanager
    def part(self, heading: str) -> Iterator[None]:
        """Start a section.

        An InputError raised in it is shown on the sheet, and the report goes on.
        """
        self.skip_a_row()
        self._part_top = self.row
        self.sheet.write(self.row, 0, heading, styles.HEADING)
        self.row += 1
        try:
            yield
        except InputError as refusal:
            self.say(str(refusal), styles.CAUTION)
        # A part that would run off the page, perhaps through its chart, starts the next one.
        if self._page_used() > 1 and self._part_top - self._page_tops[-1] > _HEADINGS:
            self._start_page(self._part_top)

    @contextmanager
    def full_width(self) -> Iterator[None]:
        """Let text run on into the room for charts, in a part that has none."""
        narrow = self.columns
        self.columns = range(len(self.sheet.widths))
        try:
            yield
        finally:
            self.columns = narrow

    def table(self, cells: Sequence[Sequence[Any]], formats: Sequence[str]) -> SheetArea:
        """Add a table whose first row is its header.

        The last format applies to any further columns.
        """
        top = self.row
        for values in cells:
            base = styles.HEADER if self.row == top else styles.BODY
            for column, value in enumerate(values):
                self.cell(self.row, column, value, formats[min(column, len(formats) - 1)], base)
            self.row += 1
        return SheetArea(self.sheet.name, top, 0, len(cells), len(cells[0]))

    def emphasise(self, row: int, values: Sequence[Any], formats: Sequence[str]) -> None:
        """Write a table's row again, shaded and bold. A last column of PROSE is left as it is."""
        for column, value in enumerate(values):
            if (shown := formats[min(column, len(formats) - 1)]) != PROSE:
                self.cell(row, column, value, shown, styles.RESULT | styles.LABEL)

    def cell(
        self, row: int, column: int, value: Any, shown: str, base: Style = styles.BODY
    ) -> None:
        """Write a table cell in the format `shown`. Text wraps; numbers and long words widen it."""
        sheet = self.sheet
        if shown == PROSE:
            sheet.paragraph(row, self.columns[column:], value or "", base | styles.PROSE)
        elif isinstance(value, str):
            sheet.write(row, column, value, base | cell_style(shown) | {"text_wrap": True})
            sheet.widen(column, min(_LONGEST_WORD, max(map(len, value.split()), default=0) + 1))
            sheet.make_room(row, value, sheet.widths[column] - 1, padding=1)
        else:
            sheet.write(row, column, value, base | cell_style(shown))
            if shown and value is not None:
                sheet.widen(column, shown_length(value, shown) + 2)

    def chart(self, chart: Any, rows: int = 14) -> None:
        """Add a chart that is `rows` default rows tall."""
        if self._chart_width:
            top, left = max(self._part_top, self._chart_end), len(self.columns) + 1
        else:
            top, left = self.row + 1, 0
        width = self._chart_width or min(700, self.sheet.pixels_across(self.columns))
        charts.place(self.sheet, chart, top, left, width, rows)
        # Rows of wrapped text are taller, so the chart covers fewer of them.
        ends = range(top + 1, top + rows + 1)
        height = rows * charts.ROW_PIXELS
        self._chart_end = next(n for n in ends if self.sheet.pixels_down(range(top, n)) >= height)

    def skip_a_row(self) -> None:
        self.row = max(self.row, self._chart_end) + 1

    def _page_used(self) -> float:
        rows = range(self._page_tops[-1], max(self.row, self._chart_end))
        width = self.sheet.pixels_across(self.columns) + self._chart_width
        return self.sheet.pixels_down(rows) / (self._page_shape * width)

    def _start_page(self, row: int) -> None:
        self._page_tops.append(row)
        self.sheet.worksheet.set_h_pagebreaks(self._page_tops[1:])
