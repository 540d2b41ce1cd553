"""Monte Carlo simulation of cost and schedule risk."""

from collections.abc import Callable, Hashable
from typing import Any

from addin.calling.arguments import LEVEL, NUMBER, TABLE, TEXT, Argument, Kind, describe_argument
from addin.calling.cache import LruCache, cache_key
from addin.calling.examples import Example, ExampleRange
from addin.calling.registry import Cells, worksheet_function
from pyengine import InputError
from pyengine.core import DEFAULT_CONFIDENCE, SEED
from pyengine.risk import (
    DEFAULT_CORRELATION,
    RESULT_TABLES,
    TRIALS,
    SettingError,
    Simulation,
    SimulationLimits,
    nearest_correlation_matrix,
    read_correlation,
    read_correlation_matrix,
    read_date,
    read_end_date,
    read_month,
    read_year,
    simulate,
)
from pyengine.table import Cell, Range, cell_text, is_blank, match_key, quote

LIMITS = SimulationLimits(
    500, 3_000_000, "Use fewer trials, or Run (costgrove run), which takes more."
)
_simulations = LruCache(4)
_DATE_SETTINGS: dict[str, Callable[[Cell], object]] = {
    "Base year": read_year,
    "First month": read_month,
    "Start date": read_date,
    "Status date": read_end_date,
    "Time unit": cell_text,
}


def _code(name: str, given: Range) -> Cell:
    TEXT.read(name, given)
    return given.rows[0][0]  # not converted to text: the number 1.1 may mean the code 1.10


def _dates(name: str, given: Range) -> tuple[tuple[str, Any], ...]:
    """Return the keyword arguments that rows of a setting and its value stand for."""
    labels, found = {match_key(label): label for label in _DATE_SETTINGS}, {}
    for label, *values in (row for row in given.rows if not all(map(is_blank, row))):
        if match_key(label) == "setting":
            continue
        known, filled = labels.pop(match_key(label), ""), [v for v in values if not is_blank(v)]
        if not known or len(filled) > 1:
            raise InputError(
                f"{describe_argument(name, given)} has a row for {quote(label)}. Give at most one "
                f"row, with one value, for each of: {', '.join(_DATE_SETTINGS)}."
            )
        for value in filled:
            found[known.lower().replace(" ", "_")] = _DATE_SETTINGS[known](value)
    return tuple(found.items())


WBS = Argument(
    "wbs",
    TABLE,
    "The WBS, with its header row: Code, Name, and columns such as Low, Most likely and High.",
)
CORRELATION = Argument(
    "correlation",
    Kind(lambda name, given: read_correlation(TEXT.read(name, given)), numeric=True),
    "The rank correlation of every pair that the matrix does not give. If left out, 0.3.",
    optional=True,
    default=DEFAULT_CORRELATION,
)
_MATRIX_HELP = "Rank correlations, with codes across the top and down the side."
SAMPLING_ARGUMENTS = (
    Argument(
        "trials", TEXT, f"{TRIALS.help} If left out, 10,000.", optional=True, default=TRIALS.default
    ),
    Argument("seed", TEXT, f"{SEED.help} If left out, 0.", optional=True, default=SEED.default),
)
RISKS = Argument("risks", TABLE, "The risk register, with its header row.", optional=True)
SCHEDULE = Argument("schedule", TABLE, "The tasks, with their header row.", optional=True)
MATRIX = Argument("matrix", TABLE, _MATRIX_HELP, optional=True)
INDEX = Argument(
    "index", TABLE, "Year, then one or more price indices, for then-year money.", optional=True
)
DATES = Argument(
    "dates",
    Kind(lambda name, given: _dates(name, TABLE.read(name, given)), reference=True),
    f"Rows of a name and its value, for any of: {', '.join(_DATE_SETTINGS)}.",
    optional=True,
    default=(),
)
LOTS = Argument("lots", TABLE, "Production lots: Element, Fiscal year and Quantity.", optional=True)
CONFIDENCE = Argument(
    "confidence",
    LEVEL,
    "The percentile at which the budget and reserve are set. If left out, 70%.",
    optional=True,
    default=DEFAULT_CONFIDENCE,
)
SIMULATION_ARGUMENTS = (
    RISKS,
    SCHEDULE,
    CORRELATION,
    MATRIX,
    *SAMPLING_ARGUMENTS,
    INDEX,
    DATES,
    LOTS,
)
BREAKDOWN = ExampleRange(
    "Breakdown",
    [
        ["Code", "Name", "Amount", "Low", "High", "Factor on"],
        ["A", "Build", None, 100.0, 200.0, None],
        ["B", "Manage", 0.1, None, None, "A"],
        ["C", "Permit", 40.0, None, None, None],
    ],
)
_BREAKDOWN_TEXT = "Build is spread evenly from 100 to 200, Manage adds a tenth, and Permit is 40."


