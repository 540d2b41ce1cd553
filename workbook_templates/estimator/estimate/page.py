"""The layout of Estimate, and what its parts share."""

from dataclasses import dataclass
from typing import Any

from pyengine.table import Cell
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.live import Cells, LiveModel
from workbook_templates.writing import Formula, SheetArea, SheetWriter, Style, styles

TOP, BUDGET_ROW, NOTE_ROW, LOWER = 3, 8, 11, 13
CHART_COLUMN = 3
ONE_PROJECT = "InputHeaders", "ChosenInputs"
LABEL, FIGURE = styles.BODY | styles.LEFT, styles.BODY | styles.RIGHT


@dataclass(frozen=True)
class Page:
    """The sheet being written, and the chosen project as it is stored."""

    draft: Draft
    model: LiveModel
    sheet: SheetWriter
    row: int  # in Projects, or 0 if none is chosen
    results: list[Cell]  # its estimate, low, high and note
    amount_format: str

    @property
    def has_estimate(self) -> bool:
        return isinstance(self.results[0], float)

    @property
    def amount(self) -> Style:
        return FIGURE | styles.number(self.amount_format)

    def result(self, function: str, *own: Any) -> Cells:
        """Return a function's result, or a blank if there is no estimate."""
        return self.model.result(function, *own) if self.has_estimate else [[None]]

    def for_project(self, function: str, *own: Any) -> Cells:
        """Return a one-project function's result for the chosen project."""
        rows = self.draft.estimator.inputs.rows
        return self.result(function, [rows[0]], [rows[self.row]], *own)

    def line(self, row: int, label: str | Formula, figure: Formula, style: Style) -> None:
        """Write a label and, beside it, a single-cell array formula."""
        self.sheet.write(row, 0, label, LABEL)
        self.sheet.write(row, 1, None, style)
        self.sheet.array(SheetArea(self.sheet.name, row, 1), figure.text, [[figure.value]])
        self.sheet.heighten(row, 17)


def if_estimated(formula: str, otherwise: str = '""') -> str:
    """Return a formula that calculates only while the chosen project has an estimate."""
    return f"=IF(ISNUMBER(CostgroveEstimate),{formula},{otherwise})"


def write_entry(sheet: SheetWriter, row: int, label: str, value: Cell, style: Style) -> SheetArea:
    """Write a label and an input cell, and return that cell."""
    sheet.write(row, 0, label, LABEL | styles.LABEL)
    sheet.write(row, 1, value, styles.INPUT | styles.RIGHT | style)
    sheet.heighten(row, 20)
    return SheetArea(sheet.name, row, 1)


def position(text: str, cells: str) -> str:
    """Return an array formula that finds `text` in a row or column of a function's result."""
    # Calc does not match an add-in's text until a function has copied it.
    return f'MATCH(TRUE,TRIM({cells})="{text}",0)'
