"""The risk workbook's settings and sheets, shared by its writer and its reader."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine import InputError
from pyengine.core import DEFAULT_CONFIDENCE, SEED, Option, read_level
from pyengine.risk import DEFAULT_CORRELATION, TRIALS, read_correlation
from pyengine.table import Cell, cell_text

FORMAT_VERSION = 1
VERSION_NAME = "CostgroveRiskFormat"
EXPORT = Option("export", "totals", "", choices=("totals", "every line"))


@dataclass(frozen=True)
class RiskSetting:
    """One setting on the Start sheet. `read` converts and checks its cell."""

    label: str
    default: Cell
    help: str
    read: Callable[[Any], Any] = cell_text
    number_format: str = ""
    choices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The defined name of its cell. Saved workbooks depend on it, and so on the label."""
        return "Risk" + self.label.title().replace(" ", "")


def _limit(cell: Cell) -> float:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        raise InputError(f"It holds '{cell_text(cell)}'. Enter a plain number, or leave it blank.")
    return float(cell)


SETTINGS = (
    RiskSetting(
        "Confidence",
        DEFAULT_CONFIDENCE,
        "The percentile at which the budget, the reserve and the joint frontier are set.",
        read_level,
        "0.0%",
    ),
    RiskSetting(
        "Correlation",
        DEFAULT_CORRELATION,
        "The rank correlation of every pair of uncertain elements and tasks, unless the "
        "Correlation sheet gives another. At 0, errors cancel and the total looks too certain.",
        read_correlation,
        "0.00",
    ),
    RiskSetting("Budget", None, "Optional. The report gives the chance of meeting it.", _limit),
    RiskSetting(
        "Deadline", None, "Optional. The time from the start, in the unit of time.", _limit
    ),
    RiskSetting("Cost unit", None, "A label. Every amount and every model's target must be in it."),
    RiskSetting("Time unit", "months", "A label. Every duration, delay and rate must be in it."),
    RiskSetting("Trials", TRIALS.default, TRIALS.help, TRIALS.read, "#,##0"),
    RiskSetting("Seed", SEED.default, SEED.help, SEED.read),
    RiskSetting(
        "Export",
        EXPORT.default,
        "Which trials the report lists.",
        EXPORT.read,
        choices=EXPORT.choices,
    ),
    RiskSetting("About", None, "Optional. A line that heads the report."),
)


@dataclass(frozen=True)
class RiskSheet:
    """An input sheet. Its header is the first row that contains the first of its headings."""

    sheet: str
    title: str
    help: str
    columns: Mapping[str, str]  # heading -> help
    rows: int = 60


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
    "Give each leaf an amount, a range or a model. Leave parents blank: they are sums. With Factor "
    "on, the amount or range is a share of other elements. With Rate during, it is a cost for each "
    "unit of time.",
    {
        "Code": "1.2 is part of 1, and 1.2.3 is part of 1.2.",
        "Name": "What the element is.",
        "Amount": "A fixed cost, factor or rate. For an uncertain one, leave this blank.",
        **_RANGE,
        "Model": _MODEL,
        "Factor on": "The codes that this is a share of, such as 1, 2. Enter 10%, or 1.5x.",
        "Rate during": "The tasks from whose first start to last finish this is paid, or: all",
        **_OTHER_PARAMETERS,
        "Parent": "Only if the code does not show it.",
        "Notes": "Yours.",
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
        "Notes": "Yours.",
    },
)
SCHEDULE = RiskSheet(
    "Schedule",
    "Schedule",
    "Optional. A task starts when the last of its predecessors finishes.",
    {
        "Code": "Unlike any in the WBS, such as T1.",
        "Name": "What the task is.",
        "Predecessors": "The tasks that must finish first, such as T1, T2.",
        "Duration": "A fixed duration. For an uncertain one, leave this blank.",
        **_RANGE,
        "Model": _MODEL,
        "Element": "The modelled element whose duration this is. They share drivers and errors.",
        **_OTHER_PARAMETERS,
        "Notes": "Yours.",
    },
)
DRIVERS = RiskSheet(
    "Drivers",
    "Drivers of the models",
    "Each row is drawn once in each trial, so the elements that it applies to move together.",
    {
        "Driver": "A column of a model's history.",
        "Applies to": "Codes of elements or tasks. If blank, all whose model has this driver.",
        "Value": "A fixed number, category or rating, or: unknown",
        **_RANGE,
        **_OTHER_PARAMETERS,
        "Outcomes": "For a discrete distribution: Steel: 70%; Alloy: 30%",
        "Notes": "Yours.",
    },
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
        "Method": "If blank, forest.",
        "Options": "The method's options: name=value; name=value",
        "Ignore": "Columns that are not drivers, such as a cost before conversion: one; another",
        "Columns": "In place of Ignore, the name of a sheet that holds a Columns table.",
        "Notes": "Yours.",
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
)
SHEETS = (WBS, RISKS, SCHEDULE, DRIVERS, MODELS, CORRELATION)
