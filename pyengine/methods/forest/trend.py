"""The forest's trend: a shrunken linear fit, with a smooth curve for what is not straight."""

from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import FIRST_LEVEL, Flags, Floats, Integers, Rows, Terms, learn_terms, states
from pyengine.methods.forest.bayesian_regression import (
    Design,
    LinearFit,
    PosteriorCovariance,
    Prior,
    Regression,
)
from pyengine.methods.forest.kernel import MaternKernel, fit_kernel

_INDICATORS, _INDUCING_POINTS = 300, 200
_MOST_ROWS = 50_000  # from which the trend learns. The forest has them all.
_CURVE_VARIANCE = 3.0  # expected, in error variances
_ROWS_PER_FAMILY = 10  # with fewer, a fold's own rows sway the penalties, so each fold relearns
_SLICE = 2000


@dataclass(frozen=True)
class Surface:
    line: LinearFit
    posterior: PosteriorCovariance
    kernel: MaternKernel
    dual_coef: Floats  # of each anchor

    def at(self, design: Design) -> tuple[Floats, Floats]:
        """The trend at each project, and its leverage."""
        curve = self.kernel.similarities(design) @ self.dual_coef
        return self.line.at(design) + curve, self.posterior.leverage(design)


@dataclass(frozen=True)
class Trend:
    terms: Terms
    widest: Integers  # the category with most levels, if there is one
    surface: Surface

    def at(self, values: Floats) -> tuple[Floats, Floats]:
        return self.surface.at(_design(self.terms, self.widest, values))


def _design(terms: Terms, widest: Integers, values: Floats) -> Design:
    matrix = np.hstack([np.ones((len(values), 1)), terms.matrix(values)])
    return Design(matrix, states(values[:, widest], np.arange(len(widest))).sum(axis=1))


class _Learner:
    """Learns the line, then the line and the curve together."""

    def __init__(self, straight: Regression, family: Integers) -> None:
        rows, families = len(straight.target), family.max(initial=0) + 1
        usual = np.full(families, np.nan)
        prior, robust_weights = straight.learn(
            Prior(family, np.full(families, 10.0)), np.ones(rows), 3, usual
        )
        self.straight, self.straight_prior, self.linear_weights = straight, prior, robust_weights
        self.straight_sums = straight.sums(robust_weights)
        line, _ = prior.solve(self.straight_sums)

        inducing_points = min(rows, _INDUCING_POINTS)
        self.kernel = fit_kernel(straight.design, prior, line, inducing_points)
        among = self.kernel.similarities(straight.design.take(slice(inducing_points)))
        # Likenesses times this are terms that may share one variance (Nyström's method).
        self.whitening = np.linalg.inv(np.linalg.cholesky(among + 1e-5 * np.eye(inducing_points))).T
        parts = (straight.design.take(slice(at, at + _SLICE)) for at in range(0, rows, _SLICE))
        matrix = np.concatenate(
            [np.hstack([p.matrix, self.kernel.similarities(p) @ self.whitening]) for p in parts]
        )
        self.curved = replace(straight, design=Design(matrix, straight.design.level))
        start = Prior(
            np.append(family, [families] * inducing_points), np.append(prior.penalties, 0.1)
        )
        expected = np.append(usual, _CURVE_VARIANCE)
        self.prior, self.robust_weights = self.curved.learn(start, robust_weights, 2, expected)
        self.sums = self.curved.sums(self.robust_weights)

    def surface(self, without: Flags | None = None) -> Surface:
        sums, straight_sums = self.sums, self.straight_sums
        if without is not None:
            sums -= self.curved.take(without).sums(self.robust_weights[without])
            straight_sums -= self.straight.take(without).sums(self.linear_weights[without])
        line, _ = self.prior.solve(sums)
        _, posterior = self.straight_prior.solve(straight_sums)
        straight, curve = np.split(line.coefficients, [-len(self.whitening)])
        return Surface(
            LinearFit(straight, line.offsets), posterior, self.kernel, self.whitening @ curve
        )


def fit_trend(rows: Rows, target: Floats, splits: list[Flags]) -> tuple[Trend, Floats, Floats]:
    """The trend, and each row's estimate and leverage from a trend fitted without its fold."""
    widths = np.array([len(d.levels) * (d.kind == "category") for d in rows.drivers], dtype=int)
    widest = np.argsort(-widths, kind="stable")[: int(widths.any())]
    terms = learn_terms(rows, 1, _INDICATORS, _INDICATORS, skip=int(widest.max(initial=-1)))
    family, levels = _families(rows, terms), FIRST_LEVEL + int(widths.max(initial=0))
    used = slice(_MOST_ROWS)
    design = _design(terms, widest, rows.values[used])
    regression = Regression(design, target[used], rows.weight[used], levels)
    whole = _Learner(regression, family)
    few = len(rows) < _ROWS_PER_FAMILY * (family.max(initial=0) + 6)
    estimate, leverage = np.empty(len(rows)), np.empty(len(rows))
    for held in splits:
        if few or held.mean() > 0.2:
            surface = _Learner(regression.take(~held[used]), family).surface()
        else:
            surface = whole.surface(without=held[used])
        estimate[held], leverage[held] = Trend(terms, widest, surface).at(rows.values[held])
    return Trend(terms, widest, whole.surface()), estimate, leverage


def _families(rows: Rows, terms: Terms) -> Integers:
    """A column's words share a variance, as do its indicators. Numbered by place, not by name."""
    columns = [driver.column for driver in rows.drivers]
    column = np.array([columns.index(columns[driver]) for driver in terms.driver], dtype=int)
    is_indicator = np.arange(len(column)) >= len(terms.standardiser.drivers)
    return np.unique(2 * column + is_indicator, return_inverse=True)[1] + 1
