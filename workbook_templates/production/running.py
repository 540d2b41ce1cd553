"""Reads a production workbook, and runs it without a spreadsheet."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from pyengine import InputError
from pyengine.production import NOT_FITTED
from pyengine.table import (
    CellError,
    Range,
    Workbook,
    cell_address,
    is_blank,
    read_sheets,
)
from workbook_templates.production import layout
from workbook_templates.production.content import Content, ProductionRun, calculate
from workbook_templates.production.results import amount_format, figure_formats
from workbook_templates.writing.styles import as_text


def is_production_workbook(path: Path) -> bool:
    """Return whether the file is a production workbook."""
    return layout.START.is_in(path)


def run_production(path: Path) -> ProductionRun:
    """Read a production workbook, fit its curve and forecast its buy."""
    book = read_sheets(path)
    settings, _ = layout.START.read(book, layout.START.read_format(book, path.name))
    return calculate(Content(settings, {spec.sheet: _table(book, spec) for spec in layout.SHEETS}))


def _table(book: Workbook, spec: layout.InputSheet) -> Range:
    """Return an input table down to its last filled row, even if that is past the shaded ones."""
    area = layout.START.area(book, spec.name)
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
    for (label, value, *error), number_format in zip(rows, shown_as, strict=True):
        label = f"{label} ({NOT_FITTED})" if NOT_FITTED in error else str(label)
        if isinstance(value, CellError):
            table.add_row(label, value.code)
        elif isinstance(value, int | float):
            table.add_row(label, as_text(value, number_format))
    console.print(table)
