"""Bayesian linear regression that learns how far to shrink each family of terms.

While fitting, arrays have a first axis for the folds, so that one call solves them all. A fitted
model holds one fold's arrays, without that axis.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pyengine.core import FEWEST_SUMMARISED, PLAIN_STATE, Flags, Floats, Integers, Matrix

_ROUNDS = 2  # of relearning the variances, between reweightings of the rows
_STUDENT_DF = 4.0
# The degrees of freedom with which a family's variance is drawn to the usual one: more where there
# are many families, since the usual one is then well known.
_PRIOR_DF, _PRIOR_DF_PER_FAMILY, _MOST_PRIOR_DF = 0.25, 0.02, 1.2
_LEAST_SQUARES = 0.05  # in error variances: keeps the usual variance from collapsing to nothing
SLICE = 2000  # rows worked on at once


def of_fold(arrays: Any, fold: int | slice) -> Any:
    """Return a dataclass of arrays with only the chosen folds."""
    return type(arrays)(*(getattr(arrays, each.name)[fold] for each in fields(arrays)))


@dataclass(frozen=True)
class Design:
    """Terms, the constant first, and each row's level of the category that has most levels.

    Those levels are solved apart from the other terms, so that there can be thousands of them.
    """

    matrix: Matrix
    level: Integers

    def take(self, chosen: Flags | Integers | slice) -> "Design":
        """Return the chosen rows."""
        return Design(self.matrix[..., chosen, :], self.level[chosen])

    def rare(self, levels: int) -> tuple[Flags, Flags]:
        """Return which terms set apart, and which levels hold, fewer than five projects."""
        sample = self.matrix[: 5 * SLICE]
        is_rare = (sample != np.median(sample, axis=0)).sum(axis=0) < FEWEST_SUMMARISED
        is_rare &= np.isin(sample, (0, 1)).all(axis=0) | (len(sample) > 2 * FEWEST_SUMMARISED)
        is_rare[0] = False
        return is_rare, np.bincount(self.level, minlength=levels) < FEWEST_SUMMARISED


@dataclass(frozen=True)
class LinearFit:
    """A coefficient for each term, and an offset for each level."""

    coefficients: Floats
    offsets: Floats

    def at(self, design: Design) -> Floats:
        """Return each row's fitted value."""
        return (design.matrix @ self.coefficients[..., None])[..., 0] + self.offsets[
            ..., design.level
        ]


@dataclass(frozen=True)
class PosteriorCovariance:
    """The uncertainty of a LinearFit, in units of the error variance."""

    covariance: Matrix
    offset_variance: Floats
    level_means: Matrix

    def leverage(self, design: Design) -> Floats:
        """Return the variance of each project's fitted value."""
        centred = design.matrix - self.level_means[..., design.level, :]
        return (
            np.vecdot(centred @ self.covariance, centred) + self.offset_variance[..., design.level]
        )

    def loadings(self, design: Design) -> Floats:
        """Return projects x factors, for the errors in the slopes and the levels' offsets."""
        levels, member, counts = np.unique(design.level, return_inverse=True, return_counts=True)
        shared = np.flatnonzero((counts > 1) & (self.offset_variance[levels] > 0))
        own = (member[:, None] == shared) * np.sqrt(self.offset_variance[levels[shared]])
        centred = design.matrix - self.level_means[design.level]
        # The constant is ordered last, so that the last factor is the overall level's alone.
        root = np.linalg.cholesky(self.covariance[::-1, ::-1])[:, :-1]
        return np.hstack([centred[:, ::-1] @ root, own])

    def summarised(self, is_rare: Flags, is_rare_level: Flags) -> Self:
        """Return this without what it says of the drivers of a rare term's or level's projects."""
        kept = np.outer(~is_rare, ~is_rare) | np.eye(len(is_rare), dtype=bool)
        is_shown = np.outer(~is_rare_level, ~is_rare)
        is_shown[:, 0] = True
        return replace(
            self, covariance=self.covariance * kept, level_means=self.level_means * is_shown
        )


@dataclass(frozen=True)
class CrossProducts:
    """Weighted sums over rows of (terms, target): all that a solution needs."""

    products: Floats
    by_level: Floats

    def __sub__(self, other: Self) -> "CrossProducts":
        return CrossProducts(self.products - other.products, self.by_level - other.by_level)


@dataclass(frozen=True)
class Prior:
    """A family's penalty is the error variance over its coefficients' variance."""

    family: Integers  # for each term but the constant. The levels are family 0.
    penalties: Floats  # folds x families

    def solve(self, sums: CrossProducts) -> tuple[LinearFit, PosteriorCovariance]:
        """Return the posterior mean and covariance of the coefficients."""
        # The first term is the constant, so its sum is the level's weight.
        variance = 1 / (sums.by_level[..., 0] + self.penalties[:, :1])
        variance[:, PLAIN_STATE] = 0
        means = sums.by_level * variance[..., None]
        within = sums.products - means.mT @ sums.by_level
        terms = np.arange(1, len(self.family) + 1)
        within[:, terms, terms] += self.penalties[:, self.family]
        covariance = _inverses(within[:, :-1, :-1])
        coefficients = covariance @ within[:, :-1, -1:]
        offsets = means[..., -1] - (means[..., :-1] @ coefficients)[..., 0]
        posterior = PosteriorCovariance(covariance, variance, means[..., :-1])
        return LinearFit(coefficients[..., 0], offsets), posterior


