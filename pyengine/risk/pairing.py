"""A cost and a duration estimated from one history go wrong together, as its projects did."""

from collections.abc import Mapping

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.prediction import Predictor
from pyengine.risk.inputs.codes import Codes
from pyengine.risk.modelled import ModelledLine
from pyengine.table import History, cell_text, join_names

FEWEST_PAIRS = 5


def share_history(first: Predictor, second: Predictor) -> bool:
    """Whether they agree, row for row, in every column that both have, a driver among them."""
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


def find_partner(task: ModelledLine, projects: Mapping[str, ModelledLine], elements: Codes) -> str:
    """The element that a modelled task names, or else the one estimated from its history."""
    if named := elements.one_named_in(task.entry, "Element"):
        if named not in projects:
            raise task.entry.refusal("Element", f"names {named}, which has no Model.")
        return named
    modelled = [projects[code] for code in elements.entries if code in projects]
    alike = [element.code for element in modelled if share_history(element.model, task.model)]
    if len(alike) > 1:
        raise task.entry.refusal(
            "Element",
            f"is blank, and {join_names(alike)} are estimated from this task's history. Name the one "
            "whose duration this is.",
        )
    return "".join(alike)


def paired_ranks(element: ModelledLine, task: ModelledLine) -> Integers:
    """The rank of each past project's error in duration, in order of its error in cost."""
    cost, duration = element.model, task.model
    for project, outcome in ((element, duration), (task, cost)):
        target = outcome.schema.target
        if target in (driver.column for driver in project.model.schema.drivers):
            raise project.entry.refusal(
                "Model",
                f'has "{target}" as a driver, which is an outcome that is estimated beside it. '
                "Set that column's role to ignore.",
            )
    _, in_cost, in_duration = np.intersect1d(
        _sheet_rows(cost.history), _sheet_rows(duration.history), return_indices=True
    )
    if len(in_cost) < FEWEST_PAIRS:
        raise task.entry.refusal(
            "Model", f"needs {FEWEST_PAIRS} past projects with both a cost and a duration."
        )
    # Ties then fall by content, and not by where a row sits in the table.
    by_content = in_cost.argsort()
    cost_errors = _errors(cost)[in_cost[by_content]]
    duration_errors = _errors(duration)[in_duration[by_content]]
    return duration_errors.argsort(kind="stable").argsort()[cost_errors.argsort(kind="stable")]


def _errors(model: Predictor) -> Floats:
    """Where each past project's outcome fell in its held-out distribution."""
    return model.held_out_distribution.chance_under(model.history.rows.target).round(9)


def follow(cost_ranks: Integers, pairs: Integers) -> Floats:
    """Scores for the duration: each trial borrows the past project that erred alike in cost."""
    project, within = np.divmod((cost_ranks + 0.5) / len(cost_ranks) * len(pairs), 1)
    return pairs[project.astype(int)] + within
