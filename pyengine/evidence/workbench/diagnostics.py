"""Diagnostics of a fitted CER: residuals, its curve, and the equation without one project."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import UNKNOWN, Block, Floats, Integers, Kind, NewProjects
from pyengine.errors import InputError
from pyengine.evidence.workbench.summary import numeric_drivers
from pyengine.methods import cer, named_drivers
from pyengine.table import Cell, CellError, join_names

_CURVE_POINTS = 41
_MOST_INFLUENTIAL = 5


@dataclass(frozen=True)
class Residuals:
    """Arrays over the past projects. `drivers` has the equation's numbers and ratings."""

    labels: list[str]
    positions: Integers  # in the analyst's table
    actual: Floats
    estimate: Floats
    studentised: Floats
    normal_score: Floats
    drivers: dict[str, Floats]

    def cells(self) -> list[list[Cell]]:
        header = ["Project", "Actual", "Fitted", "Residual", "Studentised error", "Normal score"]
        columns = self.actual, self.estimate, self.actual - self.estimate, self.studentised
        figures = np.column_stack([*columns, self.normal_score, *self.drivers.values()]).tolist()
        rows = [[self.labels[row], *figures[row]] for row in np.argsort(self.positions)]
        return Block("", "", [[*header, *self.drivers], *rows]).cells()


def residuals(figures: cer.CerStatistics, labels: list[str], positions: Integers) -> Residuals:
    """Return the residuals. A normal score is the normal quantile at Blom's plotting position."""
    from scipy.special import ndtri

    solved, errors = figures.cer, figures.studentised
    known, scores = np.isfinite(errors), np.full(len(errors), np.nan)
    ranks = np.argsort(np.argsort(errors[known], kind="stable")) + 1
    scores[known] = ndtri((ranks - 0.375) / (known.sum() + 0.25))
    rows, fitted = solved.rows, solved.equation.value(solved.rows.values)
    drivers = numeric_drivers(rows, solved.equation.drivers_used())
    return Residuals(labels, positions, rows.target, fitted, errors, scores, drivers)


@dataclass(frozen=True)
class FittedCurve:
    """The equation along one driver, with the others at their averages in the history."""

    driver: str
    values: Floats
    estimate: Floats
    low: Floats
    high: Floats
    # Each past project's value of the driver, and its actual as if the others were average.
    past_values: Floats
    adjusted: Floats

    def cells(self) -> list[list[Cell]]:
        rows = np.column_stack([self.values, self.estimate, self.low, self.high]).tolist()
        return Block("", "", [[self.driver, "Estimate", "Low", "High"], *rows]).cells()


def curve(figures: cer.CerStatistics, driver: str, confidence: float) -> FittedCurve:
    """Return the curve over the driver's range, with the classical interval."""
    solved, rows = figures.cer, figures.cer.rows
    used = solved.equation.drivers_used()
    names = {name: index for index in used for name in numeric_drivers(rows, [index])}
    index = names[driver] if driver in names else named_drivers(rows.drivers, driver)[0]
    if index not in names.values():
        raise InputError(
            f"'{driver}' is not a number or rating in the equation, which has "
            f"{join_names(list(names), 8) or 'none'}."
        )
    [(name, past)] = numeric_drivers(rows, [index]).items()

    def projects(values: Floats) -> Floats:
        return np.where(np.arange(len(rows.drivers)) == index, values[:, None], UNKNOWN)

    least, most = np.nanmin(past), np.nanmax(past)
    along = (np.geomspace if least > 0 else np.linspace)(least, most, _CURVE_POINTS)
    value = solved.equation.value
    typical, fitted = value(projects(past)), value(rows.values)
    is_additive = solved.fit == cer.LEAST_SQUARES and solved.curve.form not in cer.PRODUCTS
    adjusted = rows.target + typical - fitted if is_additive else rows.target * typical / fitted
    with np.errstate(all="ignore"):
        interval = figures.interval(projects(along), confidence)
    return FittedCurve(name, along, value(projects(along)), *interval, past, adjusted)


def without_influential(
    figures: cer.CerStatistics, target: str, labels: list[str], projects: NewProjects
) -> Block:
    """Return the equation with every project, then solved again without each influential one."""
    distance = np.nan_to_num(figures.cooks_distance)
    ranked = np.argsort(-distance, kind="stable")[:_MOST_INFLUENTIAL]
    count = max((distance[ranked] > 4 / len(labels)).sum(), int(distance.any()))

    def described(solved: cer.Cer) -> list[Cell]:
        equation = solved.equation.text(target, solved.rows.drivers)
        return [cer.CerStatistics(solved).spe, *estimates(solved, projects), equation]

    rows: list[list[Cell]] = [
        ["Left out", "Cook's distance", "SPE", *projects.names, "Equation"],
        ["No project", None, *described(figures.cer)],
    ]
    for row in ranked[:count].tolist():
        try:
            result = described(figures.cer.without(row))
        except InputError as refusal:
            result = [*[None] * (len(projects.names) + 1), str(refusal)]
        rows.append([labels[row], float(distance[row]), *result])
    about = (
        f"The same terms, without each project whose Cook's distance is above {4 / len(labels):.2g}"
        ", or else the most influential one. A lower SPE is no reason to exclude a project."
    )
    kinds: list[Kind] = ["text", "figure", "share"]
    kinds += ["amount" for _ in projects.names]
    return Block("Without each influential project", about, rows, [*kinds, "prose"])


def estimates(solved: cer.Cer, projects: NewProjects) -> list[Cell]:
    """Return the equation's value for each new project, or an error that says why it has none."""
    equation, values = solved.equation, projects.values
    possible, amounts = np.isfinite(equation.forecast(values).centre), equation.value(values)
    return [
        float(amounts[row])
        if possible[row] and not problem
        else CellError("#VALUE!", problem or equation.refusal(values[row], solved.rows.drivers))
        for row, problem in enumerate(projects.problems)
    ]
