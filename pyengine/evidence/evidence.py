"""`model.evidence`: every kind of evidence, with cross-validation fits made once and kept."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Decomposer, read_confidence
from pyengine.errors import InputError
from pyengine.evidence import accuracy, effects, forests, refits, rules
from pyengine.evidence.analogies import Analogies, analogies, decomposer
from pyengine.evidence.backtest import Backtest, on_finished
from pyengine.evidence.backtest_by_date import RollingOrigin, rolling_origin
from pyengine.evidence.contributions import Contributions, contributions
from pyengine.evidence.driver_values import DriverValues
from pyengine.evidence.importance import Importance, importance
from pyengine.evidence.projects.similar import Similar, SimilaritySearch
from pyengine.evidence.selected import Selection, selection
from pyengine.evidence.workbench.workbench import Workbench, workbench_of
from pyengine.prediction import Predictor, only_row
from pyengine.table import Cell, Projects, Source


class Evidence:
    """A model's evidence. Each result has `cells()`, the rows that a worksheet function returns.

    A `project` argument is one project, in any form that `predict` takes.
    """

    def __init__(self, model: Predictor) -> None:
        self._model = model
        self._replays: dict[int, RollingOrigin] = {}
        self._effects: dict[str, effects.Effect] = {}

    def statistics(self) -> accuracy.FitStatistics:
        """Return error measures on held-out projects, beside those on the training rows."""
        return accuracy.fit_statistics(self._model)

    def interval_record(self, confidence: object = DEFAULT_CONFIDENCE) -> accuracy.IntervalRecord:
        """Return how often the interval covered held-out past projects."""
        return accuracy.interval_record(self._model, read_confidence(confidence))

    def calibration(self) -> accuracy.CalibrationCurve:
        """Return the coverage of held-out projects at each confidence from 10% to 95%."""
        return accuracy.calibration(self._model)

    def importance(self) -> Importance:
        """Return each driver's permutation importance on held-out projects."""
        return self._importance

    def effect(self, driver: str) -> effects.Effect:
        """Return the average estimate at several values of a driver (its partial dependence)."""
        if driver not in self._effects:
            self._effects[driver] = effects.effect(self._past, driver)
        return self._effects[driver]

    def selection(self) -> Selection:
        """Return which drivers selection keeps, and at which step it drops the others."""
        return self._selection

    def contributions(self, project: Source) -> Contributions:
        """Return how much each driver moves this estimate from a typical project's."""
        return contributions(self._past, only_project(self._model, project))

    def similar(self, project: Source, count: int = 5) -> Similar:
        """Return the most similar past projects, how each differs, and its cost adjusted to this.

        Similarity counts each driver by how much it moves this model's estimates.
        """
        return self._similarity.search(only_project(self._model, project), count)

    def analogies(self, project: Source) -> Analogies:
        """Return the estimate as a weighted sum over past projects."""
        return analogies(self._model, self._decomposer, only_project(self._model, project))

    def what_if(
        self,
        project: Source,
        driver: str,
        values: Sequence[Cell] | None = None,
        confidence: object = DEFAULT_CONFIDENCE,
    ) -> effects.WhatIf:
        """Return the project's estimate at each of `values` of a driver, or over its past range."""
        return effects.what_if(self._past, project, driver, values, confidence)

    def tree_errors(self) -> forests.TreeErrors:
        """Return the held-out error as the number of trees grows."""
        forests.require_trees(self._model, 2)  # so that a refusal need not wait for the refits
        return self._tree_errors

    def tree_rules(self, tree: int = 1, depth: int = rules.USUAL_DEPTH) -> rules.Rules:
        """Return the top `depth` levels of one tree, counted from 1, as rules."""
        return rules.tree_rules(self._model, tree, depth)

    def backtest(self, finished: Source, confidence: object = DEFAULT_CONFIDENCE) -> Backtest:
        """Score the model on finished projects that the history does not hold."""
        return on_finished(self._model, finished, read_confidence(confidence))

    def backtest_by_date(self, date: str, confidence: object = DEFAULT_CONFIDENCE) -> Backtest:
        """Estimate later past projects from earlier ones, in the order of the column `date`."""
        share, column = read_confidence(confidence), self._model.history.table.index(date)
        if column not in self._replays:
            self._replays[column] = rolling_origin(self._model, column)
        return self._replays[column].backtest(share)

    @cached_property
    def workbench(self) -> Workbench:
        """The CER workbench: summary statistics, candidate equations and diagnostics."""
        return workbench_of(self._model)

    @cached_property
    def _past(self) -> DriverValues:
        return DriverValues(self._model)

    @cached_property
    def _similarity(self) -> SimilaritySearch:
        return SimilaritySearch(self._past)

    @cached_property
    def _refits(self) -> refits.Refits:
        return refits.refit(self._model)

    @cached_property
    def _importance(self) -> Importance:
        return importance(self._model, self._refits)

    @cached_property
    def _tree_errors(self) -> forests.TreeErrors:
        return forests.tree_errors(self._model, self._refits)

    @cached_property
    def _selection(self) -> Selection:
        return selection(self._model)

    @cached_property
    def _decomposer(self) -> Decomposer:
        return decomposer(self._model)


def only_project(model: Predictor, project: Source) -> Projects:
    """Read the one project to explain. Raises InputError if it has no estimate."""
    table = only_row(model.schema.locate_projects(project))
    estimates = model.predict(table)
    if np.isnan(estimates.estimate[0]):
        raise InputError(estimates.notes[0])
    return model.schema.read_projects(table)
