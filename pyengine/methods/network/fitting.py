"""Builds a network's inputs and outputs, and trains it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pyengine.core import (
    UNKNOWN,
    Driver,
    Fit,
    Floats,
    Forecast,
    Integers,
    Matrix,
    Rows,
    Terms,
    WorkingScale,
    choose_scale,
    choose_terms,
    learn_terms,
    limit_rows,
    plain_forecast,
)
from pyengine.errors import InputError
from pyengine.methods.cocomo.fitting import Cocomo, published
from pyengine.methods.network.layers import ELMAN, Weights, expand, forward, starting_weights
from pyengine.methods.network.training import (
    Search,
    Trained,
    TrainingSet,
    accept_by_threshold,
    back_propagate,
    evolve,
    swarm,
)
from pyengine.methods.stepwise import is_stepwise, named_drivers

BACK_PROPAGATION, THRESHOLD_ACCEPTING = "back-propagation", "threshold accepting"
MOST_ROWS = 20_000
# Population x generations x rows x nodes. The defaults reach it at 500 rows.
MOST_SEARCH = 60_000_000
_MEMBERS_PER_NEIGHBOUR = 10  # threshold accepting tries a tenth of `population` at each step
# Elman's context for new projects is the mean of so many, so that it gives no one of them away.
LATEST_PROJECTS = 5
_YEARS = 1900, 2100


@dataclass(frozen=True)
class InputLayer:
    """The `chosen` columns of terms.matrix, or else of cocomo.terms, each less its `mean`."""

    terms: Terms | None
    cocomo: Cocomo | None
    chosen: Integers
    mean: Floats

    def matrix(self, values: Floats) -> Floats:
        if self.cocomo:
            return self.cocomo.terms(values)[:, self.chosen] - self.mean
        assert self.terms
        return self.terms.matrix(values)[:, self.chosen] - self.mean

    def drivers_used(self) -> Integers:
        if self.cocomo:
            return np.unique([self.cocomo.size, *(each.driver for each in self.cocomo.factors)])
        assert self.terms
        terms = self.terms
        numbers = self.chosen[self.chosen < len(terms.impute_from)]
        sources = terms.impute_from[numbers[terms.impute_slope[numbers] != 0]]
        return np.unique(terms.driver[np.concatenate([self.chosen, sources])])


@dataclass(frozen=True)
class Network:
    """Output k is output_mean[k] + output_deviation[k] * what layers.forward gives.

    Output 0 is the target on the working scale. Output 1, if any, is duration on `duration_scale`.
    """

    architecture: str
    inputs: InputLayer
    weights: Weights
    output_mean: Floats
    output_deviation: Floats
    duration_scale: WorkingScale | None
    curve: Matrix  # of training: see training.Trained
    kept_step: int
    # The context that a dated history leaves to an Elman network. If empty, each project settles.
    context: Floats = field(default_factory=lambda: np.zeros(0))

    def drivers_used(self) -> Integers:
        """Return the sorted indices of the drivers that can change the forecast."""
        return self.inputs.drivers_used()

    def outputs(self, values: Floats) -> Floats:
        """Projects x outputs."""
        features = expand(self.architecture, self.inputs.matrix(values))
        architecture = self.architecture
        if len(self.context):  # a given context is just further inputs to the sigmoid nodes
            context = np.repeat(self.context[:, None], len(values), axis=1)
            architecture, features = "sigmoid", np.vstack([features, context])
        outputs = forward(architecture, self.weights, features).outputs.T
        return self.output_mean + self.output_deviation * outputs

    def forecast(self, values: Floats) -> Forecast:
        return plain_forecast(self.outputs(values)[:, 0])

    def refusal(self, project: Floats, drivers: Sequence[Driver]) -> str:
        return self.inputs.cocomo.refusal(project, drivers) if self.inputs.cocomo else ""


def fit(
    rows: Rows,
    scale: WorkingScale,
    architecture: str,
    nodes: int,
    drivers: str,
    stepwise: str,
    duration: str,
    size: str,
    seed: int,
    **training: Any,
) -> Fit:
    """Train a network. The arguments after `scale` are the method's options."""
    limit_rows(MOST_ROWS, rows, "A network")
    dates = _dates(rows) if architecture == ELMAN else None
    if dates is not None:
        rows = rows.take(np.argsort(dates, kind="stable"))
    targets, scales = [scale.forward(rows.target)], [scale]
    usable = named_drivers(rows.drivers, drivers)
    if duration:
        column, months = _duration(rows, duration)
        scales.append(choose_scale(months[np.isfinite(months)]))
        targets.append(scales[1].forward(months))
        usable = usable[usable != column]
    if architecture == "cocomo":
        model = published(rows, scale, size)
        every = np.arange(len(model.factors) + 1)
        inputs = InputLayer(None, model, every, model.terms(rows.values).mean(axis=0))
    else:
        inputs = _chosen_inputs(rows, usable, targets, is_stepwise(stepwise, drivers))
    features, random = expand(architecture, inputs.matrix(rows.values)), np.random.RandomState(seed)
    mean, deviation = np.nanmean(targets, axis=1), np.nanstd(targets, axis=1)
    if architecture == "cocomo":
        deviation[0] = 1  # so that direct weights of 1 are COCOMO itself
    scaled = (np.array(targets) - mean[:, None]) / np.where(deviation > 0, deviation, 1)[:, None]
    start = starting_weights(architecture, features, nodes, len(targets), random)
    weight = rows.weight * np.isfinite(scaled)
    scaled, lag = np.nan_to_num(scaled), int(dates is not None)
    data = TrainingSet(architecture, start, features, scaled, deviation, weight, rows.group, lag)
    trained = _train(data, rows, scales, random, **training)
    second = scales[1] if duration else None
    weights, record = trained.weights, (trained.curve, trained.kept_step)
    network = Network(architecture, inputs, weights, mean, deviation, second, *record)
    if lag:
        latest = data.forward(weights).nodes[:, -LATEST_PROJECTS:]
        network = replace(network, context=latest.mean(axis=1) - 0.5)
    # The other trainings drive the mean percent error to zero, as ZMPE does.
    return Fit(network, gives_mean=training["training"] != BACK_PROPAGATION)


