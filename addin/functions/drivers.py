"""Driver importance, effects and selection, and the forest's trees."""

from addin.calling.arguments import NUMBER, Argument
from addin.calling.examples import PAST, Example
from addin.calling.model_functions import DRIVER, model_function
from addin.calling.registry import Cells
from pyengine import Model


@model_function(
    example=Example(
        (PAST, "Cost"),
        "Tonnes moves the cost eightfold and Material twofold.",
        [["Driver", "Importance", "Standard error"], ["Tonnes"], ["Material"]],
    ),
)
def cost_importance(model: Model) -> Cells:
    """Ranks the drivers by how much worse held-out estimates get when each is shuffled.

    An importance of 1 means that the squared error doubles. Beyond chance is Yes where the
    importance is over twice its standard error.
    """
    return model.evidence.importance().cells()


@model_function(
    DRIVER,
    example=Example(
        (PAST, "Cost", "Tonnes"),
        "A tonne costs 10 in half the projects and 20 in the rest: a geometric mean of 14.1.",
        [["Tonnes", "Average estimate"], [10, 141], [20, 283], [30, 424]],
        within=0.1,
    ),
)
def cost_effect(model: Model, driver: str) -> Cells:
    """A driver's effect curve (partial dependence): for up to 12 of its values, the average
    estimate when every past project is given that value.

    For costs the average is geometric.
    """
    return model.evidence.effect(driver).cells()


@model_function(
    example=Example(
        (PAST, "Cost"),
        "The cost needs both drivers.",
        [["Driver", "Outcome"], ["Tonnes", "Kept"], ["Material", "Kept"]],
    ),
)
def cost_selection(model: Model) -> Cells:
    """Boeing's three-step driver selection: whether each driver is kept, or at which step it is
    dropped.

    Estimates use only the kept drivers if the option Select drivers is Yes.
    """
    return model.evidence.selection().cells()


@model_function(
    example=Example(
        (PAST, "Cost"),
        "Costs scatter by up to a tenth about their rule, so no forest errs by much less.",
        [["Trees", "Held-out error"], [1, 0.11]],
        within=0.4,
    ),
)
def cost_tree_error(model: Model) -> Cells:
    """The held-out error against the number of trees. If it has levelled off, there are enough.

    The error is a root mean square on the model's scale: for costs, 0.2 is about 20%.
    """
    return model.evidence.tree_errors().cells()


@model_function(
    Argument("tree", NUMBER, "Which tree. If left out, 1.", optional=True, default=1),
    Argument(
        "depth", NUMBER, "How many splits to follow. If left out, 3.", optional=True, default=3
    ),
    example=Example(
        (PAST, "Cost", 1.0, 1.0),
        "One split gives two rules.",
        [["Rule", "Past projects", "Median actual", "Median from this tree"], [" "], [" "]],
    ),
)
def cost_tree_rules(model: Model, tree: int, depth: int) -> Cells:
    """The top of one tree as readable rules, with the past projects that meet each.

    One tree is only an example: the estimate comes from all of them.
    """
    return model.evidence.tree_rules(tree, depth).cells()
