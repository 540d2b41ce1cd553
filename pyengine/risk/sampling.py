"""Latin hypercube sampling. Every amount takes the same levels, and only their order is drawn."""

import hashlib
from collections.abc import Sequence

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.risk.distributions import normal_scores


def levels(trials: int) -> Floats:
    """The middle of each of that many equally likely slices."""
    return (np.arange(trials) + 0.5) / trials


def stream(seed: int, name: str) -> np.random.Generator:
    """Keyed by name, so that no row's numbers depend on which other rows there are."""
    digest = hashlib.blake2b(name.encode("utf-8", "replace"), digest_size=16).digest()
    return np.random.default_rng([seed, int.from_bytes(digest)])


def ranks(scores: Floats) -> Integers:
    ranked = np.empty(len(scores), np.intp)
    ranked[scores.argsort()] = np.arange(len(scores))
    return ranked


def correlated_ranks(names: Sequence[str], asked: Floats, trials: int, seed: int) -> list[Integers]:
    """For each name, which level it takes in each trial, by a Gaussian copula."""
    # Normal scores need this linear correlation for their ranks to have the one asked for.
    linear = np.where(asked == 1, 1, 2 * np.sin(np.pi / 6 * asked))
    pairs = linear[np.triu_indices(len(names), 1)]
    shared = pairs.max(initial=0)
    own = (stream(seed, name).standard_normal(trials) for name in names)
    if (pairs == shared).all():
        # With one common cause, a new element leaves every other's trials exactly as they were.
        common = stream(seed, "common, ").permutation(normal_scores(levels(trials)))
        common *= np.sqrt(shared)
        return [ranks(common + np.sqrt(1 - shared) * scores) for scores in own]
    sizes, axes = np.linalg.eigh(linear)
    # The symmetric root, unlike Cholesky's, does not depend on the order of the rows.
    root = (axes * np.sqrt(np.where(sizes > 1e-10, sizes, 0))) @ axes.T
    return list(map(ranks, root @ np.array(list(own))))
