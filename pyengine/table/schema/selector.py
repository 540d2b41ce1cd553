"""The method column, and the drivers that apply to only some of its values."""

import numpy as np

from pyengine.core import Flags
from pyengine.errors import InputError
from pyengine.table.cells.column_scan import ERROR, NUMBER, TEXT
from pyengine.table.cells.values import join_names, match_key
from pyengine.table.schema import inference
from pyengine.table.schema.columns import EVERY_METHOD
from pyengine.table.schema.history_columns import HistoryColumn
from pyengine.table.schema.levels import Levels


def find_selector(columns: list[HistoryColumn]) -> int | None:
    """The column said to be the method, or else the one that best explains others' gaps."""
    roles = [column.choice.role for column in columns]
    if "method" in roles:
        return roles.index("method")
    gappy = [c for c in columns if c.choice.role in ("", "driver") and not _filled(c).all()]
    merits = {}
    for index, column in enumerate(columns):
        if _could_be_method(column):
            levels, name = column.levels, column.cells.name
            explained = sum(
                bool(_methods_it_is_filled_for(levels, _filled(other)))
                for other in gappy
                if other is not column
            )
            named = inference.is_named_method(name)
            if explained or named:
                content = levels.counts.tolist(), levels.keys
                merits[index] = (explained, named, -len(levels.names), content, name)
    return max(merits, key=merits.__getitem__, default=None)


def _could_be_method(column: HistoryColumn) -> bool:
    choice, cells = column.choice, column.cells
    if choice.role or choice.kind not in ("", "category") or choice.order:
        return False
    if not 1 < len(cells.scan.present(NUMBER, TEXT)) <= 3 * inference.MOST_METHODS:
        return False
    levels = column.levels
    return (
        bool(cells.table.headings[cells.column])
        and not column.quantity_kind
        and 1 < len(levels.names) <= inference.MOST_METHODS
        and inference.repeats(levels)
        and not column.usual_order
        and not inference.why_only_a_label(cells.name, levels)
    )


def _filled(column: HistoryColumn) -> Flags:
    return column.cells.scan.row_states >= ERROR


def _methods_it_is_filled_for(method: Levels, filled: Flags) -> list[int]:
    """The methods for which a column is filled, if it is empty for all others and not by chance."""
    known = np.isfinite(method.values)
    filled_by = np.bincount(method.values[known].astype(int), filled[known], len(method.names))
    applies = filled_by > 0
    rows_with, rows_without = method.counts[applies].sum(), method.counts[~applies].sum()
    if not rows_with or rows_without < 3:
        return []
    gap_rate = (rows_with - filled_by.sum() + 1) / (rows_with + 2)
    unlikely = gap_rate <= 0.4 and gap_rate**rows_without < 0.01
    return np.flatnonzero(applies).tolist() if unlikely else []


def methods_for(column: HistoryColumn, method: HistoryColumn | None) -> list[int]:
    """The levels of the method column to which a column applies; none means all."""
    choice = column.choice
    if choice.role not in ("", "driver") or list(map(match_key, choice.applies_to)) == [
        EVERY_METHOD
    ]:
        return []
    if not choice.applies_to:
        return _methods_it_is_filled_for(method.levels, _filled(column)) if method else []
    start = f'The Columns table says at {choice.where} that "{column.cells.name}" applies to'
    if method is None:
        raise InputError(
            f"{start} {join_names(choice.applies_to)}, but no column has the role method. Give one "
            "that role, or clear Applies to."
        )
    whole_column = method.cells.table.scan(method.cells.column)
    in_table = {whole_column.key(index) for index in whole_column.present(NUMBER, TEXT)}
    for name in choice.applies_to:
        if match_key(name) not in in_table:
            raise InputError(
                f'{start} "{name}", which is not a value of "{method.cells.name}". Use '
                f"{join_names(method.levels.names, 12)} or {EVERY_METHOD}."
            )
    wanted = set(map(match_key, choice.applies_to))
    return [level for level, name in enumerate(method.levels.keys) if name in wanted]


def greyed_rows(method: HistoryColumn, applies_to: list[int]) -> Flags:
    values = method.levels.values
    return np.isfinite(values) & ~np.isin(values, applies_to)
