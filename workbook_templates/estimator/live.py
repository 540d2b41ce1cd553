"""The live formulas' calls to the worksheet functions, and the results to store with them.

Defined names that start with Costgrove are internal. A rebuild tells our formulas from the
analyst's by them, so every formula that we write on a visible sheet must use one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pyengine.table import Cell
from workbook_templates.estimator.content import EstimatorWorkbook

Cells = list[list[Cell]]
# addin.call. It is passed in so that stored results come from the same code as live ones.
Calculate = Callable[..., Cells]


@dataclass(frozen=True)
class LiveModel:
    """The arguments that stand for a workbook's model, as defined names and as cells."""

    calculate: Calculate
    history_name: str
    history: Sequence[Sequence[Cell]]
    target: str
    settings_names: str  # the arguments that follow a function's own
    settings: tuple[Any, ...] = ()
    addresses: tuple[str, str] = ("", "")  # of the history and Columns
    has_history: bool = False

    @staticmethod
    def of(estimator: EstimatorWorkbook, calculate: Calculate) -> "LiveModel":
        """Return the model that an estimator fits to its own history."""
        history, columns, settings = estimator.history, estimator.columns, estimator.settings
        return LiveModel(
            *(calculate, "PastProjects", history.rows, settings.target),
            *("MethodOptions,ColumnsTable", (settings.option_rows(), columns.rows)),
            addresses=(history.area.address, columns.area.address),
            has_history=True,
        )

    def formula(self, function: str, *own: str) -> str:
        """Return a call to a worksheet function, given the arguments that follow the target."""
        return f"{function}({','.join([self.history_name, 'Target', *own, self.settings_names])})"

    def result(self, function: str, *own: Any, address: str = "") -> Cells:
        """Return the result of that call. `address` is that of the first of `own`."""
        history, columns = self.addresses
        places = [history, "", *[address, *[""] * len(own)][: len(own)], "", columns]
        arguments = self.history, self.target, *own, *self.settings
        return self.calculate(function, *arguments, addresses=places)


def sized(cells: Sequence[Sequence[Cell]], height: int, width: int) -> Cells:
    """Return the cells, cut or padded with blanks to this size."""
    rows = [*cells, *[()] * height][:height]
    return [[*row, *[None] * width][:width] for row in rows]
