"""The contest: every method on the same folds, ranked, with the significance of the lead."""

from dataclasses import dataclass, replace

import numpy as np

from pyengine.calibration import (
    ORDINARY,
    CalibratedEstimator,
    TrainingSample,
    calibrate,
    penalise_refusals,
)
from pyengine.core import (
    FLAT_SLOPE_ERROR,
    Fit,
    Fitted,
    Floats,
    Forecast,
    Method,
    Rows,
    Setting,
    WorkingScale,
    folds,
    plain_forecast,
    read_options,
)
from pyengine.errors import InputError
from pyengine.evidence.metrics import median, relative
from pyengine.methods import CONTENDERS
from pyengine.prediction import Estimates, Predictor, train
from pyengine.selection import (
    DEFAULT_METHOD,
    MOST_CONTEST_ROWS,
    SIGNIFICANCE,
    find_method,
    lead_p_value,
    options_of,
)
from pyengine.table import Cell, CellError, Source, pluralise

OF_METHODS, OF_HISTORY = "average of the methods", "average of past projects"
CONTEST_HEADER = ("Method", "Log error", "Typical error", "Bias", "Coverage", "Width", "Chance")
MOST_PROJECTS = 20

_TIE = 1e-9
_NO_WINNER = "No method is clearly better."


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
        errors = relative(np.nan_to_num(past.estimate) - past.actual, past.actual)
        widths = relative(past.high - past.low, past.estimate)
        coverage = float((past.sides == 0).mean())
        return [median(abs(errors)), median(errors), coverage, median(widths[~np.isnan(widths)])]


@dataclass(frozen=True)
class Contest:
    """The methods, ranked by held-out error."""

    standings: list[Standing]  # the best first
    absent: dict[str, str]  # each method that could not take part, and why
    own: Standing  # of the model that is being reported

    @property
    def verdict(self) -> str:
        """How the reported model did against the best, or against the next if it is the best."""
        (best, second, *_), own = self.standings, self.own
        name = "The forest" if own.name == DEFAULT_METHOD else f"This model ({own.name})"
        if own is best:
            wins = f"{name} wins, and its lead over {second.name} is"
            if second.chance < SIGNIFICANCE:
                return f"{wins} more than noise."
            return f"{_NO_WINNER} {wins} within the noise."
        rival = best.name + ", with its default options" * (own.model.method == best.name)
        if own.error - best.error < _TIE:
            return f"{_NO_WINNER} {name} ties with {rival}."
        lead = 1 - best.error / own.error
        less = f"{lead:.0%}" if lead >= 0.01 else "under 1%"
        if own.chance < SIGNIFICANCE:
            return f"{name} loses to {rival}, whose error is {less} less. That is more than noise."
        return (
            f"No method is clearly better than {name[0].lower()}{name[1:]}. The least error, "
            f"{less} less, is that of {rival}, but the gap is within the noise."
        )

    def cells(self, confidence: float, projects: Source | None = None) -> list[list[Cell]]:
        """Return the table, with a column of estimates for each project that is not blank."""
        estimates = [_estimates(each.model, self.own.model, projects) for each in self.standings]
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
        if standing is self.own:
            return self.verdict
        level = standing.error - self.standings[0].error < _TIE
        behind = "by more than noise" if standing.chance < SIGNIFICANCE else "but within the noise"
        note = "Best." if level else f"Behind, {behind}."
        refused = f" It gave no estimate for {pluralise(standing.refused, 'held-out project')}."
        return note + refused * bool(standing.refused)