def _inverses(matrices: Floats) -> Floats:
    from scipy.linalg import lapack

    roots = np.array(
        [lapack.dtrtri(lapack.dpotrf(each, lower=True)[0], lower=True)[0] for each in matrices]
    )
    return roots.mT @ roots


@dataclass(frozen=True)
class Regression:
    """The data of a regression. A row that a fold holds out has no weight in it."""

    design: Design
    target: Floats
    weight: Floats  # folds x rows
    levels: int
    # What the variances of the last families are drawn to, where theory gives that.
    known: tuple[float, ...] = ()

    @cached_property
    def counts(self) -> Floats:
        """How many rows each fold is fitted to."""
        return (self.weight > 0).sum(axis=1)

    def take(self, chosen: Flags | slice) -> Self:
        """Return the chosen rows."""
        return replace(
            self,
            design=self.design.take(chosen),
            target=self.target[chosen],
            weight=self.weight[:, chosen],
        )

    def sums(self, robust_weights: Floats) -> CrossProducts:
        """Return the cross products, with each row's weight multiplied by its robust weight."""
        folds, width = len(self.weight), self.design.matrix.shape[-1] + 1
        products, by_level = np.zeros((folds, width, width)), np.zeros((folds, self.levels, width))
        roots = np.sqrt(robust_weights * self.weight)[..., None]
        for start in range(0, len(self.target), SLICE):
            rows = slice(start, start + SLICE)
            root, part = roots[:, rows], self.design.take(rows)
            scaled = np.concatenate([part.matrix * root, self.target[rows, None] * root], axis=-1)
            products += scaled.mT @ scaled
            order = np.argsort(part.level, kind="stable")
            present, starts = np.unique(part.level[order], return_index=True)
            by_level[:, present] += np.add.reduceat((scaled * root)[:, order], starts, axis=1)
        return CrossProducts(products, by_level)

    def learn(self, prior: Prior, robust_weights: Floats, passes: int) -> tuple[Prior, Floats]:
        """Return the penalties that maximise the evidence, and each row's Student-t weight.

        A family's variance is drawn to what is usual among the families, unless it is `known`.
        """
        families = prior.penalties.shape[1]
        learnt = families - len(self.known)
        members = np.eye(families)[prior.family]
        prior_df = min(_PRIOR_DF + _PRIOR_DF_PER_FAMILY * learnt, _MOST_PRIOR_DF)
        least_noise = 1e-8 * self.target.var() + 1e-20
        for _ in range(passes):
            sums, weight = self.sums(robust_weights), robust_weights * self.weight
            for _ in range(_ROUNDS):
                line, posterior = prior.solve(sums)
                squares, df = _by_family(prior, members, line, posterior)
                errors = (self.target - line.at(self.design)) ** 2
                left = np.maximum(self.counts - 1 - df.sum(axis=1), 1)
                noise = np.maximum(np.vecdot(weight, errors) / left, least_noise)[:, None]
                alone = (squares / noise + _LEAST_SQUARES) / (df + prior_df)
                usual = np.exp(np.log(alone[:, :learnt]).mean(axis=1, keepdims=True))
                usual = np.hstack([np.repeat(usual, learnt, axis=1), np.array(self.known) / noise])
                penalties = (df + prior_df) / (squares / noise + prior_df * usual)
                prior = Prior(prior.family, np.maximum(penalties, 1e-9))
            robust_weights = (_STUDENT_DF + 1) / (_STUDENT_DF + errors / noise)
        return prior, robust_weights


def _by_family(
    prior: Prior, members: Floats, line: LinearFit, posterior: PosteriorCovariance
) -> tuple[Floats, Floats]:
    """Each family's sum of squared coefficients, and the degrees of freedom that they use."""
    covariance, means = posterior.covariance, posterior.level_means
    used = 1 - prior.penalties[:, prior.family] * covariance.diagonal(axis1=1, axis2=2)[:, 1:]
    squares, df = line.coefficients[:, 1:] ** 2 @ members, used @ members
    variance = (posterior.offset_variance + np.vecdot(means @ covariance, means)).sum(axis=1)
    squares[:, 0] = np.vecdot(line.offsets, line.offsets)
    df[:, 0] = means.shape[1] - 1 - prior.penalties[:, 0] * variance  # PLAIN_STATE has no offset
    return squares, np.maximum(df, 0)
