"""Decorators for worksheet functions that need a fitted model, and their shared arguments."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Any

from addin.calling.arguments import (
    ROW,
    TABLE,
    TEXT,
    Argument,
    Kind,
    cell_along,
    filled_rows,
    is_one_cell,
)
from addin.calling.examples import Example
from addin.calling.fitted_models import MethodArgument, fitted_model
from addin.calling.registry import Body, ErrorCells, error_cell, worksheet_function
from pyengine import InputError, Model
from pyengine.core import DEFAULT_CONFIDENCE, plain_name, read_confidence
from pyengine.selection import read_method, stated_settings
from pyengine.table import Range, Table, parse_range, pluralise, read_table

MAX_PROJECTS = 20_000


def _method(name: str, given: Range) -> MethodArgument:
    if is_one_cell(given):
        return MethodArgument(*read_method(TEXT.read(name, given)))
    (method, options), stated = read_method(given.rows), stated_settings(given.rows)
    return MethodArgument(
        method, options, tuple(each for each in options if plain_name(each) in stated)
    )


def _projects(name: str, given: Range) -> Range:
    if len(given.rows) - 1 > MAX_PROJECTS and filled_rows(given) - 1 > MAX_PROJECTS:
        raise InputError(
            f"A formula estimates at most {MAX_PROJECTS:,} projects. Select fewer, or use Run "
            "(costgrove run)."
        )
    return TABLE.read(name, given)


HISTORY = Argument(
    "history",
    TABLE,
    "Past projects, one to a row, with the header row. For estimates, a deployed model will do.",
)
TARGET = Argument("target", TEXT, 'The header of the history column to estimate, such as "Cost".')
PROJECTS = Argument(
    "projects",
    Kind(_projects, reference=True),
    "New projects, one to a row, with the header row. Columns are matched to the history by name.",
)
OPTIONAL_PROJECTS = replace(PROJECTS, optional=True)
HEADERS = Argument(
    "headers", ROW, "The header row above the new projects. Anchor it with $ to fill down."
)
PROJECT = Argument(
    "project",
    Kind(lambda name, given: given, reference=True),
    "One new project's cells, in the order of the headers. A function that gives one value for a "
    "project also takes many rows, and returns a column.",
)
DRIVER = Argument("driver", TEXT, 'The header of the driver to vary, such as "Weight".')
CONFIDENCE = Argument(
    "confidence",
    Kind(lambda name, given: read_confidence(TEXT.read(name, given)), numeric=True),
    "How often the interval should cover the outcome: 70, 0.7 or 70%. If left out, 70%.",
    optional=True,
    default=DEFAULT_CONFIDENCE,
)
METHOD = Argument(
    "method",
    Kind(_method),
    "The estimating method's name, or a two-column range of options. If left out, forest.",
    optional=True,
)
COLUMNS = Argument(
    "columns",
    TABLE,
    "The Columns table, which gives each column's role and type. If left out, they are guessed.",
    optional=True,
)
SHARED_ARGUMENTS = HISTORY, TARGET, PROJECTS, HEADERS, PROJECT, CONFIDENCE, METHOD, COLUMNS


def model_function(
    *arguments: Argument, example: Example, on_error: ErrorCells = error_cell
) -> Callable[[Body], Body]:
    """Declare the worksheet function NAME(history, target, *arguments, [method], [columns]).

    The decorated function receives the fitted model, then the values of `arguments`.
    """
    declare = worksheet_function(
        HISTORY, TARGET, *arguments, METHOD, COLUMNS, example=example, on_error=on_error
    )

    def with_model(body: Body) -> Body:
        @wraps(body)
        def on_cells(
            history: Range,
            target: str,
            method: MethodArgument | None,
            columns: Range | None,
            **own: Any,
        ) -> Any:
            return body(fitted_model(history, target, method, columns), **own)

        return declare(on_cells)

    return with_model


def project_function(
    *arguments: Argument, example: Example, on_error: ErrorCells = error_cell, many: bool = False
) -> Callable[[Body], Body]:
    """Declare NAME(history, target, headers, project, *arguments, [method], [columns]).

    The decorated function receives the fitted model, a table of the project, then the values of
    `arguments`. With `many`, the table may have several rows.
    """
    declare = model_function(HEADERS, PROJECT, *arguments, example=example, on_error=on_error)

    def with_project(body: Body) -> Body:
        @wraps(body)
        def on_model(model: Model, headers: Range, project: Range, **own: Any) -> Any:
            is_block = (
                many and len(project.rows) > 1 and len(project.rows[0]) == len(headers.rows[0])
            )
            return body(model, (_block if is_block else _one_project)(headers, project), **own)

        return declare(on_model)

    return with_project


def _one_project(headers: Range, project: Range) -> Table:
    """Join the headers and the project's cells, which need not be adjacent, into a table."""
    names, cells = headers.rows[0], ROW.read(PROJECT.name, project).rows[0]
    if len(names) != len(cells):
        raise InputError(
            f"The formula gives {pluralise(len(names), 'header')} but "
            f"{pluralise(len(cells), 'cell')} for the project. Select the same columns for both."
        )
    cell_name = partial(cell_along, PROJECT.name, project.address)
    return replace(read_table([names, cells]), cell_name=cell_name)


def _block(headers: Range, projects: Range) -> Table:
    """Join the headers and rows of projects into a table that knows its cells' addresses."""
    table = read_table(_projects(PROJECT.name, Range([*headers.rows, *projects.rows])))
    if not (area := parse_range(projects.address)):
        return table
    return replace(
        table,
        sheet=area.sheet,
        row_positions=[area.top + row - 1 for row in table.row_positions],
        column_positions=[area.left + column for column in table.column_positions],
    )
