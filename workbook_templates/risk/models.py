"""Fits the models that a risk workbook's Models sheet lists, each to its own history sheet."""

from collections.abc import Iterable
from pathlib import Path

import pyengine
from pyengine.table import (
    FileSource,
    InputRow,
    Range,
    Source,
    Table,
    locate_table,
    match_key,
    read_history,
    read_input_rows,
)
from workbook_templates.risk import layout
from workbook_templates.risk.reading import prefix_errors


def fit_models(path: Path, table: Range) -> dict[str, pyengine.Model]:
    """Fit each model in `table` to its history in the workbook at `path`. Return them by name."""
    entries: dict[str, InputRow] = {}
    for entry in read_input_rows(table, "Models", list(layout.MODELS.columns)):
        if (other := entries.setdefault(match_key(entry.required("Model")), entry)) is not entry:
            raise entry.error("Model", f"repeats {other.address('Model')}. Rename one.")
        for column in ("History", "Target"):
            entry.required(column)
        if entry.text("Ignore") and entry.text("Columns"):
            raise entry.error("Ignore", "is filled in as well as Columns. Set those roles there.")
    return {entry.text("Model"): _fit(path, entry, entries.values()) for entry in entries.values()}


def _fit(path: Path, entry: InputRow, every_model: Iterable[InputRow]) -> pyengine.Model:
    target = entry.text("Target")
    with prefix_errors(entry.address("History")):
        table = locate_table(FileSource(path, entry.text("History")), (target,))
    roles = _roles(table, entry, every_model)
    columns: Source = FileSource(path, entry.text("Columns")) if entry.text("Columns") else roles
    options = [part.split("=") for part in _listed(entry, "Options")]
    if any(len(option) != 2 for option in options):
        raise entry.error("Options", "must be written as name=value; name=value.")
    with prefix_errors(entry.address("Model")):
        method, settings = pyengine.read_method([["method", entry.cell("Method")], *options])
        return pyengine.fit(read_history(table, target, columns), method=method, **settings)


def _roles(table: Table, entry: InputRow, every_model: Iterable[InputRow]) -> list[list[str]]:
    """Return a Columns table that ignores the listed columns and other models' targets."""
    with prefix_errors(entry.address("Ignore")):
        ignored = set(map(table.index, _listed(entry, "Ignore")))
    for other in every_model:
        if match_key(other.cell("History")) == match_key(entry.cell("History")):
            with prefix_errors(other.address("Target")):
                ignored.add(table.index(other.text("Target")))
    ignored.remove(table.index(entry.text("Target")))
    return [["Column", "Role"], *([table.names[index], "ignore"] for index in sorted(ignored))]


def _listed(entry: InputRow, column: str) -> list[str]:
    return [part.strip() for part in entry.text(column).split(";") if part.strip()]
