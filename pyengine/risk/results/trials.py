"""A simulation's trials, and the statistics computed from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Floats, Integers, read_level
from pyengine.errors import InputError
from pyengine.risk.plan import RiskPlan, TrialValues
from pyengine.risk.results.percentiles import percentile_index, percentiles
from pyengine.risk.results.tornado import Swing, swings
from pyengine.table import Cell, cell_text, could_be_date

_BANDWIDTH = 0.05  # the share of trials each side of the budget that `allocate` uses


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedTrials:
    """A plan and its trials. The result tables are built from this, and Simulation adds them."""

    plan: RiskPlan
    outcomes: TrialValues
    requested: Floats  # the rank correlation of each pair of plan.correlated
    ranks: Mapping[str, Integers]  # of each draw
    seed: int
    notes: tuple[str, ...]

    @property
    def total(self) -> Floats:
        """The total cost in each trial."""
        return self.outcomes.total

    @cached_property
    def finish(self) -> Floats:
        """The project's finish in each trial. Raises InputError if there is no schedule."""
        if not self.plan.schedule.tasks:
            raise InputError("There is no schedule. Give a table of tasks.")
        return self.outcomes.timeline.span(self.plan.schedule.order)

    @property
    def point_estimate(self) -> float:
        """The total cost with point values and models' medians, and with no risk happening."""
        return float(self.plan.point.total[0])

    @property
    def point_finish(self) -> float:
        """The project's finish in the point estimate."""
        return self.plan.point.timeline.span(self.plan.schedule.order).item()

    def trials(self, code: Cell = None) -> Floats:
        """Return an element's cost or a task's finish in each trial; by default, the total cost."""
        if code is None:
            return self.total
        if not isinstance(code, str) and (
            similar := self.plan.codes.same_number_as(cell_text(code))
        ):
            raise InputError(f"The code could be {cell_text(code)} or {similar}. Give it as text.")
        if not (known := self.plan.codes.find(code)):
            raise InputError(f"No element or task has the code '{cell_text(code)}'.")
        return {**self.outcomes.costs, **self.outcomes.timeline.finish}[known]

    def percentile(self, level: object, code: Cell = None) -> float:
        """Return a percentile (80, 0.8 or "80%") of the total cost, or of the line with `code`."""
        return float(percentiles(self.trials(code), read_level(level)))

    def chance(self, budget: float | None = None, deadline: float | None = None) -> float:
        """Return the chance, from 0 to 1, of meeting the budget, the deadline, or both at once."""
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
        """Return deadlines, and for each the least budget that gives this joint confidence."""
        level = read_level(confidence)
        needed = int(percentile_index(level, len(self.total)))
        steps = level + (1 - level) * np.linspace(0.1, 0.99, 20) ** 2
        deadlines = np.unique(percentiles(self.finish, steps))
        budgets = [np.partition(self.total[self.finish <= by], needed)[needed] for by in deadlines]
        return deadlines, np.array(budgets)

    def allocate(self, parts: Sequence[Floats], confidence: object) -> Floats:
        """Return each part's expected cost, given that the total is at this percentile.

        This is a local linear regression of each part on the total. Parts that add up to the total
        therefore get budgets that add up to its percentile.
        """
        level, count = read_level(confidence), len(self.total)
        reach = min(_BANDWIDTH, level / 2, (1 - level) / 2)
        least, budget, most = percentiles(self.total, [level - reach, level, level + reach])
        near = np.flatnonzero((self.total >= least) & (self.total <= most))
        if np.count_nonzero(self.total == budget) >= max(2, reach * count):
            near = np.flatnonzero(self.total == budget)  # many trials equal the budget exactly
        totals = self.total[near]
        weights, gaps = np.full(len(near), 1 / len(near)), totals - totals.mean()
        if np.ptp(totals) > 1e-9 * abs(budget):
            weights += gaps * (budget - totals.mean()) / (gaps @ gaps)
        # Centring on the first trial keeps a fixed amount free of rounding error.
        return np.array([part[0] + (part[near] - part[0]) @ weights for part in parts])

    def criticality(self) -> dict[str, float]:
        """Return the share of trials in which each task is on the critical path."""
        schedule = self.plan.schedule
        critical = schedule.critical(self.outcomes.timeline) if schedule.tasks else {}
        return {code: float(critical[code].mean()) for code in schedule.tasks}

    @cached_property
    def swings(self) -> list[Swing]:
        """The bars of the tornado chart, largest first."""
        return swings(self.plan)

    def achieved(self, codes: Sequence[str]) -> Floats:
        """Return the matrix of rank correlations between these lines' draws."""
        return np.atleast_2d(np.corrcoef([self.ranks[code] for code in codes]))

    def mean_achieved(self) -> float:
        """Return the mean rank correlation over all pairs, from the variance of the ranks' sum."""
        ranks = [self.ranks[code] for code in self.plan.correlated]
        return float((np.var(sum(ranks)) / ranks[0].var() / len(ranks) - 1) / (len(ranks) - 1))
