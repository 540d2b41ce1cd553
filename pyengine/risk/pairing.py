"""Joins the errors of a cost model and a duration model by their history's empirical copula."""

from collections.abc import Mapping

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.prediction import Predictor
from pyengine.risk.inputs.codes import Codes
from pyengine.risk.modelled import ModelledLine
from pyengine.table import History, cell_text, join_names

MIN_PAIRS = 5


def share_history(first: Predictor, second: Predictor) -> bool:
    """Return whether two models' histories share a driver and agree in every shared column."""
    if not (first.training and second.training):
        return False
    one, other = first.history, second.history
    names = set(one.table.names).intersection(other.table.names)
    if not names.intersection(driver.column for driver in first.schema.drivers):
        return False
    _, here, there = np.intersect1d(_sheet_rows(one), _sheet_rows(other), return_indices=True)
    return len(here) > 0 and all(
        _texts(one, name, here) == _texts(other, name, there) for name in names
    )


def _sheet_rows(history: History) -> Integers:
    return np.asarray(history.table.row_positions)[history.positions]


def _texts(history: History, name: str, rows: Integers) -> list[str]:
    cells = history.table.columns[history.table.index(name)]
    return [cell_text(cells[row]) for row in history.positions[rows].tolist()]


def find_partner(task: ModelledLine, modelled: Mapping[str, ModelledLine], elements: Codes) -> str:
    """Return the element that a task names, or else the one modelled on its history, or ""."""
    if named := elements.one_named_in(task.entry, "Element"):
        if named not in modelled:
            raise task.entry.error("Element", f"names {named}, which has no Model.")
        return named
    estimated = [modelled[code] for code in elements.entries if code in modelled]
    alike = [element.code for element in estimated if share_history(element.model, task.model)]
    if len(alike) > 1:
        raise task.entry.error(
            "Element",
            f"is blank, and {join_names(alike)} are estimated from this task's history. Name the "
            "one whose duration this is.",
        )
    return "".join(alike)


def paired_ranks(element: ModelledLine, task: ModelledLine) -> Integers:
    """Return the ranks of the past projects' duration errors, sorted by their cost errors."""
    cost, duration = element.model, task.model
    for line, outcome in ((element, duration), (task, cost)):
        target = outcome.schema.target
        if target in (driver.column for driver in line.model.schema.drivers):
            raise line.entry.error(
                "Model",
                f'has "{target}" as a driver, which is an outcome that is estimated beside it. '
                "Set that column's role to ignore.",
            )
    _, in_cost, in_duration = np.intersect1d(
        _sheet_rows(cost.history), _sheet_rows(duration.history), return_indices=True
    )
    if len(in_cost) < MIN_PAIRS:
        raise task.entry.error(
            "Model", f"needs {MIN_PAIRS} past projects with both a cost and a duration."
        )
    # History rows are sorted by content, so ties do not depend on the table's row order.
    by_content = in_cost.argsort()
    cost_errors = _errors(cost)[in_cost[by_content]]
    duration_errors = _errors(duration)[in_duration[by_content]]
    return duration_errors.argsort(kind="stable").argsort()[cost_errors.argsort(kind="stable")]


def _errors(model: Predictor) -> Floats:
    """Return the PIT value of each past project under its held-out distribution."""
    chances = model.held_out_distribution.chance_under(model.history.rows.target)
    # A refused estimate, such as a negative cost, ranks as the largest underestimate.
    return np.nan_to_num(chances, nan=1).round(9)


def paired_scores(cost_ranks: Integers, pairs: Integers) -> Floats:
    """Return scores that rank the trials' durations.

    Each trial takes the duration rank of the past project whose cost error ranks like its own.
    """
    past_project, within = np.divmod((cost_ranks + 0.5) / len(cost_ranks) * len(pairs), 1)
    return pairs[past_project.astype(int)] + within
