"""Trains a network by back-propagation, a genetic algorithm, a swarm or threshold accepting."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Flags, Floats, Integers, folds
from pyengine.methods.network.layers import ForwardPass, Weights, forward

_COPIES = 4  # trained beside the network, each without some rows, to tell when to stop
_RATE, _MOMENTUM, _MEMORY = 0.04, 0.85, 0.99
_DECAY = 1.0  # weight decay toward the starting weights, in rows
_PATIENCE = 25
_PROGRESS = 1e-3  # a smaller share of improvement does not count as any
_SPAN = 1.0  # how far from the starting weights a new population is scattered
# At the first step of threshold accepting and at the last: a move's size, and the share by which
# it may worsen the fitness.
_MOVES, _THRESHOLDS = (0.2, 0.005), (0.02, 1e-5)
_INERTIA, _ATTRACTION = 0.7298, 1.4962  # Clerc and Kennedy's constriction


@dataclass(frozen=True)
class TrainingSet:
    """The data that a network is trained on, with a column for each project."""

    architecture: str
    start: Weights
    features: Floats
    targets: Floats  # outputs x projects, on the working scale, less `mean`, over `deviation`
    deviation: Floats  # for each output
    weight: Floats  # outputs x projects: 0 where a target is unknown
    group: Integers
    lag: int  # 1 if the projects are in date order, for Elman's context to run over

    def forward(self, weights: Weights) -> ForwardPass:
        return forward(self.architecture, weights, self.features, self.lag)


@dataclass(frozen=True)
class Trained:
    """The weights that training kept, and its learning curve."""

    weights: Weights
    curve: Floats  # steps x 2: the error on the training rows, and on the rows that stop training
    kept_step: int


def back_propagate(data: TrainingSet, epochs: int, validating: Flags) -> Trained:
    """Train by Adam on squared error, with early stopping.

    Copies of the network train beside it, each without one fold. The epoch kept is the one at which
    they best estimate the `validating` rows that they left out.
    """
    left_out = np.array([np.zeros(len(validating), dtype=bool), *folds(data.group, _COPIES)])
    train = data.weight * ~left_out[:, None]
    rows = np.maximum(train.sum(axis=(1, 2)), 1)[:, None]
    train /= rows[..., None]
    validation = data.weight * (left_out & validating)[:, None]
    validation /= validation.sum()

    start = data.start.flat()
    flat = np.tile(start, (len(left_out), 1))
    weights = data.start.shaped(flat)  # views, which follow `flat`
    velocity, size = np.zeros_like(flat), np.zeros_like(flat)
    best, kept, curve = start, 0, []
    for epoch in range(epochs + 1):
        signals = data.forward(weights)
        error = signals.outputs - data.targets
        squares = error**2
        curve.append((np.vdot(train[0], squares[0]), np.vdot(validation, squares)))
        if curve[-1][1] < curve[kept][1] * (1 - _PROGRESS):
            best, kept = flat[0].copy(), epoch
        elif epoch > kept + _PATIENCE:
            break
        # Weight decay weakens with the error, so that an exact relationship is learnt exactly.
        gradient = (
            signals.back(error * train).flat() + _DECAY * curve[-1][1] * (flat - start) / rows
        )
        velocity += (1 - _MOMENTUM) * (gradient - velocity)
        size += (1 - _MEMORY) * (gradient**2 - size)
        flat -= _RATE * velocity / (np.sqrt(size / (1 - _MEMORY ** (epoch + 1))) + 1e-3)
    return Trained(data.start.shaped(best), np.sqrt(curve) * data.deviation[0], kept)


@dataclass(frozen=True)
class Search:
    """A population search for the least standard percent error (SPE) plus a penalty on bias."""

    data: TrainingSet
    population: int
    steps: int
    bias_penalty: float
    goal: float
    random: np.random.RandomState

    def scores(self, members: Floats) -> tuple[Floats, Floats]:
        """The fitness and the SPE of every member."""
        data = self.data
        outputs = data.forward(data.start.shaped(members)).outputs
        errors = np.expm1(np.minimum((data.targets - outputs) * data.deviation[:, None], 50))
        share = data.weight / data.weight.sum()
        spe = np.sqrt(np.einsum("mop,mop,op->m", errors, errors, share))
        bias = np.abs(np.einsum("mop,op->mo", errors, share)).sum(axis=1)
        return spe + self.bias_penalty * bias, spe

    def scatter(self) -> Floats:
        """Return a random population around the starting weights."""
        start = self.data.start.flat()
        members = start + self.random.uniform(-_SPAN, _SPAN, (self.population, len(start)))
        members[0] = start
        return members

    def trained(self, best: Floats, curve: list[float]) -> Trained:
        unwatched = np.full(len(curve), np.nan)
        steps = np.column_stack([curve, unwatched])
        return Trained(self.data.start.shaped(best), steps, len(curve) - 1)


def evolve(search: Search, tournament: int, mutation: float, elite: int, stall: int) -> Trained:
    """Train by NASA Glenn's genetic algorithm. A stalled population restarts."""
    members, curve = search.scatter(), []
    best, best_fitness, best_spe = members[0], np.inf, np.inf
    record, improved = np.inf, 0
    for generation in range(search.steps + 1):
        fitness, spe = search.scores(members)
        ranked = np.argsort(fitness, kind="stable")
        top = ranked[0]
        if fitness[top] < best_fitness:
            best, best_fitness, best_spe = members[top], fitness[top], spe[top]
        curve.append(best_spe)
        if best_spe <= search.goal:
            break
        if fitness[top] < record * (1 - _PROGRESS):
            record, improved = fitness[top], generation
        if generation - improved >= stall:
            members, record = search.scatter(), np.inf
        else:
            members = next_generation(members[ranked], tournament, mutation, elite, search.random)
    return search.trained(best, curve)


