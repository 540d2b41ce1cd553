"""Runs a risk workbook, and holds what its report shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pyengine import InputError, risk
from pyengine.table import DATE_FORMAT, Range, format_date, read_sheets
from workbook_templates.risk import layout
from workbook_templates.risk.models import FittedModel, fit_models
from workbook_templates.risk.reading import read_sheet
from workbook_templates.risk.settings import (
    EXPORT,
    REPORTED_START,
    RESULTS_NAME,
    START,
    TABLE_PREFIX,
)
from workbook_templates.writing import styles
from workbook_templates.writing.start_sheet import plain_number, prefix_errors

REPORT_INPUTS = "Inputs"  # the sheet
MAX_EXPORTED = 3_000_000  # cells; writing a sheet holds them all in memory
_FORMATS = {
    "chance": "0.0%",
    "correlation": "0.000",
    "count": "#,##0",
    "seed": "0",
    "date": DATE_FORMAT,
}


@dataclass(frozen=True)
class RiskRun:
    """A risk workbook's simulation, with the settings, models and inputs behind it."""

    simulation: risk.Simulation
    settings: Mapping[str, Any]  # by label
    models: Mapping[str, FittedModel]
    inputs: Mapping[str, Range]  # by sheet
    name: str  # of the file
    earlier: "RiskRun | None" = None
    issued: Sequence[float] = ()  # the figures in the report that it was read from

    @property
    def confidence(self) -> float:
        """The percentile at which the budget is set."""
        return self.settings["Confidence"]

    def table(self, name: str) -> risk.Rows:
        """Return a result table at the workbook's confidence."""
        return self.simulation.table(name, self.confidence)

    @cached_property
    def summary(self) -> list[risk.SummaryLine]:
        """The headline results, with the chances of the analyst's own budget and deadline."""
        budget, deadline = self.settings["Budget"], self.settings["Deadline"]
        lines = risk.summary_lines(self.simulation, self.confidence, budget, deadline)
        return sorted(lines, key=lambda line: line.unit in ("correlation", "count", "seed"))

    @cached_property
    def changes(self) -> risk.Rows:
        """The reconciliation with the earlier workbook, or no rows if there is none."""
        if not (earlier := self.earlier):
            return []
        return risk.reconcile(
            earlier.simulation, self.simulation, self.confidence, earlier.confidence, earlier.issued
        )

    @property
    def deadline(self) -> float | None:
        """The analyst's deadline, as the time from the start."""
        deadline = self.settings["Deadline"]
        return None if deadline is None else self.simulation.deadline_time(deadline)

    @cached_property
    def cost_format(self) -> str:
        """A number format that suits the size of the costs."""
        costs = [self.simulation.outcomes.total, *self.simulation.outcomes.costs.values()]
        return styles.amount_format("", [trials.mean() for trials in costs])

    @cached_property
    def time_format(self) -> str:
        """A number format that suits the length of the schedule."""
        return styles.amount_format("", [self.simulation.finish.mean()])

    def in_units(self, what: str, setting: str = "Cost unit") -> str:
        """Return a label followed by the cost unit, or by the unit that `setting` names."""
        return f"{what} ({unit})" if (unit := self.settings[setting]) else what

    def in_money(self, what: str, then_year: bool) -> str:
        """Return a label followed by the money that it is in."""
        unit, year = self.settings["Cost unit"], self.settings["Base year"]
        if self.simulation.has_index:
            # The unit may name the base year already, as in "2025 $M".
            money = "then-year" if then_year else str(year)
            return f"{what} ({money} {(unit or '').replace(str(year), '').strip() or 'money'})"
        return self.in_units(what)

    def as_text(self, value: float, unit: risk.Unit = "cost") -> str:
        """Return a result as the report shows it."""
        if unit == "date":
            return format_date(value)
        return styles.as_text(value, self.number_format(unit))

    def number_format(self, unit: risk.Unit) -> str:
        """Return the number format for a result in this unit."""
        if unit == "time":
            return self.time_format
        return self.cost_format if unit == "cost" else _FORMATS[unit]


