"""Network CERs: small enough that an analyst can read the weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyengine.errors import InputError
from pyengine.methods.cocomo import SIZE, Cocomo, published
from pyengine.methods.layers import ARCHITECTURES, Weights, expand, forward, starting_weights
from pyengine.methods.protocol import Fit, Forecast, Method, plain_forecast, refuse_over
from pyengine.methods.stepwise import DRIVERS, STEPWISE, choose_terms, is_stepwise, named_drivers
from pyengine.methods.terms import Terms, learn_terms
from pyengine.methods.training import Lesson, Search, Trained, back_propagate, evolve, swarm
from pyengine.options import SEED, Option
from pyengine.rows import UNKNOWN, Driver, Floats, Integers, Rows
from pyengine.scale import WorkingScale, choose_scale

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
    curve: Floats  # of training: see training.Trained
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
    refuse_over(MOST_ROWS, rows, "A network")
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
    lesson = Lesson(
        architecture, start, features, np.nan_to_num(scaled), deviation, weight, rows.group
    )
    trained = _train(lesson, rows, scales, random, **training)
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
    lesson: Lesson,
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
        return back_propagate(lesson, steps, marked if adaptive else np.ones(len(rows), dtype=bool))
    if any(scale.form != "log" for scale in scales):
        raise InputError(
            f"The {training} training minimises percent error, which needs every target above "
            f"zero. Exclude the other rows, or train by {BACK_PROPAGATION}."
        )
    work = population * steps * max(len(lesson.start.hidden), 2)
    refuse_over(
        MOST_SEARCH // work, rows, f"With this population, steps and nodes, {training} training"
    )
    search = Search(lesson, population, steps, bias_penalty, goal, random)
    return evolve(search, **breeding) if training == "genetic" else swarm(search)


METHOD = Method(
    "network",
    "A small neural network whose weights you can read, as used by Dean and by NASA Glenn.",
    fit,
    Network,
    (
        Option("architecture", "sigmoid", "The kind of network.", choices=ARCHITECTURES),
        Option("nodes", 2, "Hidden nodes.", (1, 12)),
        Option(
            "training",
            BACK_PROPAGATION,
            "How the weights are found.",
            choices=(BACK_PROPAGATION, "genetic", "swarm"),
        ),
        DRIVERS,
        STEPWISE,
        Option("duration", "", "A column to estimate as a second output, and not to use as input."),
        Option(
            "adaptive", False, "Stops training when the rows of high weight are best estimated."
        ),
        Option("steps", 300, "The most epochs, generations or moves of the swarm.", (1, 2000)),
        Option("population", 200, "Members of the population or swarm.", (10, 1000)),
        Option("tournament", 3, "Members that compete for each place in the mating pool.", (2, 10)),
        Option("mutation", 0.1, "The chance that a child's weight is mutated.", (0, 1)),
        Option("elite", 1, "The fittest members, which pass on unchanged.", (0, 9)),
        Option("stall", 50, "Generations without progress before starting over.", (2, 2000)),
        Option("bias_penalty", 0.5, "What each unit of bias adds to the SPE.", (0, 100)),
        Option("goal", 0.0, "Genetic or swarm training stops at this SPE, such as 0.15.", (0, 1)),
        SIZE,
        SEED,
    ),
    extrapolates=True,
)
