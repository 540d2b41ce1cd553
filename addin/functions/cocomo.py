"""COCOMO with its published constants. The `cocomo` method calibrates it to a history."""

from addin.calling.arguments import NUMBER, TEXT, Argument, Kind, as_number, describe_argument
from addin.calling.examples import Example, ExampleRange
from addin.calling.registry import Cells, worksheet_function
from pyengine import InputError
from pyengine.methods.cocomo import COST_DRIVERS, CocomoEstimate, cocomo_81, cocomo_ii, letters
from pyengine.table import CellError, Range, cell_text, is_blank, to_cell

Ratings = list[tuple[str, str | float]]
HEADER = ["Person-months", "Months", "Staff", "Exponent", "Adjustment"]


def _ratings(name: str, given: Range) -> Ratings:
    """Read (cost driver, rating) pairs from two columns or two rows."""
    rows = [list(map(to_cell, row)) for row in given.rows]
    if any(isinstance(cell, CellError) for row in rows for cell in row):
        raise InputError(f"{describe_argument(name, given)} holds an error. Fix that cell.")
    across = [list(column) for column in zip(*rows, strict=True)]
    layouts = [pairs for pairs in (rows, across) if len(pairs[0]) == 2]
    if not layouts:
        raise InputError("Give the ratings as two columns or two rows: cost driver, and rating.")
    return [
        (cell_text(driver), cell_text(rating) if (value := as_number(rating)) is None else value)
        for driver, rating in max(layouts, key=_layout_score)
        if not is_blank(rating) and letters(rating) not in ("rating", "value")
    ]


def _layout_score(pairs: Cells) -> int:
    """Score how well `pairs` reads as (driver, rating), to orient a two-by-two range."""
    known = {letters(driver) for table in COST_DRIVERS.values() for driver in table}
    rated = sum(letters(driver) in known and not is_blank(rating) for driver, rating in pairs)
    return rated - 2 * sum(letters(rating) in known for _, rating in pairs)


def _cells(plan: CocomoEstimate) -> Cells:
    staff = plan.effort / plan.months
    return [HEADER, [plan.effort, plan.months, staff, plan.exponent, plan.adjustment]]


KSLOC = Argument("ksloc", NUMBER, "The size, in thousands of source lines of code.")
RATINGS = Argument(
    "ratings",
    Kind(_ratings, reference=True),
    "Two columns or two rows: a cost driver, such as CPLX, and its rating, such as High, or its "
    "value. A driver that is left out is nominal.",
    optional=True,
    default=(),
)
RATED = ExampleRange("Rated", [["CPLX", "High"], ["ACAP", "Very high"], ["TOOL", "Nominal"]])


@worksheet_function(
    KSLOC,
    Argument("mode", TEXT, "organic, semidetached or embedded."),
    RATINGS,
    Argument("model", TEXT, "basic or intermediate. If left out, intermediate.", optional=True),
    example=Example(
        (10.0, "embedded", RATED),
        "Effort is 2.8 × 10^1.2 × 1.15 × 0.71, and the schedule is 2.5 × effort^0.32.",
        [HEADER[:2], [36.234, 7.8861]],
        within=1e-4,
    ),
)
def cost_cocomo81(ksloc: float, mode: str, ratings: Ratings, model: str | None) -> Cells:
    """Effort and schedule of a software project by COCOMO 81, with the published constants.

    Returns a header, then person-months, months, average staff, the size's exponent and the product
    of the effort multipliers.
    """
    if model and letters(model) not in ("basic", "intermediate"):
        raise InputError(f"The model is '{model}'. Give basic or intermediate.")
    return _cells(cocomo_81(ksloc, mode, ratings, basic=letters(model) == "basic"))


@worksheet_function(
    KSLOC,
    RATINGS,
    example=Example(
        (100.0, RATED),
        "Nominal scale factors make the exponent 1.0997, so effort is 2.94 × 100^1.0997 × 1.17 × "
        "0.71, and the schedule is 3.67 × effort^0.31794.",
        [HEADER[:2], [386.54, 24.391]],
        within=1e-4,
    ),
)
def cost_cocomo2(ksloc: float, ratings: Ratings) -> Cells:
    """Effort and schedule of a software project by COCOMO II.2000 (post-architecture), with the
    published constants.

    Returns a header, then person-months, months, average staff, the size's exponent and the product
    of the effort multipliers. The ratings are the five scale factors and 17 effort multipliers.
    """
    return _cells(cocomo_ii(ksloc, ratings))
