"""The production workbook's settings and input sheets, shared by its writer and its reader."""

from collections.abc import Mapping
from dataclasses import dataclass

from pyengine.core import DEFAULT_CONFIDENCE, read_confidence, read_level
from pyengine.production import PRIOR_UNITS, RATE, THEORIES, read_slope, read_theory
from workbook_templates.writing.start_sheet import Setting, StartSheet, plain_number

HEADER_ROW = 3


FIRST_UNIT = ("First unit cost", "First unit low", "First unit high")  # in adjacent cells
FIRST_UNIT_NAME = "LotsFirstUnit"
_SHARE = "0.0%"
SETTINGS = (
    Setting("Confidence", DEFAULT_CONFIDENCE, "Of each Low and High.", read_confidence, _SHARE),
    Setting("Percentile", 0.8, "The level at which to budget for the total.", read_level, _SHARE),
    Setting("Budget", None, "Optional. Results gives the chance of meeting it.", plain_number),
    Setting(
        "Theory",
        THEORIES[0],
        "Whether the slope applies to each unit's cost (Crawford) or to the average (Wright).",
        read_theory,
        choices=THEORIES,
    ),
    Setting("Rate", RATE.default, RATE.help, RATE.read, choices=RATE.choices),
    Setting("Learning slope", None, "Optional. Fixes it, such as 85%.", read_slope, _SHARE),
    Setting("Rate slope", None, "Optional. Fixes it, such as 90%.", read_slope, _SHARE),
    Setting("Prior units", PRIOR_UNITS.default, PRIOR_UNITS.help, PRIOR_UNITS.read),
    Setting(
        FIRST_UNIT[0], None, "Only with no past lots: an estimate of unit 1's cost.", plain_number
    ),
    Setting(FIRST_UNIT[1], None, "That estimate's Low.", plain_number),
    Setting(FIRST_UNIT[2], None, "That estimate's High.", plain_number),
    Setting(
        "First unit confidence",
        DEFAULT_CONFIDENCE,
        "Of that Low and High.",
        read_confidence,
        _SHARE,
    ),
    Setting("About", None, "Optional. A line that heads the report."),
)
START = StartSheet("production", "costgrove lots", 1, "CostgroveProductionFormat", "Lots", SETTINGS)


@dataclass(frozen=True)
class InputSheet:
    """A sheet of lots. `result` names the table that is calculated beside them."""

    sheet: str
    columns: Mapping[str, str]  # heading -> help
    rows: int
    result: str = ""
    title: str = ""
    help: str = ""

    @property
    def top(self) -> int:
        """The header's row."""
        return HEADER_ROW if self.title else 0

    @property
    def name(self) -> str:
        """The defined name of its table, header included."""
        return f"{self.sheet}Table"


_WHEN = {
    "Lot": "Optional. The lot's name.",
    "Fiscal year": "Such as 2027, for every lot or for none. It sets their order.",
    "Quantity": "The units in the lot. It follows on from the lot before.",
}
_RANGE = {
    "First unit": "In place of Quantity: the number of the lot's first unit.",
    "Last unit": "In place of Quantity: the number of the lot's last unit.",
}
_COST = {
    "Lot cost": "The whole lot's recurring cost, with inflation taken out.",
    "Average unit cost": "In place of Lot cost.",
    "Exclude": "Type a reason to leave the lot out of the fit. Its units still count.",
}
_NOTES = {"Notes": "Yours."}
LOTS = InputSheet(
    "Lots",
    _WHEN | _RANGE | _COST | _NOTES,
    40,
    "past lots",
    "Past lots",
    "Give each lot a quantity and a cost, all in one year's money.",
)
BUY = InputSheet("Buy", _WHEN | _NOTES, 40, "buy", "Future lots", "Give each lot a quantity.")
# No title: Calc passes an optional range without its address, so messages count rows from A1.
ANALOGUES = InputSheet(
    "Analogues",
    {"Programme": "Its name, on each row. Programmes may differ in base year, currency and size."}
    | _WHEN
    | _RANGE
    | _COST
    | _NOTES,
    400,
)
SHEETS = (LOTS, BUY, ANALOGUES)
