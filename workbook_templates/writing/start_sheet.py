"""A Start sheet whose settings are named cells, as in the risk and production workbooks."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyengine import InputError
from pyengine.table import (
    DATE_FORMAT,
    Cell,
    Workbook,
    cell_address,
    cell_text,
    could_be_date,
    describe_error,
    error_in,
    is_blank,
    is_date_format,
    read_sheets,
)
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import SheetWriter


@dataclass(frozen=True)
class Setting:
    """One setting. `read` converts and checks its cell. Saved workbooks depend on the label."""

    label: str
    default: Cell
    help: str
    read: Callable[[Any], Any] = cell_text
    number_format: str = ""
    choices: tuple[str, ...] = ()
    takes_date: bool = False
    since: int = 1  # the first workbook format that has it


@dataclass(frozen=True)
class StartSheet:
    """The settings and the format of one kind of workbook."""

    kind: str  # as messages name it
    command: str  # that makes a new one
    version: int
    version_name: str
    prefix: str  # of the settings' defined names
    settings: tuple[Setting, ...]

    def name(self, label: str) -> str:
        """Return the defined name of a setting's cell."""
        return self.prefix + label.title().replace(" ", "")

    def is_in(self, path: Path) -> bool:
        """Return whether the file is a workbook of this kind."""
        return zipfile.is_zipfile(path) and self.version_name in read_sheets(path, only="").names

    def write(
        self, sheet: SheetWriter, top: int, values: Mapping[str, Cell], live: bool = True
    ) -> None:
        """Write each setting's label, value and help. If `live`, the values are named inputs."""
        for row, setting in enumerate(self.settings, top):
            value, cell = values.get(setting.label, setting.default), SheetArea(sheet.name, row, 1)
            is_date = setting.takes_date and could_be_date(value)
            shown_as = styles.number(DATE_FORMAT if is_date else setting.number_format)
            sheet.write(row, 0, setting.label, styles.LABEL)
            sheet.write(
                row, 1, value, (styles.INPUT if live else styles.BODY) | styles.PROSE | shown_as
            )
            sheet.make_room(row, cell_text(value), 22, padding=4)
            sheet.paragraph(row, range(2, 3), setting.help, styles.HELP | styles.LEFT)
            if live:
                sheet.book.define(self.name(setting.label), cell)
            if live and setting.choices:
                sheet.guide(cell, "", "", validate="list", source=list(setting.choices))
        if live:
            sheet.write(row + 2, 0, "Workbook format", styles.HELP)
            sheet.write(row + 2, 1, self.version, styles.HELP | styles.LEFT)
            sheet.book.define(self.version_name, SheetArea(sheet.name, row + 2, 1))

    def read_format(self, book: Workbook, file_name: str) -> float:
        """Return the workbook's format, or raise InputError if this release cannot read it."""
        address, version = self._cell(book, self.version_name)
        if not isinstance(version, int | float) or version > self.version:
            raise InputError(
                f"{file_name} has {self.kind} workbook format {cell_text(version) or '(blank)'} at "
                f"{address}, and this Costgrove reads formats up to {self.version}. Upgrade "
                "Costgrove, or restore that cell if it was edited."
            )
        return version

    def read(self, book: Workbook, version: float) -> tuple[dict[str, Any], dict[str, str]]:
        """Return the settings' values and their cells' addresses, both by label."""
        values, addresses = {each.label: each.default for each in self.settings}, {}
        for setting in (each for each in self.settings if each.since <= version):
            label = setting.label
            addresses[label], cell = self._cell(book, self.name(label), setting.takes_date)
            if not is_blank(cell):
                with prefix_errors(f"{addresses[label]} ({label})"):
                    values[label] = setting.read(cell)
        return values, addresses

    def area(self, book: Workbook, name: str) -> Any:
        """Return where a defined name points, or raise InputError if its cells are gone."""
        area = book.area(name)
        if area is None or area.sheet not in book.sheets:
            raise InputError(
                f'The range named "{name}" has been deleted. Undo that, or copy your tables into a '
                f"fresh workbook from {self.command}."
            )
        return area

    def _cell(self, book: Workbook, name: str, takes_date: bool = False) -> tuple[str, Cell]:
        area = self.area(book, name)
        address, cell = cell_address(area.sheet, area.top, area.left), book.range(name).rows[0][0]
        if error := error_in(cell):
            raise InputError(f"{address} {describe_error(error)}")
        shown_as = book.sheets[area.sheet].formats.get((area.top, area.left), "")
        if isinstance(cell, int | float) and is_date_format(shown_as) and not takes_date:
            raise InputError(f"{address} is a date. Format the cell as General and enter a number.")
        return address, cell


def plain_number(cell: Cell) -> float:
    """Read a setting that must be stored as a number."""
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        raise InputError(f"It holds '{cell_text(cell)}'. Enter a plain number, or leave it blank.")
    return float(cell)


@contextmanager
def prefix_errors(address: str) -> Iterator[None]:
    """Put a cell's address at the start of any InputError raised in this block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{address}: {error}") from error
