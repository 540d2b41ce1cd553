"""Runs a risk workbook, and holds what its report shows."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyengine
from pyengine import InputError, risk
from pyengine.table import Range, read_sheets
from workbook_templates.risk import layout
from workbook_templates.risk.models import fit_models
from workbook_templates.risk.reading import read_settings, read_sheet, refuse_newer_format
from workbook_templates.writing import styles

MAX_EXPORTED = 3_000_000  # cells; writing a sheet holds them all in memory
_FORMATS = {"chance": "0.0%", "correlation": "0.000", "count": "#,##0", "seed": "0"}


@dataclass(frozen=True)
class RiskRun:
    """A risk workbook's simulation, with the settings, models and inputs behind it."""

    simulation: risk.Simulation
    settings: Mapping[str, Any]  # by label
    models: Mapping[str, pyengine.Model]
    inputs: Mapping[str, Range]  # by sheet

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
        return list(risk.summary_lines(self.simulation, self.confidence, budget, deadline))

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

    def number_format(self, unit: risk.Unit) -> str:
        """Return the number format for a result in this unit."""
        if unit == "time":
            return self.time_format
        return self.cost_format if unit == "cost" else _FORMATS[unit]


def is_risk_workbook(path: Path) -> bool:
    """Return whether the file is a risk workbook."""
    return zipfile.is_zipfile(path) and layout.VERSION_NAME in read_sheets(path, only="").names


def run_risk(path: Path) -> RiskRun:
    """Read a risk workbook, fit its models and simulate it."""
    book = read_sheets(path)
    refuse_newer_format(book, path.name)
    settings, addresses = read_settings(book)
    inputs = {spec.sheet: read_sheet(book, spec) for spec in layout.SHEETS}
    models = fit_models(path, inputs[layout.MODELS.sheet])
    simulation = risk.simulate(
        inputs[layout.WBS.sheet],
        inputs[layout.RISKS.sheet],
        inputs[layout.SCHEDULE.sheet],
        inputs[layout.DRIVERS.sheet],
        models,
        correlation=settings["Correlation"],
        matrix=inputs[layout.CORRELATION.sheet],
        trials=settings["Trials"],
        seed=settings["Seed"],
    )
    if settings["Deadline"] is not None and not simulation.plan.schedule.tasks:
        raise InputError(
            f"{addresses['Deadline']} gives a deadline, but Schedule has no tasks. Clear it."
        )
    exported = (1 + len(risk.trial_columns(simulation))) * settings["Trials"]
    if settings["Export"] != layout.EXPORT.default and exported > MAX_EXPORTED:
        raise InputError(
            f"{addresses['Export']} asks for {exported:,} cells of trials, and a report holds "
            f"{MAX_EXPORTED:,}. Export the totals, or use fewer trials."
        )
    return RiskRun(simulation, settings, models, inputs)
