"""Runs a Monte Carlo simulation: reads the plan, draws the trials and evaluates them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pyengine.core import SEED, TAIL, Floats, Integers, Option
from pyengine.errors import InputError
from pyengine.prediction import Predictor
from pyengine.risk import sampling
from pyengine.risk.inputs import correlation as correlations
from pyengine.risk.inputs.codes import code_key
from pyengine.risk.inputs.subtotals import refuse_subtotals
from pyengine.risk.pairing import paired_scores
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
    models: Mapping[str, Predictor] | None = None,
    *,
    correlation: object = correlations.DEFAULT_CORRELATION,
    matrix: Source | None = None,
    trials: object = TRIALS.default,
    seed: object = SEED.default,
    limits: SimulationLimits = LIMITS,
) -> Simulation:
    """Simulate a project's cost and, given a schedule, its finish. Return a Simulation.

    Each table is a list of rows (header first), a DataFrame or a path. The manual's page on risk
    lists their columns. Bad input raises InputError, which names the cell.

    - wbs: the elements, each with an amount, a range or a model.
    - risks: the risk register.
    - schedule: the tasks, with their predecessors and durations.
    - drivers: the value or range of each driver of the models.
    - models: fitted models, by the names in the Model columns.
    - correlation: the rank correlation of each pair of elements and tasks that `matrix` omits.
    - matrix: rank correlations, with codes across the top and down the side.
    - trials: how many, from 100 to 200,000.
    - seed: the same seed gives the same numbers.
    - limits: the largest simulation to accept.
    """
    default = correlations.read_correlation(correlation)
    count, start = int(TRIALS.read(trials)), int(SEED.read(seed))
    plan = read_plan(wbs, risks, schedule, drivers, models or {})
    if plan.size > limits.rows or plan.size * count > limits.draws:
        raise InputError(
            f"There are {plan.size:,} rows and {count:,} trials. The most is {limits.rows:,} rows, "
            f"and {limits.draws:,} rows times trials. {limits.fix}"
        )
    refuse_subtotals(plan.wbs, plan.point_costs)
    pairs = correlations.read_correlation_matrix(matrix, default)
    lines = plan.correlated, plan.certain, plan.codes
    requested = correlations.requested_correlations(*lines, default, pairs)
    ranks = _ranks(plan, requested, count, start)
    outcomes = plan.evaluate(_draws(plan, ranks, count))
    notes = [*outcomes.notes, *cautions(plan, count)]
    return Simulation(plan, outcomes, requested, ranks, start, tuple(notes))


def _ranks(plan: RiskPlan, requested: Floats, trials: int, seed: int) -> dict[str, Integers]:
    streams = list(map(code_key, plan.correlated))
    drawn = sampling.correlated_ranks(streams, requested, trials, seed)
    ranks = dict(zip(plan.correlated, drawn, strict=True))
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
