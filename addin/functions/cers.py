"""Cost estimating relationships by regression, in cells."""

import numpy as np

from addin.functions.arguments import TEXT, Argument
from addin.functions.examples import Example, ExampleRange
from addin.functions.modelled import COLUMNS, CONFIDENCE, HISTORY, METHOD, OPTIONAL_PROJECTS, TARGET
from addin.functions.models import Method, fitted, past_projects
from addin.functions.registry import Cells, worksheet_function
from pyengine.errors import InputError
from pyengine.fitting import options_of
from pyengine.inside import inside
from pyengine.methods import cer as cer_method
from pyengine.methods.cer import Cer, solve_cer
from pyengine.options import read_options
from pyengine.rows import Floats, Integers
from pyengine.scale import choose_scale
from pyengine.selection import SELECT_DRIVERS
from pyengine.table import History, Range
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
) -> tuple[Cer, History, Integers, Floats | None]:
    """The CER, its history, the drivers that it may read, and held-out estimates if any."""
    own = method.options if method and method.name == cer_method.METHOD.name else {}
    stated = {name: value for name, value in given.items() if value}
    options = read_options(options_of(cer_method.METHOD), own | stated)
    try:
        model = fitted(history, target, Method(cer_method.METHOD.name, options), columns)
    except InputError:
        # A regression needs fewer rows than it takes to hold some out.
        if options.pop(SELECT_DRIVERS.name):
            raise
        past = past_projects(history, target, columns)
        cer = solve_cer(past.rows, choose_scale(past.rows.target), **options)  # type: ignore[arg-type]
        return cer, past, np.arange(len(past.rows.drivers)), None
    return cers.cer_of(model), model.history, inside(model).kept, model.held_out().estimate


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
    cer, past, kept, held_out = _solved(
        history, target, method, columns, form=form, fit=fit, drivers=drivers
    )
    new = new_projects(past.schema, projects).narrowed(kept)
    summary = cers.summary(cer, past.schema.target, held_out)
    return stacked(summary + cers.intervals(cer, new, confidence))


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
    cer, past, *_ = _solved(history, target, method, columns, form=form, fit=fit, drivers=drivers)
    return cers.influence(cer, past).cells()
