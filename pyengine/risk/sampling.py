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


def pearson(spearman: Floats) -> Floats:
    """Convert rank correlations to those of the normal scores that give them."""
    return np.where(spearman == 1, 1, 2 * np.sin(np.pi / 6 * spearman))


def square_root(covariance: Floats) -> Floats:
    """Return the symmetric root, which unlike Cholesky's does not depend on the rows' order."""
    eigenvalues, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(np.where(eigenvalues > 1e-10, eigenvalues, 0))) @ vectors.T


def correlated_scores(names: Sequence[str], requested: Floats, trials: int, seed: int) -> Floats:
    """Return normal scores, names by trials, that have these rank correlations."""
    linear, own = pearson(requested), independent_scores(names, trials, seed)
    pairs = linear[np.triu_indices(len(names), 1)]
    shared = pairs.max(initial=0)
    if not (pairs == shared).all():
        return square_root(linear) @ own
    # With a one-factor model, adding an element leaves the others' trials unchanged.
    own *= np.sqrt(1 - shared)
    own += np.sqrt(shared) * stream(seed, "common, ").permutation(normal_scores(levels(trials)))
    return own


def independent_scores(names: Sequence[str], trials: int, seed: int) -> Floats:
    """Return standard normal draws, names by trials, each row from its name's stream."""
    scores = np.empty((len(names), trials))
    for name, row in zip(names, scores, strict=True):
        stream(seed, name).standard_normal(out=row)
    return scores
