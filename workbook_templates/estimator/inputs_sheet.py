"""The layout of Inputs: a row for each new project, with its name and results on the left."""

import math

from pyengine.prediction import ESTIMATES_HEADER, bound_labels
from pyengine.table import (
    UNSAVED,
    Cell,
    ColumnEncoder,
    cell_text,
    format_date,
    is_blank,
    join_names,
)
from workbook_templates.estimator.content import PROJECT_NAMES, EstimatorWorkbook
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.preparing import whole_numbers
from workbook_templates.estimator.status import below, stored_confidence, write_bound_labels
from workbook_templates.writing import (
    Formula,
    SheetArea,
    SheetWriter,
    TableColumn,
    shown_length,
    styles,
)

NOTE_WIDTH = 30
NAME_WIDTH = 17
ROW_HEIGHT = 25  # points: two lines of a note. Estimate shows a longer one in full.
FROZEN_PIXELS = 370  # with row numbers and Calc's wider columns, a third of a laptop's screen
MOST_CHOICES = 32_767  # that a dropdown shows
UNSEEN = "The history has no such value. You can keep it: it gets a note and a wider interval."
PRINTED_ROWS, SPARE_PRINTED_ROWS = 20, 5
PAGE_PIXELS = 2400  # the widest printed page that is still legible: about twenty drivers


def lay_out_inputs(draft: Draft) -> SheetWriter:
    """Write the entries, and empty cells for the results."""
    estimator = draft.estimator
    block, results = estimator.inputs, estimator.results
    sheet, area = draft.book.sheets[block.sheet], block.area
    names, *drivers = (_input_column(draft, index) for index in range(area.width))
    _write_names(draft, sheet, names)
    if drivers:
        sheet.table(area.top, area.left + 1, drivers, styles.INPUT, styles.INPUT_HEADER)
    draft.book.define("Projects", area)
    for index, name in enumerate(block.header[1:], 1):
        _guide(draft, sheet, area.body.column(index), name)
    outside = below(area)
    sheet.highlight(outside, f"=NOT(ISBLANK({outside.first_cell}))", styles.FLAGGED)

    _result_columns(draft, sheet, results)
    sheet.set_widths(1.5, left=results.right + 1)
    sheet.title("New projects", estimator.names.left)
    about = "Fill in a yellow row for each project. Leave unknowns blank. Grey cells do not apply."
    sheet.caption(2, results.right, about)
    for row in range(area.top + 1, area.bottom + 1):
        sheet.heighten(row, ROW_HEIGHT)
    columns = banner_columns(estimator)
    # The name and the estimate always stay in view, and Low and High do if they fit.
    fits = sheet.pixels_across(range(columns.stop)) <= FROZEN_PIXELS
    sheet.freeze_header(area.top, columns.stop if fits else results.left + 1)
    sheet.worksheet.set_selection(*[area.top + 1, columns.start] * 2)
    _set_printing(sheet, estimator)
    return sheet


def banner_columns(estimator: EstimatorWorkbook) -> range:
    """Return the columns of Inputs from the name to High."""
    return range(estimator.names.left, estimator.results.right)


def _set_printing(sheet: SheetWriter, estimator: EstimatorWorkbook) -> None:
    """Print a page of rows, or all those in use, with the projects' names on every page."""
    block = estimator.inputs
    used = max(number for number, row in enumerate(block.rows) if not all(map(is_blank, row)))
    rows, columns = max(PRINTED_ROWS, used + SPARE_PRINTED_ROWS), block.area.right + 1
    if rows < len(block.rows) - 1:
        sheet.print_only(block.top + 1 + rows, columns, f"first {rows} projects")
    across = math.ceil(sheet.pixels_across(range(columns)) / PAGE_PIXELS)
    sheet.worksheet.fit_to_pages(across, 1 if rows == PRINTED_ROWS else 0)
    sheet.worksheet.repeat_columns(estimator.names.left)


def _input_column(draft: Draft, index: int) -> TableColumn:
    block = draft.estimator.inputs
    name, cells = block.header[index], block.cells(index)
    read_as = draft.column(name)
    if index == 0 and (read_as is None or read_as.role == "label"):
        return TableColumn(cell_text(name), cells, styles.LEFT | styles.number("@"), NAME_WIDTH)
    # Wide enough for the history's values, as there may be no entries yet.
    place = draft.find(name)
    past = () if place is None else draft.history.table.columns[place][:500]
    column = TableColumn(cell_text(name), [*cells, *past], draft.style(name))
    return TableColumn(column.header, cells, column.style, min(28, column.fitting_width()))