def _estimates(model: Predictor, reported: Predictor, projects: Source | None) -> list[Cell]:
    if projects is None:
        return []
    try:
        result = model.predict(projects)
    except InputError as refusal:  # it needs a column that the reported model does not
        blank = reported.schema.read_projects(projects).blank
        result = Estimates.failed(blank, str(refusal))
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
    history, rows = model.require_training().as_read, model.history.rows
    if len(rows) > MOST_CONTEST_ROWS:
        raise InputError(
            f"A contest takes at most {MOST_CONTEST_ROWS:,} past projects, and the history has "
            f"{len(rows):,}. Hold it on a sample of them."
        )
    is_default = dict(model.options) == _defaults(find_method(model.method))
    name = model.method + ", with your options" * (not is_default)
    models, absent = {}, {}
    for method in CONTENDERS:
        try:
            models[method.name] = (
                model if method.name == name else train(history, method, _defaults(method))
            )
        except InputError as refusal:
            absent[method.name] = str(refusal)
    scale = find_method(DEFAULT_METHOD).scale(rows)  # so that the model in use sways no score
    estimates = {
        each: found.held_out().estimate for each, found in (models | {name: model}).items()
    }
    complete = [each for each in models if not np.isnan(estimates[each]).any()]
    mean = np.mean([estimates[each] for each in complete], axis=0)
    members = _Average([models[each].estimator for each in complete], scale)
    models[OF_METHODS] = _calibrated(model, scale, members, mean)
    level = _Level(
        scale.forward(np.average(rows.target, weights=rows.weight, keepdims=True)).item()
    )
    others = np.empty(len(rows))
    for held in folds(rows.group):
        others[held] = np.average(rows.target[~held], weights=rows.weight[~held])
    models[OF_HISTORY] = _calibrated(model, scale, level, others)
    default = estimates.get(model.method) if name != model.method else None
    if default is not None and np.allclose(default, estimates[name], _TIE, 0, equal_nan=True):
        del models[model.method]  # the options changed nothing, so it would be listed twice
    standings = _standings(
        models | {name: model}, estimates | {OF_METHODS: mean, OF_HISTORY: others}, rows, scale
    )
    return Contest(standings, absent, next(each for each in standings if each.name == name))


def _defaults(method: Method) -> dict[str, Setting]:
    return read_options(options_of(method), {})


def _standings(
    models: dict[str, Predictor], estimates: dict[str, Floats], rows: Rows, scale: WorkingScale
) -> list[Standing]:
    target = scale.forward(rows.target)
    errors = {
        name: abs(penalise_refusals(scale.forward(each), rows, scale) - target)
        for name, each in estimates.items()
    }
    means = {name: float(np.average(each, weights=rows.weight)) for name, each in errors.items()}
    ranked = sorted(models, key=lambda name: round(means[name], 9))

    def standing(name: str) -> Standing:
        # The leader was picked from many, any of which might have been the lucky one.
        alone = lead_p_value(errors[name] - errors[ranked[0]], rows)
        chance = np.nan if name == ranked[0] else min(alone * (len(ranked) - 1), 1.0)
        return Standing(
            name, models[name], means[name], chance, int(np.isnan(estimates[name]).sum())
        )

    return [standing(name) for name in ranked]


def _calibrated(
    like: Predictor, scale: WorkingScale, fitted: Fitted, held_out: Floats
) -> Predictor:
    """A model of one of the two averages, given its held-out estimates."""
    history = like.history
    sample = TrainingSample(
        history.rows, scale, np.full(len(held_out), ORDINARY), fits_every_row=True
    )
    calibration = calibrate(
        sample, Fit(fitted, plain_forecast(scale.forward(held_out))), FLAT_SLOPE_ERROR, None
    )
    training = replace(like.require_training(), calibration=calibration)
    return replace(like, schema=history.schema, estimator=calibration.estimator, training=training)


@dataclass(frozen=True)
class _Average:
    members: list[CalibratedEstimator]
    scale: WorkingScale

    def forecast(self, values: Floats) -> Forecast:
        estimates = [each.distribution(values)[0].interval(0.5)[0] for each in self.members]
        return plain_forecast(self.scale.forward(np.nanmean(estimates, axis=0)))


@dataclass(frozen=True)
class _Level:
    centre: float

    def forecast(self, values: Floats) -> Forecast:
        return plain_forecast(np.full(len(values), self.centre))
