"""`model.evidence`: every kind of evidence in one place, with refits made once and kept."""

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
from pyengine.evidence.selected import Selection, selection
from pyengine.prediction import Predictor, only_row
from pyengine.table import Cell, Projects, Source


class Evidence:
    """Each result has `cells()`. A `project` is a table of one project, with its header."""

    def __init__(self, model: Predictor) -> None:
        self._model = model
        self._replays: dict[int, RollingOrigin] = {}

    def statistics(self) -> accuracy.FitStatistics:
        return accuracy.fit_statistics(self._model)

    def interval_record(self, confidence: object = DEFAULT_CONFIDENCE) -> accuracy.IntervalRecord:
        return accuracy.interval_record(self._model, read_confidence(confidence))

    def calibration(self) -> accuracy.Calibration:
        return accuracy.calibration(self._model)

    def importance(self) -> Importance:
        return self._importance

    def effect(self, driver: str) -> effects.Effect:
        return effects.effect(self._past, driver)

    def selection(self) -> Selection:
        return self._selection

    def contributions(self, project: Source) -> Contributions:
        return contributions(self._past, only_project(self._model, project))

    def analogies(self, project: Source) -> Analogies:
        return analogies(self._model, self._decomposer, only_project(self._model, project))

    def what_if(
        self,
        project: Source,
        driver: str,
        values: Sequence[Cell] | None = None,
        confidence: object = DEFAULT_CONFIDENCE,
    ) -> effects.WhatIf:
        return effects.what_if(self._past, project, driver, values, confidence)

    def tree_errors(self) -> forests.TreeErrors:
        forests.require_trees(self._model, 2)  # so that a refusal need not wait for the refits
        return self._tree_errors

    def tree_rules(self, tree: int = 1, depth: int = rules.USUAL_DEPTH) -> rules.Rules:
        return rules.tree_rules(self._model, tree, depth)

    def backtest(self, finished: Source, confidence: object = DEFAULT_CONFIDENCE) -> Backtest:
        return on_finished(self._model, finished, read_confidence(confidence))

    def backtest_by_date(self, date: str, confidence: object = DEFAULT_CONFIDENCE) -> Backtest:
        share, column = read_confidence(confidence), self._model.history.table.index(date)
        if column not in self._replays:
            self._replays[column] = rolling_origin(self._model, column)
        return self._replays[column].backtest(share)

    @cached_property
    def _past(self) -> DriverValues:
        return DriverValues(self._model)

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
    """Refused, for the same reason, if it cannot be estimated."""
    table = only_row(model.schema.locate_projects(project))
    estimates = model.predict(table)
    if np.isnan(estimates.estimate[0]):
        raise InputError(estimates.notes[0])
    return model.schema.read_projects(table)
