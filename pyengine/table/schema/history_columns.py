"""Decides one column's role and type, and fits its encoder."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyengine.core import NOT_APPLICABLE, Flags, Floats, Integers
from pyengine.table.cells.column_scan import MISSING, NUMBER, TEXT
from pyengine.table.cells.numbers import parse_number
from pyengine.table.cells.ratings import ranks_on, rating_key, recognise_scale, whole_scale
from pyengine.table.cells.refusals import CellsError
from pyengine.table.cells.table import Finding
from pyengine.table.cells.values import cell_text, join_names, match_key, quote
from pyengine.table.schema import inference
from pyengine.table.schema.column_cells import ColumnCells
from pyengine.table.schema.columns import Column, ColumnSettings
from pyengine.table.schema.encoders import ColumnEncoder
from pyengine.table.schema.free_text import Vocabulary, vocabulary, word_columns
from pyengine.table.schema.levels import Levels, find_levels
from pyengine.table.schema.quantities import Quantities, read_dates, read_numbers

_MAX_CODES = 50


@dataclass(frozen=True)
class HistoryColumn:
    """A column of the rows to be fitted, with the analyst's settings for it."""

    cells: ColumnCells
    settings: ColumnSettings
    target_ranks: Integers
    row_ranks: Integers | None = None  # by content, to order levels that their targets cannot

    @cached_property
    def levels(self) -> Levels:
        return find_levels(self.cells.scan, self.target_ranks, self.row_ranks)

    @cached_property
    def quantity_kind(self) -> str:
        return inference.quantity_kind(self.cells)

    @cached_property
    def unread_numbers(self) -> list[int]:
        return inference.unread_numbers(self.cells)

    @cached_property
    def usual_order(self) -> tuple[str, ...]:
        """The levels from lowest to highest, if they are on a known scale."""
        return recognise_scale(self.levels.names)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary(self.levels)

    def blanked(self, rows: Flags) -> "HistoryColumn":
        return replace(self, cells=replace(self.cells, scan=self.cells.scan.blanked(rows)))


@dataclass(frozen=True)
class FittedColumn:
    """A column's role and type and, for a driver, its encoder and encoded values."""

    column: Column
    cells: ColumnCells
    encoder: ColumnEncoder | None = None  # of a driver
    values: tuple[Floats, ...] = ()  # for each driver of the encoder
    unparsed: tuple[int, ...] = ()  # the distinct cells that were set aside
    warnings: tuple[Finding, ...] = ()
    label_reason: str = ""  # completes "not a driver: ..."

    def masked(self, rows: Flags, selector: Levels, applies_to: list[int]) -> "FittedColumn":
        """Return a copy in which these rows are not applicable."""
        if self.encoder is None:
            return self
        names = tuple(selector.names[level] for level in applies_to)
        return replace(
            self,
            column=replace(self.column, applies_to=names),
            encoder=replace(self.encoder, applies_to=tuple(applies_to)),
            values=tuple(np.where(rows, NOT_APPLICABLE, column) for column in self.values),
        )


def fit_column(column: HistoryColumn, use_words: bool = False) -> FittedColumn:
    """Decide a column's role and type, and encode it if it is a driver."""
    cells, settings = column.cells, column.settings
    kind = "text" if use_words else _kind(column)
    role, label_reason = settings.role, ""
    if not role:
        label_reason = "" if use_words else _why_not_a_driver(column, kind)
        role = "label" if label_reason else "driver"
    if role not in ("driver", "method"):
        if label_reason and kind == "category" and not settings.kind:
            kind = "text"
        return FittedColumn(
            Column(cells.name, role, kind),
            cells,
            label_reason=label_reason,
            warnings=_unread_warnings(column, label_reason) if label_reason else (),
        )
    cells.refuse_errors()
    if kind in ("number", "date"):
        is_date = kind == "date"
        read = read_dates(cells, settings.dates) if is_date else read_numbers(cells, is_driver=True)
        return _quantity(cells, kind, read)
    if kind == "rating":
        return _rating(column)
    return _category(column, role, kind)


def may_use_words(column: HistoryColumn) -> bool:
    """Return whether a column is free text whose words could become drivers."""
    settings = column.settings
    if settings.kind or settings.order or settings.role not in ("", "driver"):
        return False
    if column.quantity_kind or not inference.is_prose(column.levels):
        return False
    if _is_unnamed(column.cells):
        return False
    is_label = inference.label_content(column.cells.name, column.levels)
    return not is_label and bool(column.vocabulary)


def _is_unnamed(cells: ColumnCells) -> bool:
    return any(cells.table.headings) and not cells.table.headings[cells.column]


def _kind(column: HistoryColumn) -> str:
    settings = column.settings
    if settings.role == "method":
        return "category"
    if settings.kind == "date" and inference.holds_years(column.cells):
        return "number"  # as a serial, 2009 would be a day in 1905
    if settings.kind in ("number", "date", "text"):
        return settings.kind
    if settings.order:
        # An Order that we guessed may be left behind when the Type is changed to category.
        left_behind = [*map(match_key, column.usual_order)] == [*map(match_key, settings.order)]
        return "category" if settings.kind == "category" and left_behind else "rating"
    if settings.kind == "category":
        return "category"
    if not settings.kind and column.quantity_kind:
        return column.quantity_kind
    return "rating" if _order(column) else "category"


