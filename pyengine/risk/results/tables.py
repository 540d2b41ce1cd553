"""A simulation's results as tables, header first: the same for cells, Python and the report."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np

from pyengine.core import Floats
from pyengine.risk.results.percentiles import percentile_label, percentiles, percentiles_and_errors
from pyengine.risk.results.trials import SimulatedTrials
from pyengine.table import format_date

Rows = list[list[Any]]
Unit = Literal["cost", "time", "date", "chance", "correlation", "count", "seed"]
_STANDARD_LEVELS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
MAX_CORRELATED = 200  # lines whose pairs are listed


class TrialColumn(NamedTuple):
    """One quantity's value in each trial. `is_total` marks those of the whole project."""

    name: str
    values: Floats
    unit: Unit
    is_total: bool = False


def shown_levels(confidence: float) -> Floats:
    """Return the percentile levels that the elements and schedule tables list."""
    return np.array(sorted({*_STANDARD_LEVELS, confidence}))


def _with_statistics(rows: Rows, lines: Sequence[Floats], confidence: float) -> Rows:
    """Extend each row with its line's mean, SD, percentiles and their standard errors."""
    levels = shown_levels(confidence)
    names = list(map(percentile_label, levels))
    figures = np.hstack([list(map(_moments, lines)), *percentiles_and_errors(lines, levels)])
    header = ["Mean", "SD", *names, *(f"{name} error" for name in names)]
    return [row + more for row, more in zip(rows, [header, *figures.tolist()], strict=True)]


def _moments(trials: Floats) -> tuple[float, float]:
    moved = trials - trials[0]  # so that a fixed amount has an SD of exactly 0
    mean = moved.mean()
    return trials[0] + mean, np.sqrt(max(moved @ moved / len(moved) - mean**2, 0))