def simulation(dates: tuple[tuple[str, Any], ...], **given: Any) -> Simulation:
    """Return the simulation of a formula's arguments, which several formulas can share."""
    given = {name: value for name, value in given.items() if value is not None} | dict(dates)
    return _simulations.get(arguments_key(given), lambda: _simulate(given))


def arguments_key(given: dict[str, Any]) -> Hashable:
    """Return a cache key for a function's keyword arguments."""
    return tuple(
        (name, cache_key(value) if isinstance(value, Range) else value)
        for name, value in sorted(given.items())
    )


def _simulate(given: dict[str, Any]) -> Simulation:
    try:
        return simulate(**given, limits=LIMITS)
    except SettingError as error:
        raise InputError(f"{error} It goes in the dates argument, as {error.label}.") from error


@worksheet_function(
    WBS,
    Argument(
        "result",
        TEXT,
        f"One of: {', '.join(RESULT_TABLES)}. If left out, summary.",
        optional=True,
        default="summary",
    ),
    CONFIDENCE,
    *SIMULATION_ARGUMENTS,
    Argument("funding", TABLE, "Year and Budget, for the result funding.", optional=True),
    example=Example(
        (BREAKDOWN, "reserve", 0.8),
        f"{_BREAKDOWN_TEXT} Build's P80 is 180.",
        [
            ["Code", "Name", "Point", "Reserve", "Budget"],
            ["A", "Build", 150, 30, 180],
            ["B", "Manage", 15, 3, 18],
            ["C", "Permit", 40, 0, 40],
            [None, "Total", 205, 33, 238],
        ],
        within=0.001,
    ),
)
def cost_risk(result: str, confidence: float, **project: Any) -> Cells:
    """Simulates a WBS, with any risks and schedule, and returns a table of results: the summary,
    each element's percentiles, the reserve, the tornado, money by fiscal year and more.

    [Cost and schedule risk](risk.md) and [A budget by fiscal year](budget.md) describe the tables
    that go in and come out. For an element that a model estimates, fill columns such as P10, P50
    and P90 with COST_PERCENTILE.
    """
    return simulation(**project).table(result, confidence)


@worksheet_function(
    WBS,
    Argument("percentile", LEVEL, "The chance of coming in under the result: 80, 0.8 or 80%."),
    Argument(
        "code",
        Kind(_code),
        "An element, for its cost, or a task, for its finish. If left out, the total cost.",
        optional=True,
    ),
    *SIMULATION_ARGUMENTS,
    example=Example(
        (BREAKDOWN, 0.8), f"{_BREAKDOWN_TEXT} 1.1 times 180, plus 40.", [[238]], within=0.001
    ),
)
def cost_risk_percentile(percentile: float, code: Cell, **project: Any) -> float:
    """A percentile of a WBS's simulated total, such as its P80, or of one element or task."""
    return simulation(**project).percentile(percentile, code)


@worksheet_function(
    WBS,
    Argument("budget", NUMBER, "The total cost to come in at or under.", optional=True),
    Argument(
        "deadline", NUMBER, "A time from the start or, with a Start date, a date.", optional=True
    ),
    *SIMULATION_ARGUMENTS,
    example=Example(
        (BREAKDOWN, 183),
        f"{_BREAKDOWN_TEXT} 183 is enough if Build is 130 or less.",
        [[0.3]],
        within=0.001,
    ),
)
def cost_risk_chance(budget: float | None, deadline: float | None, **project: Any) -> float:
    """The chance, from 0 to 1, that a WBS meets a budget, a deadline, or both at once: the joint
    confidence level.
    """
    if budget is None and deadline is None:
        raise InputError("Give a budget, a deadline or both.")
    return simulation(**project).chance(budget, deadline)


@worksheet_function(
    Argument("matrix", TABLE, _MATRIX_HELP),
    CORRELATION,
    example=Example(
        (
            ExampleRange(
                "Wishes",
                [
                    ["Code", "A", "B", "C"],
                    ["A", 1.0, None, None],
                    ["B", 0.9, 1.0, None],
                    ["C", 0.9, -0.9, 1.0],
                ],
            ),
        ),
        "B and C cannot both follow A so closely and oppose each other. A half is the most.",
        [["Code", "A", "B", "C"], ["A", 1, 0.5, 0.5], ["B", 0.5, 1, -0.5], ["C", 0.5, -0.5, 1]],
        within=0.001,
    ),
)
def cost_nearest_correlation(matrix: Range, correlation: float) -> Cells:
    """The possible correlation matrix that is nearest to an impossible one. A possible matrix
    comes back unchanged, with its blanks filled in.
    """
    read = read_correlation_matrix(matrix, correlation)
    if read is None:
        raise InputError("The matrix has no rows. Select it with its codes.")
    return read.table(nearest_correlation_matrix(read.values))
