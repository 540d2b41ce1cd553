"""The past projects behind an estimate, as a weighted sum that a reviewer can recompute."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Decomposer, Integers, WeightedSum, WorkingScale, inverse_text
from pyengine.errors import InputError
from pyengine.evidence.driver_values import median_shift
from pyengine.evidence.method_workings import fit_context
from pyengine.prediction import Predictor
from pyengine.table import Cell, History, Projects, pluralise


@dataclass(frozen=True)
class Analogies:
    """One project's estimate, split among past projects."""

    history: History
    sum: WeightedSum
    estimate: float
    scale: WorkingScale
    if_not_zero: bool = False  # the estimate is zero, and the sum is the amount otherwise

    @property
    def rows(self) -> Integers:
        """The past rows that have any weight, largest weight first."""
        weighty = np.flatnonzero(self.sum.weight)
        return weighty[np.argsort(-np.round(self.sum.weight[weighty], 12), kind="stable")]

    def formula(self, weights: str = "Weight", values: str = "Value") -> str:
        return inverse_text(self.scale, f"SUMPRODUCT({weights},{values})")

    def cells(self, most: int | None = None) -> list[list[Cell]]:
        """Return the table. Analogies past the first `most` are pooled in one row."""
        history, parts, rows = self.history, self.sum, self.rows
        listed, rest = np.split(rows, [len(rows) if most is None else most])
        table: list[list[Cell]] = [
            ["Analogy", "History row", "Actual", "Weight", "Value"],
            [parts.base_name, None, None, 1.0, parts.base],
        ]
        for row in listed.tolist():
            number = history.table.row_positions[history.positions[row]] + 1
            figures = history.rows.target[row], parts.weight[row], parts.value[row]
            table.append([history.labels[row], number, *map(float, figures)])
        if len(rest):
            weight = float(parts.weight[rest].sum())
            value = float(parts.weight[rest] @ parts.value[rest]) / weight
            table.append([pluralise(len(rest), "other project"), None, None, weight, value])
        label = "Amount if not zero" if self.if_not_zero else "Estimate"
        return [*table, [f"{label}: {self.formula()}", None, self.estimate, None, None]]


def analogies(model: Predictor, decompose: Decomposer, project: Projects) -> Analogies:
    """Split one project's estimate among the past projects."""
    estimator, values = model.estimator, project.values
    parts, shift = decompose(values[:, model.unwrapped.kept]), median_shift(model, values)
    # Rows that the method was not fitted to have no weight.
    (weight, value), size = np.zeros((2, model.rows_used)), float(estimator.sizes(values)[0])
    is_fitted = model.require_training().calibration.sample.is_fitted
    weight[is_fitted], value[is_fitted] = parts.weight, size * parts.value
    name = parts.base_name + ", allowing for zeros and outliers" * bool(shift)
    whole = WeightedSum(name, size * parts.base + (shift or 0), weight, value, parts.about)
    estimate = float(estimator.scale.inverse(estimator.centres(values) + (shift or 0))[0])
    return Analogies(model.history, whole, estimate, estimator.scale, shift is None)


def decomposer(model: Predictor) -> Decomposer:
    """Return the function that splits this model's estimates among past projects."""
    method = model.unwrapped.method
    if not method.analogies:
        raise InputError(
            f"The method {method.name} does not estimate from similar projects, so it has no "
            "analogies. Use the drivers' contributions, or the method forest."
        )
    return method.analogies(fit_context(model))
