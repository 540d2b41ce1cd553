"""Diagnostics: how a history is read, and why a function shows an error."""

from collections.abc import Mapping

from addin.calling.arguments import AS_GIVEN, TEXT, Argument
from addin.calling.dispatch import call
from addin.calling.examples import ONE_PROJECT, PAST, Example
from addin.calling.fitted_models import past_projects
from addin.calling.model_functions import COLUMNS, HISTORY, TARGET
from addin.calling.registry import Cells, worksheet_function
from pyengine.table import CellError, Range

HEADER = ("Topic", "Where", "What")
MAX_PER_TOPIC = 200
MAX_ARGUMENTS = 18
OMITTED = Range([[None]])


def _error_rows(reason: str, given: Mapping[str, Range]) -> Cells:
    return [HEADER, [CellError("#VALUE!", reason), None, reason]]


@worksheet_function(
    HISTORY,
    TARGET,
    COLUMNS,
    example=Example(
        (PAST, "Cost"),
        "All 16 rows have a cost, and tonnes and material are the drivers.",
        [HEADER, ["Table", None, "16 of 16 rows used, with 2 drivers"]],
    ),
    on_error=_error_rows,
)
def cost_check(history: Range, target: str, columns: Range | None) -> Cells:
    """Shows how the history is read: each column, each row or cell left out and why, duplicates,
    and drivers that may leak the target.

    Returns a header, then Topic, Where and What for each finding. If the history cannot be read,
    the cause is under What.
    """
    findings = past_projects(history, target, columns).findings(MAX_PER_TOPIC)
    return [HEADER, *([found.topic, found.where, found.what] for found in findings)]


@worksheet_function(
    Argument(
        "function_name", TEXT, 'The function that shows an error, in quotes: "COST_ESTIMATE".'
    ),
    *(
        Argument(f"argument{number}", AS_GIVEN, f"Its argument {number}.", optional=True)
        for number in range(1, MAX_ARGUMENTS + 1)
    ),
    example=Example(
        ("COST_PERCENTILE", *ONE_PROJECT, 180),
        "There is no 180th percentile.",
        [["The percentile is '180'"]],
    ),
)
def cost_why(function_name: str, **arguments: Range) -> str:
    """Says why a Costgrove function shows an error, and how to fix it. Give the function's name
    in quotes, then the same arguments. Empty if there is no error.
    """
    given = list(arguments.values())
    while given and given[-1] == OMITTED:
        given.pop()
    result = call(
        function_name, *(each.rows for each in given), addresses=[each.address for each in given]
    )
    errors = (cell for row in result for cell in row if isinstance(cell, CellError))
    return next((error.reason or error.code for error in errors), "")
