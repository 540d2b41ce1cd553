"""The definition of a sample estimator."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pyengine.table import COLUMNS_HEADER, Cell, read_history
from workbook_templates.estimator.content import Choices, EstimatorWorkbook
from workbook_templates.estimator.preparing import from_history, sync_with_history

Records = Sequence[Mapping[str, str | float]]


@dataclass(frozen=True)
class Sample:
    """An estimator that `costgrove demo` writes. Rows map column names to values."""

    name: str
    about: str  # shown on Start and in the report: it says "synthetic", or gives the credit
    target: str
    target_format: str
    history: Callable[[], Records]
    projects: Records
    columns: Records = field(default_factory=list)  # rows of the Columns sheet; the rest is guessed
    options: Sequence[Sequence[Cell]] = ()  # rows of the method's settings on Start
    budget: float | None = None  # for the first project, on Estimate

    def estimator(self) -> EstimatorWorkbook:
        """Return the sample's workbook content, ready to write or run."""
        past = self.history()
        columns = _rows(COLUMNS_HEADER, self.columns)
        history = read_history(_rows(list(past[0]), past), self.target, columns)
        empty, _, _ = sync_with_history(from_history(history))
        header = [str(name) for name in empty.inputs.header]
        return replace(
            empty,
            settings=replace(empty.settings, about=self.about, options=self.options),
            inputs=replace(empty.inputs, rows=_rows(header, self.projects)),
            choices=Choices(self.projects[0].get(header[0]), self.budget),
            formats=[self.target_format * (name == self.target) for name in history.table.names],
        )


def _rows(header: Sequence[str], records: Records) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[record.get(name) for name in header] for record in records]
    return [list(header), *rows]
