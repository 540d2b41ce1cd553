"""The trials of a simulation, and the questions that they answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Floats, Integers, read_level
from pyengine.errors import InputError
from pyengine.risk.plan import RiskPlan, TrialValues
from pyengine.risk.results.percentiles import percentiles, place_of
from pyengine.risk.results.tables import find_table
from pyengine.risk.results.tornado import Swing, swings
from pyengine.table import Cell, cell_text, could_be_date

_NEIGHBOURS = 0.05  # of the trials, each side of the budget, show how it is usually spent


@dataclass(frozen=True, eq=False)
class Simulation:
    plan: RiskPlan
    outcomes: TrialValues
    asked: Floats  # the rank correlation of each pair of plan.correlated
    ranks: Mapping[str, Integers]  # of each draw
    seed: int
    notes: tuple[str, ...]

    @property
    def total(self) -> Floats:
        return self.outcomes.total

    @cached_property
    def finish(self) -> Floats:
        if not self.plan.schedule.tasks:
            raise InputError("There is no schedule. Give a table of tasks.")
        return self.outcomes.timeline.span(self.plan.schedule.order)

    @property
    def point(self) -> TrialValues:
        return self.plan.point

    @property
    def point_estimate(self) -> float:
        return float(self.point.total[0])

    @property
    def point_finish(self) -> float:
        return self.point.timeline.span(self.plan.schedule.order).item()

    def trials(self, code: Cell = None) -> Floats:
        """An element's cost or a task's finish in each trial. Without a code, the total cost."""
        if code is None:
            return self.total
        if not isinstance(code, str) and (twin := self.plan.codes.twin_of(cell_text(code))):
            raise InputError(f"The code could be {cell_text(code)} or {twin}. Give it as text.")
        if not (known := self.plan.codes.find(code)):
            raise InputError(f"No element or task has the code '{cell_text(code)}'.")
        return {**self.outcomes.costs, **self.outcomes.timeline.finish}[known]

    def percentile(self, level: object, code: Cell = None) -> float:
        return float(percentiles(self.trials(code), read_level(level)))

    def chance(self, budget: float | None = None, deadline: float | None = None) -> float:
        """Of coming in at or under the budget, by the deadline, or both at once."""
        within = np.ones(len(self.total), dtype=bool)
        # Sums such as 0.1 + 0.2 must not miss a limit of 0.3.
        if budget is not None:
            within &= self.total <= budget + 1e-12 * abs(budget)
        if deadline is not None:
            if could_be_date(deadline) and deadline > 10 * self.finish.max():
                raise InputError(
                    f"The deadline is {deadline:g}, which looks like a date. Give the time from "
                    "the start, such as 18 for 18 months."
                )
            within &= self.finish <= deadline + 1e-12 * abs(deadline)
        return float(within.mean())

    def frontier(self, confidence: object = DEFAULT_CONFIDENCE) -> tuple[Floats, Floats]:
        """Deadlines, and the least budget that gives each of them this joint confidence."""
        level = read_level(confidence)
        needed = int(place_of(level, len(self.total)))
        steps = level + (1 - level) * np.linspace(0.1, 0.99, 20) ** 2
        deadlines = np.unique(percentiles(self.finish, steps))
        budgets = [np.partition(self.total[self.finish <= by], needed)[needed] for by in deadlines]
        return deadlines, np.array(budgets)

    def allocate(self, parts: Sequence[Floats], confidence: object) -> Floats:
        """What each part usually costs in the trials whose total is this percentile.

        It is linear in the parts, so parts that add up to the total get exactly the total's budget.
        """
        level, count = read_level(confidence), len(self.total)
        reach = min(_NEIGHBOURS, level / 2, (1 - level) / 2)
        least, budget, most = percentiles(self.total, [level - reach, level, level + reach])
        near = np.flatnonzero((self.total >= least) & (self.total <= most))
        if np.count_nonzero(self.total == budget) >= max(2, reach * count):
            near = np.flatnonzero(self.total == budget)  # a step in the curve needs no neighbours
        totals = self.total[near]
        weights, gaps = np.full(len(near), 1 / len(near)), totals - totals.mean()
        if np.ptp(totals) > 1e-9 * abs(budget):
            weights += gaps * (budget - totals.mean()) / (gaps @ gaps)
        # Measured from one trial, so that a fixed amount gets exactly itself.
        return np.array([part[0] + (part[near] - part[0]) @ weights for part in parts])

    def criticality(self) -> dict[str, float]:
        """The share of trials in which each task lies on the critical path."""
        schedule = self.plan.schedule
        critical = schedule.critical(self.outcomes.timeline) if schedule.tasks else {}
        return {code: float(critical[code].mean()) for code in schedule.tasks}

    @cached_property
    def swings(self) -> list[Swing]:
        return swings(self.plan)

    def achieved(self, codes: Sequence[str]) -> Floats:
        """The rank correlations of these elements' and tasks' own draws."""
        return np.atleast_2d(np.corrcoef([self.ranks[code] for code in codes]))

    def mean_achieved(self) -> float:
        """Over every pair. All ranks have one variance, so that of their sum gives it away."""
        ranks = [self.ranks[code] for code in self.plan.correlated]
        return float((np.var(sum(ranks)) / ranks[0].var() / len(ranks) - 1) / (len(ranks) - 1))

    def table(
        self, name: str = "summary", confidence: object = DEFAULT_CONFIDENCE
    ) -> list[list[Cell]]:
        """One of the result tables, header first. Budgets and reserves are at `confidence`."""
        return find_table(name)(self, read_level(confidence))
