"""A simulation's results by fiscal year, as tables with the header first."""

import numpy as np

from pyengine.core import Floats
from pyengine.errors import InputError
from pyengine.risk.phasing import TOTAL
from pyengine.risk.results.percentiles import allocation_weights, percentile_label, percentiles
from pyengine.risk.results.tables import Rows
from pyengine.risk.results.trials import SimulatedTrials

BAND = (0.1, 0.5, 0.9)


def _allocated(run: SimulatedTrials, confidence: float, then_year: bool) -> dict[str, Floats]:
    """Return each line's spending, given that the total in this money is at its percentile."""
    totals = run.then_year_total if then_year else run.total
    return run.phasing.weighted_mean(*allocation_weights(totals, confidence))


def phasing(
    run: SimulatedTrials, confidence: float, then_year: bool = False, at_point: bool = False
) -> Rows:
    """Tabulate each element with its risks, the project's own risks, and the total, by year."""
    money, plan = run.money(then_year), run.plan
    spending = run.phasing.point if at_point else _allocated(run, confidence, then_year)
    lines: dict[str, list[str | None]] = {c: [c, e.name] for c, e in plan.wbs.elements.items()}
    lines |= {r.stream: ["Risk", r.name] for r in plan.risks if r.cost and not r.element}
    lines[TOTAL] = [None, "Total"]
    amounts = np.array([spending[key][money] for key in lines])
    used = np.flatnonzero(amounts.any(axis=0))
    shown = slice(used[0], used[-1] + 1) if len(used) else slice(None)
    return [["Code", "Name", *run.years[shown], "Total"]] + [
        [*names, *row[shown].tolist(), float(row.sum())]
        for names, row in zip(lines.values(), amounts, strict=True)
    ]


def annual(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate each year's spending, and percentiles of the spending by its end.

    It is in then-year money if there is an index.
    """
    money = run.money(run.has_index)
    point, budget = run.phasing.point[TOTAL], _allocated(run, confidence, run.has_index)[TOTAL]
    levels = sorted({*BAND, confidence})
    cumulative = [percentiles(year, levels) for year in run.phasing.total[money].cumsum(axis=0)]
    figures = np.column_stack([point[money], budget[money], point[money].cumsum(), cumulative])
    names = [f"Cumulative {name}" for name in ("point", *map(percentile_label, levels))]
    return [["Year", "Point", f"{percentile_label(confidence)} budget", *names]] + [
        [year, *row] for year, row in zip(run.years, figures.tolist(), strict=True)
    ]


def funding(run: SimulatedTrials, confidence: float) -> Rows:
    """Tabulate the chance that the funding so far covers the spending so far, in each year.

    It is in then-year money if there is an index. Money spent before the first year that has a
    budget is taken as funded already.
    """
    if not (budgets := run.plan.inputs.funding):
        raise InputError("There is no funding. Give a table of Year and Budget.")
    money, at = run.money(run.has_index), percentile_label(confidence)
    funded_already = run.phasing.spent[TOTAL][money] * (np.array(run.years) < min(budgets))
    spending = dict(zip(run.years, run.phasing.total[money] - funded_already[:, None], strict=True))
    header = ["Year", "Budget", "Cumulative budget", f"Cumulative {at}", "Shortfall", "Chance"]
    rows: Rows = [header]
    funds, spent = 0.0, np.zeros(len(run.total))
    for year in range(min(*budgets, run.years[0]), max(*budgets, run.years[-1]) + 1):
        funds, spent = funds + budgets.get(year, 0), spent + spending.get(year, 0)
        need, leeway = float(percentiles(spent, confidence)), 1e-9 * abs(run.point_estimate)
        shortfall, chance = max(need - funds, 0), float(np.mean(spent <= funds + leeway))
        rows.append([year, budgets.get(year, 0), funds, need, shortfall, chance])
    return rows
