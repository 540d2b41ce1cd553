"""Reads an estimator workbook, without relying on the results of the formulas that we wrote."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from pyengine import InputError
from pyengine.table import (
    Cell,
    Workbook,
    cell_text,
    describe_error,
    error_in,
    is_blank,
    match_key,
    name_key,
    read_sheets,
)
from workbook_templates.estimator.content import (
    FORMAT_VERSION,
    HISTORY,
    HISTORY_TABLE,
    INPUTS,
    PROJECT_NAMES,
    CellBlock,
    Choices,
    EstimatorWorkbook,
)
from workbook_templates.estimator.preparing import column_indexes, padded
from workbook_templates.estimator.settings import Settings
from workbook_templates.writing import SheetArea

VERSION_NAME = "CostgroveFormat"
MODEL_NAME = "CostgroveModel"  # which only a deployed workbook has
CHOICE_NAMES = {
    "project": "ChosenProject",
    "budget": "ChosenBudget",
    "percentile": "TotalPercentile",
}
LONGEST_GAP = 10_000  # blank rows, after which an entry is taken for a slip


def is_estimator(path: Path) -> bool:
    """Return whether the file is an estimator or a deployed workbook."""
    return zipfile.is_zipfile(path) and VERSION_NAME in read_sheets(path, only="").names


def open_estimator(path: Path) -> Workbook:
    """Read the cells of an estimator or deployed workbook. Refuse other files and newer formats."""
    book = read_sheets(path)
    if VERSION_NAME not in book.names:
        raise InputError(
            f"{path.name} is not an estimator workbook. Make one from your past projects with: "
            "costgrove new HISTORY --target COLUMN"
        )
    version = setting(book, VERSION_NAME)
    if not isinstance(version, int | float) or version > FORMAT_VERSION:
        raise InputError(
            f"{path.name} has workbook format {cell_text(version) or '(blank)'} at "
            f"{named(book, VERSION_NAME).address}, and this Costgrove reads formats up to "
            f"{FORMAT_VERSION}. Upgrade Costgrove, or restore that cell if it was edited."
        )
    return book


def is_deployed(book: Workbook) -> bool:
    """Return whether an opened workbook holds a fitted model in place of a history."""
    return MODEL_NAME in book.names


def read_inputs(book: Workbook, drivers: Sequence[Cell] = ()) -> CellBlock:
    """Read Inputs, with any rows typed below it and any columns for `drivers` typed beside it."""
    projects = named(book, "Projects")
    present = [None, *_block(book, projects.header).header]
    lacking = column_indexes(drivers).keys() - column_indexes(present).keys()
    area = _widened(book, projects, lambda name: name_key(cell_text(name)) in lacking)
    inputs = _block(book, _to_last_entry(book, area, range(area.left, area.right + 1)))
    if not has_name_column(book):
        return inputs
    # The first column copies the names by formula, so its values may not have been saved.
    rows = [
        [name if is_blank(first) or error_in(first) else first, *others]
        for name, (first, *others) in zip(
            _beside(book, inputs, PROJECT_NAMES), inputs.rows[1:], strict=True
        )
    ]
    return replace(inputs, rows=[inputs.header, *rows])


def has_name_column(book: Workbook) -> bool:
    """Return whether Inputs has its names left of its results, unlike in release 0.1.0."""
    return "CostgroveConfidence" in book.names


def read_quantities(book: Workbook, inputs: CellBlock) -> list[Cell]:
    """Return the quantity, or a blank, for each row of Inputs."""
    return _beside(book, inputs, "ProjectQuantities")


def _beside(book: Workbook, inputs: CellBlock, name: str) -> list[Cell]:
    """Read a named column for every row of Inputs. It is blank if the workbook lacks it."""
    if not (column := has_name_column(book) and book.area(name)):
        return [None] * (len(inputs.rows) - 1)
    return _block(book, replace(inputs.area, left=column.left, width=1)).cells(0)


def read_estimator(book: Workbook) -> EstimatorWorkbook:
    """Read the settings, History, Columns and Inputs. Refuse a deployed workbook."""
    if is_deployed(book):
        raise InputError(
            "This is a deployed workbook: it holds a fitted model, and no history. Use the "
            "estimator workbook that it was deployed from."
        )
    settings = _read_settings(book)
    projects, results = named(book, "Projects"), book.area("Results")
    table_name, table = _history_table(book)
    history = _block(book, _grown_history(book, table, settings.target))
    # A column named like the target may be the analyst's own formula on the results.
    drivers = [name for name in history.header if match_key(name) != match_key(settings.target)]
    inputs = read_inputs(book, drivers)
    # The results keep their place, if the names and quantities still fit beside them.
    left = max(0, results.left - has_name_column(book)) if results else 0
    fits = left + INPUTS.left - (not has_name_column(book)) <= projects.left
    return EstimatorWorkbook(
        settings,
        history,
        _block(book, named(book, "ColumnsTable")),
        inputs,
        formats=_formats(book, history.area),
        start_sheet=named(book, "MethodOptions").sheet,
        history_table=table_name,
        live_rows=projects.height - 1,
        results_left=left if fits else 0,
        quantities=read_quantities(book, inputs),
        choices=read_choices(book),
        estimate_sheet=_estimate_sheet(book),
    )


def read_choices(book: Workbook) -> Choices:
    """Read the chosen project, budget and percentile. A missing one has its default."""
    names = {field: name for field, name in CHOICE_NAMES.items() if exists(book, name)}
    return Choices(**{f: _cell(book, name) for f, name in names.items() if has_name_column(book)})


def _estimate_sheet(book: Workbook) -> str:
    """Return the name of our Estimate sheet, or else one that the analyst has not used."""
    if area := book.area("CostgroveEstimate"):
        return area.sheet
    names = ["Estimate", *(f"Estimate {number + 2}" for number in range(len(book.sheets)))]
    return next(name for name in names if match_key(name) not in map(match_key, book.sheets))


def _read_settings(book: Workbook) -> Settings:
    target = cell_text(setting(book, "Target"))
    if not target:
        raise InputError(f"Name the column to estimate at {named(book, 'Target').address}.")
    options = named(book, "MethodOptions")
    if options.width != 2:
        raise InputError(
            f"The method's settings at {options.address} must be two columns, a name and its "
            "value. Undo the column that was inserted or deleted there."
        )
    rows = _without_errors(_block(book, options)).rows
    return Settings(target, setting(book, "Confidence"), _cell(book, "Live"), rows, about(book))


def about(book: Workbook) -> str:
    """Return the description at the top of Start."""
    return cell_text(_cell(book, "About")) if book.area("About") else ""


def setting(book: Workbook, name: str) -> Cell:
    """Return the value of a named cell. Raise InputError if it is an error."""
    return _without_errors(_block(book, named(book, name))).rows[0][0]


def _cell(book: Workbook, name: str) -> Cell:
    return _block(book, named(book, name)).rows[0][0]


def exists(book: Workbook, name: str) -> bool:
    """Return whether a defined name or table still refers to cells."""
    area = book.area(name)
    return area is not None and area.sheet in book.sheets


def named(book: Workbook, name: str) -> SheetArea:
    """Return the range of a defined name or table. Raise InputError if it has been deleted."""
    area = book.area(name)
    if area is None or area.sheet not in book.sheets:
        raise InputError(
            f'The cells named "{name}" have been deleted from this workbook. Undo that, or start '
            f'afresh from its history with: costgrove new BOOK.xlsx --sheet "{HISTORY.sheet}" '
            "--target COLUMN"
        )
    height, width = area.bottom - area.top + 1, area.right - area.left + 1
    return SheetArea(area.sheet, area.top, area.left, height, width)


def _block(book: Workbook, area: SheetArea) -> CellBlock:
    sheet = book.sheets[area.sheet]
    cut = [row[area.left : area.right + 1] for row in sheet.rows[area.top : area.bottom + 1]]
    formats = {
        (row - area.top, column - area.left): code
        for (row, column), code in sheet.formats.items()
        if area.top <= row <= area.bottom and area.left <= column <= area.right
    }
    return CellBlock(area.sheet, area.top, area.left, padded(cut, area.height, area.width), formats)


def _without_errors(block: CellBlock) -> CellBlock:
    for top, row in enumerate(block.rows, block.top):
        for left, cell in enumerate(row, block.left):
            if error := error_in(cell):
                raise InputError(
                    f"{SheetArea(block.sheet, top, left).address} {describe_error(error)}"
                )
    return block


def _history_table(book: Workbook) -> tuple[str, SheetArea]:
    """Find History's table, even if it has been renamed or pasted over."""
    tables = {name: named(book, name) for name in book.tables}
    if HISTORY_TABLE in tables:
        return HISTORY_TABLE, tables[HISTORY_TABLE]
    sheet = next((name for name in (HISTORY.sheet, "History") if name in book.sheets), None)
    if sheet is None:  # release 0.1.0 called it History
        raise InputError(f"The workbook has no sheet {HISTORY.sheet}. Give it that name again.")
    on_sheet = [(name, area) for name, area in tables.items() if area.sheet == sheet]
    anywhere = HISTORY_TABLE, SheetArea(sheet, HISTORY.top, HISTORY.left)
    return min(on_sheet, key=lambda table: table[1].corners, default=anywhere)


