"""What a reader of a deployed or published workbook can still learn about the history."""

from pyengine.inside import inside
from pyengine.methods.forest import Forest
from pyengine.methods.neighbours import Neighbours
from pyengine.methods.quantile_forest import QuantileForest
from pyengine.methods.regression_tree import RegressionTree
from pyengine.methods.support_vector import SupportVectors
from pyengine.table.cells import listing
from workbook_templates.sharing.release import Release

_BY_METHOD: dict[type, str] = {
    Forest: "The trend's anchors are real past projects' drivers, standardised in a way that is "
    "easily undone, and the trees' small leaves reveal those projects' costs closely.",
    QuantileForest: "It holds every past cost, and its small leaves tie each to its drivers.",
    Neighbours: "It holds every past project's cost and drivers.",
    SupportVectors: "It holds most past projects' drivers, from which their costs closely follow.",
    RegressionTree: "Each leaf averages a few past costs, and small leaves reveal them.",
}
_EQUATION = "Its coefficients show how cost follows the drivers, and what a rare category cost."


def disclosure(release: Release, has_model: bool = True) -> list[str]:
    model, kept = release.run.model, release.kept
    left_out = ["the History sheet", *["labels such as names and IDs"] * (not kept.labels)]
    left_out += ["free text"] * (not kept.text)
    lines = [f"Left out: {', '.join(left_out)}.", *release.notices]
    if kept.labels:
        lines.append("Kept, as asked: new projects' names, and any analogies' names and costs.")
    if kept.text:
        lines.append("Kept, as asked: free-text drivers, and notes found in the history's cells.")
    named = [reading.name for reading in model.schema.readings if reading.scale]
    dropdowns = (
        f" The dropdowns show every value of {listing(named, 12)}, even a name or a remark. To "
        "keep a column back, set its role to label or group."
    ) * bool(named)
    lines.append(
        "Anyone with this file can read the column headings, the projects on Inputs, and each "
        f"driver's least and greatest value in the history.{dropdowns}"
    )
    if has_model:
        revealed = _BY_METHOD.get(type(inside(model).frozen), _EQUATION)
        lines.append(f"The model is not encrypted, and gives away a typical past cost. {revealed}")
    return lines