def next_generation(
    ranked: Floats, tournament: int, mutation: float, elite: int, random: np.random.RandomState
) -> Floats:
    """Breed the next generation from members ranked fittest first."""
    pairs = (len(ranked) + 1) // 2
    pool = random.randint(len(ranked), size=(2, pairs, tournament)).min(axis=2)
    pool[0, -1] = 0  # the fittest mates at least once
    mother, father = ranked[pool]
    swapped = crossovers(pairs, ranked.shape[1], random) * (father - mother)
    children = np.concatenate([mother + swapped, father - swapped])[: len(ranked)]
    mutated = random.random_sample(children.shape) < mutation
    # Sizes from the whole span down to a thousandth of it, to explore and to polish.
    sizes = _SPAN * 0.001 ** random.random_sample(mutated.sum())
    children[mutated] += sizes * random.standard_normal(len(sizes))
    children[:elite] = ranked[:elite]
    return children


def crossovers(pairs: int, genes: int, random: np.random.RandomState) -> Floats:
    """The share of each gene that each pair swaps: one-point, two-point, uniform or blended."""
    first, second = np.arange(genes) >= random.randint(genes, size=(2, pairs, 1))
    uniform = random.random_sample((pairs, genes)) < 0.5
    blend = random.uniform(-0.5, 1.5, (pairs, 1))
    return np.choose(random.randint(4, size=(pairs, 1)), [first, first ^ second, uniform, blend])


def swarm(search: Search) -> Trained:
    """Train by particle swarm: each particle moves toward its own best weights and the swarm's."""
    places, curve = search.scatter(), []
    velocity, own_best = np.zeros_like(places), places.copy()
    own_fitness, own_spe = np.full((2, len(places)), np.inf)
    for _ in range(search.steps + 1):
        fitness, spe = search.scores(places)
        better = fitness < own_fitness
        own_best[better], own_fitness[better] = places[better], fitness[better]
        own_spe[better] = spe[better]
        leader = own_fitness.argmin()
        curve.append(own_spe[leader])
        if curve[-1] <= search.goal:
            break
        to_own, to_leader = _ATTRACTION * search.random.random_sample((2, *places.shape))
        velocity *= _INERTIA
        velocity += to_own * (own_best - places) + to_leader * (own_best[leader] - places)
        places += np.clip(velocity, -_SPAN, _SPAN, out=velocity)
    return search.trained(own_best[leader], curve)


def accept_by_threshold(search: Search) -> Trained:
    """Train by threshold accepting, which may move uphill by less than a falling threshold.

    Each step tries `population` neighbours of the one set of weights, and considers the fittest.
    """
    place = best = search.data.start.flat()
    [fitness], [best_spe] = search.scores(place[None])
    best_fitness, curve = fitness, [best_spe]
    sizes, thresholds = (np.geomspace(*ends, search.steps) for ends in (_MOVES, _THRESHOLDS))
    for size, threshold in zip(sizes, thresholds, strict=True):
        if best_spe <= search.goal:
            break
        shape = search.population, len(place)
        moved = search.random.random_sample(shape) < 3 / len(place)
        neighbours = place + size * moved * search.random.standard_normal(shape)
        neighbours = neighbours[moved.any(axis=1)] if moved.any() else neighbours
        scores, spe = search.scores(neighbours)
        top = scores.argmin()
        if scores[top] < fitness * (1 + threshold):
            place, fitness = neighbours[top], scores[top]
        if fitness < best_fitness:
            best, best_fitness, best_spe = place, fitness, spe[top]
        curve.append(best_spe)
    return search.trained(best, curve)
