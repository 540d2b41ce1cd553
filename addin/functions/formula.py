"""A fitted equation as formula text, for the analyst's own cost model."""

from dataclasses import replace

from addin.calling.arguments import TABLE, Argument
from addin.calling.examples import Example, ExampleRange
from addin.calling.fitted_models import MethodArgument, fitted_model
from addin.calling.model_functions import COLUMNS, HISTORY, METHOD, TARGET
from addin.calling.registry import Cells, worksheet_function
from pyengine import InputError
from pyengine.selection import read_method
from pyengine.table import MAX_TEXT, Range, cell_text, name_key
from workbook_templates.sharing import formula_text, is_model_range

_CASTINGS = ExampleRange(
    "Castings", [["Mass", "Cost"], *([8.0 * n, 24.0 * n] for n in range(4, 12))]
)
_ADDRESSES = ExampleRange("Addresses", [["Mass"], ["B2"]])
_FACTOR = ExampleRange("ByFactor", [["Method", "cer"], ["Form", "factor"]])


@worksheet_function(
    HISTORY,
    TARGET,
    Argument(
        "cells",
        TABLE,
        "Two rows: the drivers' names, and under each its cell's address as text, such as \"B2\".",
    ),
    replace(
        METHOD, help="cer, network or cocomo, or a two-column range of options. If left out, cer."
    ),
    COLUMNS,
    example=Example(
        (_CASTINGS, "Cost", _ADDRESSES, _FACTOR),
        "Every casting costs 3 times its mass, so the formula multiplies B2 by 3.",
        [[",3*B2,NA())"]],
    ),
)
def cost_formula(
    history: Range, target: str, cells: Range, method: MethodArgument | None, columns: Range | None
) -> Cells:
    """A fitted CER, network or COCOMO as the text of an ordinary formula over cells that you name,
    to paste into your own cost model.

    Text of over 255 characters comes in pieces, one to a row: join them with CONCAT. The formula
    gives the estimate, or #N/A if a cell is blank or holds something that the history does not
    have. See [sharing](sharing.md#a-formula-for-your-own-model).
    """
    addresses = _addresses(cells)
    if method is None and not is_model_range(history.rows):
        method = MethodArgument(*read_method("cer"))
    text = formula_text(fitted_model(history, target, method, columns), addresses)
    # Excel counts a character outside Unicode's first plane as two.
    length = MAX_TEXT // (1 + (max(text) > "\uffff"))
    return [[text[start : start + length]] for start in range(0, len(text), length)]


def _addresses(cells: Range) -> dict[str, str]:
    if len(cells.rows) != 2:
        raise InputError("Give the cells as two rows: the drivers' names, then their addresses.")
    names, addresses = (list(map(cell_text, row)) for row in cells.rows)
    keys = list(map(name_key, names))
    for name in filter(None, names):
        if keys.count(name_key(name)) > 1:
            raise InputError(f'The cells name "{name}" twice. Keep one.')
    return dict(zip(names, addresses, strict=True))
