"""The risk workbook's format, and the settings on its Start sheet."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyengine import InputError
from pyengine.core import DEFAULT_CONFIDENCE, SEED, Option, read_level
from pyengine.risk import (
    DEFAULT_CORRELATION,
    MONTHS,
    TRIALS,
    read_correlation,
    read_date,
    read_model_correlation,
    read_month,
    read_year,
)
from pyengine.table import Cell, cell_text

FORMAT_VERSION = 2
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
    takes_date: bool = False
    since: int = 1  # the first workbook format that has it

    @property
    def name(self) -> str:
        """The defined name of its cell. Saved workbooks depend on it, and so on the label."""
        return "Risk" + self.label.title().replace(" ", "")


def _limit(cell: Cell) -> float:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        raise InputError(f"It holds '{cell_text(cell)}'. Enter a plain number, or leave it blank.")
    return float(cell)


def _deadline(cell: Cell) -> float | str:
    return cell if isinstance(cell, str) else _limit(cell)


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
    RiskSetting(
        "Budget",
        None,
        "Optional. In base-year money. The report gives the chance of meeting it.",
        _limit,
    ),
    RiskSetting(
        "Deadline",
        None,
        "Optional. The time from the start or, with a start date, a date.",
        _deadline,
        takes_date=True,
    ),
    RiskSetting("Cost unit", None, "A label. Every amount and every model's target must be in it."),
    RiskSetting(
        "Time unit",
        "months",
        "Of every duration, lag and rate. For dates: days, weeks, months, quarters or years.",
    ),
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
    RiskSetting(
        "Base year",
        None,
        "Optional. The year of the money in the tables. With Indices, it gives then-year money.",
        read_year,
        since=2,
    ),
    RiskSetting(
        "First month",
        MONTHS[0],
        "Of the fiscal year, which is named for the year in which it ends.",
        read_month,
        choices=MONTHS,
        since=2,
    ),
    RiskSetting(
        "Start date",
        None,
        "Optional. The day on which the schedule starts. It gives the tasks dates.",
        read_date,
        takes_date=True,
        since=2,
    ),
    RiskSetting(
        "Status date",
        None,
        "Optional. The last day that the actuals cover. All other money is spent after it.",
        read_date,
        takes_date=True,
        since=2,
    ),
    RiskSetting(
        "Model correlation",
        0,
        "Lines of one model take their correlation from it. This adds a common one, for shocks "
        "that its history lacks.",
        read_model_correlation,
        "0.00",
        since=2,
    ),
)
