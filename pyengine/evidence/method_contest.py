"""The contest: every method on the same folds, ranked, with the significance of the lead."""

from dataclasses import dataclass, replace

import numpy as np

from pyengine.calibration import calibrate, penalise_refusals, refit_forecast
from pyengine.core import (
    Fit,
    Floats,
    Forecast,
    Rows,
    WorkingScale,
    folds,
    one_thread,
    plain_forecast,
    read_options,
)
from pyengine.errors import InputError
from pyengine.evidence.metrics import median, relative
from pyengine.prediction import Predictor, Training
from pyengine.selection import (
    DEFAULT_METHOD,
    MOST_CONTEST_ROWS,
    SIGNIFICANCE,
    Contender,
    enter_all,
    find_method,
    lead_p_value,
    options_of,
)
from pyengine.table import Cell, CellError, Source, pluralise

OF_METHODS, OF_HISTORY = "average of the methods", "average of past projects"
CONTEST_HEADER = ("Method", "Log error", "Typical error", "Bias", "Coverage", "Width", "Chance")
MOST_PROJECTS = 20
MOST_REFITTED = 500  # rows, past which the forests save time by using their out-of-bag errors
_TIE = 1e-9


@dataclass(frozen=True)
class Standing:
    """One method's place in the contest."""

    name: str
    model: Predictor
    error: float  # the mean size of held-out errors, on the working scale
    chance: float  # that luck alone put the leader this far ahead of it. NaN for the leader.
    refused: int

    def record(self, confidence: float) -> list[float]:
        """Return the median error, bias, coverage and interval width, as shares."""
        past = self.model.held_out(confidence)
        errors, held = (
            relative(np.nan_to_num(past.estimate) - past.actual, past.actual),
            past.sides == 0,
        )
        widths = relative(past.high - past.low, past.estimate)
        return [
            median(abs(errors)),
            median(errors),
            float(held.mean()),
            median(widths[~np.isnan(widths)]),
        ]


@dataclass(frozen=True)
class Contest:
    """The methods, ranked by held-out error."""

    standings: list[Standing]  # the best first
    absent: dict[str, str]  # each method that could not take part, and why

    @property
    def verdict(self) -> str:
        best, second, *_ = self.standings
        forest = next(each for each in self.standings if each.name == DEFAULT_METHOD)
        if forest is best:
            return f"The forest wins. Its lead over {second.name} is {_noise(second.chance)}."
        if forest.error - best.error < _TIE:
            return f"The forest ties with {best.name}."
        lead = 1 - best.error / forest.error
        less = f"{lead:.0%}" if lead >= 0.01 else "under 1%"
        return (
            f"The forest loses to {best.name}, whose error is {less} less. "
            f"That is {_noise(forest.chance)}."
        )

    def cells(self, confidence: float, projects: Source | None = None) -> list[list[Cell]]:
        """Return the table, with a column of estimates for each project that is not blank."""
        estimates = [_estimates(each.model, projects) for each in self.standings]
        count = len(estimates[0])
        names = ["Estimate"] if count == 1 else [f"Estimate {n + 1}" for n in range(count)]
        table: list[list[Cell]] = [[*CONTEST_HEADER, *names, "Note"]]
        for each, own in zip(self.standings, estimates, strict=True):
            figures = [each.error, *each.record(confidence), each.chance]
            shown = [None if np.isnan(figure) else figure for figure in figures]
            table.append([each.name, *shown, *own, self._note(each)])
        for name, reason in self.absent.items():
            table.append([name, *[None] * (len(table[0]) - 2), f"Did not take part. {reason}"])
        return table

    def _note(self, standing: Standing) -> str:
        if standing.name == DEFAULT_METHOD:
            return self.verdict
        level = standing.error - self.standings[0].error < _TIE
        behind = "by more than noise" if standing.chance < SIGNIFICANCE else "but within the noise"
        note = "Best." if level else f"Behind, {behind}."
        refused = f" It gave no estimate for {pluralise(standing.refused, 'held-out project')}."
        return note + refused * bool(standing.refused)


def _noise(chance: float) -> str:
    return "more than noise" if chance < SIGNIFICANCE else "within the noise"


def _estimates(model: Predictor, projects: Source | None) -> list[Cell]:
    if projects is None:
        return []
    result = model.predict(projects)
    rows = np.flatnonzero(~result.blank)
    if len(rows) > MOST_PROJECTS:
        raise InputError(f"A contest estimates at most {MOST_PROJECTS} projects. Select fewer.")
    return [
        CellError("#VALUE!", result.notes[row]) if np.isnan(estimate) else float(estimate)
        for row, estimate in zip(rows, result.estimate[rows], strict=True)
    ]


