"""One project across a category, in cells."""

from addin.calling.arguments import TEXT, Argument
from addin.calling.examples import THE_BRIDGE, Example
from addin.calling.model_functions import CONFIDENCE, project_function
from addin.calling.registry import Cells
from pyengine import Model
from pyengine.across import across
from pyengine.table import Table


@project_function(
    Argument("category", TEXT, 'The header of the category to vary, such as "Site".'),
    CONFIDENCE,
    example=Example(
        (*THE_BRIDGE, "Material"),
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
