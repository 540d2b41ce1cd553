"""Fits a history's columns together, since the selector and free text depend on the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pyengine.core import Driver, Floats, Integers
from pyengine.table.cells.refusals import map_or_refuse
from pyengine.table.schema import free_text
from pyengine.table.schema.canonical_order import hash_mix, order_by_content, rank_rows, ranks
from pyengine.table.schema.history_columns import (
    FittedColumn,
    HistoryColumn,
    fit_column,
    may_use_words,
)
from pyengine.table.schema.selector import applicable_levels, find_selector, inapplicable_rows
from pyengine.table.schema.usable_rows import UsableRows


def fit_columns(columns: Sequence[HistoryColumn], used: UsableRows) -> list[FittedColumn]:
    """Fit every column, masking cells that do not apply and encoding the text that helps."""
    given, columns = columns, list(columns)
    selector = None
    if (place := find_selector(columns)) is not None:
        settings = replace(columns[place].settings, role="method")
        selector = columns[place] = replace(columns[place], settings=settings)
    applies = [applicable_levels(column, selector) for column in columns]
    for index, applies_to in enumerate(applies):
        if selector and applies_to:
            columns[index] = columns[index].blanked(inapplicable_rows(selector, applies_to))

    def fit_one(index: int, use_words: bool = False) -> FittedColumn:
        fitted = fit_column(columns[index], use_words)
        if selector and applies[index]:
            rows = inapplicable_rows(selector, applies[index])
            return fitted.masked(rows, selector.levels, applies[index])
        return fitted

    fitted = map_or_refuse(fit_one, range(len(columns)), used.problems)
    if tied := _tied_categories(columns, fitted):
        row_ranks = _rank_rows(columns, fitted, used)
        ranked = [replace(c, row_ranks=row_ranks) if i in tied else c for i, c in enumerate(given)]
        return fit_columns(ranked, used)
    for index in _useful_text_columns(columns, fitted, used.target):
        fitted[index] = fit_one(index, use_words=True)
    return fitted


def _tied_categories(columns: Sequence[HistoryColumn], fitted: Sequence[FittedColumn]) -> set[int]:
    """Return the columns whose levels are still partly in order of name."""
    return {
        index
        for index, (column, fit) in enumerate(zip(columns, fitted, strict=True))
        if fit.encoder and fit.encoder.kind == "category"
        if column.row_ranks is None and column.levels.has_ties
    }


def _rank_rows(
    columns: Sequence[HistoryColumn], fitted: Sequence[FittedColumn], used: UsableRows
) -> Integers:
    pairs = sorted(zip(*varying_drivers(fitted), strict=True), key=lambda pair: pair[0].column)
    numbers = [values for driver, values in pairs if driver.kind != "category"]
    categories = [values for driver, values in pairs if driver.kind == "category"]
    categories += [column.levels.values for column in columns if column.settings.role == "group"]
    return rank_rows([*numbers, used.weight], categories, used.target)


def varying_drivers(fitted: Sequence[FittedColumn]) -> tuple[list[Driver], list[Floats]]:
    """Return the drivers of the columns that are not constant, and their values."""
    drivers: list[Driver] = []
    values: list[Floats] = []
    for column in fitted:
        if column.encoder and not column.encoder.is_empty and any(map(_varies, column.values)):
            drivers += column.encoder.drivers()
            values += column.values
    return drivers, values


def _varies(values: Floats) -> bool:
    return not (np.isnan(values).all() or (values == values[0]).all())


def _useful_text_columns(
    columns: list[HistoryColumn], fitted: list[FittedColumn], target: Floats
) -> list[int]:
    prose = {index: column for index, column in enumerate(columns) if may_use_words(column)}
    if not prose:
        return []
    drivers, values = varying_drivers(fitted)
    order, row_hashes = order_by_content(drivers, values, ranks(target))
    for column in prose.values():
        row_hashes = row_hashes + hash_mix(ranks(column.levels.values))
    # Duplicates are dropped, as each would predict the other when it is held out.
    sampled = np.unique(row_hashes, return_index=True)[1][: free_text.SCREENING_ROWS]
    others = free_text.design_matrix(
        [drivers[i] for i in order], [values[i][sampled] for i in order], len(sampled)
    )

    def helps(column: HistoryColumn) -> bool:
        sample = replace(column.levels, values=column.levels.values[sampled])
        return free_text.words_help(others, sample, column.vocabulary, target[sampled])

    return [index for index, column in prose.items() if helps(column)]
