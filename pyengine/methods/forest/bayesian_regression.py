"""Bayesian linear regression that learns how far to shrink each family of terms."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pyengine.core import FEWEST_SUMMARISED, PLAIN, Flags, Floats, Integers, Matrix

_ROUNDS = 4  # of relearning the variances, between reweightings of the rows
_STUDENT_DF = 4.0
# The degrees of freedom with which a family's variance is drawn to the usual one: more where there
# are many families, since the usual one is then well known.
_PRIOR_DF, _PRIOR_DF_PER_FAMILY, _MOST_PRIOR_DF = 0.25, 0.02, 1.2
_DF_INFLATION = 1.3  # learning the variances too uses up more rows than the coefficients alone
_LEAST_SQUARES = 0.05  # in error variances: keeps the usual variance from collapsing to nothing
_AMPLE_ROWS = 1000  # from here on, the variances settle in half the rounds
_SLICE = 2000


@dataclass(frozen=True)
class Design:
    """Terms, the constant first, and each row's level of the category that has most levels.

    Those levels are solved apart from the other terms, so that there can be thousands of them.
    """

    matrix: Matrix
    level: Integers

    def take(self, chosen: Flags | Integers | slice) -> "Design":
        return Design(self.matrix[chosen], self.level[chosen])

    def rare(self, levels: int) -> tuple[Flags, Flags]:
        """Return which terms set apart, and which levels hold, fewer than five projects."""
        sample = self.matrix[: 5 * _SLICE]
        is_rare = (sample != np.median(sample, axis=0)).sum(axis=0) < FEWEST_SUMMARISED
        is_rare &= np.isin(sample, (0, 1)).all(axis=0) | (len(sample) > 2 * FEWEST_SUMMARISED)
        is_rare[0] = False
        return is_rare, np.bincount(self.level, minlength=levels) < FEWEST_SUMMARISED


@dataclass(frozen=True)
class LinearFit:
    """A coefficient for each term, and an offset for each level."""

    coefficients: Floats
    offsets: Floats  # for each level

    def at(self, design: Design) -> Floats:
        return design.matrix @ self.coefficients + self.offsets[design.level]


@dataclass(frozen=True)
class PosteriorCovariance:
    """The uncertainty of a LinearFit, in units of the error variance."""

    covariance: Matrix
    offset_variance: Floats
    level_means: Matrix

    def leverage(self, design: Design) -> Floats:
        """Return the variance of each project's fitted value."""
        apart = design.matrix - self.level_means[design.level]
        return (
            np.einsum("ij,ij->i", apart @ self.covariance, apart)
            + self.offset_variance[design.level]
        )

    def loadings(self, design: Design) -> Floats:
        """Return projects x factors, for the errors in the slopes and the levels' offsets."""
        levels, member, counts = np.unique(design.level, return_inverse=True, return_counts=True)
        shared = np.flatnonzero((counts > 1) & (self.offset_variance[levels] > 0))
        own = (member[:, None] == shared) * np.sqrt(self.offset_variance[levels[shared]])
        apart = design.matrix - self.level_means[design.level]
        # The constant is ordered last, so that the last factor is the overall level's alone.
        root = np.linalg.cholesky(self.covariance[::-1, ::-1])[:, :-1]
        return np.hstack([apart[:, ::-1] @ root, own])

    def summarised(self, is_rare: Flags, is_rare_level: Flags) -> "PosteriorCovariance":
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
    penalties: Floats

    def solve(self, sums: CrossProducts) -> tuple[LinearFit, PosteriorCovariance]:
        """Return the posterior mean and covariance of the coefficients."""
        # The first term is the constant, so its sum is the level's weight.
        variance = 1 / (sums.by_level[:, 0] + self.penalties[0])
        variance[PLAIN] = 0
        means = sums.by_level * variance[:, None]
        between = (sums.by_level * np.sqrt(variance)[:, None])[sums.by_level[:, 0] > 0]
        within = sums.products - between.T @ between
        penalty = np.diag(np.append(0, self.penalties[self.family]))
        covariance = _inverse(within[:-1, :-1] + penalty)
        coefficients = covariance @ within[:-1, -1]
        offsets = means[:, -1] - means[:, :-1] @ coefficients
        return LinearFit(coefficients, offsets), PosteriorCovariance(
            covariance, variance, means[:, :-1]
        )

    def evidence(self, line: LinearFit, posterior: PosteriorCovariance) -> tuple[Floats, Floats]:
        """For each family, its squared coefficients and the degrees of freedom that they use."""
        count, means = len(self.penalties), posterior.level_means
        used = 1 - self.penalties[self.family] * posterior.covariance.diagonal()[1:]
        squares = np.bincount(self.family, line.coefficients[1:] ** 2, count).astype(float)
        df = np.bincount(self.family, used, count).astype(float)
        means = means[means[:, 0] > 0]
        variance = (
            posterior.offset_variance.sum() + ((means.T @ means) * posterior.covariance).sum()
        )
        squares[0] = line.offsets @ line.offsets
        df[0] = len(line.offsets) - 1 - self.penalties[0] * variance  # PLAIN has no offset
        return squares, df


