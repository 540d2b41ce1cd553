"""The fiscal years in which each element spends, and its share of each."""

import math

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.errors import InputError
from pyengine.risk.distributions import Fixed
from pyengine.risk.fiscal_calendar import SettingError
from pyengine.risk.inputs.actuals import COMPLETE
from pyengine.risk.inputs.schedule import Timeline
from pyengine.risk.inputs.timing import Timing
from pyengine.risk.inputs.wbs import TIMING, Element
from pyengine.risk.plan import RiskPlan, TrialValues

MAX_YEARS = 100
TINY = 1e-9
Trials = slice | Integers


def is_phased(plan: RiskPlan) -> bool:
    """Return whether anything in the plan asks for money by year, or all of it has years."""
    inputs, elements = plan.inputs, plan.wbs.elements.values()
    has_dates = inputs.settings.start_date is not None
    dated = {code for code, timing in plan.timings.items() if has_dates or not timing.tasks}
    return (
        bool(inputs.indices or inputs.funding)
        or any(element.entry.text(name) for element in elements for name in (*TIMING, "Index"))
        or all(each.code in dated or each.children or each.factor_on for each in elements)
    )


def in_years(plan: RiskPlan, values: TrialValues, trials: Trials = slice(None)) -> Timeline:
    """Return some trials' timeline in fiscal years, with their fractions."""
    calendar = plan.inputs.settings.calendar
    if calendar.start_date is None:
        return Timeline({}, {})
    # Rounding keeps durations that add up to 36.00000000001 months out of a fourth year.
    start, finish = (
        {code: calendar.year_after(times[trials]).round(9) for code, times in side.items()}
        for side in (values.timeline.start, values.timeline.finish)
    )
    return Timeline(start, finish)


def _period(timing: Timing, timeline: Timeline) -> tuple[Floats, Floats]:
    if not timing.tasks:
        return np.array(timing.period[:1], float), np.array(timing.period[1:], float)
    start, end = timeline.period(timing.tasks)
    return start, np.maximum(end, start + TINY)


def spending_years(plan: RiskPlan, outcomes: TrialValues) -> range:
    """Return the years in which any trial may spend. Raise InputError for a cost with no years."""
    calendar = plan.inputs.settings.calendar
    status, timelines = (
        calendar.status_year,
        [in_years(plan, each) for each in (plan.point, outcomes)],
    )
    first, last = (math.inf, -math.inf) if status is None else (status - TINY, status + TINY)
    for code, element in plan.wbs.elements.items():
        if element.children:
            continue
        if timing := plan.timings.get(code):
            if timing.tasks and calendar.start_date is None:
                column = "Tasks" if timing.entry.text("Tasks") else "Rate during"
                raise SettingError(
                    f"{timing.entry.address(column)} follows tasks, which have no dates. Give a "
                    "start date.",
                    "Start date",
                )
            for start, end in (_period(timing, timeline) for timeline in timelines):
                first, last = min(first, start.min()), max(last, end.max())
            if last - first > MAX_YEARS:
                raise element.entry.error(
                    "Code", f"takes the plan past {MAX_YEARS} years. Check its dates."
                )
            _refuse_overdue(element, timing, status)
        elif not element.factor_on and outcomes.costs[code].any():
            raise element.entry.error(
                "Start", "is blank. Give this element or its parent a Start and a Finish, or Tasks."
            )
    if first > last:
        raise InputError("No element has a Start and a Finish, so there are no years to phase.")
    return range(math.floor(first), math.ceil(last))


def _refuse_overdue(element: Element, timing: Timing, status: float | None) -> None:
    is_done = element.amount == Fixed(0) or (element.actuals and element.actuals.complete == 1)
    if status and not timing.tasks and timing.period[1] <= status and not is_done:
        raise element.entry.error(
            COMPLETE,
            "is not 100%, but this element's years end by the status date. Enter 100% and its "
            "actual cost, or give it a later Finish.",
        )


def yearly_shares(
    plan: RiskPlan, element: Element, timeline: Timeline, is_past: bool
) -> tuple[int, Floats]:
    """Return a first year, and from it the shares of the money spent, or of the money to go.

    The shares are years by trials. They are all 0 in a trial where no time is left for that money.
    """
    timing, status = plan.timings[element.code], plan.inputs.settings.calendar.status_year
    start, end = _period(timing, timeline)
    first, length = math.floor(start.min()), end - start
    elapsed = np.arange(first + 1.0, end.max())[:, None] - start  # at each new year
    elapsed *= 1 / length
    reached = np.empty((len(elapsed) + 2, len(start)))
    reached[0], reached[-1] = 0, 1
    reached[1:-1] = timing.profile(np.clip(elapsed, 0, 1, out=elapsed))
    if status is not None:
        done = timing.profile(np.clip((status - start) / length, 0, 1))
    elif actuals := element.actuals:
        # With no status date, the money spent is taken to be the earliest in the profile.
        share = actuals.complete or actuals.spent / max(plan.point_costs[element.code], TINY)
        done = np.clip([share], 1e-6, 1 - 1e-6)
    else:
        return first, reached[1:] - reached[:-1]
    reached = np.minimum(reached, done) if is_past else np.maximum(reached, done)
    whole = reached[-1] - reached[0]
    return first, (reached[1:] - reached[:-1]) / np.where(whole > TINY, whole, np.inf)
