"""Fits the models that a risk workbook's Models sheet lists, each to its own history sheet."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyengine
from pyengine.production import ProductionCurve, fit_lots
from pyengine.table import (
    FileSource,
    InputRow,
    Range,
    Source,
    Table,
    locate_table,
    match_key,
    quote,
    read_history,
    read_input_rows,
)
from workbook_templates.risk import layout
from workbook_templates.writing.start_sheet import prefix_errors

PRODUCTION_CURVE = "production curve"
_CURVE_OPTIONS = ("analogues", "theory", "rate", "learning_slope", "rate_slope", "prior_units")
FittedModel = pyengine.Model | ProductionCurve


def fit_models(path: Path, table: Range) -> dict[str, FittedModel]:
    """Fit each model in `table` to its history in the workbook at `path`. Return them by name."""
    entries: dict[str, InputRow] = {}
    for entry in read_input_rows(table, "Models", list(layout.MODELS.columns)):
        if (other := entries.setdefault(match_key(entry.required("Model")), entry)) is not entry:
            raise entry.error("Model", f"repeats {other.address('Model')}. Rename one.")
        for column in ("History",) if _is_curve(entry) else ("History", "Target"):
            entry.required(column)
        if entry.text("Ignore") and entry.text("Columns"):
            raise entry.error("Ignore", "is filled in as well as Columns. Set those roles there.")
    return {
        entry.text("Model"): _fit_curve(path, entry)
        if _is_curve(entry)
        else _fit(path, entry, entries.values())
        for entry in entries.values()
    }


def _is_curve(entry: InputRow) -> bool:
    return match_key(entry.cell("Method")) == match_key(PRODUCTION_CURVE)


def _options(entry: InputRow) -> list[list[str]]:
    options = [part.split("=") for part in _listed(entry, "Options")]
    if any(len(option) != 2 for option in options):
        raise entry.error("Options", "must be written as name=value; name=value.")
    return options


def _fit_curve(path: Path, entry: InputRow) -> ProductionCurve:
    for column in filter(entry.text, ("Target", "Ignore", "Columns")):
        raise entry.error(column, "is filled in, but a production curve has none. Clear it.")
    options: dict[str, Any] = {
        "_".join(name.lower().split()): value.strip() for name, value in _options(entry)
    }
    for name in options.keys() - _CURVE_OPTIONS:
        raise entry.error("Options", f"has {quote(name)}. Choose: {', '.join(_CURVE_OPTIONS)}.")
    if "analogues" in options:
        options["analogues"] = FileSource(path, options["analogues"])
    with prefix_errors(entry.address("Model")):
        return fit_lots(FileSource(path, entry.text("History")), **options)


def _fit(path: Path, entry: InputRow, every_model: Iterable[InputRow]) -> pyengine.Model:
    target = entry.text("Target")
    with prefix_errors(entry.address("History")):
        table = locate_table(FileSource(path, entry.text("History")), (target,))
    roles = _roles(table, entry, every_model)
    columns: Source = FileSource(path, entry.text("Columns")) if entry.text("Columns") else roles
    options = _options(entry)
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