def _write_names(draft: Draft, sheet: SheetWriter, column: TableColumn) -> None:
    """Write the names on the left, and a hidden copy so that the range Projects has them too."""
    names, copy = draft.estimator.names, draft.estimator.inputs.area.column(0)
    sheet.table(names.top, names.left, [column], styles.INPUT, styles.INPUT_HEADER)
    draft.book.define(PROJECT_NAMES, names.body)
    # By position, so that it survives cutting and pasting a name.
    own = f"INDEX({PROJECT_NAMES},ROW()-ROW({copy.header.reference}))"
    formulas = [
        Formula(f'=IF({own}="","",{own})', UNSAVED if is_blank(cell) else cell)
        for cell in column.cells
    ]
    sheet.table(copy.top, copy.left, [TableColumn(column.header, formulas, width=NAME_WIDTH)])
    sheet.set_column_options(copy.left, {"hidden": True})


def _guide(draft: Draft, sheet: SheetWriter, area: SheetArea, name: Cell) -> None:
    column = draft.column(name)
    encoder = next(
        (r for r in draft.history.schema.encoders if column and r.name == column.name), None
    )
    if column is None or encoder is None:
        sheet.guide(area, cell_text(name), "For your own use: no effect on the estimate.")
    elif encoder.is_empty:
        sheet.guide(area, column.name, "It is blank throughout the history, so it has no effect.")
    elif column.kind in ("number", "date"):
        sheet.guide(
            area,
            column.name,
            f"A {column.kind}. The history runs from {span(encoder)}. "
            + _about_blank(draft, encoder),
            validate="decimal",
            criteria="between",
            minimum=-1e300,
            maximum=1e300,
            error_type="warning",
            error_message=f"This is not a {column.kind}. Leave the cell blank if it is unknown.",
        )
    elif column.levels:
        is_rating = column.kind == "rating"
        levels = column.levels if is_rating else sorted(column.levels[:MOST_CHOICES], key=_natural)
        about = f"From lowest to highest: {join_names(column.levels, 12)}." if is_rating else ""
        choices = draft.add_list(column.name, whole_numbers(levels))
        about = f"{about or 'Pick from the list.'} {_about_blank(draft, encoder)}"
        sheet.dropdown(area, column.name, about, choices, UNSEEN)
    else:
        sheet.guide(area, column.name, "Describe the project in the history's own words.")


def _about_blank(draft: Draft, encoder: ColumnEncoder) -> str:
    table = draft.history.table
    if not encoder.blank and any(map(is_blank, table.columns[table.index(encoder.name)])):
        return "Blank means unknown, unless the history shows that it means none."
    return f"Blank means {encoder.blank or 'unknown'}."


def span(encoder: ColumnEncoder) -> str:
    """Return a number or date column's range in the history as text, such as "10 to 88"."""
    ends = encoder.low, encoder.high
    commas = "," * (max(map(abs, ends)) >= 10_000)  # but none in a year
    return " to ".join(
        format_date(n) if encoder.kind == "date" else f"{n:{commas}.10g}" for n in ends
    )


def _natural(level: str) -> tuple[float, str]:
    return (int(level) if level.isdecimal() else float("inf")), level.casefold()


def amount_width(draft: Draft) -> int:
    """Return a column width that fits ten times the largest past target."""
    largest = 10 * float(abs(draft.history.rows.target).max())
    return max(10, shown_length(largest, draft.estimator.target_format(draft.history)) + 2)


def _result_columns(draft: Draft, sheet: SheetWriter, area: SheetArea) -> None:
    amount = styles.RIGHT | styles.number(draft.estimator.target_format(draft.history))
    width = amount_width(draft)
    empty = [None] * (area.height - 1)
    formats = [(amount | {"bold": True}, width), (amount, width), (amount, width)]
    columns = [
        TableColumn(name, empty, *style)
        for name, style in zip(
            ESTIMATES_HEADER, [*formats, (styles.NOTE | {"valign": "top"}, NOTE_WIDTH)], strict=True
        )
    ]
    sheet.table(area.top, area.left, columns, styles.RESULT)
    draft.book.define("Results", area)
    write_bound_labels(draft)
    low, high = bound_labels(stored_confidence(draft))
    labels = None, Formula("=CostgroveLow", low), Formula("=CostgroveHigh", high), None
    for column, label in enumerate(labels, area.left):
        sheet.write(area.top - 1, column, label, styles.RIGHT | {"font_color": styles.GREY})
    sheet.guide(area, "Calculated", "These cells follow the inputs beside them. Do not type here.")
