"""Midpoint Latin hypercube sampling: all inputs take the same levels, in different orders."""

import hashlib
from collections.abc import Sequence

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.risk.distributions import normal_scores


def levels(trials: int) -> Floats:
    """Return the midpoints of `trials` equal intervals of probability."""
    return (np.arange(trials) + 0.5) / trials


def stream(seed: int, name: str) -> np.random.Generator:
    """Return a random generator keyed by name, so that adding a row changes no other's draws."""
    digest = hashlib.blake2b(name.encode("utf-8", "replace"), digest_size=16).digest()
    return np.random.default_rng([seed, int.from_bytes(digest)])


def ranks(scores: Floats) -> Integers:
    """Return the rank of each score, from 0."""
    ranked = np.empty(len(scores), np.intp)
    ranked[scores.argsort()] = np.arange(len(scores))
    return ranked


def correlated_ranks(
    names: Sequence[str], requested: Floats, trials: int, seed: int
) -> list[Integers]:
    """Return each name's rank in each trial, from a Gaussian copula with these correlations."""
    # Convert Spearman's correlation to Pearson's, for normal scores.
    linear = np.where(requested == 1, 1, 2 * np.sin(np.pi / 6 * requested))
    pairs = linear[np.triu_indices(len(names), 1)]
    shared = pairs.max(initial=0)
    own = (stream(seed, name).standard_normal(trials) for name in names)
    if (pairs == shared).all():
        # With a one-factor model, adding an element leaves the others' trials unchanged.
        common = stream(seed, "common, ").permutation(normal_scores(levels(trials)))
        common *= np.sqrt(shared)
        return [ranks(common + np.sqrt(1 - shared) * scores) for scores in own]
    eigenvalues, vectors = np.linalg.eigh(linear)
    # The symmetric root, unlike Cholesky's, does not depend on the order of the rows.
    root = (vectors * np.sqrt(np.where(eigenvalues > 1e-10, eigenvalues, 0))) @ vectors.T
    return list(map(ranks, root @ np.array(list(own))))
