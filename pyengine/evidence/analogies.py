"""The past projects behind an estimate, as a weighted sum that a reviewer can recompute."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Decomposer, Integers, WeightedSum, WorkingScale, inverse_text
from pyengine.errors import InputError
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
        return [*table, [f"Estimate: {self.formula()}", None, self.estimate, None, None]]


def analogies(model: Predictor, decompose: Decomposer, project: Projects) -> Analogies:
    fitted, scale = model.estimator.fitted, model.estimator.scale
    estimate = float(scale.inverse(fitted.forecast(project.values).centre)[0])
    parts = decompose(project.values[:, model.unwrapped.kept])
    return Analogies(model.history, parts, estimate, scale)


def decomposer(model: Predictor) -> Decomposer:
    """Return the function that splits this model's estimates among past projects."""
    method = model.unwrapped.method
    if not method.analogies:
        raise InputError(
            f"The method {method.name} does not estimate from similar projects, so it has no "
            "analogies. Use the drivers' contributions, or the method forest."
        )
    return method.analogies(fit_context(model))
