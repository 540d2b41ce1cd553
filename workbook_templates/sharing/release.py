"""An estimator made fit to leave the analyst's hands: fitted, and without names or free text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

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
from workbook_templates.estimator.preparing import name_column, places, sync_with_history
from workbook_templates.runs import Run, run_estimator
from workbook_templates.sharing.spellings import is_surely_new

_NEW_VALUE = "Not in the history"


@dataclass(frozen=True)
class KeepOptions:
    """What the analyst has asked to leave in."""

    labels: bool = False
    text: bool = False


@dataclass(frozen=True)
class Release:
    estimator: EstimatorWorkbook  # whose Inputs are as they will be written
    run: Run
    kept: KeepOptions
    without_text: tuple[str, ...]  # free-text drivers that the model was fitted without

    @property
    def notices(self) -> list[str]:
        if not self.without_text:
            return []
        return [
            f"Free text is left out, so the model was fitted without {join_names(self.without_text)}, "
            "and its estimates differ from the estimator workbook's. --keep-text keeps it."
        ]

    def with_rows(self, count: int) -> EstimatorWorkbook:
        """With blank rows added to Inputs, up to this many in all."""
        inputs = self.estimator.inputs
        blank = [[None] * len(inputs.header)] * (count + 1 - len(inputs.rows))
        return replace(self.estimator, inputs=replace(inputs, rows=[*inputs.rows, *blank]))


def release(source: EstimatorWorkbook, kept: KeepOptions) -> Release:
    estimator, history, _ = sync_with_history(source)
    texts = (c.name for c in history.schema.columns if (c.role, c.kind) == ("driver", "text"))
    worded = () if kept.text else tuple(texts)
    if worded:
        estimator = replace(estimator, columns=_ignoring(estimator.columns, worded))
        history = estimator.read_history()
    # The source's own Inputs, so that a driver without a column there is refused as by run.
    inputs = replace(INPUTS, rows=_entries(source.inputs, history, kept))
    estimator = replace(estimator, inputs=inputs, results_left=0, live_rows=len(inputs.rows) - 1)
    run = run_estimator(estimator, history)
    if not kept.text:
        # A code is any stray text that was found among a column's numbers.
        schema = run.model.schema
        schema = replace(schema, encoders=tuple(replace(r, codes=()) for r in schema.encoders))
        run = replace(run, model=replace(run.model, schema=schema))
    return Release(estimator, run, kept, worded)


def _ignoring(columns: CellBlock, names: Sequence[str]) -> CellBlock:
    name, role = (places(columns.header)[name_key(heading)] for heading in ("Column", "Role"))
    rows = [list(row) for row in columns.rows]
    for row in rows[1:]:
        row[role] = "ignore" if row[name] in names else row[role]
    return replace(columns, rows=rows)


def _entries(inputs: CellBlock, history: History, kept: KeepOptions) -> list[Sequence[Cell]]:
    """A column for names, then the drivers. Rows keep their places, up to the last one in use."""
    schema = history.schema
    read = schema.read_projects(inputs.range)
    table = read.table
    blank: list[Cell] = [None] * len(table)
    drivers = {name_key(reading.name) for reading in schema.encoders}
    others = [index for index, name in enumerate(table.names) if name_key(name) not in drivers]
    heading = table.names[others[0]] if others[:1] == [0] else name_column(history)
    columns = {heading: table.columns[0] if kept.labels and others[:1] == [0] else blank}
    for reading in sorted(
        schema.encoders, key=lambda r: table.matches(r.name) or [len(table.names)]
    ):
        columns[reading.name] = _plainly(reading, table) if table.matches(reading.name) else blank
    rows = [
        [None] * len(columns)
        if read.blank[row] or any(is_total_label(table.columns[n][row]) for n in others)
        else cells
        for row, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    used = max((n for n, row in enumerate(rows, 1) if not all(map(is_blank, row))), default=1)
    return [list(columns), *rows[:used]]


def _plainly(reading: ColumnEncoder, table: Table) -> list[Cell]:
    """Each cell as the engine read it, in a form that ordinary formulas read alike."""
    cells = table.columns[table.index(reading.name)]
    if reading.words:
        return list(cells)
    plain: list[Cell] = []
    values, remarks = reading.read_column(cells, table, ())
    for row, (cell, value) in enumerate(zip(cells, values, strict=True)):
        if row in remarks and remarks[row].problem:
            plain.append(cell)
        elif value == NOT_APPLICABLE:
            plain.append("Does not apply")
        elif np.isnan(value):
            plain.append(None)
        elif reading.kind in ("number", "date"):
            plain.append(value)
        elif value == UNSEEN:
            plain.append(cell if is_surely_new(reading, cell) else _NEW_VALUE)
        else:
            level = reading.levels[int(value)]
            plain.append(cell if cell_text(cell) == level and not isinstance(cell, str) else level)
    return plain
