"""How a history is read, in cells."""

from collections.abc import Mapping

from addin.calling.examples import PAST, Example
from addin.calling.fitted_models import past_projects
from addin.calling.model_functions import COLUMNS, HISTORY, TARGET
from addin.calling.registry import Cells, worksheet_function
from pyengine.table import CellError, Range

HEADER = ("Topic", "Where", "What")
MOST_PER_TOPIC = 200


def _refused(reason: str, given: Mapping[str, Range]) -> Cells:
    return [HEADER, [CellError("#VALUE!", reason), None, reason]]


@worksheet_function(
    HISTORY,
    TARGET,
    COLUMNS,
    example=Example(
        (PAST, "Cost"),
        "All 16 rows have a cost, and tonnes and material are the drivers.",
        [HEADER, ["Table", None, "16 of 16 rows used, with 2 drivers"]],
    ),
    refused=_refused,
)
def cost_check(history: Range, target: str, columns: Range | None) -> Cells:
    """Shows how the history is read: each column, each row or cell set aside and why, duplicates,
    and drivers that look like the target in disguise.

    Returns a header, then Topic, Where and What for each finding. If the history cannot be read,
    the cause is under What.
    """
    findings = past_projects(history, target, columns).findings(MOST_PER_TOPIC)
    return [HEADER, *([found.topic, found.where, found.what] for found in findings)]
