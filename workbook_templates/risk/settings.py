"""The risk workbook's format, and the settings on its Start sheet."""

from dataclasses import replace

from pyengine.core import DEFAULT_CONFIDENCE, SEED, Option, read_level
from pyengine.risk import (
    DEFAULT_CORRELATION,
    MONTHS,
    TRIALS,
    read_correlation,
    read_date,
    read_end_date,
    read_model_correlation,
    read_month,
    read_year,
)
from pyengine.table import Cell
from workbook_templates.writing.start_sheet import Setting, StartSheet, plain_number

# A report copies its inputs under these names, so that a later run can be compared with it.
RESULTS_NAME, TABLE_PREFIX = "RiskResults", "RiskTable"
EXPORT = Option("export", "totals", "", choices=("totals", "every line"))


def _deadline(cell: Cell) -> float | str:
    return cell if isinstance(cell, str) else plain_number(cell)


_SETTINGS = (
    Setting(
        "Confidence",
        DEFAULT_CONFIDENCE,
        "The percentile at which the budget, the reserve and the joint frontier are set.",
        read_level,
        "0.0%",
    ),
    Setting(
        "Correlation",
        DEFAULT_CORRELATION,
        "The rank correlation of every pair of uncertain elements and tasks, unless the "
        "Correlation sheet gives another. At 0, errors cancel and the total looks too certain.",
        read_correlation,
        "0.00",
    ),
    Setting(
        "Budget",
        None,
        "Optional. In base-year money. The report gives the chance of meeting it.",
        plain_number,
    ),
    Setting(
        "Deadline",
        None,
        "Optional. The time from the start or, with a start date, a date.",
        _deadline,
        takes_date=True,
    ),
    Setting("Cost unit", None, "A label. Every amount and every model's target must be in it."),
    Setting(
        "Time unit",
        "months",
        "Of every duration, lag and rate. For dates: days, weeks, months, quarters or years.",
    ),
    Setting("Trials", TRIALS.default, TRIALS.help, TRIALS.read, "#,##0"),
    Setting("Seed", SEED.default, SEED.help, SEED.read),
    Setting(
        "Export",
        EXPORT.default,
        "Which trials the report lists.",
        EXPORT.read,
        choices=EXPORT.choices,
    ),
    Setting("About", None, "Optional. A line that heads the report."),
    Setting(
        "Base year",
        None,
        "Optional. The year of the money in the tables. With Indices, it gives then-year money.",
        read_year,
        since=2,
    ),
    Setting(
        "First month",
        MONTHS[0],
        "Of the fiscal year, which is named for the year in which it ends.",
        read_month,
        choices=MONTHS,
        since=2,
    ),
    Setting(
        "Start date",
        None,
        "Optional. The day on which the schedule starts. It gives the tasks dates.",
        read_date,
        takes_date=True,
        since=2,
    ),
    Setting(
        "Status date",
        None,
        "Optional. The last day that the actuals cover. All other money is spent after it.",
        read_end_date,
        takes_date=True,
        since=2,
    ),
    Setting(
        "Model correlation",
        0,
        "Lines of one model take their correlation from it. This adds a common one, for shocks "
        "that its history lacks.",
        read_model_correlation,
        "0.00",
        since=2,
    ),
)


START = StartSheet("risk", "costgrove new-risk", 2, "CostgroveRiskFormat", "Risk", _SETTINGS)
REPORTED_START = replace(START, version_name="CostgroveRiskReport")
