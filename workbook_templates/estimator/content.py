"""What an estimator workbook holds that is the analyst's, as plain cells, and where it sits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyengine.table import Cell, History, Range, Source, read_history
from workbook_templates import styles
from workbook_templates.areas import Area
from workbook_templates.estimator.settings import Settings

FORMAT_VERSION = 1
HISTORY_TABLE = "HistoryTable"
PROJECT_ROWS = 200
RESULT_COLUMNS = 4


@dataclass(frozen=True)
class Block:
    """Rows of one length, with the header first, and where the header starts."""

    sheet: str
    top: int
    left: int
    rows: Sequence[Sequence[Cell]] = ((),)

    @property
    def header(self) -> Sequence[Cell]:
        return self.rows[0]

    @property
    def area(self) -> Area:
        return Area(self.sheet, self.top, self.left, len(self.rows), len(self.header))

    @property
    def range(self) -> Range:
        return Range(self.rows, self.area.address)

    def cells(self, column: int) -> list[Cell]:
        return [row[column] for row in self.rows[1:]]


HISTORY = Block("History", 0, 0)
COLUMNS = Block("Columns", 3, 0)
# The results come first, so that they stay in view, and new drivers never move a cell.
INPUTS = Block("Inputs", 4, RESULT_COLUMNS + 1)


@dataclass(frozen=True)
class Estimator:
    settings: Settings
    history: Block
    columns: Block = COLUMNS
    inputs: Block = INPUTS
    formats: Sequence[str] = ()  # of History's columns
    start_sheet: str = "Start"
    history_table: str = HISTORY_TABLE
    live_rows: int = PROJECT_ROWS  # how many rows of `inputs` the live formula covers
    results_left: int = 0

    @property
    def results(self) -> Area:
        inputs = self.inputs
        return Area(inputs.sheet, inputs.top, self.results_left, len(inputs.rows), RESULT_COLUMNS)

    def read_history(self, target: str | None = None, columns: Source | None = None) -> History:
        """With the sheet's number formats, which come last since a formula does not see them."""
        target, columns = target or self.settings.target, columns or self.columns.range
        history = read_history(self.history.range, target, columns)
        if not self.formats:
            return history
        places = history.table.column_positions
        formats = tuple(self.formats[place - self.history.left] for place in places)
        return replace(history, table=replace(history.table, cell_formats=formats))

    @staticmethod
    def target_format(history: History) -> str:
        own = history.table.formats[history.table.index(history.schema.target)]
        return styles.amount_format(own, history.rows.target)
