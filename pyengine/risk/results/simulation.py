"""The result of `simulate`."""

from pyengine.core import DEFAULT_CONFIDENCE, read_level
from pyengine.errors import InputError
from pyengine.risk.results.tables import RESULT_TABLES
from pyengine.risk.results.trials import SimulatedTrials
from pyengine.table import Cell, match_key, pluralise


class Simulation(SimulatedTrials):
    """The result of `simulate`: its trials, percentiles, chances and result tables.

    `total` is the total cost in each trial. `notes` lists what to check before relying on it.
    """

    def table(
        self, name: str = "summary", confidence: object = DEFAULT_CONFIDENCE
    ) -> list[list[Cell]]:
        """Return a result table as a list of rows, header first.

        `name` is summary, elements, reserve, s-curve, tornado, schedule, frontier, correlation,
        trials or notes. Budgets and reserves are set at `confidence`: 70, 0.7 or "70%".
        """
        if not (build := RESULT_TABLES.get(match_key(name))):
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