def _inverse(matrix: Floats) -> Floats:
    from scipy.linalg import lapack

    root = lapack.dtrtri(lapack.dpotrf(matrix, lower=True)[0], lower=True)[0]
    return root.T @ root


@dataclass(frozen=True)
class Regression:
    """The data of a regression."""

    design: Design
    target: Floats
    weight: Floats
    levels: int
    # What the variances of the last families are drawn to, where theory gives that.
    known: tuple[float, ...] = ()

    def take(self, chosen: Flags | slice) -> "Regression":
        return replace(
            self,
            design=self.design.take(chosen),
            target=self.target[chosen],
            weight=self.weight[chosen],
        )

    def sums(self, robust_weights: Floats) -> CrossProducts:
        width = self.design.matrix.shape[1] + 1
        products, by_level = np.zeros((width, width)), np.zeros(self.levels * width)
        for start in range(0, len(robust_weights), _SLICE):
            part = slice(start, start + _SLICE)
            root = np.sqrt(robust_weights[part, None] * self.weight[part, None])
            scaled = np.column_stack([self.design.matrix[part], self.target[part]]) * root
            products += scaled.T @ scaled
            place = self.design.level[part, None] * width + np.arange(width)
            by_level += np.bincount(place.ravel(), (scaled * root).ravel(), len(by_level))
        return CrossProducts(products, by_level.reshape(self.levels, width))

    def learn(
        self,
        prior: Prior,
        robust_weights: Floats,
        passes: int,
        expected: Floats,
        rounds: int = _ROUNDS,
    ) -> tuple[Prior, Floats]:
        """Return the penalties that maximise the evidence, and each row's Student-t weight.

        A family's variance is drawn to `expected` error variances or, where that is NaN, to what is
        usual among such families.
        """
        alike, learnt = np.isnan(expected), len(expected) - len(self.known)
        alike[learnt:] = False
        prior_df = min(_PRIOR_DF + _PRIOR_DF_PER_FAMILY * alike.sum(), _MOST_PRIOR_DF)
        least_noise = 1e-8 * self.target.var() + 1e-20
        for _ in range(passes):
            sums = self.sums(robust_weights)
            for _ in range(rounds if len(robust_weights) < _AMPLE_ROWS else 2):
                line, posterior = prior.solve(sums)
                squares, df = prior.evidence(line, posterior)
                errors = (self.target - line.at(self.design)) ** 2
                left = max(len(robust_weights) - 1 - _DF_INFLATION * df.sum(), 1)
                noise = max((robust_weights * self.weight) @ errors / left, least_noise)
                alone = (squares / noise + _LEAST_SQUARES) / (df + prior_df)
                usual = np.where(alike, np.exp(np.log(alone[alike]).mean()), expected)
                usual[learnt:] = np.array(self.known) / noise
                penalties = (df + prior_df) / (squares / noise + prior_df * usual)
                prior = Prior(prior.family, np.maximum(penalties, 1e-9))
            robust_weights = (_STUDENT_DF + 1) / (_STUDENT_DF + errors / noise)
        return prior, robust_weights