def contest(model: Predictor) -> Contest:
    """Cross-validate every method on a model's history.

    A model with options of its own competes too, beside its method's defaults.
    """
    rows = model.history.rows
    scale = find_method(DEFAULT_METHOD).scale(rows)  # so that the model in use sways no score
    if len(rows) > MOST_CONTEST_ROWS:
        raise InputError(
            f"A contest takes at most {MOST_CONTEST_ROWS:,} past projects, and the history has "
            f"{len(rows):,}. Hold it on a sample of them."
        )
    with one_thread():
        entries, absent = enter_all(rows, lambda m: m.scale(rows), len(rows) <= MOST_REFITTED)
        entries += [_average_of_methods(entries, scale), _average_of_history(rows, scale)]
        models = {entry.name: _calibrated(entry, model) for entry in entries}
    if dict(model.options) != read_options(options_of(find_method(model.method)), {}):
        models[f"{model.method}, with your options"] = model
    models.setdefault(model.method, model)
    return Contest(_standings(models, rows, scale), absent)


def _standings(models: dict[str, Predictor], rows: Rows, scale: WorkingScale) -> list[Standing]:
    centres = {name: model.require_training().held_out.centre for name, model in models.items()}
    estimates = {
        name: own.inverse(penalise_refusals(centres[name], rows, own))
        for name, model in models.items()
        for own in [model.estimator.scale]
    }
    target = scale.forward(rows.target)
    errors = {name: abs(scale.forward(each) - target) for name, each in estimates.items()}
    means = {name: float(np.average(each, weights=rows.weight)) for name, each in errors.items()}
    ranked = sorted(models, key=lambda name: round(means[name], 9))

    def standing(name: str) -> Standing:
        # The leader was picked from many, any of which might have been the lucky one.
        alone = lead_p_value(errors[name] - errors[ranked[0]], rows)
        chance = np.nan if name == ranked[0] else min(alone * (len(ranked) - 1), 1.0)
        return Standing(name, models[name], means[name], chance, int(np.isnan(centres[name]).sum()))

    return [standing(name) for name in ranked]


def _calibrated(entry: Contender, like: Predictor) -> Predictor:
    history, fitted = like.history, Fit(entry.fitted, entry.held_out, None, entry.gives_mean)
    estimator, held_out = calibrate(
        history.rows, entry.scale, entry.fitter, entry.extrapolates, fitted
    )
    training = Training(history, held_out, entry.fitter)
    return Predictor(entry.name, {}, like.schema, estimator, like.rows_used, training)


@dataclass(frozen=True)
class _Average:
    members: list[Contender]
    scale: WorkingScale

    def forecast(self, values: Floats) -> Forecast:
        return self.of([member.fitted.forecast(values) for member in self.members])

    def of(self, forecasts: list[Forecast]) -> Forecast:
        pairs = zip(self.members, forecasts, strict=True)
        estimates = [member.scale.inverse(forecast.centre) for member, forecast in pairs]
        return plain_forecast(self.scale.forward(np.nanmean(estimates, axis=0)))


def _average_of_methods(entries: list[Contender], scale: WorkingScale) -> Contender:
    members = [entry for entry in entries if not entry.refused]

    def fitter(rows: Rows, scale: WorkingScale) -> Fit:
        refitted = [replace(each, fitted=each.fitter(rows, each.scale).fitted) for each in members]
        return Fit(_Average(refitted, scale))

    average = _Average(members, scale)
    held_out = average.of([member.held_out for member in members])
    return Contender(OF_METHODS, scale, fitter, average, held_out, extrapolates=False)


@dataclass(frozen=True)
class _Level:
    centre: float

    def forecast(self, values: Floats) -> Forecast:
        return plain_forecast(np.full(len(values), self.centre))


def _average_of_history(rows: Rows, scale: WorkingScale) -> Contender:
    def fitter(rows: Rows, scale: WorkingScale) -> Fit:
        mean = np.average(rows.target, weights=rows.weight, keepdims=True)
        return Fit(_Level(scale.forward(mean).item()))

    held_out = refit_forecast(rows, scale, fitter, folds(rows.group))
    return Contender(
        OF_HISTORY, scale, fitter, fitter(rows, scale).fitted, held_out, extrapolates=False
    )
