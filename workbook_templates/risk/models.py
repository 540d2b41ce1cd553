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
from workbook_templates.risk.reading import blaming


def fit_models(path: Path, table: Range) -> dict[str, pyengine.Model]:
    entries: dict[str, InputRow] = {}
    for entry in read_input_rows(table, "Models", list(layout.MODELS.columns)):
        if (other := entries.setdefault(match_key(entry.required("Model")), entry)) is not entry:
            raise entry.refusal("Model", f"repeats {other.place('Model')}. Rename one.")
        for column in ("History", "Target"):
            entry.required(column)
        if entry.text("Ignore") and entry.text("Columns"):
            raise entry.refusal("Ignore", "is filled in as well as Columns. Set those roles there.")
    return {entry.text("Model"): _fit(path, entry, entries.values()) for entry in entries.values()}


def _fit(path: Path, entry: InputRow, every_model: Iterable[InputRow]) -> pyengine.Model:
    target = entry.text("Target")
    with blaming(entry.place("History")):
        table = locate_table(FileSource(path, entry.text("History")), (target,))
    roles = _roles(table, entry, every_model)
    columns: Source = FileSource(path, entry.text("Columns")) if entry.text("Columns") else roles
    options = [part.split("=") for part in _listed(entry, "Options")]
    if any(len(option) != 2 for option in options):
        raise entry.refusal("Options", "must be written as name=value; name=value.")
    with blaming(entry.place("Model")):
        method, settings = pyengine.read_method([["method", entry.cell("Method")], *options])
        return pyengine.fit(read_history(table, target, columns), method=method, **settings)


def _roles(table: Table, entry: InputRow, every_model: Iterable[InputRow]) -> list[list[str]]:
    """A Columns table that ignores what is listed, and other models' targets."""
    with blaming(entry.place("Ignore")):
        ignored = set(map(table.index, _listed(entry, "Ignore")))
    for other in every_model:
        if match_key(other.cell("History")) == match_key(entry.cell("History")):
            with blaming(other.place("Target")):
                ignored.add(table.index(other.text("Target")))
    ignored.remove(table.index(entry.text("Target")))
    return [["Column", "Role"], *([table.names[index], "ignore"] for index in sorted(ignored))]


def _listed(entry: InputRow, column: str) -> list[str]:
    return [part.strip() for part in entry.text(column).split(";") if part.strip()]
