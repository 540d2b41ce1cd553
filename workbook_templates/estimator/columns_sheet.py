"""Columns: how each column of the history is read."""

from pyengine.table import BLANK_MEANINGS, COLUMNS_HEADER, KINDS, ROLES, cell_text, name_key
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.preparing import SEEN, column_indexes
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.columns import TableColumn

AS_TEXT = styles.INPUT | styles.PROSE | styles.number("@")
BLANK_MEANS = "Blank means"
CHOICES = {"Role": ROLES, "Type": KINDS, BLANK_MEANS: BLANK_MEANINGS}
WIDTHS = {BLANK_MEANS: 13} | {
    "Column": 28,
    "Role": 12,
    "Type": 12,
    "Order": 36,
    "Applies to": 20,
    SEEN: 62,
}
HELP = {
    "Column": "A heading of the history. List a column that you add there, or it is guessed.",
    "Role": "driver: affects the estimate. method: a driver that decides which others apply. "
    "group: its rows are tested together. label: a name or ID. weight: how much a row counts. "
    "exclude: a reason to leave a row out. ignore: not used.",
    "Type": "number, date, category (no order), rating (ordered) or text (free words).",
    "Order": "A rating's values from lowest to highest, with commas between: Low, Medium, High.",
    "Applies to": "The values of the method column for which this driver matters, with commas "
    "between. For other values it is greyed out on Inputs. Write all for every one.",
    BLANK_MEANS: "What a blank cell means. none: the project had none of it. unknown: it was not "
    "recorded. Leave this blank to have it chosen from the history.",
}


def write_columns(draft: Draft) -> None:
    """Write the Columns table with its dropdowns and help, and name its ranges."""
    block = draft.estimator.columns
    sheet = draft.book.sheets[block.sheet]
    columns = [
        TableColumn(
            cell_text(name),
            block.cells(index),
            styles.HELP | styles.NOTE if name == SEEN else AS_TEXT,
            WIDTHS.get(cell_text(name)),
        )
        for index, name in enumerate(block.header)
    ]
    area = sheet.table(block.top, block.left, columns, styles.TEXT, styles.INPUT_HEADER)
    if block.top > 1:
        sheet.title("How each column of the history is read", block.left)
        about = (
            "These start as guesses, and any can be changed; a blank cell is guessed again. Set to "
            "ignore whatever is known only after a project ends. Select a cell for help."
        )
        sheet.paragraph(1, range(area.left, area.right + 1), about)
    sheet.freeze_header(block.top)

    def cells(name: str) -> SheetArea:
        return area.body.column(column_indexes(block.header)[name_key(name)])

    for name in COLUMNS_HEADER:
        if name in CHOICES:
            sheet.dropdown(cells(name), name, HELP[name], draft.add_list(name, CHOICES[name]))
        else:
            sheet.guide(cells(name), name, HELP[name])
    draft.book.define("ColumnsTable", area)
    draft.book.define("ColumnNames", cells("Column"))
    draft.book.define("ColumnRoles", cells("Role"))
    draft.book.define("ColumnAppliesTo", cells("Applies to"))
