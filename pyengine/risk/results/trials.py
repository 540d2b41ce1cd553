"""A simulation's trials, and the statistics computed from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from numbers import Real

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Floats, Integers, read_level
from pyengine.errors import InputError
from pyengine.risk.fiscal_calendar import FIRST_YEAR, LAST_YEAR, Calendar, date_text, read_end_date
from pyengine.risk.periods import is_phased
from pyengine.risk.phasing import TOTAL, Phasing
from pyengine.risk.plan import RiskPlan, TrialValues
from pyengine.risk.results.percentiles import allocation_weights, percentile_index, percentiles
from pyengine.risk.results.tornado import Swing, swings
from pyengine.table import Cell, cell_text, could_be_date, format_date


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
        return self.outcomes.timeline.end

    @property
    def point_estimate(self) -> float:
        """The total cost with point values and models' estimates, and no open risk happening."""
        return float(self.plan.point.total[0])

    @property
    def point_finish(self) -> float:
        """The project's finish in the point estimate."""
        return self.plan.point.timeline.end.item()

    def trials(self, code: Cell = None) -> Floats:
        """Return an element's cost or a task's finish in each trial; by default, the total cost."""
        if code is None:
            return self.total
        return {**self.outcomes.costs, **self.outcomes.timeline.finish}[self._known(code)]

    def _known(self, code: Cell) -> str:
        if not isinstance(code, str) and (
            similar := self.plan.codes.same_number_as(cell_text(code))
        ):
            raise InputError(f"The code could be {cell_text(code)} or {similar}. Give it as text.")
        if not (known := self.plan.codes.find(code)):
            raise InputError(f"No element or task has the code '{cell_text(code)}'.")
        return known

    @cached_property
    def is_phased(self) -> bool:
        """Whether the plan gives its costs years."""
        return is_phased(self.plan)

    @property
    def has_index(self) -> bool:
        """Whether there are results in then-year money."""
        return bool(self.plan.inputs.indices)

    @property
    def calendar(self) -> Calendar:
        """The fiscal year, and the start and status dates."""
        return self.plan.inputs.settings.calendar

    @cached_property
    def phasing(self) -> Phasing:
        """The trials by fiscal year. Raises InputError if an element has no years."""
        return Phasing(self.plan, self.outcomes)

    @property
    def years(self) -> range:
        """The fiscal years in which any trial may spend."""
        return self.phasing.years

    def money(self, then_year: bool) -> int:
        """Return the place of a money in the arrays of `phasing`."""
        if then_year and not self.has_index:
            raise InputError("Then-year money needs an index and a base year. Give both.")
        return int(then_year)

    def by_year(self, code: Cell = None, then_year: bool = False) -> Floats:
        """Return the spending of an element or of the project, as trials by `years`."""
        money = self.money(then_year)
        if code is None:
            return self.phasing.total[money].T
        if (known := self._known(code)) not in self.outcomes.costs:
            raise InputError(f"{known} is a task, which has no cost. Give an element's code.")
        return self.phasing.trials(known)[money].T

    @cached_property
    def then_year_total(self) -> Floats:
        """The total cost in each trial, in then-year money."""
        return self.by_year(then_year=True).sum(axis=1)

    @property
    def then_year_point(self) -> float:
        """The point estimate in then-year money."""
        return float(self.phasing.point[TOTAL][self.money(True)].sum())

    def finish_date(self, level: object, code: Cell = None) -> date:
        """Return the day by which the project, or a task, finishes with this chance."""
        if code is not None and self._known(code) in self.outcomes.costs:
            raise InputError(f"{cell_text(code)} is an element. Give a task's code.")
        time = percentiles(self.finish if code is None else self.trials(code), read_level(level))
        return date.fromisoformat(format_date(self.calendar.last_day(float(time))))

    def percentile(self, level: object, code: Cell = None) -> float:
        """Return a percentile (80, 0.8 or "80%") of the total cost, or of the line with `code`."""
        return float(percentiles(self.trials(code), read_level(level)))

    def chance(self, budget: float | None = None, deadline: object = None) -> float:
        """Return the chance, from 0 to 1, of meeting the budget, the deadline, or both at once.

        The budget is in base-year money. The deadline is a time from the start, or a date.
        """
        within = np.ones(len(self.total), dtype=bool)
        # Sums such as 0.1 + 0.2 must not miss a limit of 0.3.
        if budget is not None:
            within &= self.total <= budget + 1e-12 * abs(budget)
        if deadline is not None:
            time = self.deadline_time(deadline)
            within &= self.finish <= time + 1e-12 * abs(time)
        return float(within.mean())

    def deadline_time(self, deadline: object) -> float:
        """Return a deadline as the time from the start. A date counts to the end of its day."""
        calendar = self.calendar
        if isinstance(deadline, Real):
            time = float(deadline)
            is_year = calendar.start_date and FIRST_YEAR <= time <= LAST_YEAR
            if not ((is_year or could_be_date(time)) and time > 10 * self.finish.max()):
                return time
        given = read_end_date(deadline)
        if calendar.start_date is None:
            raise InputError(
                f"The deadline is {date_text(given)}, which looks like a date. Give a start date, "
                "or the time from the start, such as 18 for 18 months."
            )
        return calendar.time_until(calendar.days(given)[1])

    def frontier(self, confidence: object = DEFAULT_CONFIDENCE) -> tuple[Floats, Floats]:
        """Return deadlines, and for each the least budget that gives this joint confidence."""
        level = read_level(confidence)
        needed = int(percentile_index(level, len(self.total)))
        steps = level + (1 - level) * np.linspace(0.1, 0.99, 20) ** 2
        deadlines = np.unique(percentiles(self.finish, steps))
        budgets = [np.partition(self.total[self.finish <= by], needed)[needed] for by in deadlines]
        return deadlines, np.array(budgets)

    def allocate(self, parts: Sequence[Floats], confidence: object) -> Floats:
        """Return each part's expected cost, given that the total is at this percentile."""
        near, weights = allocation_weights(self.total, read_level(confidence))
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
