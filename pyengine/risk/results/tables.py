"""A simulation's results as tables, header first: the same for cells, Python and the report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from pyengine.core import Floats
from pyengine.errors import InputError
from pyengine.risk.results.percentiles import percentiles, percentiles_and_errors
from pyengine.table import match_key

if TYPE_CHECKING:
    from pyengine.risk.results.simulation import Simulation

Rows = list[list[Any]]
SHOWN_LEVELS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
MOST_CORRELATED = 200  # lines whose pairs are listed


def label(level: float) -> str:
    return f"P{100 * level:g}"


def _spreads(lines: Sequence[Floats], confidence: float) -> Rows:
    """A header, then each line's mean, standard deviation, percentiles and their errors."""
    levels = np.array(sorted({*SHOWN_LEVELS, confidence}))
    names = list(map(label, levels))
    figures = np.hstack([list(map(_moments, lines)), *percentiles_and_errors(lines, levels)])
    return [["Mean", "SD", *names, *(f"{name} error" for name in names)], *figures.tolist()]


def _moments(trials: Floats) -> tuple[float, float]:
    moved = trials - trials[0]  # so that a fixed amount has no spread at all
    mean = moved.mean()
    return trials[0] + mean, np.sqrt(max(moved @ moved / len(moved) - mean**2, 0))


def _side_by_side(left: Rows, right: Rows) -> Rows:
    return [first + rest for first, rest in zip(left, right, strict=True)]


def summary(run: Simulation, confidence: float) -> Rows:
    at, point = label(confidence), run.point_estimate
    budget, error = np.ravel(percentiles_and_errors([run.total], np.array([confidence]))).tolist()
    rows: Rows = [
        ["Result", "Value"],
        ["Point estimate", point],
        ["Chance of meeting the point estimate", run.chance(point)],
        ["Mean cost", float(run.total.mean())],
        [f"{at} cost", budget],
        [f"Simulation error of the {at} cost", error],
        [f"Reserve to reach {at}", budget - point],
    ]
    if run.plan.schedule.tasks:
        finish = float(percentiles(run.finish, confidence))
        rows += [
            ["Point finish", run.point_finish],
            ["Chance of meeting the point finish", run.chance(deadline=run.point_finish)],
            [f"{at} finish", finish],
            [f"Chance of meeting both the {at} cost and finish", run.chance(budget, finish)],
        ]
    if (count := len(run.plan.correlated)) > 1:
        asked = run.asked[np.triu_indices(count, 1)]
        rows += [
            ["Rank correlation asked for, on average", float(asked.mean())],
            ["Rank correlation achieved, on average", run.mean_achieved()],
        ]
    return [*rows, ["Trials", len(run.total)], ["Seed", run.seed]]


def elements(run: Simulation, confidence: float) -> Rows:
    """Each element with its risks, under the total."""
    wbs = run.plan.wbs.elements
    lines: Rows = [[None, "Total", "sum", run.point_estimate]]
    lines += [[code, e.name, e.basis, run.plan.point_costs[code]] for code, e in wbs.items()]
    costs = [run.total, *(run.outcomes.costs[code] for code in wbs)]
    budgets = run.allocate(costs, confidence).tolist()
    rows = [[*line, budget - line[-1]] for line, budget in zip(lines, budgets, strict=True)]
    header = ["Code", "Name", "Basis", "Point", "Reserve with risks"]
    return _side_by_side([header, *rows], _spreads(costs, confidence))


def reserve(run: Simulation, confidence: float) -> Rows:
    """Leaves and risks, which add up to the total in the last row."""
    lines: list[tuple[str | None, str, float, Floats]] = [
        (code, element.name, run.point.own[code].item(), run.outcomes.own[code])
        for code, element in run.plan.wbs.elements.items()
        if not element.children
    ]
    lines += [("Risk", name, 0.0, trials) for name, trials in run.outcomes.risk_costs.items()]
    lines.append((None, "Total", run.point_estimate, run.total))
    budgets = run.allocate([line[-1] for line in lines], confidence).tolist()
    return [["Code", "Name", "Point", "Reserve", "Budget"]] + [
        [code, name, point, budget - point, budget]
        for (code, name, point, _), budget in zip(lines, budgets, strict=True)
    ]


