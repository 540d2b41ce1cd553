"""Accuracy measures for estimates from any source."""

from itertools import zip_longest

import numpy as np

from addin.calling.arguments import ROW, Argument, as_number, cell_along
from addin.calling.examples import Example, ExampleRange
from addin.calling.registry import Cells, worksheet_function
from pyengine import InputError
from pyengine.evidence import statistics, statistics_cells
from pyengine.table import Cell, Range, error_in, is_blank, parse_number, quote, to_cell

_ACTUALS = ExampleRange("Actuals", [[100.0], [200.0], [400.0]])
_GUESSES = ExampleRange("Guesses", [[110.0], [150.0], [400.0]])


@worksheet_function(
    Argument("actuals", ROW, "A column or row of actual outcomes, with or without a header."),
    Argument("estimates", ROW, "The estimate of each, in a range of the same size."),
    example=Example(
        (_ACTUALS, _GUESSES),
        "The errors are 10%, 25% and 0%. Their squares add up to 2,600, of the actuals' 46,667.",
        [
            ["Measure", "Value"],
            ["Projects", 3],
            ["R²", 1 - 2600 / (140000 / 3)],
            ["MdMRE", 0.1],
            ["MMRE", 0.35 / 3],
        ],
    ),
)
def cost_score(actuals: Range, estimates: Range) -> Cells:
    """Scores any estimates against their actuals, with the measures of COST_STATISTICS.

    A pair with a blank on either side is left out, and Projects says how many pairs were scored.
    """
    actual, estimate = _numbers("actuals", actuals), _numbers("estimates", estimates)
    _check_aligned(actuals, estimates)
    pairs = [pair for pair in zip(actual, estimate, strict=False) if None not in pair]
    if not pairs:
        raise InputError(
            "No row has both an actual and an estimate. Select two columns of numbers."
        )
    return statistics_cells({"Value": statistics(*np.array(pairs).T)})


def _is_header(cell: Cell) -> bool:
    return isinstance(cell, str) and not (is_blank(cell) or parse_number(cell) or error_in(cell))


def _numbers(name: str, given: Range) -> list[float | None]:
    """Read a row of numbers, with None for each blank and for a header."""
    numbers: list[float | None] = []
    for step, cell in enumerate(map(to_cell, given.rows[0])):
        number = None if isinstance(cell, str) else as_number(cell)
        if number is None and not (is_blank(cell) or (step == 0 and _is_header(cell))):
            raise InputError(
                f"{cell_along(name, given.address, step)} holds {quote(cell)}. Store a number "
                "there, or clear it."
            )
        numbers.append(number)
    return numbers


def _check_aligned(actuals: Range, estimates: Range) -> None:
    """Raise unless the ranges line up. They may differ in their trailing blanks."""
    pairs = list(zip_longest(actuals.rows[0], estimates.rows[0]))
    unmatched = pairs[min(len(actuals.rows[0]), len(estimates.rows[0])) :]
    if not all(is_blank(cell) for pair in unmatched for cell in pair):
        raise InputError(
            f"The actuals have {len(actuals.rows[0]):,} cells and the estimates "
            f"{len(estimates.rows[0]):,}. Select the same rows for both."
        )
    if sum(map(_is_header, pairs[0])) == 1 and not any(map(is_blank, pairs[0])):
        raise InputError(
            "Only one of the actuals and the estimates starts with a header, so they are out of "
            "step. Select the same rows for both."
        )
