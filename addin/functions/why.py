"""The cause behind any function's error, found by calculating the function again."""

from addin.calling.arguments import AS_GIVEN, TEXT, Argument
from addin.calling.dispatch import call
from addin.calling.examples import THE_BRIDGE, Example
from addin.calling.registry import worksheet_function
from pyengine.table import CellError, Range

MAX_ARGUMENTS = 12
LEFT_OUT = Range([[None]])


@worksheet_function(
    Argument(
        "function_name", TEXT, 'The function that shows an error, in quotes: "COST_ESTIMATE".'
    ),
    *(
        Argument(f"argument{number}", AS_GIVEN, f"Its argument {number}.", optional=True)
        for number in range(1, MAX_ARGUMENTS + 1)
    ),
    example=Example(
        ("COST_PERCENTILE", *THE_BRIDGE, 180),
        "There is no 180th percentile.",
        [["The percentile is '180'"]],
    ),
)
def cost_why(function_name: str, **passed_on: Range) -> str:
    """Says why a Costgrove function shows an error, and how to mend it. Give the function's name
    in quotes, then the same arguments. Empty if there is no error.
    """
    given = list(passed_on.values())
    while given and given[-1] == LEFT_OUT:
        given.pop()
    result = call(
        function_name, *(each.rows for each in given), addresses=[each.address for each in given]
    )
    errors = (cell for row in result for cell in row if isinstance(cell, CellError))
    return next((error.reason or error.code for error in errors), "")