def _dates(rows: Rows) -> Floats | None:
    """The fullest column of dates, or else of years, with unknown ones as the earliest."""
    found = []
    for driver, column in zip(rows.drivers, rows.values.T, strict=True):
        known = np.isfinite(column)
        are_years = (_YEARS[0] <= column[known]) & (column[known] <= _YEARS[1])
        if known.mean() > 0.5 and (driver.is_date or are_years.all()):
            found.append(((driver.is_date, known.sum()), np.where(known, column, -np.inf)))
    return max(found, key=lambda each: each[0])[1] if found else None


def _duration(rows: Rows, name: str) -> tuple[int, Floats]:
    column, *others = named_drivers(rows.drivers, name)
    months = np.where(np.isfinite(rows.values[:, column]), rows.values[:, column], np.nan)
    if others or rows.drivers[column].kind != "number" or np.isnan(months).all():
        raise InputError(f"The duration must be one column of numbers, and '{name}' is not.")
    return column, months


def _chosen_inputs(
    rows: Rows, usable: Integers, targets: list[Floats], stepwise: bool
) -> InputLayer:
    # Blanked, so that a column which is not an input cannot stand in for one that is unknown.
    values = np.where(np.isin(np.arange(len(rows.drivers)), usable), rows.values, UNKNOWN)
    terms = learn_terms(replace(rows, values=values), min_rows=2, levels=100)
    matrix, wanted = terms.matrix(values), []
    for target in targets:
        known = np.isfinite(target)
        wanted.append(choose_terms(matrix[known], target[known], rows.weight[known], stepwise))
    chosen = np.unique(np.concatenate(wanted))
    return InputLayer(terms, None, chosen, matrix[:, chosen].mean(axis=0))


def _train(
    data: TrainingSet,
    rows: Rows,
    scales: list[WorkingScale],
    random: np.random.RandomState,
    training: str,
    adaptive: bool,
    steps: int,
    population: int,
    bias_penalty: float,
    goal: float,
    **breeding: Any,
) -> Trained:
    marked = rows.weight > 1 + 1e-9
    if adaptive and not marked.any():
        raise InputError(
            "An adaptive network favours marked rows. Add a column with the role weight, and give "
            "several rows a weight above the others', such as 3."
        )
    if training == BACK_PROPAGATION:
        return back_propagate(data, steps, marked if adaptive else np.ones(len(rows), dtype=bool))
    if any(scale.form != "log" for scale in scales):
        raise InputError(
            f"The {training} training minimises percent error, which needs every target above "
            f"zero. Exclude the other rows, or train by {BACK_PROPAGATION}."
        )
    if training == THRESHOLD_ACCEPTING:
        population //= _MEMBERS_PER_NEIGHBOUR
    work = population * steps * max(len(data.start.hidden), 2)
    limit_rows(
        MOST_SEARCH // work, rows, f"With this population, steps and nodes, {training} training"
    )
    search = Search(data, population, steps, bias_penalty, goal, random)
    if training == THRESHOLD_ACCEPTING:
        return accept_by_threshold(search)
    return evolve(search, **breeding) if training == "genetic" else swarm(search)
