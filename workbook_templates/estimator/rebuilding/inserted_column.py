"""Moves cells and references as a spreadsheet does when a column is inserted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from workbook_templates.writing import SheetArea

LAST_COLUMN = 16_383
_CELL, _COLUMN = r"\$?[A-Z]{1,3}\$?[0-9]+", r"\$?[A-Z]{1,3}"
_TOKEN = re.compile(
    r'"(?:[^"]|"")*"|\[[^][]*]'  # text, and a table's column, are passed over
    r"|(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"
    rf"(?:(?P<cells>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN})(?![\w.(\[!])|[\w.$]+)"
)


@dataclass(frozen=True)
class InsertedColumn:
    """The position of the column that is inserted on each sheet that gains one."""

    at: Mapping[str, int]

    def column(self, sheet: str, column: int) -> int:
        """Return a column's new position."""
        return column + (self.at.get(sheet, LAST_COLUMN) <= column < LAST_COLUMN)

    def area(self, area: SheetArea) -> SheetArea:
        """Return a range's new position."""
        return replace(area, left=self.column(area.sheet, area.left))

    def formula(self, text: str, home: str) -> str:
        """Return a formula from the sheet `home`, with its references following their cells."""

        def moved(token: re.Match[str]) -> str:
            if not token["cells"]:
                return token[0]
            typed = (token["sheet"] or home).strip("'").replace("''", "'").casefold()
            sheet = next((name for name in self.at if name.casefold() == typed), "")

            def letters(old: re.Match[str]) -> str:
                return str(xl_col_to_name(self.column(sheet, xl_cell_to_rowcol(f"{old[0]}1")[1])))

            return token[0].removesuffix(token["cells"]) + re.sub("[A-Z]+", letters, token["cells"])

        return _TOKEN.sub(moved, text) if self.at else text
