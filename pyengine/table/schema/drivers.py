"""Learns a history's columns together, since a method or a description depends on the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pyengine.core import Driver, Floats
from pyengine.table.schema import free_text
from pyengine.table.schema.canonical_order import arrange, mixed, ranks
from pyengine.table.schema.history_columns import HistoryColumn, LearntColumn, learn, may_use_words
from pyengine.table.schema.selector import find_selector, greyed_rows, methods_for


def learn_columns(columns: Sequence[HistoryColumn], target: Floats) -> list[LearntColumn]:
    columns = list(columns)
    method = None
    if (place := find_selector(columns)) is not None:
        choice = replace(columns[place].choice, role="method")
        method = columns[place] = replace(columns[place], choice=choice)
    applies = [methods_for(column, method) for column in columns]
    for index, applies_to in enumerate(applies):
        if method and applies_to:
            columns[index] = columns[index].blanked(greyed_rows(method, applies_to))

    def settle(index: int, use_words: bool = False) -> LearntColumn:
        fitted_columns = learn(columns[index], use_words)
        if method and applies[index]:
            return fitted_columns.greyed(
                greyed_rows(method, applies[index]), method.levels, applies[index]
            )
        return fitted_columns

    fitted_columns = [settle(index) for index in range(len(columns))]
    for index in _helpful_text(columns, fitted_columns, target):
        fitted_columns[index] = settle(index, use_words=True)
    return fitted_columns


def varying_drivers(fitted_columns: Sequence[LearntColumn]) -> tuple[list[Driver], list[Floats]]:
    drivers: list[Driver] = []
    values: list[Floats] = []
    for column in fitted_columns:
        if column.reading and not column.reading.is_empty and any(map(_varies, column.values)):
            drivers += column.reading.drivers()
            values += column.values
    return drivers, values


def _varies(values: Floats) -> bool:
    return not (np.isnan(values).all() or (values == values[0]).all())


def _helpful_text(
    columns: list[HistoryColumn], fitted_columns: list[LearntColumn], target: Floats
) -> list[int]:
    prose = {index: column for index, column in enumerate(columns) if may_use_words(column)}
    if not prose:
        return []
    drivers, values = varying_drivers(fitted_columns)
    order, row_hashes = arrange(drivers, values, ranks(target))
    for column in prose.values():
        row_hashes = row_hashes + mixed(ranks(column.levels.values))
    # Duplicates would vouch for each other.
    trial = np.unique(row_hashes, return_index=True)[1][: free_text.TRIAL_ROWS]
    others = free_text.trial_design(
        [drivers[i] for i in order], [values[i][trial] for i in order], len(trial)
    )

    def helps(column: HistoryColumn) -> bool:
        sample = replace(column.levels, values=column.levels.values[trial])
        return free_text.words_help(others, sample, column.vocabulary, target[trial])

    return [index for index, column in prose.items() if helps(column)]
