"""Greys the cells of Inputs that do not apply, by formulas that follow the Columns sheet."""

from xlsxwriter.utility import xl_rowcol_to_cell

from pyengine.table import cell_text
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.history_sheet import whole_columns, with_spare_columns
from workbook_templates.writing import Formula, SheetWriter, styles

_METHOD_NAME = 'SUBSTITUTE(INDEX(ColumnNames,MATCH("method",ColumnRoles,0)),"~","~~")'
_IS_LIMITED = '(TRIM(ColumnAppliesTo)<>"")*(TRIM(ColumnAppliesTo)<>"all")'


def grey_out(draft: Draft, sheet: SheetWriter) -> None:
    """Grey the columns that are ignored, and drivers that do not apply to a row's method.

    As in the engine, a value of the method column that is not in the history greys nothing.
    """
    _find_method_column(draft)
    area = draft.estimator.inputs.area
    ends = (xl_rowcol_to_cell(area.top + 1, side, col_abs=True) for side in (area.left, area.right))
    chosen = f"INDEX({':'.join(ends)},1,MethodInInputs)"
    own = f"(ColumnNames={xl_rowcol_to_cell(area.top, area.left, row_abs=True)})"
    not_listed = f"ISERROR(FIND({_in_commas(chosen)},{_in_commas('ColumnAppliesTo')}))"
    is_ignored = f'=SUMPRODUCT({own}*(ColumnRoles="ignore"))>0'
    is_for_other_methods = (
        f"=IF(MethodInInputs=0,FALSE,IF(ISNUMBER(MATCH({chosen},PastMethods,0)),"
        f"SUMPRODUCT({own}*{_IS_LIMITED}*{not_listed})>0,FALSE))"
    )
    for condition in (is_ignored, is_for_other_methods):
        sheet.highlight(area.body, condition, styles.GREYED_OUT)


def _find_method_column(draft: Draft) -> None:
    """Define names for the method column's positions (0 if absent) and its past values."""
    inputs, history = draft.estimator.inputs, draft.estimator.history
    past = with_spare_columns(history.area)
    method = next((c.name for c in draft.history.schema.columns if c.role == "method"), None)
    for name, block, header in (
        ("MethodInInputs", inputs, inputs.area.header),
        ("MethodInHistory", history, past.header),
    ):
        headings = [cell_text(heading) for heading in block.header]
        stored = headings.index(method) + 1 if method in headings else 0
        text = f"=IFERROR(MATCH({_METHOD_NAME},{header.reference},0),0)"
        draft.add_helper_cell(name, Formula(text, stored))
    draft.book.define("PastMethods", f"INDEX({whole_columns(past)},0,MAX(1,MethodInHistory))")


def _in_commas(items: str) -> str:
    return f'","&LOWER(SUBSTITUTE(SUBSTITUTE({items}," ",""),"""",""))&","'
