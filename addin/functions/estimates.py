"""Estimates for a table of projects, and one value for each of one project or many."""

from collections.abc import Mapping

import numpy as np

from addin.calling.arguments import LEVEL, NUMBER, ROW, Argument, Kind, is_one_cell
from addin.calling.dispatch import MAX_ROWS_OUT
from addin.calling.examples import HEADINGS, ONE_PROJECT, PAST, PLANNED, Example, ExampleRange
from addin.calling.model_functions import CONFIDENCE, PROJECTS, model_function, project_function
from addin.calling.registry import Cells
from pyengine import Model
from pyengine.core import Floats
from pyengine.prediction import failed_cells
from pyengine.table import Cell, CellError, Range, Table, is_blank


def _failed_rows(reason: str, given: Mapping[str, Range]) -> Cells:
    """Return an error row for each project, so that the result keeps its height."""
    blank = [all(map(is_blank, row)) for row in given["projects"].rows[1:MAX_ROWS_OUT]]
    # With nothing filled in, show the error in the first row so that it is seen.
    return failed_cells([False, *blank[1:]] if all(blank) else blank, reason)


@model_function(
    PROJECTS,
    CONFIDENCE,
    example=Example(
        (PAST, "Cost", PLANNED, 0.7),
        "45 tonnes of steel at 10 a tonne, and 35 of alloy at 20, each give or take a tenth.",
        [["Estimate", "Low", "High", "Note"], [450, 405, 495], [700, 630, 770]],
        within=0.15,
    ),
    on_error=_failed_rows,
)
def cost_predict(model: Model, projects: Range, confidence: float) -> Cells:
    """Estimates each new project from past ones. Returns a header, then Estimate, Low, High and
    Note for each project.

    The estimate is the median, or a CER's own value. Rows keep their order, and a blank row gives
    blanks. A row that cannot be estimated shows errors, with the cause under Note.
    """
    return model.predict(projects, confidence).cells()


def _with_errors(found: Floats, model: Model, projects: Table) -> list[list[Cell]]:
    """Return a row for each project. NaN becomes a blank, or an error that gives the cause."""
    rows: list[list[Cell]] = [[*row] for row in found.reshape(len(found), -1).tolist()]
    failed = np.flatnonzero(np.isnan(found).reshape(len(found), -1).any(axis=1))
    if len(failed):
        estimates = model.predict(projects)
        for row in failed:
            error = None if estimates.blank[row] else CellError("#VALUE!", estimates.notes[row])
            rows[row] = [error] * len(rows[row])
    return rows


def _levels(name: str, given: Range) -> Floats:
    """Read one percentile, or a row or column of them, keeping that shape."""
    cells = ROW.read(name, given).rows[0]
    each = [given] if is_one_cell(given) else [Range([[cell]]) for cell in cells]
    return np.reshape([LEVEL.read(name, cell) for cell in each], (len(given.rows), -1))


@project_function(
    example=Example(ONE_PROJECT, "45 tonnes of steel at 10 a tonne.", [[450]], within=0.1),
    many=True,
)
def cost_estimate(model: Model, project: Table) -> Cells:
    """Estimates one project: the median, as likely to be exceeded as not, or a CER's value."""
    return _with_errors(model.predict(project).estimate, model, project)


@project_function(
    example=Example(
        ONE_PROJECT, "The scatter is small, so the mean is near the median.", [[450]], within=0.1
    ),
    many=True,
)
def cost_mean(model: Model, project: Table) -> Cells:
    """The mean outcome of one project. Means add up across projects; medians do not."""
    return _with_errors(model.mean(project), model, project)


@project_function(
    Argument(
        "percentile",
        Kind(_levels, numeric=True),
        "The chance of coming in under the result: 80, 0.8 or 80%. Or a range of them.",
    ),
    example=Example(
        (*ONE_PROJECT, 0.8),
        "Four in five past projects cost at most 1.1 times their rate, which here is 450.",
        [[495]],
        within=0.1,
    ),
    many=True,
)
def cost_percentile(model: Model, project: Table, percentile: Floats) -> Cells:
    """The amount that one project comes in under with a given chance, such as its P80.

    The 15th and 85th percentiles are the Low and High of a 70% interval. A row or column of
    percentiles gives a result of the same shape, such as an S-curve. With many projects, each
    percentile gets a column.
    """
    rows = _with_errors(model.distribution(project).quantiles(percentile.ravel()), model, project)
    return [*zip(*rows, strict=True)] if len(rows) == 1 and len(percentile) > 1 else rows


@project_function(
    Argument("budget", NUMBER, "The amount to come in under, in the target's units."),
    example=Example(
        (*ONE_PROJECT, 900),
        "Twice the usual 450 is all but certain to be enough.",
        [[1]],
        within=0.05,
    ),
    many=True,
)
def cost_chance_under(model: Model, project: Table, budget: float) -> Cells:
    """The chance, from 0 to 1, that one project comes in at or under a budget."""
    return _with_errors(model.chance_under(project, budget), model, project)


@project_function(
    CONFIDENCE,
    example=Example(
        (PAST, "Cost", HEADINGS, ExampleRange("Tower", [[45.0, "Timber"]])),
        "The note says that no past project was of timber, and lists the materials it knows.",
        [["Timber"]],
    ),
    on_error=lambda reason, given: [[reason]],
    many=True,
)
def cost_note(model: Model, project: Table, confidence: float) -> Cells:
    """What to know about one project's estimate: an unseen category, a missing driver, a value
    outside the history, or why it has no estimate. Empty if there is nothing to say.
    """
    return [[note] for note in model.predict(project, confidence).notes]
