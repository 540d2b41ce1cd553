"""Reads a production workbook, and runs it without a spreadsheet."""

import zipfile
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from pyengine import InputError
from pyengine.table import (
    CellError,
    Range,
    Workbook,
    cell_address,
    cell_text,
    describe_error,
    error_in,
    is_blank,
    read_sheets,
)
from workbook_templates.production import layout
from workbook_templates.production.content import Content, ProductionRun, calculate
from workbook_templates.production.results import amount_format, figure_formats
from workbook_templates.writing.styles import as_text


def is_production_workbook(path: Path) -> bool:
    """Return whether the file is a production workbook."""
    return zipfile.is_zipfile(path) and layout.VERSION_NAME in read_sheets(path, only="").names


def run_production(path: Path) -> ProductionRun:
    """Read a production workbook, fit its curve and forecast its buy."""
    book = read_sheets(path)
    version = _named(book, layout.VERSION_NAME).rows[0][0]
    if not isinstance(version, int | float) or version > layout.FORMAT_VERSION:
        raise InputError(
            f"{path.name} has production workbook format {cell_text(version) or '(blank)'}, and "
            f"this Costgrove reads formats up to {layout.FORMAT_VERSION}. Upgrade Costgrove, or "
            "restore that cell on Start if it was edited."
        )
    settings = {setting.label: _setting(book, setting) for setting in layout.SETTINGS}
    return calculate(Content(settings, {spec.sheet: _table(book, spec) for spec in layout.SHEETS}))


def _area(book: Workbook, name: str) -> Any:
    area = book.area(name)
    if area is None or area.sheet not in book.sheets:
        raise InputError(
            f'The cells named "{name}" have been deleted. Undo that, or copy your lots into a '
            "fresh workbook from costgrove lots."
        )
    return area


def _named(book: Workbook, name: str) -> Range:
    area = _area(book, name)
    return Range(book.range(name).rows, cell_address(area.sheet, area.top, area.left))


def _setting(book: Workbook, setting: layout.Setting) -> Any:
    cells = _named(book, setting.name)
    where, cell = f"{cells.address} ({setting.label})", cells.rows[0][0]
    if error := error_in(cell):
        raise InputError(f"{where} {describe_error(error)}")
    try:
        return setting.default if is_blank(cell) else setting.read(cell)
    except InputError as fault:
        raise InputError(f"{where}: {fault}") from fault


def _table(book: Workbook, spec: layout.InputSheet) -> Range:
    """Return an input table down to its last filled row, even if that is past the shaded ones."""
    area = _area(book, spec.name)
    sheet = book.sheets[area.sheet]
    for merged in sheet.merged:
        if area.top < merged.top < merged.bottom:
            raise InputError(
                f"{merged} is merged, so only its first row has the value. Unmerge it."
            )
    width = area.right + 1 - area.left
    rows = [[*row[area.left :], *[None] * width][:width] for row in sheet.rows[area.top :]]
    while len(rows) > 1 and all(map(is_blank, rows[-1])):
        rows.pop()
    return Range(rows, cell_address(area.sheet, area.top, area.left), sheet.formats)


def show_buy(run: ProductionRun) -> None:
    """Print the slopes and the total as a table."""
    console = Console(highlight=False, markup=False, emoji=False)
    if about := run.content.settings["About"]:
        console.print(about, style="dim")
    table = Table("Production buy", box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("Value", justify="right")
    formats = figure_formats(amount_format(run))
    rows = [*run.tables["curve"][1:4], *run.tables["total"][1:], *run.budget]
    shown_as = [*formats["curve"][:3], *formats["total"], *formats["budget"]]
    for (label, value, *_), number_format in zip(rows, shown_as, strict=True):
        if isinstance(value, CellError):
            table.add_row(str(label), value.code)
        elif isinstance(value, int | float):
            table.add_row(str(label), as_text(value, number_format))
    console.print(table)
