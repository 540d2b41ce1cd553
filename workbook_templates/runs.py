"""Fits a model and estimates projects, giving the Run that reports and the terminal show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

import pyengine
from pyengine import InputError
from pyengine.evidence import Contest, contest, history_cautions
from pyengine.table import (
    UNSAVED,
    History,
    Source,
    Table,
    cell_text,
    format_date,
    is_date_format,
    name_key,
    pluralise,
)
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.writing import styles


@dataclass(frozen=True)
class Run:
    """A fitted model, the projects that it was given, and their estimates."""

    model: pyengine.Model
    confidence: float
    projects: Table
    estimates: pyengine.Estimates
    number_format: str  # of the target
    about: str = ""
    cautions: tuple[str, ...] = ()  # about the run as a whole

    @property
    def history(self) -> History:
        return self.model.history

    @property
    def target(self) -> str:
        return self.model.schema.target

    @property
    def percent(self) -> str:
        return f"{100 * self.confidence:g}%"

    @property
    def method(self) -> str:
        """The method's name, and what chose it if it was chosen automatically."""
        own, asked = self.model.unwrapped.method.name, self.model.method
        return own if own == asked else f"{own}, chosen by {asked}"

    @property
    def options(self) -> str:
        """The options that are set, as text."""
        return ", ".join(
            f"{name.replace('_', ' ')} {'yes' if value is True else cell_text(value)}"
            for name, value in self.model.options.items()
            if value is not False and value != ""
        )

    @property
    def estimate_is(self) -> str:
        """Either "median" or, for a CER fitted so that its equation gives the mean, "mean"."""
        return "mean" if self.model.estimator.excess else "median"

    @cached_property
    def entered(self) -> list[int]:
        """The rows of `projects` that are not blank."""
        return np.flatnonzero(~self.estimates.blank).tolist()

    @cached_property
    def estimated(self) -> list[int]:
        """The rows of `projects` that have an estimate."""
        return np.flatnonzero(np.isfinite(self.estimates.estimate)).tolist()

    @cached_property
    def contest(self) -> Contest | str:
        """Every method compared on this history, or the reason why they cannot be."""
        try:
            return contest(self.model)
        except InputError as refusal:
            return str(refusal)

    def only(self, rows: Sequence[int]) -> Table:
        """Return the given rows of `projects`."""
        return self.projects.take(np.array(rows, dtype=int))

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """The text of the projects' label columns and of unknown columns, by heading."""
        schema = self.model.schema
        used = {name_key(column.name) for column in schema.columns if column.role != "label"}
        return {
            name: self._as_text(index)
            for index, name in enumerate(self.projects.names)
            if name_key(name) not in used
        }

    def name(self, row: int) -> str:
        """Return a project's first label, or else its row number."""
        names = (cells[row] for cells in self.labels.values() if cells[row])
        return next(names, f"Row {self.projects.row_positions[row] + 1}")

    def _as_text(self, column: int) -> list[str]:
        is_date = is_date_format(self.projects.formats[column])
        return [
            format_date(cell) if is_date and isinstance(cell, float) else cell_text(cell)
            for cell in self.projects.columns[column]
        ]


def run(
    history: History, projects: Source, confidence: object, method: str, options: Mapping[str, Any]
) -> Run:
    """Fit `method` to the history, and estimate the projects with intervals at `confidence`."""
    share, table = pyengine.read_confidence(confidence), history.schema.locate_projects(projects)
    # Check the headings first, so that a missing column is reported before a long fit.
    history.schema.read_projects(table.take(np.arange(0)))
    model = pyengine.fit(history, method=method, **options)
    done = run_model(model, table, share, EstimatorWorkbook.target_format(history))
    return replace(done, cautions=(*history_cautions(model), *done.cautions))


def run_model(model: pyengine.Model, projects: Source, confidence: object, shown_as: str) -> Run:
    """Estimate projects with a fitted model.

    `shown_as` is the target's number format, or "" to choose one that suits the estimates.
    """
    share, table = pyengine.read_confidence(confidence), model.schema.locate_projects(projects)
    estimates = model.predict(table, share)
    if unsaved := [note for note in estimates.notes if UNSAVED.reason in note]:
        raise InputError(unsaved[0])
    cautions = []
    if failed := int((np.isnan(estimates.estimate) & ~estimates.blank).sum()):
        cautions.append(f"{pluralise(failed, 'project')} could not be estimated: see Note.")
    if estimates.blank.all():
        cautions.append("There is nothing to estimate yet: fill in a row for each new project.")
    number_format = styles.amount_format(shown_as, estimates.estimate)
    return Run(model, share, table, estimates, number_format, cautions=tuple(cautions))


def run_estimator(estimator: EstimatorWorkbook, history: History | None = None) -> Run:
    """Fit and estimate as an estimator workbook's settings say.

    It runs even if live estimates are paused, and includes entries below the live range. Pass
    `history` if it has already been read from this workbook.
    """
    settings, inputs = estimator.settings, estimator.inputs
    method, options = settings.method()
    history = history or estimator.read_history()
    done = run(history, inputs.range, settings.confidence, method, options)
    cautions = list(done.cautions)
    if beyond := sum(row >= estimator.live_rows for row in done.entered):
        cautions.append(
            f"Included here: {pluralise(beyond, 'row')} below the range of {inputs.sheet}, which "
            "the live formula does not reach. costgrove new extends the range."
        )
    return replace(done, about=settings.about, cautions=tuple(cautions))
