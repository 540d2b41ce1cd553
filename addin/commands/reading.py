"""Reads a command's input: a plain table, an estimator with its settings, or a fitted model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from addin.commands.options import FileOptions, ModelOptions
from pyengine import InputError, load
from pyengine.core import plain_name
from pyengine.selection import find_method, options_of, read_method
from pyengine.storage import is_model_file
from pyengine.table import (
    FileSource,
    History,
    Schema,
    Source,
    Workbook,
    join_names,
    read_history,
    read_table,
)
from workbook_templates.estimator import (
    EstimatorWorkbook,
    Settings,
    is_deployed,
    is_estimator,
    open_estimator,
    read_estimator,
)
from workbook_templates.runs import Run, run, run_model
from workbook_templates.sharing import Deployed, read_deployed, refuse_contradiction


@dataclass(frozen=True)
class PreparedRun:
    """Inputs that are read and checked. `run(projects)` fits if need be, then estimates."""

    schema: Schema
    projects: Source
    run: Callable[[Source], Run]


def own_workbook(file: FileSource) -> Workbook | None:
    """Open a Costgrove workbook. Return None for other files, or if a sheet or range is named."""
    path = Path(file.path)
    is_part = file.sheet or file.table or file.range or file.header_row is not None
    return open_estimator(path) if not is_part and is_estimator(path) else None


def plain_history(file: FileSource, target: str | None, columns: Path | None) -> History:
    """Read a history from a plain table. Without `target`, raise an error listing the columns."""
    if not target:
        names = join_names(read_table(file).names, 30)
        raise InputError(f"Name the column to estimate with --target. There are: {names}.")
    return read_history(file, target, columns)


def prepare(
    source: Path, new_projects: Path, files: FileOptions, flags: ModelOptions
) -> PreparedRun:
    """Read both files, and merge the command's options with the workbook's own settings."""
    history, projects = files.history(source), files.projects(new_projects, flags.projects_sheet)
    own = _own_content(history)
    new = own if projects == history else _own_content(projects)
    entries = new.inputs.range if new and new.inputs else projects
    if isinstance(own, Deployed):
        _check_matches_deployed(own, flags)
        confidence = flags.confidence or own.confidence
        run_with = partial(run_model, own.model, confidence=confidence, shown_as=own.number_format)
        return PreparedRun(own.model.schema, entries, run_with)
    start = own.settings if own else Settings("")
    method, options = _method(start, flags)
    if own:
        past = own.read_history(flags.target, flags.columns)
    else:
        past = plain_history(history, flags.target, flags.columns)
    confidence = flags.confidence or start.confidence
    fit_and_run = partial(run, past, confidence=confidence, method=method, options=options)
    return PreparedRun(past.schema, entries, fit_and_run)


def _own_content(file: FileSource) -> EstimatorWorkbook | Deployed | None:
    if is_model_file(Path(file.path)):
        return Deployed(load(file.path))
    if book := own_workbook(file):
        return read_deployed(book) if is_deployed(book) else read_estimator(book)
    return None


def _method(start: Settings, flags: ModelOptions) -> tuple[str, dict[str, Any]]:
    """Return the method and its options. --method drops the workbook's options that it lacks."""
    (_, own_method), *rows = start.option_rows()
    if flags.method:
        known = {plain_name(option.name) for option in options_of(find_method(flags.method))}
        rows = [row for row in rows if plain_name(row[0]) in known]
    given = flags.option_rows()
    replaced = {plain_name(name) for name, _ in given}
    rows = [row for row in rows if plain_name(row[0]) not in replaced]
    return read_method([["method", flags.method or own_method], *rows, *given])


def _check_matches_deployed(deployed: Deployed, flags: ModelOptions) -> None:
    given = flags.option_rows()
    method, options = read_method([["method", flags.method or deployed.model.method], *given])
    names = {plain_name(name) for name, _ in given}
    stated = {name: value for name, value in options.items() if plain_name(name) in names}
    refuse_contradiction(deployed.model, flags.target, method, stated, flags.columns)
