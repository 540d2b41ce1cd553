"""One driver varied: over the whole history, or for one project."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats
from pyengine.errors import InputError
from pyengine.evidence.driver_values import DriverColumn, DriverValues, inapplicable
from pyengine.prediction import Estimates, only_row, variants
from pyengine.table import Cell, Projects, Schema, Source, Table

POINTS = 12
MOST_VALUES = 1000
_AVERAGED = 100


@dataclass(frozen=True)
class Effect:
    """Partial dependence: past projects' average estimate, were they all given each value."""

    column: DriverColumn
    values: list[Cell]
    estimate: Floats

    def cells(self) -> list[list[Cell]]:
        rows = zip(self.values, self.estimate.tolist(), strict=True)
        return [[self.column.name, "Average estimate"], *map(list, rows)]


def effect(past: DriverValues, driver: str) -> Effect:
    """Return the partial dependence of the estimate on one driver."""
    column = past.column(driver)
    applies = ~inapplicable(past.model.schema, past.values)[:, column.drivers[0]]
    projects = past.filled(past.values[applies][:_AVERAGED])
    examples = past.examples(column, POINTS)
    varied, given = np.tile(projects, (len(examples), 1)), np.repeat(examples, len(projects))
    varied[:, column.drivers] = past.values[np.ix_(given, column.drivers)]
    centres = past.centres(varied).reshape(len(examples), len(projects))
    # A linear CER has no estimate where it turns negative, and every point needs the same projects.
    throughout = np.isfinite(centres).all(axis=0)
    if not (len(examples) and throughout.any()):
        raise InputError(f'No past project can be estimated at every value of "{column.name}".')
    values = [past.cell(column, row) for row in examples]
    average = centres[:, throughout].mean(axis=1)
    return Effect(column, values, past.model.estimator.scale.inverse(average))


@dataclass(frozen=True)
class WhatIf:
    """One project's estimates at several values of a driver."""

    column: DriverColumn
    values: list[Cell]
    estimates: Estimates

    def cells(self) -> list[list[Cell]]:
        firsts = [self.column.name, *self.values]
        return [[first, *row] for first, row in zip(firsts, self.estimates.cells(), strict=True)]


def what_if(
    past: DriverValues,
    project: Source,
    driver: str,
    values: Sequence[Cell] | None,
    confidence: object,
) -> WhatIf:
    """Estimate a project at each value. The values get the notes and refusals of any input."""
    model, column = past.model, past.column(driver)
    read = model.schema.read_projects(only_row(model.schema.locate_projects(project)))
    if inapplicable(model.schema, read.values)[0, column.drivers[0]]:
        raise InputError(
            f'"{column.name}" does not apply to this project\'s {model.schema.encoders[0].name}, '
            "so it has no effect. Vary another driver."
        )
    if values is None:
        values = [past.cell(column, row) for row in past.examples(column, POINTS)]
    if not 0 < len(values) <= MOST_VALUES:
        raise InputError(f"Give from 1 to {MOST_VALUES:,} values to try, not {len(values):,}.")
    found = model.predict(_varied(model.schema, read, column, values), confidence)
    return WhatIf(column, list(values), found)


def _varied(schema: Schema, read: Projects, column: DriverColumn, values: Sequence[Cell]) -> Table:
    """The project at each value. A span is varied by moving its end."""
    if not schema.drivers[slot := int(column.drivers[0])].derived:
        return variants(read.table, column.name, values)
    ends = schema.spans[slot - len(schema.drivers)]
    start = float(np.nan_to_num(read.values[0, ends.start], neginf=0))
    tried = [start + each if isinstance(each, float | int) else each for each in values]
    started = variants(read.table, schema.drivers[ends.start].column, [start])
    return variants(started, schema.drivers[ends.end].column, tried)
