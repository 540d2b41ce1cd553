"""Inputs: a row for each new project, and beside it the one live formula."""

import math

from pyengine.prediction import ESTIMATES_HEADER
from pyengine.table import Cell, ColumnEncoder, cell_text, format_date, is_blank, join_names
from workbook_templates.estimator.content import INPUTS, CellBlock
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.history_sheet import history_range
from workbook_templates.estimator.inapplicable_inputs import grey_out
from workbook_templates.estimator.preparing import whole_numbers
from workbook_templates.estimator.status import IS_LIVE, below, write_status
from workbook_templates.writing import SheetArea, SheetWriter, TableColumn, shown_length, styles

NOTE_WIDTH = 36
NAME_WIDTH = 18
MOST_CHOICES = 32_767  # that a dropdown shows
UNSEEN = "The history has no such value. You can keep it: it gets a note and a wider interval."
PRINTED_ROWS, SPARE_PRINTED_ROWS = 30, 5
PAGE_PIXELS = 2400  # the widest printed page that is still legible: about twenty drivers


def write_inputs(draft: Draft, results: list[list[Cell]]) -> None:
    """Write Inputs with its live formula. `results` are stored as that formula's values."""
    sheet, above_results = lay_out_inputs(draft)
    grey_out(draft, sheet)
    _write_results(draft, sheet, results)
    write_status(draft, sheet, above_results)


def lay_out_inputs(draft: Draft) -> tuple[SheetWriter, range]:
    """Write the entries and empty result cells. Return the sheet, and the columns for a banner."""
    block = draft.estimator.inputs
    sheet = draft.book.sheets[block.sheet]
    columns = [_input_column(draft, index) for index in range(len(block.header))]
    area = sheet.table(block.top, block.left, columns, styles.INPUT, styles.INPUT_HEADER)
    draft.book.define("Projects", area)
    for index, name in enumerate(block.header):
        _guide(draft, sheet, area.body.column(index), name)
    outside = below(area)
    sheet.highlight(outside, f"=NOT(ISBLANK({outside.first_cell}))", styles.FLAGGED)

    results = draft.estimator.results
    _result_columns(draft, sheet, results)
    sheet.set_widths(1.5, left=results.right + 1)
    above_results = range(results.left, area.left)
    sheet.title("New projects", results.left)
    about = "Fill in a yellow row for each project. Leave unknowns blank. Grey cells do not apply."
    sheet.paragraph(1, above_results, about)
    sheet.worksheet.set_row(3, 6 if area.top == INPUTS.top else None)
    sheet.freeze_header(area.top, area.left + 1)
    sheet.worksheet.set_selection(area.top + 1, area.left, area.top + 1, area.left)
    _set_printing(sheet, block)
    return sheet, above_results


def _set_printing(sheet: SheetWriter, block: CellBlock) -> None:
    """Print a page of rows, or all those in use, with the projects' names on every page."""
    used = max(number for number, row in enumerate(block.rows) if not all(map(is_blank, row)))
    rows, columns = max(PRINTED_ROWS, used + SPARE_PRINTED_ROWS), block.area.right + 1
    if rows < len(block.rows) - 1:
        sheet.print_only(block.top + 1 + rows, columns, f"first {rows} projects")
    across = math.ceil(sheet.pixels_across(range(columns)) / PAGE_PIXELS)
    sheet.worksheet.fit_to_pages(across, 1 if rows == PRINTED_ROWS else 0)
    sheet.worksheet.repeat_columns(block.left)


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


def _guide(draft: Draft, sheet: SheetWriter, area: SheetArea, name: Cell) -> None:
    column = draft.column(name)
    encoder = next(
        (r for r in draft.history.schema.encoders if column and r.name == column.name), None
    )
    if column is None or encoder is None:
        sheet.guide(area, cell_text(name), "For your own use: it does not affect the estimate.")
    elif encoder.is_empty:
        sheet.guide(area, column.name, "It is blank throughout the history, so it has no effect.")
    elif column.kind in ("number", "date"):
        sheet.guide(
            area,
            column.name,
            f"A {column.kind}. The history runs from {span(encoder)}. Blank means unknown.",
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
        about = f"{about or 'Pick from the list.'} Blank means unknown."
        sheet.dropdown(area, column.name, about, choices, UNSEEN)
    else:
        sheet.guide(area, column.name, "Describe the project in the history's own words.")


def span(encoder: ColumnEncoder) -> str:
    """Return a number or date column's range in the history as text, such as "10 to 88"."""
    ends = encoder.low, encoder.high
    commas = "," * (max(map(abs, ends)) >= 10_000)  # but none in a year
    return " to ".join(
        format_date(n) if encoder.kind == "date" else f"{n:{commas}.10g}" for n in ends
    )


def _natural(level: str) -> tuple[float, str]:
    return (int(level) if level.isdecimal() else float("inf")), level.casefold()


def _result_columns(draft: Draft, sheet: SheetWriter, area: SheetArea) -> None:
    estimator = draft.estimator
    amount = styles.RIGHT | styles.number(number_format := estimator.target_format(draft.history))
    largest = 10 * float(abs(draft.history.rows.target).max())
    width = max(11, shown_length(largest, number_format) + 3)
    empty = [None] * (area.height - 1)
    formats = [(amount | {"bold": True}, width), (amount, width), (amount, width)]
    columns = [
        TableColumn(name, empty, *style)
        for name, style in zip(ESTIMATES_HEADER, [*formats, (styles.NOTE, NOTE_WIDTH)], strict=True)
    ]
    sheet.table(area.top, area.left, columns, styles.RESULT)
    draft.book.define("Results", area)
    sheet.guide(area, "Calculated", "These cells follow the inputs beside them. Do not type here.")


def _write_results(draft: Draft, sheet: SheetWriter, stored: list[list[Cell]]) -> None:
    # Errors rather than blanks, or a sum of paused estimates would show as 0.
    header = ",".join(f'"{name}"' for name in ESTIMATES_HEADER)
    filled = "MMULT(1-ISBLANK(Projects),TRANSPOSE(COLUMN(Projects)))>0"
    draft.book.define(
        "WhilePaused",
        f"IF(ROW(Projects)=MIN(ROW(Projects)),{{{header}}},"
        f'IF({filled},IF({{1,1,1,0}},NA(),"Paused"),""))',
    )
    arguments = "Target,Projects,Confidence,MethodOptions,ColumnsTable"
    call = f"COST_PREDICT({history_range(draft)},{arguments})"
    formula = f"=IF({IS_LIVE},{call},WhilePaused)"
    sheet.array(draft.estimator.results, formula, stored, spills=True)