def is_risk_workbook(path: Path) -> bool:
    """Return whether the file is a risk workbook."""
    return START.is_in(path)


def run_risk(path: Path, previous: Path | None = None) -> RiskRun:
    """Read a risk workbook, fit its models and simulate it.

    `previous` is an earlier version of the workbook, or its report. The run is reconciled with it.
    """
    run = _run(path)
    if previous is None:
        return run
    with prefix_errors(previous.name):
        is_report = previous.is_file() and not is_risk_workbook(previous)
        return replace(run, earlier=_rerun(previous, run.models) if is_report else _run(previous))


def _rerun(report: Path, models: Mapping[str, FittedModel]) -> RiskRun:
    """Simulate the inputs that a report lists. It holds no history, so it takes today's models."""
    if not REPORTED_START.is_in(report):
        raise InputError(
            "This is not a risk workbook, or a report that lists its settings. Give the earlier "
            "workbook itself."
        )
    book = read_sheets(report, only=REPORT_INPUTS)
    settings, addresses = REPORTED_START.read(book, REPORTED_START.read_format(book, report.name))
    names = {spec.sheet: TABLE_PREFIX + spec.sheet for spec in layout.SHEETS}
    inputs = {sheet: book.range(name) for sheet, name in names.items() if name in book.names}
    with prefix_errors("its inputs do not run with today's models, so give the earlier workbook"):
        simulation = _simulate(inputs, models, settings, addresses)
    START.area(book, RESULTS_NAME)
    issued = [plain_number(figure) for figure, *_ in book.range(RESULTS_NAME).rows]
    return RiskRun(simulation, settings, models, inputs, report.name, issued=issued)


def _simulate(
    inputs: Mapping[str, Range],
    models: Mapping[str, FittedModel],
    settings: Mapping[str, Any],
    addresses: Mapping[str, str],
) -> risk.Simulation:
    try:
        return risk.simulate(
            inputs[layout.WBS.sheet],
            inputs.get(layout.RISKS.sheet),
            inputs.get(layout.SCHEDULE.sheet),
            inputs.get(layout.DRIVERS.sheet),
            models,
            correlation=settings["Correlation"],
            matrix=inputs.get(layout.CORRELATION.sheet),
            trials=settings["Trials"],
            seed=settings["Seed"],
            model_correlation=settings["Model correlation"],
            lots=inputs.get(layout.LOTS.sheet),
            index=inputs.get(layout.INDICES.sheet),
            base_year=settings["Base year"],
            funding=inputs.get(layout.FUNDING.sheet),
            start_date=settings["Start date"],
            status_date=settings["Status date"],
            first_month=settings["First month"],
            time_unit=settings["Time unit"],
        )
    except risk.SettingError as error:
        place = addresses.get(error.label, f"a fresh workbook from {START.command}")
        raise InputError(f"{error} Enter it in {place} ({error.label}).") from error


def _run(path: Path) -> RiskRun:
    book = read_sheets(path)
    version = START.read_format(book, path.name)
    settings, addresses = START.read(book, version)
    inputs = {spec.sheet: read_sheet(book, spec) for spec in layout.SHEETS if spec.since <= version}
    models = fit_models(path, inputs[layout.MODELS.sheet])
    simulation = _simulate(inputs, models, settings, addresses)
    if settings["Deadline"] is not None:
        if not simulation.plan.schedule.tasks:
            raise InputError(
                f"{addresses['Deadline']} gives a deadline, but Schedule has no tasks. Clear it."
            )
        with prefix_errors(addresses["Deadline"]):
            simulation.deadline_time(settings["Deadline"])
    exported = (1 + len(risk.trial_columns(simulation))) * settings["Trials"]
    if settings["Export"] != EXPORT.default and exported > MAX_EXPORTED:
        raise InputError(
            f"{addresses['Export']} asks for {exported:,} cells of trials, and a report holds "
            f"{MAX_EXPORTED:,}. Export the totals, or use fewer trials."
        )
    return RiskRun(simulation, settings, models, inputs, path.name)
