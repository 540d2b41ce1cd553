"""Runs a risk workbook, and holds what its report shows."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyengine
from pyengine import InputError
from pyengine.risk import Rows, Simulation, simulate, trial_columns
from pyengine.table import Range, read_sheets
from workbook_templates.risk import layout
from workbook_templates.risk.layout import VERSION_NAME
from workbook_templates.risk.models import fit_models
from workbook_templates.risk.reading import read_form, read_settings, refuse_newer_format
from workbook_templates.writing import styles

MOST_EXPORTED = 3_000_000  # cells; writing a sheet holds them all in memory


@dataclass(frozen=True)
class RiskRun:
    simulation: Simulation
    settings: Mapping[str, Any]  # by label
    models: Mapping[str, pyengine.Model]
    inputs: Mapping[str, Range]  # by sheet

    @property
    def confidence(self) -> float:
        return self.settings["Confidence"]

    def table(self, name: str) -> Rows:
        return self.simulation.table(name, self.confidence)

    @cached_property
    def summary(self) -> Rows:
        """With the chances of the analyst's own budget and deadline."""
        budget, deadline = self.settings["Budget"], self.settings["Deadline"]
        rows, chance = self.table("summary"), self.simulation.chance
        chances: Rows = []
        if budget is not None:
            chances.append([f"Chance of meeting the budget of {budget:,.10g}", chance(budget)])
        if deadline is not None:
            on_time = chance(deadline=deadline)
            chances.append([f"Chance of meeting the deadline of {deadline:,.10g}", on_time])
        if len(chances) > 1:
            chances.append(["Chance of meeting both budget and deadline", chance(budget, deadline)])
        method = next(n for n, (name, _) in enumerate(rows) if name.startswith(("Rank", "Trials")))
        return [*rows[:method], *chances, *rows[method:]]

    @cached_property
    def cost_format(self) -> str:
        costs = [self.simulation.outcomes.total, *self.simulation.outcomes.costs.values()]
        return styles.amount_format("", [trials.mean() for trials in costs])

    @cached_property
    def time_format(self) -> str:
        return styles.amount_format("", [self.simulation.finish.mean()])

    def in_units(self, what: str, setting: str = "Cost unit") -> str:
        return f"{what} ({unit})" if (unit := self.settings[setting]) else what

    def result_format(self, result: str) -> str:
        """For a row of the summary."""
        starts = {"Chance": "0.0%", "Rank": "0.000", "Trials": "#,##0", "Seed": "0"}
        usual = self.time_format if result.endswith(" finish") else self.cost_format
        return starts.get(result.split()[0], usual)

    def shown(self, result: str, value: float) -> str:
        return styles.as_text(value, self.result_format(result))


def is_risk_workbook(path: Path) -> bool:
    return zipfile.is_zipfile(path) and VERSION_NAME in read_sheets(path, only="").names


def run_risk(path: Path) -> RiskRun:
    book = read_sheets(path)
    refuse_newer_format(book, path.name)
    settings, places = read_settings(book)
    inputs = {form.sheet: read_form(book, form) for form in layout.FORMS}
    models = fit_models(path, inputs[layout.MODELS.sheet])
    simulation = simulate(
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
            f"{places['Deadline']} gives a deadline, but Schedule has no tasks. Clear it."
        )
    exported = len(trial_columns(simulation)) * settings["Trials"]
    if settings["Export"] != layout.EXPORT.default and exported > MOST_EXPORTED:
        raise InputError(
            f"{places['Export']} asks for {exported:,} cells of trials, and a report holds "
            f"{MOST_EXPORTED:,}. Export the totals, or use fewer trials."
        )
    return RiskRun(simulation, settings, models, inputs)
