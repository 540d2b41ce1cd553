"""The comparison of methods, and the workings of a fitted method."""

from addin.calling.cache import LruCache
from addin.calling.examples import PAST, PLANNED, Example
from addin.calling.model_functions import CONFIDENCE, OPTIONAL_PROJECTS, model_function
from addin.calling.registry import Cells
from pyengine import InputError, Model
from pyengine.evidence import contest, new_projects, stacked, workings
from pyengine.table import Range

MAX_CONTEST_ROWS = 500

_contests = LruCache(4)


@model_function(
    OPTIONAL_PROJECTS,
    CONFIDENCE,
    example=Example(
        (PAST, "Cost", PLANNED),
        "Cost is in proportion to tonnes, so the winner should give about 450 and 700.",
        [["Method", "Log error", *[None] * 5, "Estimate 1"], [*[None] * 7, 450, 700]],
        within=0.1,
    ),
)
def cost_compare(model: Model, projects: Range | None, confidence: float) -> Cells:
    """Ranks every method, and plain averages, on the same held-out past projects, with each one's
    estimate of the new projects.

    The forest's Note says whether it won, and whether the lead is more than noise. If `method` has
    options, it competes with them too. A formula takes up to 500 past projects and 20 new ones. See
    [the contest](methods.md#the-contest) for the columns.
    """
    if model.rows_used > MAX_CONTEST_ROWS:
        raise InputError(
            f"A formula compares methods on at most {MAX_CONTEST_ROWS} past projects, and the "
            f"history has {model.rows_used:,}. Use Run (costgrove run)."
        )
    return _contests.get(model, lambda: contest(model)).cells(confidence, projects)


@model_function(
    OPTIONAL_PROJECTS,
    CONFIDENCE,
    example=Example(
        (PAST, "Cost", PLANNED, 0.7, "cer"),
        "Alloy costs twice what steel does, and ln 2 is 0.693.",
        [["Equation", "0.693"]],
    ),
)
def cost_workings(model: Model, projects: Range | None, confidence: float) -> Cells:
    """What is inside the fitted method: a CER's equation, a network's weights, a tree's rules,
    COCOMO's calibration, or each new project's nearest neighbours by name.

    For a network with the duration option, it also gives each new project's duration.
    """
    if not (blocks := workings(model, new_projects(model.schema, projects), confidence)):
        raise InputError(
            f"The {model.unwrapped.method.name} has too many trees to list. Use "
            "COST_TREE_RULES, or give another method, such as cer."
        )
    return stacked(blocks)
