"""The headline results of a simulation."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyengine.risk.fiscal_calendar import date_text, read_date
from pyengine.risk.results.percentiles import percentile_label, percentiles, percentiles_and_errors
from pyengine.risk.results.tables import Rows, Unit
from pyengine.risk.results.trials import SimulatedTrials
from pyengine.table import format_date


class SummaryLine(NamedTuple):
    """One headline result. `is_budget` marks the cost at the chosen confidence."""

    label: str
    value: float
    unit: Unit
    is_budget: bool = False


def summary_lines(
    run: SimulatedTrials, level: float, budget: float | None = None, deadline: object = None
) -> Iterator[SummaryLine]:
    """Yield the results at percentile `level`, and the chance of any `budget` or `deadline`.

    Formulas may pick a line by its place, so new lines go last.
    """

    def chance(of: str, cost: float | None, finish: object) -> SummaryLine:
        return SummaryLine(f"Chance of meeting {of}", run.chance(cost, finish), "chance")

    at, point = percentile_label(level), run.point_estimate
    cost, error = np.ravel(percentiles_and_errors([run.total], np.array([level]))).tolist()
    yield SummaryLine("Point estimate", point, "cost")
    yield chance("the point estimate", point, None)
    yield SummaryLine("Mean cost", float(run.total.mean()), "cost")
    yield SummaryLine(f"{at} cost", cost, "cost", is_budget=True)
    yield SummaryLine(f"Simulation error of the {at} cost", error, "cost")
    yield SummaryLine(f"Reserve to reach {at}", cost - point, "cost")
    if run.plan.schedule.tasks:
        finish = float(percentiles(run.finish, level))
        yield SummaryLine("Point finish", run.point_finish, "time")
        yield chance("the point finish", None, run.point_finish)
        yield SummaryLine(f"{at} finish", finish, "time")
        yield chance(f"both the {at} cost and finish", cost, finish)
    if budget is not None:
        yield chance(f"the budget of {budget:,.10g}", budget, None)
    if deadline is not None:
        is_date = run.deadline_time(deadline) != deadline
        when = date_text(read_date(deadline)) if is_date else f"{deadline:,.10g}"
        yield chance(f"the deadline of {when}", None, deadline)
    if budget is not None and deadline is not None:
        yield chance("both budget and deadline", budget, deadline)
    if (count := len(run.plan.correlated)) > 1:
        requested = float(run.requested[np.triu_indices(count, 1)].mean())
        achieved = run.mean_achieved()
        yield SummaryLine("Rank correlation asked for, on average", requested, "correlation")
        yield SummaryLine("Rank correlation achieved, on average", achieved, "correlation")
    yield SummaryLine("Trials", len(run.total), "count")
    yield SummaryLine("Seed", run.seed, "seed")
    if level != 0.5:
        yield SummaryLine("P50 cost", run.percentile(50), "cost")
    if mean := abs(run.total.mean()):
        yield SummaryLine("Coefficient of variation", float(run.total.std() / mean), "chance")
    yield from _programme_lines(run, level)


def _programme_lines(run: SimulatedTrials, level: float) -> Iterator[SummaryLine]:
    at = percentile_label(level)
    if run.plan.schedule.tasks and run.calendar.start_date:
        finishes = {"Point": run.point_finish, at: float(percentiles(run.finish, level))}
        for name, time in finishes.items():
            yield SummaryLine(f"{name} finish date", run.calendar.last_day(time), "date")
    if spent := run.plan.spent[""]:
        yield SummaryLine("Actual to date", spent, "cost")
        yield SummaryLine(f"{at} cost to go", run.percentile(level) - spent, "cost")
    if run.has_index:
        cost = float(percentiles(run.then_year_total, level))
        yield SummaryLine("Point estimate, then-year", run.then_year_point, "cost")
        yield SummaryLine(f"{at} cost, then-year", cost, "cost", is_budget=True)
        if spent:
            yield SummaryLine(f"{at} cost to go, then-year", cost - spent, "cost")


def summary(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the headline results. A date is text, as a formula cannot format its result."""
    return [["Result", "Value"]] + [
        [line.label, format_date(line.value) if line.unit == "date" else line.value]
        for line in summary_lines(run, confidence)
    ]
