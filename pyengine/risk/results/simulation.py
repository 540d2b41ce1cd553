"""The result of `simulate`."""

from collections.abc import Callable
from functools import partial

from pyengine.core import DEFAULT_CONFIDENCE, read_level
from pyengine.errors import InputError
from pyengine.risk.results import by_year, tables
from pyengine.risk.results.summary import summary
from pyengine.risk.results.trials import SimulatedTrials
from pyengine.table import Cell, match_key, pluralise

RESULT_TABLES: dict[str, Callable[[SimulatedTrials, float], tables.Rows]] = {
    "summary": summary,
    "elements": tables.elements,
    "reserve": tables.reserve,
    "s-curve": tables.s_curve,
    "tornado": tables.tornado,
    "schedule": tables.schedule,
    "frontier": tables.frontier,
    "correlation": tables.correlation,
    "trials": tables.trials,
    "notes": tables.notes,
    "phasing": by_year.phasing,
    "then-year phasing": partial(by_year.phasing, then_year=True),
    "point phasing": partial(by_year.phasing, at_point=True),
    "then-year point phasing": partial(by_year.phasing, then_year=True, at_point=True),
    "annual": by_year.annual,
    "funding": by_year.funding,
    "completion": tables.completion,
    "finish dates": tables.finish_dates,
}


class Simulation(SimulatedTrials):
    """The result of `simulate`: its trials, percentiles, chances and result tables.

    `total` is the total cost in each trial. `notes` lists what to check before relying on it.
    """

    def table(
        self, name: str = "summary", confidence: object = DEFAULT_CONFIDENCE
    ) -> list[list[Cell]]:
        """Return a result table as a list of rows, header first.

        `name` is a key of RESULT_TABLES, such as "reserve" or "then-year phasing". Budgets and
        reserves are set at `confidence`: 70, 0.7 or "70%".
        """
        builders = {_key(known): build for known, build in RESULT_TABLES.items()}
        if not (build := builders.get(_key(name))):
            choices = ", ".join(RESULT_TABLES)
            raise InputError(f"There is no result '{name}'. Choose one of: {choices}.")
        return build(self, read_level(confidence))

    def __repr__(self) -> str:
        costs = self.point_estimate, self.percentile(50), self.percentile(80)
        point, p50, p80 = (f"{cost:,.0f}" if abs(cost) >= 1000 else f"{cost:.4g}" for cost in costs)
        return (
            f"<Simulation of {pluralise(len(self.plan.wbs.elements), 'element')}, "
            f"{len(self.total):,} trials: point estimate {point}, "
            f"P50 {p50}, P80 {p80}, "
            f"{pluralise(len(self.notes), 'note')}>"
        )


def _key(name: str) -> str:
    return match_key(name).replace("-", "")
