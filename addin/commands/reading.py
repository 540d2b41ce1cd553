"""What a command's files hold: a plain table, an estimator with its settings, or a fitted model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pyengine import InputError, load
from pyengine.core import plain_name
from pyengine.selection import find_method, options_of, read_method
from pyengine.storage import is_model_file
from pyengine.table import (
    Cell,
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
class Asked:
    """What the command line says. Each part replaces a workbook's own setting."""

    target: str | None
    columns: Path | None
    confidence: str | None
    method: str | None
    options: Sequence[str] | None  # each as NAME=VALUE

    def option_rows(self) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        for option in self.options or ():
            name, _, value = option.partition("=")
            if not value.strip():
                raise InputError(f'Write an option as NAME=VALUE, such as seed=1, not "{option}".')
            rows.append([name, value])
        return rows


@dataclass(frozen=True)
class Job:
    """Read and checked, but not yet fitted."""

    schema: Schema
    projects: Source
    run: Callable[[Source], Run]


def own_workbook(file: FileSource) -> Workbook | None:
    """An estimator or deployed workbook. If a part of one is named, that is a plain table."""
    path = Path(file.path)
    is_part = file.sheet or file.table or file.range or file.header_row is not None
    return open_estimator(path) if not is_part and is_estimator(path) else None


def plain_history(file: FileSource, target: str | None, columns: Path | None) -> History:
    if not target:
        names = join_names(read_table(file).names, 30)
        raise InputError(f"Name the column to estimate with --target. There are: {names}.")
    return read_history(file, target, columns)


def prepare(history: FileSource, projects: FileSource, asked: Asked) -> Job:
    own = _own_content(history)
    new = own if projects == history else _own_content(projects)
    entries = new.inputs.range if new and new.inputs else projects
    if isinstance(own, Deployed):
        _refuse_to_refit(own, asked)
        confidence = asked.confidence or own.confidence
        run_with = partial(run_model, own.model, confidence=confidence, shown_as=own.number_format)
        return Job(own.model.schema, entries, run_with)
    start = own.settings if own else Settings("")
    method, options = _method(start, asked)
    if own:
        past = own.read_history(asked.target, asked.columns)
    else:
        past = plain_history(history, asked.target, asked.columns)
    confidence = asked.confidence or start.confidence
    fit_and_run = partial(run, past, confidence=confidence, method=method, options=options)
    return Job(past.schema, entries, fit_and_run)


def _own_content(file: FileSource) -> EstimatorWorkbook | Deployed | None:
    if is_model_file(Path(file.path)):
        return Deployed(load(file.path))
    if book := own_workbook(file):
        return read_deployed(book) if is_deployed(book) else read_estimator(book)
    return None


def _method(start: Settings, asked: Asked) -> tuple[str, dict[str, Any]]:
    """Under another method, only those of Start's options stay that the method has."""
    (_, own_method), *rows = start.option_rows()
    if asked.method:
        known = {plain_name(option.name) for option in options_of(find_method(asked.method))}
        rows = [row for row in rows if plain_name(row[0]) in known]
    given = asked.option_rows()
    replaced = {plain_name(name) for name, _ in given}
    rows = [row for row in rows if plain_name(row[0]) not in replaced]
    return read_method([["method", asked.method or own_method], *rows, *given])


def _refuse_to_refit(deployed: Deployed, asked: Asked) -> None:
    given = asked.option_rows()
    method, options = read_method([["method", asked.method or deployed.model.method], *given])
    said = {plain_name(name) for name, _ in given}
    stated = {name: value for name, value in options.items() if plain_name(name) in said}
    refuse_contradiction(deployed.model, asked.target, method, stated, asked.columns)
