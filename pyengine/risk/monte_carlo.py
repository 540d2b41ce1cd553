"""Runs a simulation: reads the plan, draws its trials and works each one out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pyengine.core import SEED, TAIL, Floats, Integers, Option
from pyengine.errors import InputError
from pyengine.prediction import Predictor
from pyengine.risk import sampling
from pyengine.risk.inputs.codes import code_key
from pyengine.risk.inputs.correlation import (
    DEFAULT_CORRELATION,
    asked_for,
    read_correlation,
    read_correlation_matrix,
)
from pyengine.risk.inputs.subtotals import refuse_subtotals
from pyengine.risk.pairing import follow
from pyengine.risk.plan import RiskPlan, read_plan
from pyengine.risk.results.cautions import cautions
from pyengine.risk.results.simulation import Simulation
from pyengine.table import MAX_INPUT_ROWS, Source

TRIALS = Option("trials", 10_000, "How many times the project is simulated.", (100, 200_000))


@dataclass(frozen=True)
class SimulationLimits:
    rows: int  # elements, tasks, risks and drivers together
    draws: int  # rows times trials
    mend: str


LIMITS = SimulationLimits(MAX_INPUT_ROWS, 20_000_000, "Use fewer trials, or merge small elements.")


def simulate(
    wbs: Source,
    risks: Source | None = None,
    schedule: Source | None = None,
    drivers: Source | None = None,
    models: Mapping[str, Predictor] | None = None,
    *,
    correlation: object = DEFAULT_CORRELATION,
    matrix: Source | None = None,
    trials: object = TRIALS.default,
    seed: object = SEED.default,
    limits: SimulationLimits = LIMITS,
) -> Simulation:
    """Simulates the cost, and with a schedule the finish, of the project that the tables describe.

    `correlation` is the rank correlation of every pair of elements and tasks that `matrix` omits.
    """
    usual = read_correlation(correlation)
    count, start = int(TRIALS.read(trials)), int(SEED.read(seed))
    plan = read_plan(wbs, risks, schedule, drivers, models or {})
    if plan.size > limits.rows or plan.size * count > limits.draws:
        raise InputError(
            f"There are {plan.size:,} rows and {count:,} trials. The most is {limits.rows:,} rows, "
            f"and {limits.draws:,} rows times trials. {limits.mend}"
        )
    refuse_subtotals(plan.wbs, plan.point_costs)
    asked = asked_for(
        plan.correlated, plan.certain, plan.codes, usual, read_correlation_matrix(matrix, usual)
    )
    ranks = _ranks(plan, asked, count, start)
    outcomes = plan.evaluate(_draws(plan, ranks, count))
    notes = [*outcomes.notes, *cautions(plan, count)]
    return Simulation(plan, outcomes, asked, ranks, start, tuple(notes))


def _ranks(plan: RiskPlan, asked: Floats, trials: int, seed: int) -> dict[str, Integers]:
    streams = list(map(code_key, plan.correlated))
    drawn = sampling.correlated_ranks(streams, asked, trials, seed)
    ranks = dict(zip(plan.correlated, drawn, strict=True))
    for task, pairs in plan.pairs.items():
        ranks[task] = sampling.ranks(follow(ranks[plan.partners[task]], pairs))
    # Drivers and risks stand outside the correlation.
    for name in [row.stream for row in plan.drivers] + [risk.stream for risk in plan.risks]:
        ranks[name] = sampling.stream(seed, name).permutation(trials)
    return ranks


def _draws(plan: RiskPlan, ranks: Mapping[str, Integers], trials: int) -> dict[str, Floats]:
    levels = sampling.levels(trials)
    # A driver's tails end where a model's do, so more trials cannot reach an impossible value.
    ended = {driver.stream: np.clip(levels, TAIL, 1 - TAIL) for driver in plan.drivers}
    return {
        name: amount.quantiles(ended.get(name, levels))[ranks.get(name, slice(None))]
        for name, amount in plan.amounts.items()
    }
