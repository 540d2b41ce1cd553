"""Cost estimating relationships by regression, in cells."""

from addin.functions.arguments import TEXT, Argument
from addin.functions.examples import Example, ExampleRange
from addin.functions.modelled import COLUMNS, CONFIDENCE, HISTORY, METHOD, OPTIONAL_PROJECTS, TARGET
from addin.functions.models import Method, fitted, past_projects
from addin.functions.registry import Cells, worksheet_function
from pyengine.fitting import options_of
from pyengine.methods.cer import METHOD as CER
from pyengine.options import read_options
from pyengine.table import Range
from pyengine.workings import cers
from pyengine.workings.blocks import new_projects, stacked

SHAPE = (
    Argument("form", TEXT, "factor, linear, power or triad. If left out, power.", optional=True),
    Argument(
        "fit",
        TEXT,
        "least squares, log least squares, MUPE or ZMPE. If left out, log least squares for power "
        "and triad, and least squares for factor and linear.",
        optional=True,
    ),
    Argument(
        "drivers",
        TEXT,
        'The columns to use, such as "Weight, Power", or "all". If left out, chosen stepwise.',
        optional=True,
    ),
)
PARTS = ExampleRange("Parts", [["Weight", "Cost"], [1.0, 2.0], [2.0, 6.0], [4.0, 16.0]])


def _solved(
    history: Range, target: str, method: Method | None, columns: Range | None, **given: str | None
) -> cers.Solved:
    own = method.options if method and method.name == CER.name else {}
    stated = {name: value for name, value in given.items() if value}
    options = read_options(options_of(CER), own | stated)
    return cers.solved(
        lambda: fitted(history, target, Method(CER.name, options), columns),
        lambda: past_projects(history, target, columns),
        options,
    )


@worksheet_function(
    HISTORY,
    TARGET,
    *SHAPE,
    OPTIONAL_PROJECTS,
    CONFIDENCE,
    METHOD,
    COLUMNS,
    example=Example(
        (PARTS, "Cost", "factor", "MUPE"),
        "A factor by MUPE is the mean of the ratios of cost to weight: 2, 3 and 4.",
        [["Equation", "Cost = 3 × Weight"], [], ["Estimates", "mean"]],
    ),
)
def cost_cer(
    history: Range,
    target: str,
    form: str | None,
    fit: str | None,
    drivers: str | None,
    projects: Range | None,
    confidence: float,
    method: Method | None,
    columns: Range | None,
) -> Cells:
    """Fits a cost estimating relationship by regression. Returns its equation, coefficients and
    statistics, and the classical interval of any new projects.

    The statistics are standard errors, t, p, VIF, F, SPE, bias and degrees of freedom. If `method`
    is `cer`, its options apply wherever `form`, `fit` and `drivers` are left out. A fit that does
    not converge, or has no degrees of freedom, is an error. See [the methods](methods.md#cer).
    """
    found = _solved(history, target, method, columns, form=form, fit=fit, drivers=drivers)
    schema = found.history.schema
    new = new_projects(schema, projects).narrowed(found.kept)
    return stacked(cers.workings(found.cer, schema.target, found.held_out, new, confidence))


@worksheet_function(
    HISTORY,
    TARGET,
    *SHAPE,
    METHOD,
    COLUMNS,
    example=Example(
        (PARTS, "Cost", "factor"),
        "For a factor, a row's leverage is its weight squared over the sum of them all: 1 in 21.",
        [["Project", "Actual", "Fitted", None, "Leverage"], [None, 2, 78 / 21, None, 1 / 21]],
    ),
)
def cost_cer_influence(
    history: Range,
    target: str,
    form: str | None,
    fit: str | None,
    drivers: str | None,
    method: Method | None,
    columns: Range | None,
) -> Cells:
    """How much each past project sways a CER: its fitted value, studentised error, leverage and
    Cook's distance.

    Look into a project whose Cook's distance is above 4 divided by the number of projects.
    """
    found = _solved(history, target, method, columns, form=form, fit=fit, drivers=drivers)
    return cers.influence(found.cer, found.history).cells()
