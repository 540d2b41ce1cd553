"""Cost estimating relationships (CERs) fitted by regression."""

from typing import Any

from addin.calling.arguments import TEXT, Argument
from addin.calling.examples import Example, ExampleRange
from addin.calling.fitted_models import MethodArgument, fitted_model, past_projects
from addin.calling.model_functions import (
    COLUMNS,
    CONFIDENCE,
    HISTORY,
    METHOD,
    OPTIONAL_PROJECTS,
    TARGET,
)
from addin.calling.registry import Cells, worksheet_function
from pyengine import InputError, Model
from pyengine.core import FitContext, read_options
from pyengine.evidence import fit_context, new_projects, regression_context, stacked
from pyengine.methods import cer
from pyengine.selection import SELECT_DRIVERS, options_of
from pyengine.table import History, Range, Schema

CER_ARGUMENTS = (
    Argument(
        "form",
        TEXT,
        "factor, linear, power, exponential or triad. If left out, power.",
        optional=True,
    ),
    Argument(
        "fit",
        TEXT,
        "least squares, log least squares, MUPE or ZMPE. If left out, least squares for factor "
        "and linear, and log least squares for the others.",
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


def cer_options(method: MethodArgument | None, **given: str | None) -> dict[str, Any]:
    """Return a CER's options: as given in the formula, or else in `method` if that is a CER."""
    own = method.options if method and method.name == cer.METHOD.name else {}
    stated = {name: value for name, value in given.items() if value}
    return read_options(options_of(cer.METHOD), own | stated)


def fitted_cer(
    history: Range, target: str, columns: Range | None, options: dict[str, Any]
) -> Model | History:
    """Return the CER's model, or else the history: a bare regression needs fewer rows."""
    try:
        return fitted_model(history, target, MethodArgument(cer.METHOD.name, options), columns)
    except InputError:
        if options[SELECT_DRIVERS.name]:
            raise
        return past_projects(history, target, columns)


def _context(
    history: Range,
    target: str,
    method: MethodArgument | None,
    columns: Range | None,
    **given: str | None,
) -> tuple[FitContext, Schema]:
    options = cer_options(method, **given)
    found = fitted_cer(history, target, columns, options)
    context = fit_context(found) if isinstance(found, Model) else regression_context(found, options)
    return context, found.schema


@worksheet_function(
    HISTORY,
    TARGET,
    *CER_ARGUMENTS,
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
def cost_cer(projects: Range | None, confidence: float, **regression: Any) -> Cells:
    """Fits a cost estimating relationship by regression. Returns its equation, coefficients and
    statistics, and the classical interval of any new projects.

    The statistics are standard errors, t, p, VIF, F, SPE, bias and degrees of freedom. If `method`
    is `cer`, its options apply wherever `form`, `fit` and `drivers` are left out, and it may give
    `bounds`. A fit that does not converge, or has no degrees of freedom, is an error. See
    [CERs](cers.md).
    """
    context, schema = _context(**regression)
    new = new_projects(schema, projects).narrowed(context.kept)
    return stacked(cer.workings(context, new, confidence))


@worksheet_function(
    HISTORY,
    TARGET,
    *CER_ARGUMENTS,
    METHOD,
    COLUMNS,
    example=Example(
        (PARTS, "Cost", "factor"),
        "For a factor, a row's leverage is its weight squared over the sum of them all: 1 in 21.",
        [["Project", "Actual", "Fitted", None, "Leverage"], [None, 2, 78 / 21, None, 1 / 21]],
    ),
)
def cost_cer_influence(**regression: Any) -> Cells:
    """How much each past project influences a CER: its fitted value, studentised residual,
    leverage and Cook's distance.

    Look into a project whose Cook's distance is above 4 divided by the number of projects.
    """
    context, _ = _context(**regression)
    return cer.influence(context).cells()
