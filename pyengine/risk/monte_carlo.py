"""Runs a Monte Carlo simulation: reads the plan, draws the trials and evaluates them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pyengine.core import SEED, TAIL, Floats, Integers, Option
from pyengine.errors import InputError
from pyengine.risk import sampling
from pyengine.risk.dependence import CorrelatedScores, with_model_dependence
from pyengine.risk.fiscal_calendar import read_date, read_end_date, read_month, read_year
from pyengine.risk.inputs import correlation as correlations
from pyengine.risk.inputs.codes import code_key
from pyengine.risk.inputs.indices import read_indices
from pyengine.risk.inputs.plan_inputs import (
    Models,
    PlanInputs,
    PlanSettings,
    read_funding,
    read_tables,
)
from pyengine.risk.inputs.subtotals import refuse_subtotals
from pyengine.risk.pairing import paired_scores
from pyengine.risk.phasing import with_deflated_actuals
from pyengine.risk.plan import RiskPlan, read_plan
from pyengine.risk.results.cautions import cautions
from pyengine.risk.results.simulation import Simulation
from pyengine.table import MAX_INPUT_ROWS, Source

TRIALS = Option("trials", 10_000, "How many times the project is simulated.", (100, 200_000))


@dataclass(frozen=True)
class SimulationLimits:
    """The largest simulation that is allowed, and the advice to give when one exceeds it."""

    rows: int  # elements, tasks, risks and drivers together
    draws: int  # rows times trials
    fix: str


LIMITS = SimulationLimits(MAX_INPUT_ROWS, 20_000_000, "Use fewer trials, or merge small elements.")


def simulate(
    wbs: Source,
    risks: Source | None = None,
    schedule: Source | None = None,
    drivers: Source | None = None,
    models: Models | None = None,
    *,
    correlation: object = correlations.DEFAULT_CORRELATION,
    matrix: Source | None = None,
    trials: object = TRIALS.default,
    seed: object = SEED.default,
    model_correlation: object = 0,
    lots: Source | None = None,
    index: Source | None = None,
    base_year: object = None,
    funding: Source | None = None,
    start_date: object = None,
    status_date: object = None,
    first_month: object = 1,
    time_unit: str = "months",
    limits: SimulationLimits = LIMITS,
) -> Simulation:
    """Simulate a project's cost and, given a schedule, its finish. Return a Simulation.

    Each table is a list of rows (header first), a DataFrame or a path. The manual's page on risk
    lists their columns. Bad input raises InputError, which names the cell.

    - wbs: the elements, each with an amount, a range or a model.
    - risks: the risk register.
    - schedule: the tasks, with their predecessors and durations.
    - drivers: the value or range of each driver of the models.
    - models: fitted models and production curves, by the names in the Model columns.
    - correlation: the rank correlation of each pair of elements and tasks that `matrix` omits.
    - matrix: rank correlations, with codes across the top and down the side.
    - trials: how many, from 100 to 200,000.
    - seed: the same seed gives the same numbers.
    - model_correlation: a common correlation to add to what a model implies among its own lines.
    - lots: the lots of each production buy, with their fiscal years.
    - index: price indices by year, for then-year money.
    - base_year: the year of the money that the tables are in.
    - funding: each fiscal year's budget.
    - start_date: the day or fiscal year in which the schedule starts.
    - status_date: the last day or fiscal year that the actuals cover.
    - first_month: the month in which a fiscal year starts. It is named for the year it ends in.
    - time_unit: days, weeks, months, quarters or years, for turning durations into dates.
    - limits: the largest simulation to accept.
    """
    settings = PlanSettings(
        correlations.read_correlation(correlation),
        correlations.read_model_correlation(model_correlation),
        int(TRIALS.read(trials)),
        int(SEED.read(seed)),
        None if base_year is None else read_year(base_year),
        read_month(first_month),
        time_unit,
        None if start_date is None else read_date(start_date),
        None if status_date is None else read_end_date(status_date),
    )
    inputs = PlanInputs(
        read_tables([wbs, risks, schedule, drivers, lots], settings),
        models or {},
        correlations.read_correlation_matrix(matrix, settings.correlation),
        read_indices(index),
        read_funding(funding),
        settings,
    )
    run = run_trials(inputs, limits)
    if run.is_phased:
        _ = run.phasing  # so that a missing year or price is refused now
    return run


def run_trials(inputs: PlanInputs, limits: SimulationLimits = LIMITS) -> Simulation:
    """Check the inputs against each other and simulate them. Phasing is left until it is needed."""
    plan, settings = read_plan(inputs), inputs.settings
    count, seed = settings.trials, settings.seed
    if plan.size > limits.rows or plan.size * count > limits.draws:
        raise InputError(
            f"There are {plan.size:,} rows and {count:,} trials. The most is {limits.rows:,} rows, "
            f"and {limits.draws:,} rows times trials. {limits.fix}"
        )
    plan = with_deflated_actuals(plan)
    refuse_subtotals(plan.wbs, plan.point_costs)
    lines = plan.correlated, plan.certain, plan.codes
    requested = correlations.requested_correlations(*lines, settings.correlation, inputs.matrix)
    scores = sampling.correlated_scores([*map(code_key, plan.correlated)], requested, count, seed)
    drawn = with_model_dependence(plan, CorrelatedScores(scores, requested))
    ranks = _ranks(plan, drawn.scores, count, seed)
    outcomes = plan.evaluate(_draws(plan, ranks, count), is_sample=True)
    notes = [*outcomes.notes, *drawn.notes, *cautions(plan, count)]
    return Simulation(plan, outcomes, drawn.requested, ranks, seed, tuple(notes))


def _ranks(plan: RiskPlan, scores: Floats, trials: int, seed: int) -> dict[str, Integers]:
    ranks = dict(zip(plan.correlated, map(sampling.ranks, scores), strict=True))
    for task, pairs in plan.pairs.items():
        ranks[task] = sampling.ranks(paired_scores(ranks[plan.partners[task]], pairs))
    # Drivers and risks are independent of everything else.
    for name in [row.stream for row in plan.drivers] + [risk.stream for risk in plan.risks]:
        ranks[name] = sampling.stream(seed, name).permutation(trials)
    return ranks


def _draws(plan: RiskPlan, ranks: Mapping[str, Integers], trials: int) -> dict[str, Floats]:
    levels = sampling.levels(trials)
    # Drivers are truncated as models are, so that more trials cannot reach an impossible value.
    clipped = {driver.stream: np.clip(levels, TAIL, 1 - TAIL) for driver in plan.drivers}
    return {
        name: amount.quantiles(clipped.get(name, levels))[ranks.get(name, slice(None))]
        for name, amount in plan.amounts.items()
    }