def _order(column: HistoryColumn) -> tuple[str, ...]:
    settings, names = column.settings, column.levels.names
    if settings.order or settings.kind != "rating":
        return settings.order or column.usual_order
    if column.quantity_kind:
        numbers = {name: number.value(".") for name in names if (number := parse_number(name))}
        return tuple(sorted(numbers, key=numbers.__getitem__)) if len(numbers) == len(names) else ()
    return recognise_scale(names, known_to_be_rating=True)


def _why_not_a_driver(column: HistoryColumn, kind: str) -> str:
    cells = column.cells
    if _is_unnamed(cells):
        return "it has no name"
    if column.settings.kind or kind in ("date", "rating"):
        return ""
    if kind == "number":
        return "it holds ID numbers" if inference.is_numeric_id(cells) else ""
    if held := inference.label_content(cells.name, column.levels):
        return f"it holds {held}"
    if inference.holds_comments(cells, column.levels):
        return "it holds comments"
    return "" if inference.repeats(column.levels) else "its values hardly repeat"


def _unread_warnings(column: HistoryColumn, label_reason: str) -> tuple[Finding, ...]:
    """Warn of a column of mostly numbers or dates that was guessed to be a label or a category."""
    cells, scan = column.cells, column.cells.scan
    if inference.is_plainly_id(cells) if label_reason else column.quantity_kind:
        return ()
    if not (odd := scan.present(NUMBER, TEXT) if column.quantity_kind else column.unread_numbers):
        return ()
    example = f"cells like {quote(scan.cells[cells.first(odd)])}. Fix them, or set its type."
    if column.quantity_kind:
        why = f"{label_reason}. Give it a role in the Columns table."
    elif scan.present(NUMBER):
        why = f"it mixes numbers with {example}"
    else:
        why = f"no number or date can be read from {example}"
    outcome = "is not a driver" if label_reason else "is read as categories"
    return (Finding(cells.place(*odd), f"The column {outcome}, as {why}", "Check"),)


def _quantity(cells: ColumnCells, kind: str, read: Quantities) -> FittedColumn:
    known = read.values[np.isfinite(read.values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    scan = cells.scan
    are_codes = filter(cells.is_code, read.unparsed if kind == "number" else ())
    numeric = {i: cell_text(scan.numbers(read.convention)[i]) for i in are_codes}
    codes = sorted((-scan.counts[i], numeric.get(i) or scan.key(i)) for i in read.unparsed)
    encoder = ColumnEncoder(
        cells.name,
        kind,
        low=low,
        high=high,
        unit=cells.unit,
        currency=read.currency,
        convention=read.convention,
        codes=tuple(code for _, code in codes[:_MAX_CODES]),
        is_empty=not len(known),
    )
    described = Column(cells.name, "driver", kind)
    return FittedColumn(described, cells, encoder, (read.values,), (*read.unparsed,), read.warnings)


def _rating(column: HistoryColumn) -> FittedColumn:
    cells, levels, order = column.cells, column.levels, _order(column)
    scale = whole_scale(order)
    rank_of = ranks_on(scale)
    present = cells.scan.present(NUMBER, TEXT)
    if unlisted := [i for i in present if rating_key(cells.scan.key(i)) not in rank_of]:
        what = (
            f"which is not in the column's Order ({join_names(order, 12)}). Fix the cell, or add "
            "it to the Order in the Columns table."
        )
        rows = cells.scan.rows_holding(unlisted)
        raise CellsError(cells.problems(rows, lambda cell: f"holds {quote(cell)}, {what}"))
    ranks = np.array([rank_of.get(rating_key(name), np.nan) for name in levels.keys], float)
    known = ranks[~np.isnan(ranks)].tolist()
    low, high = min(known, default=0.0), max(known, default=0.0)
    encoder = ColumnEncoder(cells.name, "rating", scale, low=low, high=high, is_empty=not known)
    described = Column(cells.name, "driver", "rating", order)
    return FittedColumn(described, cells, encoder, (levels.per_row(ranks),))


def _category(column: HistoryColumn, role: str, kind: str) -> FittedColumn:
    cells, levels = column.cells, column.levels
    words = column.vocabulary if kind == "text" else {}
    as_category = not words or int(levels.counts.sum()) >= 2 * len(levels.names)
    names = levels.names if as_category else ()
    scale = tuple((name,) for name in names)
    encoder = ColumnEncoder(
        cells.name, kind if words else "category", scale, tuple(words), is_empty=not levels.names
    )
    values = [levels.values] * as_category + word_columns(levels, words)
    described, warnings = Column(cells.name, role, kind, names), _rating_warnings(column, role)
    if not (column.settings.kind or warnings):
        warnings = _unread_warnings(column, "")
    return FittedColumn(described, cells, encoder, tuple(values), warnings=warnings)


def _rating_warnings(column: HistoryColumn, role: str) -> tuple[Finding, ...]:
    cells = column.cells
    if column.settings.kind == "rating" and role == "driver":
        what = "Read as categories, as the order is unsure. List it under Order, lowest first."
        return (Finding(cells.name, what, "Check"),)
    if not column.settings.kind and (odd := inference.odd_rating(column.levels)):
        held = [i for i in cells.scan.present(NUMBER, TEXT) if cells.scan.key(i) == match_key(odd)]
        what = f'The column is read as categories, not ratings, as "{odd}" is not on its scale.'
        return (Finding(cells.place(*held or cells.scan.present(MISSING)), what, "Check"),)
    return ()