def _grown_history(book: Workbook, table: SheetArea, target: str) -> SheetArea:
    """Extend the table over cells typed beside or below it, as only Excel does by itself."""
    area = _widened(book, table, lambda name: not is_blank(name))
    columns = dict(enumerate(_block(book, area.header).header, area.left))
    targets = [column for column, name in columns.items() if match_key(name) == match_key(target)]
    return _to_last_entry(book, area, targets or list(columns))


def _widened(book: Workbook, area: SheetArea, belongs: Callable[[Cell], bool]) -> SheetArea:
    """Extend the range to the right for as long as `belongs` accepts the headings."""
    rows = book.sheets[area.sheet].rows
    beside = rows[area.top][area.right + 1 :] if area.top < len(rows) else ()
    return replace(area, width=area.width + len(list(takewhile(belongs, beside))))


def _to_last_entry(book: Workbook, area: SheetArea, columns: Sequence[int]) -> SheetArea:
    """Extend the range down to the last entry in `columns`. Refuse one that is far below."""
    rows, last = book.sheets[area.sheet].rows, area.bottom
    for number in range(area.bottom + 1, len(rows)):
        row = rows[number]
        if row.count(None) == len(row):
            continue
        if filled := [
            column for column in columns if column < len(row) and not is_blank(row[column])
        ]:
            if number - last > LONGEST_GAP:
                raise InputError(
                    f"{SheetArea(area.sheet, number, filled[0]).address} is {number - last:,} rows "
                    "below the rest of its table. Delete it, or move it up."
                )
            last = number
    return replace(area, height=last - area.top + 1)


def _formats(book: Workbook, area: SheetArea) -> list[str]:
    """Return the first number format found in each column."""
    formats = book.sheets[area.sheet].formats
    rows = range(area.top + 1, min(area.bottom, area.top + 50) + 1)
    return [
        next((formats[row, column] for row in rows if (row, column) in formats), "")
        for column in range(area.left, area.right + 1)
    ]