def s_curve(run: Simulation, confidence: float) -> Rows:
    levels = np.arange(1, 100) / 100
    [costs], [errors] = percentiles_and_errors([run.total], levels)
    figures = [levels, costs, errors]
    if run.plan.schedule.tasks:
        figures.append(percentiles(run.finish, levels))
    header = ["Chance", "Cost", "Simulation error", "Finish"][: len(figures)]
    return [header, *np.transpose(figures).tolist()]


def tornado(run: Simulation, confidence: float) -> Rows:
    rows = [[*swing, abs(swing.high - swing.low)] for swing in run.swings]
    return [["Input", "Kind", "Total when low", "Total when high", "Swing"], *rows]


def schedule(run: Simulation, confidence: float) -> Rows:
    """When each task finishes, under the whole project."""
    tasks, planned = run.plan.schedule.tasks, run.point.timeline.finish
    finishes = [run.finish, *(run.outcomes.timeline.finish[code] for code in tasks)]
    rows: Rows = [
        ["Code", "Name", "Criticality", "Point"],
        [None, "Whole project", None, run.point_finish],
    ]
    for code, critical in run.criticality().items():
        rows.append([code, tasks[code].name, critical, planned[code].item()])
    return _side_by_side(rows, _spreads(finishes, confidence))


def frontier(run: Simulation, confidence: float) -> Rows:
    return [["Finish", "Cost"], *np.transpose(run.frontier(confidence)).tolist()]


def correlation(run: Simulation, confidence: float) -> Rows:
    """Between the draws, and between the results once drivers, factors and time have acted."""
    from scipy.stats import rankdata

    rows: Rows = [["First", "Second", "Asked for", "Achieved", "Between results"]]
    drawn = run.plan.correlated[:MOST_CORRELATED]
    codes = [*drawn, *run.plan.pairs]
    if len(codes) < 2:
        return rows
    with np.errstate(invalid="ignore", divide="ignore"):  # a factor on nothing never varies
        results = np.corrcoef([rankdata(run.outcomes.own[code]) for code in codes]).tolist()
    asked, achieved = run.asked.tolist(), run.achieved(codes).tolist()
    for i, j in combinations(range(len(codes)), 2):
        wanted = asked[i][j] if j < len(drawn) else "from history"
        if j < len(drawn) or run.plan.partners[codes[j]] == codes[i]:
            result = None if np.isnan(results[i][j]) else results[i][j]
            rows.append([codes[i], codes[j], wanted, achieved[i][j], result])
    return rows


def trial_columns(run: Simulation) -> list[tuple[str, Floats]]:
    """The whole project first, then each element, each risk's cost and each task's finish."""
    outcomes, plan = run.outcomes, run.plan
    return [
        ("Trial", np.arange(1.0, len(run.total) + 1)),
        ("Total", run.total),
        *([("Finish", run.finish)] if plan.schedule.tasks else []),
        *((element.label, outcomes.costs[code]) for code, element in plan.wbs.elements.items()),
        *((f"Risk: {name}", costs) for name, costs in outcomes.risk_costs.items()),
        *((f"Finish of {code}", outcomes.timeline.finish[code]) for code in plan.schedule.tasks),
    ]


def trials(run: Simulation, confidence: float) -> Rows:
    names, columns = zip(*trial_columns(run), strict=True)
    return [list(names), *np.transpose(columns).tolist()]


def notes(run: Simulation, confidence: float) -> Rows:
    return [["Note"], *([note] for note in run.notes)]


RESULT_TABLES = {
    "summary": summary,
    "elements": elements,
    "reserve": reserve,
    "s-curve": s_curve,
    "tornado": tornado,
    "schedule": schedule,
    "frontier": frontier,
    "correlation": correlation,
    "trials": trials,
    "notes": notes,
}


def find_table(name: str) -> Callable[[Simulation, float], Rows]:
    if match_key(name) not in RESULT_TABLES:
        raise InputError(f"There is no result '{name}'. Choose one of: {', '.join(RESULT_TABLES)}.")
    return RESULT_TABLES[match_key(name)]
