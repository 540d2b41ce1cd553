"""Makes the history's headings ones that an Excel table accepts."""

from collections.abc import Sequence
from dataclasses import replace

from pyengine.table import Cell, cell_text, name_key, truncate
from workbook_templates.estimator.content import EstimatorWorkbook

LONGEST_HEADING = 255


def with_valid_headings(estimator: EstimatorWorkbook) -> EstimatorWorkbook:
    """Clip long headings and remove carriage returns, on every sheet that names the column."""
    history, columns, inputs = estimator.history, estimator.columns, estimator.inputs
    new_names = _new_names(history.header)
    if not new_names:
        return estimator

    def renamed(row: Sequence[Cell]) -> list[Cell]:
        return [new_names.get(cell_text(cell), cell) for cell in row]

    target = estimator.settings.target
    return replace(
        estimator,
        settings=replace(estimator.settings, target=new_names.get(target, target)),
        history=replace(history, rows=[renamed(history.header), *history.rows[1:]]),
        columns=replace(columns, rows=[*map(renamed, columns.rows)]),
        inputs=replace(inputs, rows=[renamed(inputs.header), *inputs.rows[1:]]),
    )


def _new_names(header: Sequence[Cell]) -> dict[str, str]:
    taken, new_names = {name_key(cell_text(heading)) for heading in header}, {}
    for heading in header:
        if isinstance(heading, str) and ("\r" in heading or len(heading) > LONGEST_HEADING):
            name = text = cell_text(heading)
            copy = 0
            while len(text) > LONGEST_HEADING and name_key(name) in taken:
                copy += 1
                ending = f" ({copy})" * (copy > 1)
                name = truncate(text, LONGEST_HEADING - len(ending)) + ending
            taken.add(name_key(name))
            new_names[text] = name
    return new_names
