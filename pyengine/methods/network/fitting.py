"""Builds a network's inputs and outputs, and trains it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    learn_terms,
    limit_rows,
    plain_forecast,
)
from pyengine.errors import InputError
from pyengine.methods.cocomo.fitting import Cocomo, published
from pyengine.methods.network.layers import Weights, expand, forward, starting_weights
from pyengine.methods.network.training import (
    Search,
    Trained,
    TrainingSet,
    back_propagate,
    evolve,
    swarm,
)
from pyengine.methods.stepwise import choose_terms, is_stepwise, named_drivers

BACK_PROPAGATION = "back-propagation"
MOST_ROWS = 20_000
# Population x generations x rows x nodes. The defaults reach it at 500 rows.
MOST_SEARCH = 60_000_000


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

    def outputs(self, values: Floats) -> Floats:
        """Projects x outputs."""
        features = expand(self.architecture, self.inputs.matrix(values))
        outputs = forward(self.architecture, self.weights, features).outputs.T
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
    data = TrainingSet(
        architecture, start, features, np.nan_to_num(scaled), deviation, weight, rows.group
    )
    trained = _train(data, rows, scales, random, **training)
    second = scales[1] if duration else None
    weights, record = trained.weights, (trained.curve, trained.kept_step)
    network = Network(architecture, inputs, weights, mean, deviation, second, *record)
    # The other trainings drive the mean percent error to zero, as ZMPE does.
    return Fit(network, gives_mean=training["training"] != BACK_PROPAGATION)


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
    work = population * steps * max(len(data.start.hidden), 2)
    limit_rows(
        MOST_SEARCH // work, rows, f"With this population, steps and nodes, {training} training"
    )
    search = Search(data, population, steps, bias_penalty, goal, random)
    return evolve(search, **breeding) if training == "genetic" else swarm(search)
