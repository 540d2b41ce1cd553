"""Accuracy: held-out statistics, interval coverage and backtests."""

from addin.calling.arguments import TEXT, Argument
from addin.calling.examples import PAST, Example, ExampleRange
from addin.calling.model_functions import CONFIDENCE, PROJECTS, model_function
from addin.calling.registry import Cells
from pyengine import Model
from pyengine.table import Range

_FINISHED = ExampleRange("Finished", [PAST.rows[0], [45.0, "Steel", 900.0], [35.0, "Alloy", 350.0]])
_DATED = ExampleRange(
    "Dated",
    [["Year", "Tonnes", "Cost"]]
    + [[2020.0, 10.0 * n, 100.0 * n] for n in range(1, 11)]
    + [[2021.0, 55.0, 1100.0]],
)


@model_function(
    example=Example(
        (PAST, "Cost"),
        "The 16 costs follow a rule to within a tenth, so nearly all their variance is explained.",
        [["Measure", "Held out", "Training"], ["Projects", 16, 16], ["R²", 0.95, 0.97]],
        within=0.05,
    ),
)
def cost_statistics(model: Model) -> Cells:
    """Scores the model on past projects: predicted R², MMRE, Pred(25), SPE, bias, Dean's angle and
    more, each both held out and on the training data.

    Held out means that each project was estimated by a model fitted without it. Quote that column.
    """
    return model.evidence.statistics().cells()


@model_function(
    CONFIDENCE,
    example=Example(
        (PAST, "Cost", 0.99),
        "A 99% interval should cover all 16 past projects.",
        [["Projects", "Count", "Covered", "Share covered"], ["All", 16, 16, 1]],
    ),
)
def cost_interval_record(model: Model, confidence: float) -> Cells:
    """Counts the past projects that the interval covered, each estimated without it.

    If the history has a method column, such as the improvement method, each value gets a row too.
    """
    return model.evidence.interval_record(confidence).cells()


@model_function(
    example=Example(
        (PAST, "Cost"),
        "There is a row for each confidence from 10% up.",
        [["Confidence", "All"], [0.1], [0.2]],
    ),
)
def cost_calibration(model: Model) -> Cells:
    """The share of held-out past projects that the interval covered, at each confidence from 10% to
    95%. The two should be close.

    If the history has a method column, each of its values gets a column too.
    """
    return model.evidence.calibration().cells()


@model_function(
    Argument(
        "finished",
        PROJECTS.kind,
        "Finished projects that are not in the history, with their actuals and the header row.",
    ),
    CONFIDENCE,
    example=Example(
        (PAST, "Cost", _FINISHED),
        "45 tonnes of steel should cost 450 but cost 900, so the estimate was 50% low. 35 tonnes "
        "of alloy should cost 700 but cost 350, so it was 100% high.",
        [
            ["Project", "Actual", "Estimate", "Low", "High", "Error", "Interval covered"],
            [None, 900, 450, None, None, -0.5, "No"],
            [None, 350, 700, None, None, 1.0, "No"],
        ],
        within=0.15,
    ),
)
def cost_backtest(model: Model, finished: Range, confidence: float) -> Cells:
    """Estimates newly finished projects from the history, and compares with their actuals.

    Returns each project's error and whether its interval covered the actual. To the right are the
    average overestimate, the average underestimate, the share within 20% and the share covered.
    """
    return model.evidence.backtest(finished, confidence).cells()


@model_function(
    Argument("dates", TEXT, "The header of the column of dates or years when projects finished."),
    CONFIDENCE,
    example=Example(
        (_DATED, "Cost", "Year"),
        "A tonne cost 10 throughout 2020, so 55 tonnes in 2021 is estimated at 550. It cost 1,100.",
        [["Project", "Actual", "Estimate"], [None, 1100, 550, None, None, -0.5]],
        within=0.05,
    ),
)
def cost_backtest_by_date(model: Model, dates: str, confidence: float) -> Cells:
    """Replays the history in date order, estimating later projects from earlier ones alone.

    Returns the same columns as COST_BACKTEST. The earliest third of the projects are used only for
    fitting, and the model is refitted up to six times.
    """
    return model.evidence.backtest_by_date(dates, confidence).cells()
