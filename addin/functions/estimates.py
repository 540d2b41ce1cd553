"""Estimates for a table of projects, and one-cell forms for filling down."""

import math
from collections.abc import Mapping

from addin.calling.arguments import LEVEL, NUMBER, Argument
from addin.calling.dispatch import MAX_ROWS_OUT
from addin.calling.examples import HEADINGS, ONE_PROJECT, PAST, PLANNED, Example, ExampleRange
from addin.calling.model_functions import CONFIDENCE, PROJECTS, model_function, project_function
from addin.calling.registry import Cells
from pyengine import InputError, Model
from pyengine.core import Floats
from pyengine.prediction import failed_cells
from pyengine.table import Range, Table, is_blank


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


def _one_number(found: Floats, model: Model, project: Table) -> float | None:
    """Return the one value. For NaN, return None if the project is blank, or else raise."""
    if not math.isnan(found.item()):
        return found.item()
    estimates = model.predict(project)
    if estimates.blank[0]:
        return None
    raise InputError(estimates.notes[0])


@project_function(
    example=Example(ONE_PROJECT, "45 tonnes of steel at 10 a tonne.", [[450]], within=0.1),
)
def cost_estimate(model: Model, project: Table) -> float | None:
    """Estimates one project: the median, as likely to be exceeded as not, or a CER's value."""
    return _one_number(model.predict(project).estimate, model, project)


@project_function(
    example=Example(
        ONE_PROJECT, "The scatter is small, so the mean is near the median.", [[450]], within=0.1
    ),
)
def cost_mean(model: Model, project: Table) -> float | None:
    """The mean outcome of one project. Means add up across projects; medians do not."""
    return _one_number(model.mean(project), model, project)


@project_function(
    Argument("percentile", LEVEL, "The chance of coming in under the result: 80, 0.8 or 80%."),
    example=Example(
        (*ONE_PROJECT, 0.8),
        "Four in five past projects cost at most 1.1 times their rate, which here is 450.",
        [[495]],
        within=0.1,
    ),
)
def cost_percentile(model: Model, project: Table, percentile: float) -> float | None:
    """The amount that one project comes in under with a given chance, such as its P80.

    The 15th and 85th percentiles are the Low and High of a 70% interval.
    """
    return _one_number(model.quantiles(project, [percentile]), model, project)


@project_function(
    Argument("budget", NUMBER, "The amount to come in under, in the target's units."),
    example=Example(
        (*ONE_PROJECT, 900),
        "Twice the usual 450 is all but certain to be enough.",
        [[1]],
        within=0.05,
    ),
)
def cost_chance_under(model: Model, project: Table, budget: float) -> float | None:
    """The chance, from 0 to 1, that one project comes in at or under a budget."""
    return _one_number(model.chance_under(project, budget), model, project)


@project_function(
    CONFIDENCE,
    example=Example(
        (PAST, "Cost", HEADINGS, ExampleRange("Tower", [[45.0, "Timber"]])),
        "The note says that no past project was of timber, and lists the materials it knows.",
        [["Timber"]],
    ),
    on_error=lambda reason, given: [[reason]],
)
def cost_note(model: Model, project: Table, confidence: float) -> str:
    """What to know about one project's estimate: an unseen category, a missing driver, a value
    outside the history, or why it has no estimate. Empty if there is nothing to say.
    """
    return model.predict(project, confidence).notes[0]
