"""The function reference page, from the registry."""

from collections.abc import Sequence

from addin.calling import dispatch, fitted_models, model_functions
from addin.calling.arguments import AS_GIVEN, Argument
from addin.calling.examples import EXACT
from addin.calling.registry import Function, all_functions, example_ranges
from pyengine.selection import METHODS
from pyengine.table import Cell

_INTRODUCTION = f"""\
<!-- Written by `python -m addin.generate` from the declarations in addin/functions. -->
# Worksheet functions

These work in Excel and in LibreOffice Calc once Costgrove is [installed](install.md). Like TREND,
each depends on its arguments alone, and none reads a file.

- Ranges include their header row, and columns are matched by name.
- Arguments in brackets may be left out. Give every formula on one history the same `method` and
  `columns`, so that they describe one model. It is fitted once.
- Bad input gives a spreadsheet error. [COST_WHY](#cost_why) gives the cause and the fix.
- Calc has [a few differences](install.md#differences-in-calc).
- A function that returns a table spills in Excel 2021 and later. In older Excel and in Calc, select
  the whole result range and enter it with Ctrl+Shift+Enter, or fill down a one-cell function.
- Every formula hands its whole history to Python. On a history of thousands of rows, one
  COST_PREDICT is much quicker than a column of one-cell formulas.
- A formula takes a history of up to {fitted_models.MAX_HISTORY_ROWS:,} rows and \
{fitted_models.MAX_HISTORY_CELLS:,} cells, up to {model_functions.MAX_PROJECTS:,} projects,
  and ranges of up to {dispatch.MAX_CELLS_IN:,} cells. For more, use Run on the ribbon or
  `costgrove run`.
"""


def page() -> str:
    """Return docs/functions.md as Markdown."""
    functions = all_functions().values()
    index = [[f"[{each.name}](#{each.name.lower()})", each.summary] for each in functions]
    methods = [[f"`{name}`", method.summary] for name, method in METHODS.items()]
    parts = [
        _INTRODUCTION.rstrip(),
        _table([["Function", "What it gives"], *index]),
        "## Arguments that many functions share",
        _arguments(model_functions.SHARED_ARGUMENTS),
        "## Methods",
        _table([["`method`", "What it is"], *methods]),
        *(part for function in functions for part in _entry(function)),
        "## The examples' ranges",
        "These are synthetic. `costgrove self-test` writes a workbook with every example live.",
        *(part for name, rows in example_ranges().items() for part in (f"`{name}`", _table(rows))),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _entry(function: Function) -> list[str]:
    example = function.example
    shared = {each.help for each in model_functions.SHARED_ARGUMENTS}
    own = [
        each for each in function.arguments if each.help not in shared and each.kind is not AS_GIVEN
    ]
    if len(example.answer) == len(example.answer[0]) == 1:
        result = f" {_result(example.answer[0][0], example.within)}"
    else:
        margin = f", to within {100 * example.within:g}%" if example.within > EXACT else ""
        result = f" The result begins{margin}:\n\n{_table(example.answer)}"
    return [
        f"## {function.name}",
        f"`={function.signature}`",
        function.summary,
        function.details,
        _arguments(own) if own else "",
        f"Example: `={function.example_formula}`",
        example.reasoning + result,
    ]


def _arguments(arguments: Sequence[Argument]) -> str:
    rows = [[f"`{each.name}`", each.help] for each in arguments]
    return _table([["Argument", "What to give"], *rows])


def _result(cell: Cell, within: float) -> str:
    if isinstance(cell, str):
        return f'The result includes "{cell}".'
    margin = f"within {100 * within:g}% of " if within > EXACT else ""
    return f"The result is {margin}{_shown(cell)}."


def _table(rows: Sequence[Sequence[Cell]]) -> str:
    width = max(map(len, rows))
    lines = [[*map(_shown, row), *[""] * (width - len(row))] for row in rows]
    lines.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _shown(cell: Cell) -> str:
    if cell is None:
        return ""
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell).replace("|", r"\|")