def elements(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the total, then each element's cost with its risks."""
    wbs = run.plan.wbs.elements
    lines: Rows = [[None, "Total", "sum", run.point_estimate]]
    lines += [[code, e.name, e.basis, run.plan.point_costs[code]] for code, e in wbs.items()]
    costs = [run.total, *(run.outcomes.costs[code] for code in wbs)]
    budgets = run.allocate(costs, confidence).tolist()
    rows = [[*line, budget - line[-1]] for line, budget in zip(lines, budgets, strict=True)]
    header = ["Code", "Name", "Basis", "Point", "Reserve with risks"]
    return _with_statistics([header, *rows], costs, confidence)


def reserve(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the reserve of each leaf and each risk, then their total."""
    lines: list[tuple[str | None, str, float, Floats]] = [
        (code, element.name, run.plan.point.own[code].item(), run.outcomes.own[code])
        for code, element in run.plan.wbs.elements.items()
        if not element.children
    ]
    lines += [
        ("Risk", name, run.plan.point.risk_costs[name].item(), trials)
        for name, trials in run.outcomes.risk_costs.items()
    ]
    lines.append((None, "Total", run.point_estimate, run.total))
    budgets = run.allocate([line[-1] for line in lines], confidence).tolist()
    return [["Code", "Name", "Point", "Reserve", "Budget"]] + [
        [code, name, point, budget - point, budget]
        for (code, name, point, _), budget in zip(lines, budgets, strict=True)
    ]


def s_curve(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate cost and finish at each percentile from 1 to 99."""
    levels = np.arange(1, 100) / 100
    [costs], [errors] = percentiles_and_errors([run.total], levels)
    figures = [levels, costs, errors]
    if run.plan.schedule.tasks:
        figures.append(percentiles(run.finish, levels))
    header = ["Chance", "Cost", "Simulation error", "Finish"][: len(figures)]
    return [header, *np.transpose(figures).tolist()]


def tornado(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the total when each input is low and when it is high."""
    rows = [[*swing, abs(swing.high - swing.low)] for swing in run.swings]
    return [["Input", "Kind", "Total when low", "Total when high", "Swing"], *rows]


def schedule(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the project's finish, then each task's finish and criticality."""
    tasks, planned = run.plan.schedule.tasks, run.plan.point.timeline.finish
    finishes = [run.finish, *(run.outcomes.timeline.finish[code] for code in tasks)]
    rows: Rows = [
        ["Code", "Name", "Criticality", "Point"],
        [None, "Whole project", None, run.point_finish],
    ]
    for code, critical in run.criticality().items():
        rows.append([code, tasks[code].name, critical, planned[code].item()])
    return _with_statistics(rows, finishes, confidence)


def finish_dates(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the project's finish and each task's, as ISO dates."""
    header, *rows = schedule(run, confidence)
    names = ["Point", *map(percentile_label, shown_levels(confidence))]
    return [["Code", "Name", *names]] + [
        [*row[:2], *(format_date(run.calendar.last_day(row[header.index(n)])) for n in names)]
        for row in rows
    ]


def completion(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate each element's actual cost, estimate at completion (EAC) and cost to go."""
    at, plan, wbs = percentile_label(confidence), run.plan, run.plan.wbs.elements
    points = plan.point_costs | {"": run.point_estimate}
    budgets = run.allocate([*(run.outcomes.costs[code] for code in wbs), run.total], confidence)
    figures = ["Point EAC", "Point cost to go", f"{at} EAC", f"{at} cost to go"]
    rows: Rows = [["Code", "Name", "Actual to date", *figures]]
    for code, budget in zip([*wbs, ""], budgets.tolist(), strict=True):
        spent, point, name = plan.spent[code], points[code], wbs[code].name if code else "Total"
        rows.append([code or None, name, spent, point, point - spent, budget, budget - spent])
    return rows


def frontier(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the deadlines and budgets that are met together at this confidence."""
    return [["Finish", "Cost"], *np.transpose(run.frontier(confidence)).tolist()]


def correlation(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate each pair's rank correlation: as requested, between draws and between results."""
    from scipy.stats import rankdata

    rows: Rows = [["First", "Second", "Asked for", "Achieved", "Between results"]]
    drawn = run.plan.correlated[:MAX_CORRELATED]
    codes = [*drawn, *run.plan.pairs]
    if len(codes) < 2:
        return rows
    with np.errstate(invalid="ignore", divide="ignore"):  # a factor on a zero cost is constant
        results = np.corrcoef([rankdata(run.outcomes.own[code]) for code in codes]).tolist()
    requested, achieved = run.requested.tolist(), run.achieved(codes).tolist()
    for i, j in combinations(range(len(codes)), 2):
        wanted = requested[i][j] if j < len(drawn) else "from history"
        if j < len(drawn) or run.plan.partners[codes[j]] == codes[i]:
            result = None if np.isnan(results[i][j]) else results[i][j]
            rows.append([codes[i], codes[j], wanted, achieved[i][j], result])
    return rows


def trial_columns(run: SimulatedTrials) -> list[TrialColumn]:
    """Return the project's totals, then each element's cost, risk's cost and task's finish."""
    outcomes, tasks, wbs = run.outcomes, run.plan.schedule.tasks, run.plan.wbs.elements
    totals = [run.then_year_total] if run.has_index else []
    then_year = [TrialColumn("Then-year total", total, "cost", is_total=True) for total in totals]
    return [
        TrialColumn("Total", run.total, "cost", is_total=True),
        *([TrialColumn("Finish", run.finish, "time", is_total=True)] if tasks else []),
        *then_year,
        *(TrialColumn(wbs[code].label, outcomes.costs[code], "cost") for code in wbs),
        *(TrialColumn(f"Risk: {name}", cost, "cost") for name, cost in outcomes.risk_costs.items()),
        *(TrialColumn(f"Finish of {t}", outcomes.timeline.finish[t], "time") for t in tasks),
    ]


def trials(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate every trial."""
    names, columns, *_ = zip(*trial_columns(run), strict=True)
    numbers = np.arange(1.0, len(run.total) + 1)
    return [["Trial", *names], *np.transpose([numbers, *columns]).tolist()]


def notes(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the models' notes and the cautions."""
    return [["Note"], *([note] for note in run.notes)]
