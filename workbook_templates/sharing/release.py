"""Prepares an estimator for sharing: fits its model, and removes names and free text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine import Model
from pyengine.core import NOT_APPLICABLE, UNSEEN
from pyengine.table import (
    Cell,
    ColumnEncoder,
    History,
    Table,
    cell_text,
    is_blank,
    is_total_label,
    join_names,
    name_key,
)
from workbook_templates.estimator.content import INPUTS, CellBlock, EstimatorWorkbook
from workbook_templates.estimator.preparing import column_indexes, name_column, sync_with_history
from workbook_templates.report.basis import KeepOptions
from workbook_templates.runs import Run, run_estimator
from workbook_templates.sharing.spellings import is_surely_new

_NEW_VALUE = "Not in the history"


@dataclass(frozen=True)
class Release:
    """A fitted estimator that is ready to be deployed or published."""

    estimator: EstimatorWorkbook  # with the Inputs that will be shared
    run: Run
    kept: KeepOptions
    without_text: tuple[str, ...]  # free-text drivers that the model was fitted without

    @property
    def notices(self) -> list[str]:
        """Warnings that the shared estimates differ from the estimator's own."""
        if not self.without_text:
            return []
        return [
            f"Free text is left out, so the model was fitted without "
            f"{join_names(self.without_text)}, and its estimates differ from the "
            "estimator workbook's. --keep-text keeps it."
        ]

    @property
    def withheld(self) -> str:
        """Why the model may not be shared, or "" if it may."""
        if self.kept.history or not self.run.model.unwrapped.method.holds_past_projects:
            return ""
        return f"a model of the method {self.run.method} holds past projects"

    def with_rows(self, count: int) -> EstimatorWorkbook:
        """Return the estimator with Inputs padded to `count` project rows."""
        inputs = self.estimator.inputs
        blank = [[None] * len(inputs.header)] * (count + 1 - len(inputs.rows))
        return replace(self.estimator, inputs=replace(inputs, rows=[*inputs.rows, *blank]))


def release(source: EstimatorWorkbook, kept: KeepOptions) -> Release:
    """Fit `source` for sharing, without the labels and free text that `kept` does not allow."""
    estimator, history, _ = sync_with_history(source)
    texts = (c.name for c in history.schema.columns if (c.role, c.kind) == ("driver", "text"))
    text_drivers = () if kept.text else tuple(texts)
    if text_drivers:
        estimator = replace(estimator, columns=_ignoring(estimator.columns, text_drivers))
        history = estimator.read_history()
    # Use the source's Inputs, so that a missing driver column is refused as in costgrove run.
    inputs = replace(INPUTS, rows=_entries(source.inputs, history, kept))
    estimator = replace(estimator, inputs=inputs, results_left=0, live_rows=len(inputs.rows) - 1)
    run = run_estimator(estimator, history)
    model = _for_sharing(run.model, kept)
    # Estimated again, since a note may quote a driver's range.
    run = replace(run, model=model, estimates=model.predict(run.projects, run.confidence))
    return Release(estimator, run, kept, text_drivers)


def _for_sharing(fitted: Model, kept: KeepOptions) -> Model:
    """Return the model with its ranges rounded outward, in its history's schema too."""
    model = fitted.shared()
    schema, training = model.schema, model.require_training()
    if not kept.text:
        # A code is any stray text that was found among a column's numbers.
        schema = replace(schema, encoders=tuple(replace(r, codes=()) for r in schema.encoders))
    history = replace(training.history, schema=schema)
    return replace(model, schema=schema, training=replace(training, history=history))


def _ignoring(columns: CellBlock, names: Sequence[str]) -> CellBlock:
    name, role = (
        column_indexes(columns.header)[name_key(heading)] for heading in ("Column", "Role")
    )
    rows = [list(row) for row in columns.rows]
    for row in rows[1:]:
        row[role] = "ignore" if row[name] in names else row[role]
    return replace(columns, rows=rows)


def _entries(inputs: CellBlock, history: History, kept: KeepOptions) -> list[Sequence[Cell]]:
    """Return the shared Inputs: a name column, then the drivers, with each row in its place."""
    schema = history.schema
    read = schema.read_projects(inputs.range)
    table = read.table
    blank: list[Cell] = [None] * len(table)
    drivers = {name_key(encoder.name) for encoder in schema.encoders}
    others = [index for index, name in enumerate(table.names) if name_key(name) not in drivers]
    heading = table.names[others[0]] if others[:1] == [0] else name_column(history)
    columns = {heading: table.columns[0] if kept.labels and others[:1] == [0] else blank}
    for encoder in sorted(
        schema.encoders, key=lambda r: table.matches(r.name) or [len(table.names)]
    ):
        columns[encoder.name] = (
            _normalised(encoder, table) if table.matches(encoder.name) else blank
        )
    rows = [
        [None] * len(columns)
        if read.blank[row] or any(is_total_label(table.columns[n][row]) for n in others)
        else cells
        for row, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    used = max((n for n, row in enumerate(rows, 1) if not all(map(is_blank, row))), default=1)
    return [list(columns), *rows[:used]]


def _normalised(encoder: ColumnEncoder, table: Table) -> list[Cell]:
    """Return a column as the engine read it, in a form that ordinary formulas read the same way."""
    cells = table.columns[table.index(encoder.name)]
    if encoder.words:
        return list(cells)
    plain: list[Cell] = []
    values, remarks = encoder.read_column(cells, table, ())
    for row, (cell, value) in enumerate(zip(cells, values, strict=True)):
        if row in remarks and remarks[row].problem:
            plain.append(cell)
        elif value == NOT_APPLICABLE:
            plain.append("Does not apply")
        elif np.isnan(value):
            plain.append(None)
        elif encoder.kind in ("number", "date"):
            plain.append(value)
        elif value == UNSEEN:
            plain.append(cell if is_surely_new(encoder, cell) else _NEW_VALUE)
        else:
            level = encoder.levels[int(value)]
            plain.append(cell if cell_text(cell) == level and not isinstance(cell, str) else level)
    return plain
