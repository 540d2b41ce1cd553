"""Everything that a simulation is given, read into rows but not yet checked against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from pyengine.prediction import Predictor
from pyengine.production import ProductionCurve
from pyengine.risk.fiscal_calendar import Calendar
from pyengine.risk.inputs import buys, drivers, register, schedule, wbs
from pyengine.risk.inputs.actuals import ACTUAL
from pyengine.risk.inputs.amounts import AmountColumns, refuse_two_currencies
from pyengine.risk.inputs.correlation import CorrelationMatrix
from pyengine.risk.inputs.headings import refuse_two_units
from pyengine.risk.inputs.indices import PriceIndex, read_years
from pyengine.table import REMARKS, InputRow, Source

Models = Mapping[str, Predictor | ProductionCurve]
LAYOUTS = (wbs.LAYOUT, register.LAYOUT, schedule.LAYOUT, drivers.LAYOUT, buys.LAYOUT)


@dataclass(frozen=True)
class PlanSettings:
    """The single values that `simulate` takes. Dates are as `read_date` returns them."""

    correlation: float
    model_correlation: float
    trials: int
    seed: int
    base_year: int | None
    first_month: int
    time_unit: str
    start_date: float | None
    status_date: float | None

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.first_month, self.time_unit, self.start_date, self.status_date)


@dataclass(frozen=True)
class PlanInputs:
    """A plan's tables, models and settings."""

    rows: Mapping[str, Sequence[InputRow]]  # by the titles of LAYOUTS
    models: Models
    matrix: CorrelationMatrix | None
    indices: Mapping[str, PriceIndex]
    funding: Mapping[int, float]  # by fiscal year
    settings: PlanSettings


def read_tables(
    sources: Sequence[Source | None], settings: PlanSettings
) -> dict[str, list[InputRow]]:
    """Return the rows of each source, given in the order of LAYOUTS. Mixed units are refused."""
    rows = {each.title: each.read(source) for each, source in zip(LAYOUTS, sources, strict=True)}
    costs = [*product(rows["WBS"], [wbs.COST]), *product(rows["Risks"], [register.COST])]
    times = [
        *product(rows["Schedule"], [schedule.DURATION]),
        *product(rows["Risks"], [register.DELAY]),
    ]
    money = _filled(costs) + [(entry, ACTUAL) for entry in rows["WBS"] if entry.text(ACTUAL)]
    refuse_two_currencies(money)
    refuse_two_units(money)
    refuse_two_units(_filled(times), settings.time_unit if settings.start_date else "")
    return rows


def _filled(amounts: list[tuple[InputRow, AmountColumns]]) -> list[tuple[InputRow, str]]:
    return [(entry, heading) for entry, columns in amounts for heading in columns.filled(entry)]


def read_funding(source: Source | None) -> dict[int, float]:
    """Return each fiscal year's budget, from a table with two columns: the year and its budget."""
    budgets = {}
    for year, entry in read_years(source, "Funding").items():
        columns = [name for name in entry.columns if not name.startswith(REMARKS)]
        columns.remove("year")
        for extra in filter(entry.text, columns[1:]):
            raise entry.error(extra, "is in a third column. Give only Year and Budget.")
        budgets[year] = entry.number(columns[0] if columns else "Budget")
    return budgets
