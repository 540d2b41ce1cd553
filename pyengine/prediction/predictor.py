"""A calibrated estimator joined to the schema that reads its projects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np

from pyengine.calibration import CalibratedEstimator, Calibration
from pyengine.core import (
    DEFAULT_CONFIDENCE,
    Distribution,
    Fitter,
    Flags,
    Floats,
    Integers,
    Rows,
    Setting,
    column_names,
    read_confidence,
    read_level,
    read_share,
)
from pyengine.errors import InputError
from pyengine.prediction.dependence import factor_loadings, group_names
from pyengine.prediction.estimates import Estimates, one_note
from pyengine.prediction.findings import error_findings, history_findings, recoding_findings
from pyengine.prediction.notes import estimate_notes, tail_cautions, why_no_estimate
from pyengine.prediction.totals import Total, read_quantities, simulate_total
from pyengine.selection import Unwrapped, unwrap
from pyengine.table import History, Projects, Schema, Source, join_names, pluralise


@dataclass(frozen=True)
class HeldOut:
    """Each past project's actual, and its estimate and interval from a fit that left it out.

    The arrays follow the history's `rows`. They hold NaN where the method gave no estimate.
    """

    actual: Floats
    estimate: Floats
    low: Floats
    high: Floats

    @property
    def sides(self) -> Floats:
        """-1 for an actual below its interval, 1 above, 0 inside, and NaN if there is none."""
        # Leeway for rounding, where an interval has no width or ends on an actual.
        leeway = 1e-12 * np.abs(self.actual)
        return np.sign(self.actual - np.clip(self.actual, self.low - leeway, self.high + leeway))


@dataclass(frozen=True)
class Training:
    """What a newly fitted model has and a saved one lacks."""

    history: History
    calibration: Calibration
    fitter: Fitter  # for evidence that refits
    as_read: History  # before any recoding

    @property
    def fitted_rows(self) -> Rows:
        """The rows that the method was fitted to, with the target as it saw it."""
        return self.calibration.sample.fitted_rows


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A model's estimating part. `pyengine.Model` adds its evidence and saving.

    Every `projects` argument is a file's path, a DataFrame, a list of rows under a header, a list
    of dicts, or one project as a dict or Series. Results have one entry for each row, with NaN for
    a row that is blank or cannot be estimated.
    """

    method: str
    options: Mapping[str, Setting]
    schema: Schema
    estimator: CalibratedEstimator
    rows_used: int
    training: Training | None = None

    def predict(self, projects: Source, confidence: object = DEFAULT_CONFIDENCE) -> Estimates:
        """Return each project's estimate, prediction interval and note.

        `confidence` may be written 0.7, 70 or "70%".
        """
        confidence = read_confidence(confidence)
        read = self.schema.read_projects(projects)
        distribution, is_unusual, is_far = self._assessed(read)
        estimate, low, high = distribution.interval(confidence)
        cautions = tail_cautions(self.estimator.groups, self.rows_used, confidence)
        notes = estimate_notes(read, is_unusual, is_far, cautions)
        for row in np.isnan(estimate).nonzero()[0].tolist():
            reason = "" if read.blank[row] else read.problems[row] or self._refusal(read, row)
            notes[row] = one_note([reason])
        # A DataFrame's index. A Series is one project, and a list's `index` is a method.
        index = projects.index if hasattr(projects, "iterrows") else None  # type: ignore[union-attr]
        return Estimates(estimate, low, high, notes, read.blank, index)

    def quantiles(self, projects: Source, levels: object) -> Floats:
        """Return projects x levels, such as [0.5, 0.8]. One level gives a flat array."""
        if isinstance(levels, str) or not isinstance(levels, Iterable):
            return self.quantiles(projects, [levels])[:, 0]
        return self.distribution(projects).quantiles(np.array([*map(read_level, levels)]))

    def mean(self, projects: Source) -> Floats:
        """Return each project's mean. Means add up across projects, and medians do not."""
        return self.distribution(projects).mean()

    def chance_under(self, projects: Source, budget: float | Floats) -> Floats:
        """Return each project's chance of costing no more than the budget, or its own budget."""
        distribution = self.distribution(projects)
        if np.size(budget) not in (1, len(distribution.factor)):
            raise InputError("Give one budget, or one for each row of projects.")
        return distribution.chance_under(budget)

    def total(self, projects: Source, quantities: Any = None, correlation: object = 0) -> Total:
        """Return the distribution of the projects' sum, each times its quantity if any is given.

        Projects share the error in the model's coefficients, and their group's effect.
        `correlation` adds a common one, for shocks that the history lacks. Blank rows are skipped,
        and a row that cannot be estimated raises InputError.
        """
        common = read_share(correlation or 0)
        if not 0 <= common <= 1:
            raise InputError(f"The correlation is '{correlation}'. Give one from 0 to 1.")
        read = self.schema.read_projects(projects)
        counts = read_quantities(quantities, read)
        # In order of content, so that reordering the projects gives the same numbers.
        order = np.lexsort([group_names(self.schema, read), counts, *read.values.T])
        rows = order[~read.blank[order]]
        distribution, loadings = self._joint_distribution(read, rows)
        loadings = np.column_stack(
            [np.full(len(rows), common**0.5), loadings * (1 - common) ** 0.5]
        )
        return simulate_total(distribution, counts[rows], loadings)

    def error_correlation(self, projects: Source) -> Floats:
        """Return the correlations that `total` uses, among the projects that are not blank."""
        read = self.schema.read_projects(projects)
        _, loadings = self._joint_distribution(read, np.flatnonzero(~read.blank))
        return np.where(np.eye(len(loadings), dtype=bool), 1, loadings @ loadings.T)

    def _joint_distribution(self, read: Projects, rows: Integers) -> tuple[Distribution, Floats]:
        """These rows' distributions and factor loadings. Raises InputError if any has none."""
        if not len(rows):
            raise InputError("There are no projects to total. Fill in at least one row.")
        if problem := next(filter(None, compress(read.problems, ~read.blank)), ""):
            raise InputError(f"The total lacks a project. {problem}")
        estimator, values = self.estimator, read.values[rows]
        forecast, *_ = estimator.calibrated_forecast(values)
        distribution = estimator.distribution_of(
            forecast, estimator.sizes(values), estimator.zero_chances(values)
        )
        if refused := rows[np.isnan(distribution.working_quantiles[:, 0])].tolist():
            place, why = read.table.row_address(min(refused)), self._refusal(read, min(refused))
            raise InputError(f"The total lacks a project. {place}: {why}")
        return distribution, factor_loadings(estimator, self.schema, read, rows, forecast)

    def distribution(self, projects: Source | Projects) -> Distribution:
        """Return each project's predictive distribution."""
        read = projects if isinstance(projects, Projects) else self.schema.read_projects(projects)
        return self._assessed(read)[0]

    def _assessed(self, read: Projects) -> tuple[Distribution, Flags, Flags]:
        """The estimator's distribution and flags, with NaN for a blank or unreadable row."""
        if not (np.count_nonzero(read.blank) or any(read.problems)):
            return self.estimator.distribution(read.values)
        usable = ~read.blank & np.array([not problem for problem in read.problems], dtype=bool)
        flags = np.zeros((2, len(usable)), dtype=bool)
        distribution, flags[0, usable], flags[1, usable] = self.estimator.distribution(
            read.values[usable]
        )
        return distribution.placed(usable), flags[0], flags[1]

    def _refusal(self, read: Projects, row: int) -> str:
        return why_no_estimate(self.estimator.fitted, self.schema, read.values[row])

    def shared(self) -> Self:
        """Return the model as it is saved or shared, with its ranges rounded outward."""
        return replace(self, schema=self.schema.rounded())

    def findings(self) -> list[str]:
        """Return plain sentences on what the fit chose, such as that a blank means none."""
        own = self.unwrapped
        found = own.method.findings(own.fitted, own.drivers) if own.method.findings else []
        found += [*recoding_findings(self.schema), *error_findings(self.estimator, self.schema)]
        if past := self.training:
            found += history_findings(past.history, past.as_read.rows, past.calibration.sample.kind)
        return found

    def __repr__(self) -> str:
        drivers = join_names(column_names(self.schema.drivers), 6) or "none"
        return (
            f"<Model of {self.schema.target!r}: {self.method}, fitted to "
            f"{pluralise(self.rows_used, 'past project')}. Drivers: {drivers}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        # Cached properties are left out of a pickle, and worked out again on demand.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def unwrapped(self) -> Unwrapped:
        """The method that makes the estimates: under `auto`, the winner."""
        return unwrap(self.method, self.estimator.fitted, self.schema.drivers)

    def require_training(self) -> Training:
        """Return the history and held-out forecasts. Raises InputError for a saved model."""
        if self.training is None:
            raise InputError("A saved model holds no history. Fit it again to see its evidence.")
        return self.training

    @property
    def history(self) -> History:
        """The past projects, as they were read. A saved model has none."""
        return self.require_training().history

    @cached_property
    def held_out_distribution(self) -> Distribution:
        """Each past project's predictive distribution, from a fit that left it out."""
        return self.require_training().calibration.held_out_distribution()

    def held_out(self, confidence: object = DEFAULT_CONFIDENCE) -> HeldOut:
        """Return each past project's actual, and its held-out estimate and interval."""
        interval = self.held_out_distribution.interval(read_confidence(confidence))
        return HeldOut(self.history.rows.target, *interval)
