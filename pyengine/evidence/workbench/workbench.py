"""The workbench's interface, over one history and one set of CER options."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pyengine.core import (
    DEFAULT_CONFIDENCE,
    Block,
    Floats,
    Integers,
    NewProjects,
    one_thread,
    read_confidence,
    read_options,
)
from pyengine.evidence.method_workings import new_projects
from pyengine.evidence.workbench import diagnostics, summary
from pyengine.evidence.workbench.candidates import Candidates, compare
from pyengine.methods import cer
from pyengine.prediction import Predictor
from pyengine.selection import SELECT_DRIVERS
from pyengine.table import History, Source


@dataclass(frozen=True, eq=False)
class Workbench:
    """Tools for developing a CER. Each result has `cells()`, the rows of a worksheet function.

    `options` are those of the CER to diagnose. `kept` are the drivers left to it, if drivers were
    selected first. A `projects` argument holds new projects, in any form that `predict` takes.
    """

    history: History
    options: Mapping[str, Any]
    kept: Integers | None = None

    def summary(self) -> Block:
        """Return summary statistics of the target, and of each number and rating."""
        return summary.summary(self.numbers, self.history.rows.drivers)

    def correlations(self, logs: bool = False) -> Block:
        """Return the correlations among those columns, or among their logarithms."""
        return summary.correlations(self.numbers, logs)

    def candidates(self, projects: Source | NewProjects | None = None) -> Candidates:
        """Return every form by every fit, and the best subsets, ranked by held-out error."""
        return replace(self._candidates, projects=self._read(projects))

    def residuals(self) -> diagnostics.Residuals:
        """Return each past project's estimate, residual and normal score, beside its drivers."""
        return diagnostics.residuals(self._statistics, self.labels, self.history.positions)

    def curve(
        self, driver: str, confidence: object = DEFAULT_CONFIDENCE
    ) -> diagnostics.FittedCurve:
        """Return the equation and its classical interval along one driver."""
        return diagnostics.curve(self._statistics, driver, read_confidence(confidence))

    def without_influential(self, projects: Source | NewProjects | None = None) -> Block:
        """Return the equation with every past project, and without each influential one."""
        new = self._read(projects)
        new = new if self.kept is None else new.narrowed(self.kept)
        return diagnostics.without_influential(self._statistics, self._target, self.labels, new)

    @property
    def labels(self) -> list[str]:
        """The past projects' names, in the order of every array here."""
        return self.history.labels

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """The target, then each number and rating, by name. NaN marks a gap."""
        rows = self.history.rows
        return {self._target: rows.target} | summary.numeric_drivers(rows)

    @property
    def _target(self) -> str:
        return self.history.schema.target

    @cached_property
    def _candidates(self) -> Candidates:
        own = {option.name: self.options[option.name] for option in cer.OPTIONS}
        with one_thread():
            return compare(self.history.rows, self._target, own, self.kept is None)

    @cached_property
    def _statistics(self) -> cer.CerStatistics:
        rows = self.history.rows
        scale = cer.METHOD.scale(rows)
        kept = np.arange(len(rows.drivers)) if self.kept is None else self.kept
        return cer.CerStatistics(cer.solve_again(rows.with_drivers(kept), scale, self.options))

    def _read(self, projects: Source | NewProjects | None) -> NewProjects:
        if isinstance(projects, NewProjects):
            return projects
        return new_projects(self.history.schema, projects)


def workbench_of(model: Predictor) -> Workbench:
    """Return the workbench of a model's history, with the default CER unless the model is one."""
    defaults, kept = read_options(cer.OPTIONS, {}), model.unwrapped.kept
    # The model's schema lets new projects lack the columns that it does not use.
    history = replace(model.history, schema=model.schema)
    if model.method != cer.METHOD.name:
        return Workbench(history, defaults)
    options = defaults | dict(model.options)
    return Workbench(history, options, kept if options[SELECT_DRIVERS.name] else None)
