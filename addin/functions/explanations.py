"""Explanations of one project's estimate, and what-if tables."""

from addin.calling.arguments import NUMBER, TEXT, Argument, Kind
from addin.calling.examples import HEADINGS, ONE_PROJECT, PAST, Example, ExampleRange
from addin.calling.model_functions import CONFIDENCE, DRIVER, project_function
from addin.calling.registry import Cells
from pyengine import Model
from pyengine.across import across
from pyengine.table import Cell, Range, Table, is_blank

_HULL = ExampleRange("Hull", [[80.0, "Alloy"]])
_TONNAGES = ExampleRange("Tonnages", [[20.0], [60.0]])


def _filled_cells(name: str, given: Range) -> list[Cell] | None:
    return [cell for row in given.rows for cell in row if not is_blank(cell)] or None


@project_function(
    example=Example(
        (PAST, "Cost", HEADINGS, _HULL),
        "The median project has 40 tonnes. This one has twice that, which doubles the cost.",
        [["Driver", "Typical", "This project"], ["Typical project"], [None, *[None] * 3, 2]],
        within=0.1,
    ),
)
def cost_contributions(model: Model, project: Table) -> Cells:
    """Steps from the typical past project to this one, with each driver's contribution.

    For costs each step is a factor, and the typical estimate times all the factors is this
    project's estimate.
    """
    return model.evidence.contributions(project).cells()


@project_function(
    example=Example(
        ONE_PROJECT,
        "The trend puts 45 tonnes of steel near 450, whose natural logarithm is 6.11.",
        [["Analogy", "History row", "Actual", "Weight", "Value"], ["Trend", None, None, 1, 6.11]],
        within=0.02,
    ),
)
def cost_analogies(model: Model, project: Table) -> Cells:
    """Lists the past projects behind an estimate, with their weights, largest first.

    The last row gives the estimate, and the formula that reproduces it from the columns above:
    for costs, EXP(SUMPRODUCT(Weight,Value)).
    """
    return model.evidence.analogies(project).cells()


@project_function(
    Argument("count", NUMBER, "How many to list. If left out, 5.", optional=True, default=5),
    example=Example(
        (PAST, "Cost", HEADINGS, _HULL, 1.0),
        "One past project was also 80 tonnes of alloy. It cost 1,440, and needs no adjusting.",
        [
            ["Past project", "History row", "Similarity", "Actual", "Adjusted", "How it differs"],
            [None, 17, 1, 1440, 1440],
        ],
    ),
)
def cost_similar(model: Model, project: Table, count: float) -> Cells:
    """Lists the past projects most like this one, with each one's actual cost, that cost adjusted
    to this project by the model, and how it differs.
    """
    return model.evidence.similar(project, int(count)).cells()


@project_function(
    DRIVER,
    Argument(
        "values",
        Kind(_filled_cells, numeric=True),
        "The values to try. If left out, up to 12 from the history.",
        optional=True,
    ),
    CONFIDENCE,
    example=Example(
        (*ONE_PROJECT, "Tonnes", _TONNAGES),
        "Steel costs 10 a tonne.",
        [["Tonnes", "Estimate", "Low", "High", "Note"], [20, 200], [60, 600]],
        within=0.1,
    ),
)
def cost_what_if(
    model: Model, project: Table, driver: str, values: list[Cell] | None, confidence: float
) -> Cells:
    """Estimates one project at several values of one driver, with the others as they are.

    Returns a header, then the value, Estimate, Low, High and Note for each.
    """
    return model.evidence.what_if(project, driver, values, confidence).cells()


@project_function(
    Argument("category", TEXT, 'The header of the category to vary, such as "Site".'),
    CONFIDENCE,
    example=Example(
        (*ONE_PROJECT, "Material"),
        "45 tonnes costs 450 in steel at 10 a tonne, and 900 in alloy at 20.",
        [["Material", "Estimate"], ["Steel", 450], ["Alloy", 900]],
        within=0.15,
    ),
)
def cost_across(model: Model, project: Table, category: str, confidence: float) -> Cells:
    """Estimates one project at every level of a category, such as each site, lowest first.

    Returns a header, then the level, Estimate, Low, High and Note for each level in the history.
    The project's own value of the category is not used, and may be left out.
    """
    return across(model, project, category, confidence).cells()
