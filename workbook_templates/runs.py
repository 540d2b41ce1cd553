"""Fits a model and estimates projects, giving the Run that reports and the terminal show."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

import pyengine
from pyengine import InputError
from pyengine.core import Floats
from pyengine.evidence import Contest, Contributions, contest, history_cautions
from pyengine.prediction import Total, bound_labels
from pyengine.table import (
    UNSAVED,
    Cell,
    History,
    Source,
    Table,
    cell_text,
    format_date,
    is_blank,
    is_date_format,
    name_key,
    pluralise,
)
from workbook_templates.changes import Changes
from workbook_templates.estimator.content import CellBlock, EstimatorWorkbook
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
    history_cautions: tuple[str, ...] = ()
    project_cautions: tuple[str, ...] = ()
    quantity_cells: Sequence[Cell] = ()  # for each row of `projects`
    changes: Changes | None = None
    _contributions: dict[int, Contributions] = field(default_factory=dict, init=False, repr=False)

    @property
    def cautions(self) -> tuple[str, ...]:
        return *self.history_cautions, *self.project_cautions

    @property
    def findings(self) -> list[str]:
        """Plain sentences on what the model chose, such as that cost is a sum of parts."""
        return [*map(self.cite, self.model.findings())]

    @property
    def shared_findings(self) -> list[str]:
        """The findings, with any list of the history's cells left out."""
        cells = r"[Cc]ell [A-Z]+\d+ of the history[^.]*"
        return [re.sub(cells, "some cells of the history", each) for each in self.findings]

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
    def levels(self) -> tuple[float, float]:
        """The chances of an outcome under Low and under High."""
        return (1 - self.confidence) / 2, (1 + self.confidence) / 2

    @property
    def bounds(self) -> list[str]:
        """The headings of Low and High, with their percentiles: "Low (P15)"."""
        low, high = bound_labels(self.confidence)
        return [f"Low ({low})", f"High ({high})"]

    @property
    def is_share(self) -> bool:
        """Whether the target is shown as a percentage."""
        return "%" in re.sub(r'"[^"]*"|\\.', "", self.number_format)

    def amount(self, value: float) -> str:
        """Format an amount of the target for a sentence."""
        return f"{value:,.{self._decimals}{'%' if self.is_share else 'f'}}"

    @cached_property
    def _decimals(self) -> int:
        amounts = self.history.rows.target if self.model.training else self.estimates.estimate
        return styles.useful_decimals(amounts * (100 if self.is_share else 1))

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
        return "mean" if self.model.estimator.estimates_mean else "median"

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

    def with_quantities(self, inputs: CellBlock, cells: Sequence[Cell]) -> Self:
        """Return the run with the quantities that lie beside the rows of `inputs`."""
        by_row = dict(enumerate(cells, inputs.top + 1))
        return replace(self, quantity_cells=[*map(by_row.get, self.projects.row_positions)])

    @cached_property
    def quantities(self) -> Floats | None:
        """Each row's quantity: 1 for a blank, and NaN for text. None if all are blank."""
        cells = self.quantity_cells
        if all(is_blank(cells[row]) for row in self.entered if cells):
            return None
        return np.array(
            [c if isinstance(c, int | float) else 1 if is_blank(c) else np.nan for c in cells]
        )

    def total_with(self, correlation: float) -> Total:
        """Return the distribution of the projects' sum, given a further common correlation."""
        return self.model.total(self.projects, self.quantity_cells or None, correlation)

    @cached_property
    def total(self) -> Total | str:
        """The distribution of the projects' sum, or why there is none, or "" if none is needed."""
        # Percentages do not add up, unless each has a quantity to be a percentage of.
        if self.quantities is None and (self.is_share or len(self.entered) < 2):
            return ""
        try:
            return self.total_with(0)
        except InputError as refusal:
            return str(refusal)

    @property
    def total_format(self) -> str:
        """The number format of an estimate times its quantity."""
        counts = self.quantities
        # Quantities that add up to 1 are weights, and a weighted percentage is still one.
        if not self.is_share or counts is None or np.isclose(counts[self.entered].sum(), 1):
            return self.number_format
        return styles.amount_format("", self.estimates.estimate * counts)

    def total_amount(self, value: float) -> str:
        """Format an estimate times its quantity, or a sum of those, for a sentence."""
        is_plain = self.total_format == self.number_format
        return self.amount(value) if is_plain else styles.as_text(value, self.total_format)

    def contributions(self, row: int) -> Contributions:
        """Return the drivers' contributions to one estimate. Several sheets show them."""
        if row not in self._contributions:
            self._contributions[row] = self.model.evidence.contributions(self.only([row]))
        return self._contributions[row]

    def cite(self, text: str) -> str:
        """Reword the history's cell addresses, for a workbook that does not have that sheet."""
        if not (self.model.training and (sheet := self.history.table.sheet)):
            return text
        address = rf"(^)?'?{re.escape(sheet)}'?!([A-Z]*\d+)(:[A-Z]*\d+)?"

        def in_words(found: re.Match[str]) -> str:
            at_start, first, last = found[1] is not None, found[2], found[3] or ""
            noun = "row" if first.isdigit() else "cell"
            place = f"{noun} {first}" if last[1:] in ("", first) else f"{noun}s {first}{last}"
            return f"{place[0].upper() + place[1:] if at_start else place} of the history"

        return re.sub(address, in_words, text)

    def plain_note(self, row: int) -> str:
        """Return a project's note with headings in place of cell addresses."""
        note, table = self.estimates.notes[row], self.projects
        for column, name in enumerate(table.names):
            note = note.replace(f"{table.address(row, column)} ({name})", name)
        return note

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
    return replace(done, history_cautions=tuple(history_cautions(model)))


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
    return Run(model, share, table, estimates, number_format, project_cautions=tuple(cautions))


def run_estimator(
    estimator: EstimatorWorkbook,
    history: History | None = None,
    model: pyengine.Model | None = None,
) -> Run:
    """Fit and estimate as an estimator workbook's settings say.

    It runs even if live estimates are paused, and includes entries below the live range. Pass
    `history` if it has already been read from this workbook, and `model` if it has been fitted.
    """
    settings, inputs = estimator.settings, estimator.inputs
    method, options = settings.method()
    history = history or estimator.read_history()
    if model:
        done = run_model(model, inputs.range, settings.confidence, estimator.target_format(history))
    else:
        done = run(history, inputs.range, settings.confidence, method, options)
    done = done.with_quantities(inputs, estimator.quantities)
    cautions = list(done.project_cautions)
    if beyond := sum(row >= estimator.live_rows for row in done.entered):
        cautions.append(
            f"Included here: {pluralise(beyond, 'row')} below the range of {inputs.sheet}, which "
            "the live formula does not reach. costgrove new extends the range."
        )
    return replace(done, about=settings.about, project_cautions=tuple(cautions))
