"""What a workbook from release 0.1.0 lacks, and the room that a rebuild makes for it."""

from pyengine import InputError
from pyengine.table import COLUMNS_HEADER, Workbook, join_names, match_key
from workbook_templates.estimator.content import PROJECT_NAMES, EstimatorWorkbook
from workbook_templates.estimator.reading import CHOICE_NAMES, has_name_column
from workbook_templates.estimator.rebuilding.inserted_column import InsertedColumn

NEW_ENTRIES = (PROJECT_NAMES, "ProjectQuantities", *CHOICE_NAMES.values())
NEW_NAMES = (*NEW_ENTRIES, "PastProjects", "InputHeaders", "ChosenInputs", "Totals")


def make_room(cells: Workbook, estimator: EstimatorWorkbook) -> InsertedColumn:
    """Return the columns to insert. Raise InputError if the analyst has taken a new name."""
    at, columns = {}, estimator.columns
    if match_key(COLUMNS_HEADER[-1]) not in map(match_key, columns.header):
        at[columns.sheet] = columns.area.right + 1
    if not has_name_column(cells):
        at[estimator.inputs.sheet] = estimator.results_left
        used = set(map(match_key, [*cells.names, *cells.tables]))
        if clashes := [name for name in NEW_NAMES if match_key(name) in used]:
            raise InputError(
                f"A rebuilt estimator defines {join_names(clashes)}. Rename your own, in the "
                "Name Manager."
            )
    return InsertedColumn(at)
