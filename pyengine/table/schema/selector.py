"""The selector column: a category that decides which other drivers apply to a row.

Users give it the role `method`, since it often names a way of doing the work. It has nothing to do
with the estimating method.
"""

import numpy as np

from pyengine.core import Flags
from pyengine.errors import InputError
from pyengine.table.cells.column_scan import ERROR, NUMBER, TEXT
from pyengine.table.cells.values import join_names, match_key
from pyengine.table.schema import inference
from pyengine.table.schema.columns import ALL_LEVELS
from pyengine.table.schema.history_columns import HistoryColumn
from pyengine.table.schema.levels import Levels


def find_selector(columns: list[HistoryColumn]) -> int | None:
    """Return the column with the role `method`, else the one that best explains others' blanks."""
    roles = [column.settings.role for column in columns]
    if "method" in roles:
        return roles.index("method")
    incomplete = [c for c in columns if c.settings.role in ("", "driver") and not _filled(c).all()]
    scores = {}
    for index, column in enumerate(columns):
        if _could_be_selector(column):
            levels, name = column.levels, column.cells.name
            explained = sum(
                bool(_levels_where_filled(levels, _filled(other)))
                for other in incomplete
                if other is not column
            )
            named = inference.is_named_method(name)
            if explained or named:
                content = levels.counts.tolist(), levels.content
                scores[index] = (explained, named, -len(levels.names), content, name)
    return max(scores, key=scores.__getitem__, default=None)


def _could_be_selector(column: HistoryColumn) -> bool:
    settings, cells = column.settings, column.cells
    if settings.role or settings.kind not in ("", "category") or settings.order:
        return False
    if not 1 < len(cells.scan.present(NUMBER, TEXT)) <= 3 * inference.FEW_LEVELS:
        return False
    levels = column.levels
    return (
        bool(cells.table.headings[cells.column])
        and not column.quantity_kind
        and 1 < len(levels.names) <= inference.FEW_LEVELS
        and inference.repeats(levels)
        and not column.usual_order
        and not inference.label_content(cells.name, levels)
    )


def _filled(column: HistoryColumn) -> Flags:
    return column.cells.scan.row_states >= ERROR


def _levels_where_filled(selector: Levels, filled: Flags) -> list[int]:
    """Return the levels at which a column is filled, if its blanks elsewhere are not by chance."""
    known = np.isfinite(selector.values)
    filled_by = np.bincount(selector.values[known].astype(int), filled[known], len(selector.names))
    applies = filled_by > 0
    rows_with, rows_without = selector.counts[applies].sum(), selector.counts[~applies].sum()
    if not rows_with or rows_without < 3:
        return []
    gap_rate = (rows_with - filled_by.sum() + 1) / (rows_with + 2)
    unlikely = gap_rate <= 0.4 and gap_rate**rows_without < 0.01
    return np.flatnonzero(applies).tolist() if unlikely else []


def applicable_levels(column: HistoryColumn, selector: HistoryColumn | None) -> list[int]:
    """Return the selector's levels to which a column applies. An empty list means all."""
    settings = column.settings
    if settings.role not in ("", "driver") or list(map(match_key, settings.applies_to)) == [
        ALL_LEVELS
    ]:
        return []
    if not settings.applies_to:
        return _levels_where_filled(selector.levels, _filled(column)) if selector else []
    start = f'The Columns table says at {settings.where} that "{column.cells.name}" applies to'
    if selector is None:
        raise InputError(
            f"{start} {join_names(settings.applies_to)}, but no column has the role method. "
            "Give one that role, or clear Applies to."
        )
    whole_column = selector.cells.table.scan(selector.cells.column)
    in_table = {whole_column.key(index) for index in whole_column.present(NUMBER, TEXT)}
    for name in settings.applies_to:
        if match_key(name) not in in_table:
            raise InputError(
                f'{start} "{name}", which is not a value of "{selector.cells.name}". Use '
                f"{join_names(selector.levels.names, 12)} or {ALL_LEVELS}."
            )
    wanted = set(map(match_key, settings.applies_to))
    return [level for level, name in enumerate(selector.levels.keys) if name in wanted]


def inapplicable_rows(selector: HistoryColumn, applies_to: list[int]) -> Flags:
    """Return which rows have a known selector level that is not in `applies_to`."""
    values = selector.levels.values
    return np.isfinite(values) & ~np.isin(values, applies_to)
