"""Dollar years and learning curves, which make past costs comparable."""

import math

from addin.calling.arguments import NUMBER, TABLE, TEXT, Argument
from addin.calling.examples import Example, ExampleRange
from addin.calling.registry import Cells, worksheet_function
from pyengine.production import UNIT_THEORY, fit_learning, learning_curve
from pyengine.risk import inflate
from pyengine.table import Range

THEORY = Argument(
    "theory",
    TEXT,
    "unit (Crawford) or cumulative average (Wright). If left out, unit.",
    optional=True,
    default=UNIT_THEORY,
)


@worksheet_function(
    Argument("amount", NUMBER, "The amount to convert."),
    Argument("from_year", NUMBER, "The year whose money the amount is in."),
    Argument("to_year", NUMBER, "The year whose money you want."),
    Argument("price_index", TABLE, "Two columns with a header row: the year, then its index."),
    example=Example(
        (
            500,
            2020,
            2022,
            ExampleRange(
                "Rises", [["Year", "Index"], [2020.0, 100.0], [2021.0, 104.0], [2022.0, 110.0]]
            ),
        ),
        "Prices rose by a tenth from 2020 to 2022.",
        [[550]],
    ),
)
def cost_inflate(amount: float, from_year: float, to_year: float, price_index: Range) -> float:
    """Converts an amount from one year's money to another's, with your own index. A year that the
    index lacks is an error.
    """
    return inflate(amount, from_year, to_year, price_index)


@worksheet_function(
    Argument("first_cost", NUMBER, "The cost of unit 1."),
    Argument("slope", NUMBER, "What is left of the cost each time quantity doubles: 85 or 85%."),
    Argument("first_unit", NUMBER, "The unit to cost, or the first unit of a lot."),
    Argument(
        "last_unit", NUMBER, "The last unit of the lot. If left out, one unit.", optional=True
    ),
    THEORY,
    example=Example((100, 0.8, 4), "Unit 2 costs 80, and unit 4 costs 80% of that.", [[64]]),
)
def cost_learning(
    first_cost: float, slope: float, first_unit: float, last_unit: float | None, theory: str
) -> float:
    """The cost of one unit, or the total cost of a lot, on a learning curve."""
    return learning_curve(first_cost, slope, theory).cost(first_unit, last_unit)


@worksheet_function(
    Argument(
        "lots",
        TABLE,
        "One programme's lots in one year's money, under Quantity (or First unit and Last unit), "
        "Lot cost (or Average unit cost) and, optionally, Exclude.",
    ),
    THEORY,
    example=Example(
        (
            ExampleRange(
                "Lots",
                [
                    ["First unit", "Last unit", "Lot cost"],
                    [1.0, 1.0, 100.0],
                    [2.0, 2.0, 60.0],
                    [3.0, 4.0, 96.0],
                ],
            ),
            "cumulative average",
        ),
        "The average cost is 100 over one unit, 80 over two and 64 over four.",
        [["First unit cost", 100], ["Slope", 0.8]],
        within=1e-6,
    ),
)
def cost_learning_fit(lots: Range, theory: str) -> Cells:
    """Fits a learning curve to lots: the first unit's cost, the slope, and how well they fit.

    It minimises the squared errors of the lots' log costs, with each lot's exact total. For a
    rate term, intervals or analogous programmes, use COST_LOTS.
    """
    fit = fit_learning(lots, theory)
    measured = not math.isnan(fit.scatter)
    return [
        ["First unit cost", fit.curve.first_unit_cost],
        ["Slope", fit.curve.slope],
        ["Standard error of the slope", round(fit.slope_error, 9) if measured else "needs 3 lots"],
        ["Standard error of log cost", round(fit.scatter, 9) if measured else "needs 3 lots"],
        ["Lots", fit.lots],
    ]
