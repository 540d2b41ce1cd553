"""The CER workbench: look at the data, compare candidate equations, and diagnose one."""

from typing import Any

from addin.calling.arguments import TEXT, Argument
from addin.calling.cache import LruCache, cache_key
from addin.calling.examples import PAST, PLANNED, Example
from addin.calling.fitted_models import MethodArgument
from addin.calling.model_functions import (
    COLUMNS,
    CONFIDENCE,
    DRIVER,
    HISTORY,
    METHOD,
    OPTIONAL_PROJECTS,
    TARGET,
)
from addin.calling.registry import Cells, worksheet_function
from addin.functions.cers import CER_ARGUMENTS, PARTS, cer_options, fitted_cer
from pyengine import Model
from pyengine.core import Option
from pyengine.evidence import Workbench, workbench_of
from pyengine.table import Range

_LOGS = Option("logs", False, "TRUE for the correlations of logarithms. If left out, FALSE.")
_workbenches = LruCache(4)


def _workbench(
    history: Range,
    target: str,
    columns: Range | None,
    method: MethodArgument | None = None,
    **given: str | None,
) -> Workbench:
    options = cer_options(method, **given)

    def build() -> Workbench:
        found = fitted_cer(history, target, columns, options)
        return workbench_of(found) if isinstance(found, Model) else Workbench(found, options)

    key = cache_key(history), target, repr(options), columns and cache_key(columns)
    return _workbenches.get(key, build)


@worksheet_function(
    HISTORY,
    TARGET,
    COLUMNS,
    example=Example(
        (PARTS, "Cost"),
        "The costs are 2, 6 and 16, whose median is 6 and whose mean is 8.",
        [["Column", "Projects", "Least", None, "Median"], ["Cost", 3, 2, 4, 6, 11, 16, 8]],
    ),
)
def cost_cer_summary(**history: Any) -> Cells:
    """Summary statistics of the target and of each numeric driver, with each driver's correlation
    with the target, as amounts and as logs."""
    return _workbench(**history).summary().cells()


@worksheet_function(
    HISTORY,
    TARGET,
    Argument(_LOGS.name, TEXT, _LOGS.help, optional=True),
    COLUMNS,
    example=Example(
        (PARTS, "Cost"),
        "About their means, the products sum to 22, and the squares to 104 and 14/3.",
        [["Column", "Cost", "Weight"], ["Cost", 1, 22 / (104 * 14 / 3) ** 0.5]],
    ),
)
def cost_cer_correlations(logs: str | None, **history: Any) -> Cells:
    """The correlations among the target and the numeric drivers, or among their logarithms.

    Each pair uses the projects that have both values. A column that is not always above zero is
    not logged.
    """
    return _workbench(**history).correlations(bool(logs and _LOGS.read(logs))).cells()


@worksheet_function(
    HISTORY,
    TARGET,
    *CER_ARGUMENTS,
    OPTIONAL_PROJECTS,
    METHOD,
    COLUMNS,
    example=Example(
        (PAST, "Cost", None, None, None, PLANNED),
        "Cost is in proportion to tonnes, so the best candidate should give about 450 and 700.",
        [["Form", "Fit", "Drivers", "Held-out error"], [*[None] * 9, 450, 700]],
        within=0.1,
    ),
)
def cost_cer_candidates(projects: Range | None, **regression: Any) -> Cells:
    """Candidate CERs side by side, ranked by held-out error: every form by every fit, and the best
    subsets of up to three drivers.

    A row's first three cells are the `form`, `fit` and `drivers` that select it. The row named
    Choosing has the error to quote if you pick from the table. See
    [CERs](cers.md#compare-candidates).
    """
    return _workbench(**regression).candidates(projects).cells()


@worksheet_function(
    HISTORY,
    TARGET,
    *CER_ARGUMENTS,
    METHOD,
    COLUMNS,
    example=Example(
        (PARTS, "Cost", "factor", "MUPE"),
        "The equation is 3 × Weight, so the first part, which cost 2, is 1 below it.",
        [["Project", "Actual", "Fitted", "Residual"], [None, 2, 3, -1]],
    ),
)
def cost_cer_residuals(**regression: Any) -> Cells:
    """Each past project's fitted value, residual, studentised residual and normal score, beside
    its drivers, ready to chart."""
    return _workbench(**regression).residuals().cells()


@worksheet_function(
    HISTORY,
    TARGET,
    DRIVER,
    *CER_ARGUMENTS,
    CONFIDENCE,
    METHOD,
    COLUMNS,
    example=Example(
        (PARTS, "Cost", "Weight", "factor", "MUPE"),
        "The equation is 3 × Weight, and the curve starts at the least weight, 1.",
        [["Weight", "Estimate", "Low", "High"], [1, 3]],
    ),
)
def cost_cer_curve(driver: str, confidence: float, **regression: Any) -> Cells:
    """A CER and its classical interval over the past range of one driver, with the other drivers
    at their averages, ready to chart."""
    return _workbench(**regression).curve(driver, confidence).cells()


@worksheet_function(
    HISTORY,
    TARGET,
    *CER_ARGUMENTS,
    OPTIONAL_PROJECTS,
    METHOD,
    COLUMNS,
    example=Example(
        (PARTS, "Cost", "factor"),
        "Without the heaviest part, least squares gives (1 × 2 + 2 × 6) / (1 + 4) = 2.8.",
        [["Left out"], ["No project"], [None, None, None, "Cost = 2.8 × Weight"]],
    ),
)
def cost_cer_without(projects: Range | None, **regression: Any) -> Cells:
    """A CER with every past project, then without each influential one, with each equation's
    estimate of any new projects."""
    return _workbench(**regression).without_influential(projects).cells()
