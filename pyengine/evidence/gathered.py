"""`model.evidence`: every kind of evidence in one place, with refits made once and kept."""

from collections.abc import Sequence
from functools import cached_property

from pyengine.evidence import effects, forests, record, refits, rules
from pyengine.evidence.analogies import Analogies, Weigh, analogies, weigher
from pyengine.evidence.backtest import Backtest, on_finished
from pyengine.evidence.contributions import Contributions, contributions
from pyengine.evidence.importance import Importance, importance
from pyengine.evidence.past import Past
from pyengine.evidence.projects import only_project
from pyengine.evidence.replay import Replay, replay
from pyengine.evidence.selected import Selection, selection
from pyengine.model import Model
from pyengine.options import DEFAULT_CONFIDENCE, read_confidence
from pyengine.table import Cell, Source


class Evidence:
    """Each result has `cells()`. A `project` is a table of one project, with its header."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._replays: dict[int, Replay] = {}

    def statistics(self) -> record.FitStatistics:
        return record.fit_statistics(self._model)

    def interval_record(self, confidence: object = DEFAULT_CONFIDENCE) -> record.IntervalRecord:
        return record.interval_record(self._model, read_confidence(confidence))

    def calibration(self) -> record.Calibration:
        return record.calibration(self._model)

    def importance(self) -> Importance:
        return self._importance

    def effect(self, driver: str) -> effects.Effect:
        return effects.effect(self._past, driver)

    def selection(self) -> Selection:
        return self._selection

    def contributions(self, project: Source) -> Contributions:
        return contributions(self._past, only_project(self._model, project))

    def analogies(self, project: Source) -> Analogies:
        return analogies(self._model, self._weigh, only_project(self._model, project))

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
            self._replays[column] = replay(self._model, column)
        return self._replays[column].backtest(share)

    @cached_property
    def _past(self) -> Past:
        return Past(self._model)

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
    def _weigh(self) -> Weigh:
        return weigher(self._model)
