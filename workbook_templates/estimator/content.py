"""The analyst's data and settings in an estimator workbook, as plain cells with their positions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pyengine.table import (
    Cell,
    History,
    Range,
    Source,
    Table,
    are_serials,
    is_date_format,
    locate_table,
    read_history,
)
from workbook_templates.estimator.settings import Settings
from workbook_templates.writing import SheetArea, styles

FORMAT_VERSION = 1
HISTORY_TABLE = "HistoryTable"
PROJECT_NAMES = "ProjectNames"  # which release 0.1.0 did not have
PROJECT_ROWS = 200
RESULT_COLUMNS = 4


@dataclass(frozen=True)
class CellBlock:
    """A table of cells with the header first, and the position of its top left cell."""

    sheet: str
    top: int
    left: int
    rows: Sequence[Sequence[Cell]] = ((),)
    # Number formats by place within `rows`, where the cells were read from a file.
    formats: Mapping[tuple[int, int], str] = field(default_factory=dict, compare=False)

    @property
    def header(self) -> Sequence[Cell]:
        return self.rows[0]

    @property
    def area(self) -> SheetArea:
        return SheetArea(self.sheet, self.top, self.left, len(self.rows), len(self.header))

    @property
    def range(self) -> Range:
        formats = {(self.top + r, self.left + c): code for (r, c), code in self.formats.items()}
        return Range(self.rows, self.area.address, formats)

    def cells(self, column: int) -> list[Cell]:
        """Return one column, without its header."""
        return [row[column] for row in self.rows[1:]]


HISTORY = CellBlock("Past projects", 0, 0)
COLUMNS = CellBlock("Columns", 3, 0)
# Left of this range are the projects' names, their results and their quantities, so that those
# stay in view and a new driver never moves a cell. Its first column is a hidden copy of the names.
INPUTS = CellBlock("Inputs", 4, 1 + RESULT_COLUMNS + 1)


@dataclass(frozen=True)
class Choices:
    """What the analyst has typed on Estimate, and the percentile of the total on Inputs."""

    project: Cell = None
    budget: Cell = None
    percentile: Cell = 80.0


@dataclass(frozen=True)
class EstimatorWorkbook:
    """Everything needed to run or write an estimator workbook."""

    settings: Settings
    history: CellBlock
    columns: CellBlock = COLUMNS
    inputs: CellBlock = INPUTS
    formats: Sequence[str] = ()  # of History's columns
    start_sheet: str = "Start"
    history_table: str = HISTORY_TABLE
    live_rows: int = PROJECT_ROWS  # how many rows of `inputs` the live formula covers
    results_left: int = 0  # the column of the names that the results start with
    quantities: Sequence[Cell] = ()  # for the total, from the first row of `inputs`
    choices: Choices = Choices()
    estimate_sheet: str = "Estimate"

    @property
    def names(self) -> SheetArea:
        """The column in which the projects' names are typed, with its header."""
        return replace(self.inputs.area, left=self.results_left, width=1)

    @property
    def results(self) -> SheetArea:
        """The range of Estimate, Low, High and Note, with its header."""
        return replace(self.names, left=self.results_left + 1, width=RESULT_COLUMNS)

    @property
    def every_quantity(self) -> list[Cell]:
        """A quantity or a blank for each row of `inputs`."""
        count = len(self.inputs.rows) - 1
        return [*self.quantities, *[None] * count][:count]

    def read_history(self, target: str | None = None, columns: Source | None = None) -> History:
        """Read History. `target` and `columns`, if given, replace the workbook's own."""
        target, columns = target or self.settings.target, columns or self.columns.range
        return read_history(self.past_projects(target), target, columns)

    def past_projects(self, target: str) -> Table:
        """Return History as a table, with the sheet's number formats.

        A date format is dropped if it would change how the numbers are read: worksheet functions
        see no formats, and must give the same estimates.
        """
        table = locate_table(self.history.range, (target,), search=True)
        if not self.formats:
            return table
        formats = [self.formats[place - self.history.left] for place in table.column_positions]
        for index, shown_as in enumerate(formats):
            numbers = table.scan(index).point
            if is_date_format(shown_as) and not are_serials(numbers[np.isfinite(numbers)]).all():
                formats[index] = ""
        return replace(table, cell_formats=tuple(formats))

    @staticmethod
    def target_format(history: History) -> str:
        """Return the number format in which to show estimates of the target."""
        own = history.table.formats[history.table.index(history.schema.target)]
        return styles.amount_format(own, history.rows.target)
