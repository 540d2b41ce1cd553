"""What driver selection did with each column."""

from dataclasses import dataclass
from itertools import compress, zip_longest

from pyengine.core import column_names, one_thread
from pyengine.prediction import Predictor
from pyengine.selection import STEPS, Selected, SelectionSteps, select
from pyengine.table import Cell

OUTCOMES = ("Dropped at threshold", "Dropped at interpretation", "Dropped at prediction", "Kept")


@dataclass(frozen=True)
class Selection:
    """The outcome of driver selection for each column."""

    columns: list[str]  # in the order of the steps' arrays
    steps: SelectionSteps

    @property
    def kept(self) -> list[str]:
        return list(compress(self.columns, self.steps.passed == STEPS))

    def cells(self) -> list[list[Cell]]:
        steps = self.steps
        table: dict[str, list[Cell]] = {
            "Driver": list(self.columns),
            "Outcome": [OUTCOMES[passed] for passed in steps.passed],
            "Importance": steps.importance.tolist(),
            "Spread": steps.spread.tolist(),
            "Threshold": [steps.threshold] * len(self.columns),
            "Error with all above": steps.nested_error.tolist(),
            "Error with those kept": steps.stepwise_error.tolist(),
        }
        return [list(table), *map(list, zip_longest(*table.values()))]


def selection(model: Predictor) -> Selection:
    """Return the model's own selection or, if that is off, the one that it would make."""
    fitted = model.estimator.fitted
    if isinstance(fitted, Selected):
        steps = fitted.steps
    else:
        with one_thread():
            seed = int(model.options.get("seed", 0))
            steps = select(model.require_training().fitted_rows, model.estimator.scale, seed)
    names = column_names(model.schema.drivers)
    return Selection([names[column] for column in steps.ranked], steps)
