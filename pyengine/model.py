"""A fitted model: projects as analysts hold them in, estimates out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from pyengine.distribution import LEVELS, Distribution
from pyengine.errors import InputError
from pyengine.estimates import Estimates, one_note
from pyengine.estimator import Estimator, held_out_distribution
from pyengine.intervals import Outlook
from pyengine.methods.refitting import Fitter
from pyengine.options import DEFAULT_CONFIDENCE, Setting, read_confidence, read_level
from pyengine.rows import Floats
from pyengine.table import History, Projects, Schema, Source

if TYPE_CHECKING:
    from pyengine.evidence.gathered import Evidence

_TOO_FAR = "This project lies too far outside the history to estimate. Check its units."
_UNUSUAL_MIX = "The history says little about this mix of drivers, so the interval is wide."


@dataclass(frozen=True)
class HeldOut:
    """Each past project as estimated without it, in the order of the history's `rows`."""

    actual: Floats
    estimate: Floats
    low: Floats
    high: Floats

    @property
    def sides(self) -> Floats:
        """-1 for an actual below its interval, 1 for one above, 0 for one held; NaN if unscored."""
        # Leeway for rounding, where an interval has no width or ends on an actual.
        leeway = 1e-12 * np.abs(self.actual)
        return np.sign(self.actual - np.clip(self.actual, self.low - leeway, self.high + leeway))


@dataclass(frozen=True)
class Training:
    """What a fresh fit knows and a saved model does not."""

    history: History
    held_out: Outlook
    fitter: Fitter  # for evidence that refits


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    options: Mapping[str, Setting]
    schema: Schema
    estimator: Estimator
    rows_used: int
    training: Training | None = None

    def predict(self, projects: Source, confidence: object = DEFAULT_CONFIDENCE) -> Estimates:
        """The estimate and the prediction interval of each project."""
        confidence = read_confidence(confidence)
        read = self.schema.read_projects(projects)
        distribution = self.distribution(read)
        estimate, low, high = distribution.interval(confidence)
        caution = self._tail_caution(confidence)
        notes = [
            "" if blank else one_note([*remarks, *caution])
            for blank, remarks in zip(read.blank, read.notes, strict=True)
        ]
        for row in np.flatnonzero(distribution.width > self.estimator.unusual_width).tolist():
            notes[row] = one_note([*(read.notes[row] or [_UNUSUAL_MIX]), *caution])
        for row in np.flatnonzero(np.isnan(estimate) & ~read.blank).tolist():
            notes[row] = one_note([read.problems[row] or self._refusal(read.values[row])])
        return Estimates(estimate, low, high, notes, np.asarray(read.blank, dtype=bool))

    def quantiles(self, projects: Source, levels: Iterable[object]) -> Floats:
        """Projects x levels."""
        shares = np.array([read_level(level) for level in levels])
        return self.distribution(projects).quantiles(shares)

    def mean(self, projects: Source) -> Floats:
        return self.distribution(projects).mean()

    def chance_under(self, projects: Source, budget: float | Floats) -> Floats:
        """Each project's chance of coming in at or under the budget."""
        return self.distribution(projects).chance_under(budget)

    def distribution(self, projects: Source | Projects) -> Distribution:
        """With NaN for a row that is blank or cannot be estimated."""
        read = projects if isinstance(projects, Projects) else self.schema.read_projects(projects)
        usable = ~np.asarray(read.blank, dtype=bool)
        usable &= np.array([not problem for problem in read.problems], dtype=bool)
        scale = self.estimator.scale
        knots = np.full((len(usable), len(LEVELS)), np.nan)
        knots[usable] = self.estimator.distribution(read.values[usable]).knots
        knots[~np.isfinite(scale.inverse(knots[:, [0, -1]])).all(axis=1)] = np.nan
        return Distribution(knots, scale, self.estimator.excess)

    def _refusal(self, project: Floats) -> str:
        from pyengine.inside import inside

        refused = np.isnan(self.estimator.frozen.forecast(project[None]).centre[0])
        return (inside(self).refusal(project) if refused else "") or _TOO_FAR

    def _tail_caution(self, confidence: float) -> list[str]:
        groups = self.estimator.groups
        if (groups + 1) * (1 - confidence) > 1 - 1e-9:
            return []
        unit = "rows" if groups == self.rows_used else "independent groups of rows"
        return [
            f"{groups} {unit} cannot confirm a {confidence * 100:g}% interval: its tail is assumed."
        ]

    def fresh(self) -> Training:
        if self.training is None:
            raise InputError("A saved model holds no history. Fit it again to see its evidence.")
        return self.training

    @property
    def history(self) -> History:
        return self.fresh().history

    @cached_property
    def held_out_distribution(self) -> Distribution:
        return held_out_distribution(self.history.rows, self.estimator.scale, self.fresh().held_out)

    def held_out(self, confidence: object = DEFAULT_CONFIDENCE) -> HeldOut:
        interval = self.held_out_distribution.interval(read_confidence(confidence))
        return HeldOut(self.history.rows.target, *interval)

    @cached_property
    def evidence(self) -> "Evidence":
        from pyengine.evidence.gathered import Evidence

        return Evidence(self)

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        from pyengine.storage import save

        save(self, path, overwrite)
