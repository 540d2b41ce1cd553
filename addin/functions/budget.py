"""A budget through the life of a programme: money by fiscal year, and what changed."""

from dataclasses import replace
from typing import Any

from addin.calling.arguments import TEXT, Argument
from addin.calling.examples import Example, ExampleRange
from addin.calling.registry import Cells, worksheet_function
from addin.functions import risk
from pyengine.risk import reconcile

_TABLES = (risk.WBS, risk.RISKS, risk.SCHEDULE, risk.INDEX, risk.DATES, risk.LOTS, risk.MATRIX)
_PAIRED = [
    each
    for table in _TABLES
    for each in (
        replace(table, name=f"earlier_{table.name}", help=f"The earlier plan's {table.name}."),
        table,
    )
]
_PLAN = ExampleRange("Plan", [["Code", "Amount", "Start", "Finish"], ["A", 1200.0, 2027.0, 2029.0]])
_PRICES = ExampleRange(
    "Prices", [["Year", "Index"], [2026.0, 1.0], [2027.0, 1.03], [2028.0, 1.06], [2029.0, 1.1]]
)
_REVISED = ExampleRange("Revised", [["Code", "Amount"], ["A", 1300.0], ["B", 50.0]])


@worksheet_function(
    risk.WBS,
    risk.INDEX,
    Argument("base_year", TEXT, "The year of the money in the WBS.", optional=True),
    risk.CONFIDENCE,
    *(each for each in risk.SIMULATION_ARGUMENTS if each is not risk.INDEX),
    example=Example(
        (_PLAN, _PRICES, 2026),
        "1,200 over three years is 400 a year, times each year's index.",
        [["Code", "Name", 2027, 2028, 2029, "Total"], ["A", None, 412, 424, 440, 1276]],
    ),
)
def cost_phasing(base_year: str | None, confidence: float, **project: Any) -> Cells:
    """A WBS's budget by fiscal year, at a confidence. With an index, it is in then-year money.

    [A budget by fiscal year](budget.md) describes the columns. COST_RISK gives the other results.
    """
    project["dates"] += (("base_year", base_year),) if base_year else ()
    run = risk.simulation(**project)
    return run.table("then-year phasing" if run.has_index else "phasing", confidence)


@worksheet_function(
    *_PAIRED[:2],
    risk.CONFIDENCE,
    *_PAIRED[2:],
    risk.CORRELATION,
    *risk.SAMPLING_ARGUMENTS,
    example=Example(
        (ExampleRange("Approved", [["Code", "Amount"], ["A", 1200.0]]), _REVISED),
        "B is new, and A has risen by 100.",
        [
            ["Step", "Point estimate", "P70 cost"],
            ["Earlier", 1200, 1200],
            ["Scope added", 50, 50],
            ["Inputs", 100, 100],
            ["Now", 1350, 1350],
        ],
    ),
)
def cost_risk_changes(confidence: float, **given: Any) -> Cells:
    """The steps from an earlier plan's budget to this one's, and what changed in each.

    Give each table for both plans, even if it has not changed. See
    [What changed](budget.md#what-changed).
    """
    earlier = {table.name: given.pop(f"earlier_{table.name}") for table in _TABLES}
    return reconcile(risk.simulation(**given | earlier), risk.simulation(**given), confidence)
