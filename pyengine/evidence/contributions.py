"""Shapley values: each driver's part in the step from the typical project to this one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import comb

import numpy as np

from pyengine.core import Flags, Floats, WorkingScale, origin
from pyengine.errors import InputError
from pyengine.evidence.driver_values import DOES_NOT_APPLY, DriverValues, median_shift, readable
from pyengine.table import Cell, Projects

_MOST_EXACT = 11  # columns that differ, for which every combination is tried
_FORECASTS = 2**_MOST_EXACT
_FEWEST_ORDERS = 4


@dataclass(frozen=True)
class Contributions:
    """Drivers' contributions, largest first. `start` + `steps` is the working-scale estimate."""

    columns: list[str]
    typical: list[Cell]
    own: list[Cell]
    start: float
    steps: Floats
    scale: WorkingScale
    if_not_zero: bool = False  # the estimate is zero, and the steps lead to the amount otherwise

    @property
    def running(self) -> Floats:
        """The typical project's estimate, then the estimate after each step."""
        return self.scale.inverse(np.cumsum([self.start, *self.steps]))

    @property
    def chief_driver(self) -> str | None:
        """The driver with the largest contribution, among those that apply."""
        applying = zip(self.columns, self.own, strict=True)
        return next((name for name, entry in applying if entry != DOES_NOT_APPLY), None)

    def pooled(self, most: int) -> "Contributions":
        """Return the contributions with all drivers past the first `most` pooled in one step."""
        if len(self.columns) <= most + 1:
            return self
        return replace(
            self,
            columns=[*self.columns[:most], f"{len(self.columns) - most} other drivers"],
            typical=[*self.typical[:most], None],
            own=[*self.own[:most], None],
            steps=np.append(self.steps[:most], self.steps[most:].sum()),
        )

    def cells(self) -> list[list[Cell]]:
        added = np.append(self.start + origin(self.scale), self.steps)
        table: dict[str, list[Cell]] = {
            "Driver": ["Typical project", *self.columns],
            "Typical": [None, *self.typical],
            "This project": [None, *self.own],
            "Working scale": added.tolist(),
            "Factor": [None, *np.exp(self.steps).tolist()],
            "Amount if not zero" if self.if_not_zero else "Estimate so far": self.running.tolist(),
        }
        if self.scale.form != "log":
            del table["Factor"]
        return [list(table), *map(list, zip(*table.values(), strict=True))]


def contributions(past: DriverValues, project: Projects) -> Contributions:
    """Return the Shapley values of one project, against the typical past project."""
    own, typical, columns = past.filled(project.values)[0], past.typical, past.columns
    differing = [
        number
        for number, column in enumerate(columns)
        if not np.array_equal(own[column.drivers], typical[column.drivers], equal_nan=True)
    ]
    member = np.zeros((len(differing), len(own)), dtype=bool)
    for place, number in enumerate(differing):
        member[place, columns[number].drivers] = True

    def value_of(changed: Flags) -> Floats:
        return past.centres(np.where(changed @ member, own, typical))

    steps = np.zeros(len(columns))
    shapley = _exact if len(differing) <= _MOST_EXACT else _sampled
    start, steps[differing] = shapley(value_of, len(differing))
    if np.isnan(start + steps.sum()):
        raise InputError(
            f"The method {past.model.method} gives no estimate for some mixtures of this project "
            "and the typical one, so the difference cannot be shared out. Use a what-if."
        )
    order = np.argsort(-np.round(np.abs(steps), 9), kind="stable")
    usual, entered = [], []
    for number in order:
        column = columns[number]
        typed = project.table.columns[project.driver_columns[column.drivers[0]]][0]
        usual.append(readable(column, past.cell(column, past.typical_rows[number])))
        entered.append(readable(column, past.entry(column, project.values[0], typed)))
    names = [columns[number].name for number in order]
    shift, scale = median_shift(past.model, project.values), past.model.estimator.scale
    return Contributions(
        names, usual, entered, start + (shift or 0), steps[order], scale, shift is None
    )


def _exact(value_of: Callable[[Flags], Floats], count: int) -> tuple[float, Floats]:
    """The baseline, and each column's exact Shapley value."""
    bits = 1 << np.arange(count)
    changed = (np.arange(1 << count)[:, None] & bits) > 0
    centres = value_of(changed)
    chance = np.array([1 / (count * comb(count - 1, before)) for before in range(count)])
    steps = np.empty(count)
    for column, bit in enumerate(bits):
        before = np.flatnonzero(~changed[:, column])
        steps[column] = chance[changed[before].sum(axis=1)] @ (
            centres[before + bit] - centres[before]
        )
    return float(centres[0]), steps


def _sampled(value_of: Callable[[Flags], Floats], count: int) -> tuple[float, Floats]:
    """The same by sampling. Each order is also reversed, which is exact for pairwise effects."""
    random = np.random.RandomState(0)
    pairs = max(_FORECASTS // (2 * count), _FEWEST_ORDERS)
    turn = np.array([random.permutation(count) for _ in range(pairs)])
    turn = np.vstack([turn, count - 1 - turn])
    changed = turn[:, None, :] < np.arange(count + 1)[:, None]
    centres = value_of(changed.reshape(-1, count)).reshape(len(turn), count + 1)
    return float(centres[0, 0]), np.take_along_axis(np.diff(centres), turn, axis=1).mean(axis=0)
