"""The total of several projects, in cells."""

from addin.calling.arguments import AS_GIVEN, NUMBER, Argument
from addin.calling.examples import PAST, PLANNED, Example
from addin.calling.model_functions import PROJECTS, model_function
from addin.calling.registry import Cells
from pyengine import Model
from pyengine.core import read_level
from pyengine.table import Cell, Range, is_blank


@model_function(
    PROJECTS,
    Argument(
        "percentiles",
        AS_GIVEN,
        "Such as 80%, or a range of them. If left out, P50 and P80.",
        optional=True,
    ),
    Argument(
        "quantities",
        AS_GIVEN,
        "A cell for each row of projects, without a header. A blank is 1.",
        optional=True,
    ),
    Argument(
        "correlation",
        NUMBER,
        "A further correlation among all the projects, from 0 to 1.",
        optional=True,
    ),
    example=Example(
        (PAST, "Cost", PLANNED),
        "The projects cost about 450 and 700.",
        [["Total", "Cost"], ["Mean", 1150], ["P50", 1150]],
        within=0.1,
    ),
)
def cost_total(
    model: Model,
    projects: Range,
    percentiles: Range | None,
    quantities: Range | None,
    correlation: float | None,
) -> Cells:
    """The total of several projects. Returns a header, the mean, and a row for each percentile.

    Percentiles do not add up, so use this for a portfolio's budget. A project that cannot be
    estimated makes the total an error. See [totals](totals.md).
    """
    total = model.total(projects, quantities and quantities.rows, correlation)
    given = (
        [cell for row in percentiles.rows for cell in row if not is_blank(cell)]
        if percentiles
        else []
    )
    levels = [read_level(cell) for cell in given or (0.5, 0.8)]
    cells: list[list[Cell]] = [["Total", model.schema.target], ["Mean", total.mean]]
    return cells + [[f"P{100 * level:g}", total.percentile(level)] for level in levels]
