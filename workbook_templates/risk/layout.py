"""The risk workbook's input sheets, shared by its writer and its reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class RiskSheet:
    """An input sheet. Its header is the first row that contains the first of its headings."""

    sheet: str
    title: str
    help: str
    columns: Mapping[str, str]  # heading -> help
    more: Mapping[str, str] = field(default_factory=dict)  # columns that start folded away
    rows: int = 60
    spare_headings: int = 0  # columns that the analyst names
    since: int = 1  # the first workbook format that has it


_DISTRIBUTION = (
    "If blank: triangular for Low, Most likely and High, and uniform for Low and High. Normal and "
    "lognormal take Mean and SD. For percentiles, add columns such as P10, P50 and P90."
)
_RANGE = {
    "Distribution": _DISTRIBUTION,
    "Low": "The least that it could be, not a P10.",
    "Most likely": "Also its value in the point estimate.",
    "High": "The most that it could be, not a P90.",
}
_OTHER_PARAMETERS = {
    "Mean": "For a normal or lognormal, in the amount's own units.",
    "SD": "For a normal or lognormal, in the amount's own units.",
    "Outcomes": "For a discrete distribution: 10: 70%; 25: 30%",
}
_MODEL = "A name from the Models sheet. Its drivers go on the Drivers sheet."


def _impact(name: str) -> dict[str, str]:
    parts = {f"{name} {heading.lower()}": "If the risk happens." for heading in _RANGE}
    shape = {f"{name} distribution": "If blank: triangular, or uniform for a low and a high."}
    return {name: f"A fixed {name.lower()}, if the risk happens."} | parts | shape


WBS = RiskSheet(
    "WBS",
    "Work breakdown structure",
    "Give each leaf an amount, a range or a model, and leave parents blank: they are sums. For a "
    "budget by fiscal year, fill in Start and Finish.",
    {
        "Code": "1.2 is part of 1, and 1.2.3 is part of 1.2.",
        "Name": "What the element is.",
        "Amount": "A fixed cost, factor or rate. For an uncertain one, leave this blank.",
        **_RANGE,
        "Model": _MODEL,
        "Factor on": "The codes that this is a share of, such as 1, 2. Enter 10%, or 1.5x.",
        "Start": "Optional. The first fiscal year of spending, or a date. If blank, the parent's.",
        "Finish": "The last fiscal year of spending, or a date.",
    },
    {
        "Tasks": "In place of Start and Finish: the tasks during which this is spent, or: all",
        "Profile": "If blank, uniform. Or beta(2, 3), or each year's share: 20%; 50%; 30%",
        "Index": "A heading on Indices, or none for a fixed price. If blank, the only index.",
        "Actual to date": "The money spent by the status date, as it was paid.",
        "Percent complete": "The share of the work that is done. The rest is still to go.",
        "Rate during": "The tasks from whose first start to last finish this is paid, or: all",
        "Quantity": "Multiplies the amount or the model's estimate.",
        "Learning slope": "For an element with Lots, whose amount is its first unit's cost: 85%",
        **_OTHER_PARAMETERS,
        "Parent": "Only if the code does not show it.",
    },
    rows=200,
)
RISKS = RiskSheet(
    "Risks",
    "Risk register",
    "A risk's cost and delay happen together. Leave out of its cost what the delay adds to "
    "elements that have a Rate during, and leave the risk out of the elements' own ranges.",
    {
        "Risk": "What may happen.",
        "Probability": "From 0% to 100%.",
        "Element": "The code that bears the cost. If blank, the project as a whole.",
        **_impact("Cost"),
        "Task": "The code of the task that is delayed.",
        **_impact("Delay"),
    },
    {"Status": "If blank, open. Retire a risk once its cost is in an Actual to date."},
)
SCHEDULE = RiskSheet(
    "Schedule",
    "Schedule",
    "Optional. A task starts when the last of its predecessors finishes.",
    {
        "Code": "Unlike any in the WBS, such as T1.",
        "Name": "What the task is.",
        "Predecessors": "The tasks that must finish first: T1, T2. With a lag: T1+3. "
        "Start-to-start: T1 SS+2. Finish-to-finish: T1 FF",
        "Duration": "A fixed duration. For an uncertain one, leave this blank.",
        **_RANGE,
    },
    {
        "Actual start": "The day on which it began.",
        "Actual finish": "The day on which it was completed.",
        "Percent complete": "The rest of its duration follows the status date.",
        "Model": _MODEL,
        "Element": "The modelled element whose duration this is. They share drivers and errors.",
        **_OTHER_PARAMETERS,
    },
)
DRIVERS = RiskSheet(
    "Drivers",
    "Drivers of the models",
    "Each row is drawn once in each trial, so the elements that it applies to move together.",
    {
        "Driver": "A driver in a model's history, or its group column.",
        "Applies to": "Codes of elements or tasks. If blank, all whose model has this driver.",
        "Value": "A fixed number, category or rating, or: unknown",
        **_RANGE,
    },
    _OTHER_PARAMETERS | {"Outcomes": "For a discrete distribution: Steel: 70%; Alloy: 30%"},
)
MODELS = RiskSheet(
    "Models",
    "Models",
    "Optional. Paste each table of past projects on a sheet of its own, and name that sheet here. "
    "Without a Columns table, models of one sheet ignore each other's targets.",
    {
        "Model": "The name that WBS and Schedule use.",
        "History": "The name of the sheet of past projects.",
        "Target": "The column to estimate.",
        "Method": "If blank, forest. A production curve takes past lots, and no Target.",
        "Options": "The method's options: name=value; name=value",
        "Ignore": "Columns that are not drivers, such as a cost before conversion: one; another",
        "Columns": "In place of Ignore, the name of a sheet that holds a Columns table.",
    },
    rows=20,
)
CORRELATION = RiskSheet(
    "Correlation",
    "Rank correlations",
    "Optional. Put the same codes across the top and down the side, and fill in either half. A "
    "blank takes the correlation on Start.",
    {"Code": "A leaf or a task."},
    rows=12,
    spare_headings=12,
)
LOTS = RiskSheet(
    "Lots",
    "Production lots",
    "Optional. An element with lots is a production buy. Its Model is a production curve, or else "
    "its amount is the cost of its first unit.",
    {
        "Element": "The code of the element that buys this lot.",
        "Fiscal year": "The year in which the lot is paid for.",
        "Quantity": "The units in the lot.",
        "First unit": "If blank, the lot follows the one before it.",
    },
    since=2,
)
INDICES = RiskSheet(
    "Indices",
    "Price indices",
    "Optional. The level of prices in each fiscal year, such as 1, 1.03, 1.061. For several, name "
    "more columns. A weighted index has the word weighted in its heading.",
    {"Year": "A fiscal year.", "Index": "The level of prices, not the rate of inflation."},
    spare_headings=4,
    since=2,
)
FUNDING = RiskSheet(
    "Funding",
    "Funding by fiscal year",
    "Optional. The report gives the chance that the funding so far is enough in each year. It is "
    "in then-year money if there is an index.",
    {"Year": "A fiscal year.", "Budget": "That year's funding. What is not spent carries over."},
    rows=30,
    since=2,
)
SHEETS = (WBS, RISKS, SCHEDULE, DRIVERS, MODELS, CORRELATION, LOTS, INDICES, FUNDING)
NOTES = "Notes"
