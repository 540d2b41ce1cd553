"""Leads from one simulation's figures to another's, one cause at a time.

Each step simulates the earlier plan with the changes so far. Random numbers are keyed by a line's
code, so a line that has not changed adds nothing to a step.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Floats, read_level
from pyengine.errors import InputError
from pyengine.risk.changes import CAUSES, HISTORY, SETTINGS, changes, inputs_from, parts_of
from pyengine.risk.monte_carlo import run_trials
from pyengine.risk.results.percentiles import percentile_label, percentiles
from pyengine.risk.results.simulation import Simulation
from pyengine.risk.results.tables import Rows

_MOST_NAMED = 12  # changes in one step


@dataclass(frozen=True)
class _Stage:
    """The figures after a step, with its causes and what changed."""

    causes: list[str]
    what: list[str]
    figures: Floats


def reconcile(
    earlier: Simulation,
    later: Simulation,
    confidence: object = DEFAULT_CONFIDENCE,
    earlier_confidence: object = None,
    issued: Sequence[float] = (),
) -> Rows:
    """Return a table, header first, that leads from an earlier simulation to a later one.

    Its rows are Earlier, a step for each cause that has changed, and Now. Its figures are the point
    estimate, the cost at `confidence` and, if both have an index, that cost in then-year money. The
    steps add up exactly. `earlier_confidence` is for an earlier budget set at another percentile.
    `issued` holds the earlier figures as they were reported, if `earlier` uses today's models.
    """
    level, then_year = read_level(confidence), earlier.has_index and later.has_index
    first = level if earlier_confidence is None else read_level(earlier_confidence)
    stages = [_Stage([], [], _figures(earlier, first, then_year))]
    reported = np.array(issued[: 2 + then_year])
    if len(reported) and not np.allclose(reported, stages[0].figures, rtol=1e-9, atol=0):
        what = "The models' history or method, or the version of Costgrove"
        stages = [_Stage([], [], reported), _Stage([HISTORY], [what], stages[0].figures)]
    stages += _stages(earlier, later, first, then_year)
    if first != level:
        what = f"Confidence {percentile_label(first)} to {percentile_label(level)}"
        last = (
            stages.pop() if stages[-1].causes == [SETTINGS] else _Stage([SETTINGS], [], np.empty(0))
        )
        stages.append(_Stage(last.causes, [*last.what, what], _figures(later, level, then_year)))
    names = _figure_names(level)[: 2 + then_year]
    rows: Rows = [["Step", *names, "What changed"], ["Earlier", *stages[0].figures.tolist(), None]]
    for before, stage in pairwise(stages):
        name = " and ".join(stage.causes).capitalize()
        more = [f"and {count:,} more"] if (count := len(stage.what) - _MOST_NAMED) > 0 else []
        what = "; ".join(stage.what[:_MOST_NAMED] + more)
        rows.append([name, *(stage.figures - before.figures).tolist(), what])
    return [*rows, ["Now", *_figures(later, level, then_year).tolist(), None]]


def reconciled_figures(run: Simulation, level: float) -> dict[str, float]:
    """Return, by name, the figures that a later run would be reconciled with."""
    figures = _figures(run, level, run.has_index).tolist()
    return dict(zip(_figure_names(level), figures, strict=False))


def _figure_names(level: float) -> list[str]:
    at = percentile_label(level)
    return ["Point estimate", f"{at} cost", f"{at} cost, then-year"]


def _figures(run: Simulation, level: float, then_year: bool) -> Floats:
    totals = [run.total, run.then_year_total] if then_year else [run.total]
    return np.array([run.point_estimate, *(percentiles(total, level) for total in totals)])


def _stages(
    earlier: Simulation, later: Simulation, level: float, then_year: bool
) -> Iterator[_Stage]:
    """Apply the causes in order. One that needs a later cause waits for it, or else joins it."""
    new = parts_of(later.plan)
    state = {key: model for key, model in new.items() if key[0] == "Model"} | parts_of(earlier.plan)
    found = changes(earlier.plan, later.plan)
    pending = {cause: [each for each in found if each.cause == cause] for cause in CAUSES}
    pending = {cause: each for cause, each in pending.items() if each}
    while pending:
        groups = (g for size in (1, 2) if size < len(pending) for g in combinations(pending, size))
        for causes in groups:
            keys = (key for cause in causes for change in pending[cause] for key in change.keys)
            tried = state | {key: new.get(key) for key in keys}
            with suppress(InputError):
                figures, state = _figures(run_trials(inputs_from(tried)), level, then_year), tried
                break
        else:
            causes, figures = tuple(pending), _figures(later, level, then_year)
        what = [change.what for cause in causes for change in pending.pop(cause)]
        yield _Stage(list(causes), what, figures)
