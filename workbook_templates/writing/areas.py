"""Rectangular ranges of cells, and their addresses."""

from dataclasses import dataclass, replace
from typing import Self

from xlsxwriter.utility import quote_sheetname, xl_range, xl_range_abs, xl_rowcol_to_cell

SHEET_ROWS = 1_048_576


@dataclass(frozen=True)
class SheetArea:
    """A rectangle of cells. Rows and columns count from 0."""

    sheet: str
    top: int
    left: int
    height: int = 1
    width: int = 1

    @property
    def bottom(self) -> int:
        return self.top + self.height - 1

    @property
    def right(self) -> int:
        return self.left + self.width - 1

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.top, self.left, self.bottom, self.right

    @property
    def address(self) -> str:
        """The relative address, for messages: Inputs!F5:P205."""
        return f"{quote_sheetname(self.sheet)}!{xl_range(*self.corners)}"

    @property
    def reference(self) -> str:
        """The absolute reference, for formulas: Inputs!$F$5:$P$205."""
        return f"{quote_sheetname(self.sheet)}!{xl_range_abs(*self.corners)}"

    @property
    def first_cell(self) -> str:
        """The top left cell without its sheet, for conditional formats: F6."""
        return xl_rowcol_to_cell(self.top, self.left)

    @property
    def header(self) -> Self:
        return replace(self, height=1)

    @property
    def body(self) -> Self:
        return replace(self, top=self.top + 1, height=self.height - 1)

    def column(self, index: int) -> Self:
        return replace(self, left=self.left + index, width=1)

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right
