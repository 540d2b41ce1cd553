"""The forest's trend: a shrunken linear fit, with a smooth curve for what is not straight."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from pyengine.core import (
    FIRST_LEVEL,
    MOST_LEVERAGE,
    PLAIN_STATE,
    Flags,
    Floats,
    Integers,
    Rows,
    Terms,
    WorkingScale,
    folds,
    learn_terms,
    states,
)
from pyengine.methods.forest.bayesian_regression import (
    SLICE,
    CrossProducts,
    Design,
    LinearFit,
    PosteriorCovariance,
    Prior,
    Regression,
    of_fold,
)
from pyengine.methods.forest.kernel import (
    MaternKernel,
    choose_clusters,
    cluster_means,
    fit_kernels,
)
from pyengine.methods.forest.parts import Linearised, Parts, fit_powers, with_parts

_INDICATORS = 300
_MOST_ROWS = 50_000  # from which the trend learns. The forest has them all.
_ROWS_PER_FAMILY = 10  # a history with fewer is short
_BATCH_CELLS = 500_000  # folds x rows x terms solved at once


@dataclass(frozen=True)
class Surface:
    """A linear fit plus a kernel regression, over the terms of a Design."""

    line: LinearFit
    posterior: PosteriorCovariance
    kernel: MaternKernel
    dual_coef: Floats  # of each inducing point

    def at(self, design: Design) -> tuple[Floats, Floats]:
        """Return the trend at each project, and its leverage."""
        curve = self.kernel.similarities(design) @ self.dual_coef
        return self.line.at(design) + curve, np.minimum(
            self.posterior.leverage(design), MOST_LEVERAGE
        )


@dataclass(frozen=True)
class Trend:
    """A Surface, with how driver values become its terms."""

    terms: Terms
    widest: Integers  # the category with most levels, if there is one
    surface: Surface
    parts: Parts | None = None

    def design(self, values: Floats) -> Design:
        """Return the terms of these projects."""
        return _design(self.terms, self.widest, self.parts, values)

    def at(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the trend at each project, and its leverage."""
        return self.surface.at(self.design(values))


def _design(terms: Terms, widest: Integers, parts: Parts | None, values: Floats) -> Design:
    columns = [np.ones((len(values), 1)), terms.matrix(values)]
    if parts:
        columns.append(parts.columns(parts.quantities(terms, values, columns[1])))
    level = np.full(len(values), PLAIN_STATE)
    if len(widest):
        level = states(values[:, widest], np.arange(1))[:, 0]
    return Design(np.concatenate(columns, axis=1), level)


class _Learner:
    """Adds the kernel to the linear fits of some folds, and learns the two together."""

    def __init__(self, linear: Linearised, clusters: list[Integers] | None) -> None:
        data, prior, self.linear = linear.regression, linear.prior, linear
        line = linear.solution[0]
        self.kernels = fit_kernels(
            data.design, prior, replace(line, coefficients=line.coefficients + linear.shift)
        )
        self.clusters = clusters or choose_clusters(data.design, self.kernels)
        self.points, count = cluster_means(data.design, self.clusters), len(self.clusters)
        # Similarities times this are terms that may share one variance (Nyström's method).
        gram = self.kernels.similarities(self.points, self.points) + 1e-5 * np.eye(count)
        self.whitening = np.linalg.inv(np.linalg.cholesky(gram)).mT
        matrix = np.empty((*data.weight.shape, len(linear.shift) + count))
        matrix[..., :-count] = data.design.matrix
        for start in range(0, len(data.target), SLICE):
            rows = slice(start, start + SLICE)
            matrix[:, rows, -count:] = (
                self.kernels.similarities(data.design.take(rows), self.points) @ self.whitening
            )
        self.curved = replace(data, design=Design(matrix, data.design.level))
        # The kernel's family goes before those whose variances are known.
        at = prior.penalties.shape[1] - len(data.known)
        family = np.append(prior.family + (prior.family >= at), np.full(count, at))
        start_from = Prior(family, np.insert(prior.penalties, at, 0.1, axis=1))
        self.prior, self.robust_weights = self.curved.learn(start_from, linear.robust_weights, 2)
        self.sums, self.rare = self.curved.sums(self.robust_weights), data.design.rare(data.levels)
        errors = np.abs(data.target - line.at(data.design))
        self.step = np.average(errors, axis=1, weights=data.weight)[:, None] / 2 + 1e-12

    @cached_property
    def solution(self) -> tuple[LinearFit, PosteriorCovariance]:
        return self._solve(self.sums, self.linear.sums)

    def _solve(
        self, sums: CrossProducts, linear_sums: CrossProducts
    ) -> tuple[LinearFit, PosteriorCovariance]:
        """Effects that rest on a few projects are rounded, so that they cannot give their costs."""
        line, (is_rare, is_rare_level) = self.prior.solve(sums)[0], self.rare
        rounded = [
            np.where(rare, np.round(effects / self.step) * self.step, effects)
            for effects, rare in (
                (line.coefficients, np.pad(is_rare, (0, len(self.clusters)))),
                (line.offsets, is_rare_level),
            )
        ]
        rounded[0][:, : len(is_rare)] += self.linear.shift
        return LinearFit(*rounded), self.linear.prior.solve(linear_sums)[1].summarised(*self.rare)

    def every_row(self) -> Floats:
        """Return 2 x folds x rows: each fold's estimate and leverage of every row."""
        line, posterior = self.solution
        estimates = line.at(self.curved.design)
        return np.array([estimates, posterior.leverage(self.linear.regression.design)])

    def surface(self, without: Flags | None = None) -> Surface:
        """Return the first fold's fit, or that fit without some rows but with its penalties."""
        linear, solution = self.linear, self.solution
        if without is not None:
            sums = self.curved.take(without).sums(self.robust_weights[:, without])
            linear_sums = linear.regression.take(without).sums(linear.robust_weights[:, without])
            solution = self._solve(self.sums - sums, linear.sums - linear_sums)
        line, posterior = (of_fold(each, 0) for each in solution)
        slopes, curve = np.split(line.coefficients, [len(linear.shift)])
        return Surface(
            LinearFit(slopes, line.offsets),
            posterior,
            self.kernels.first(self.points),
            self.whitening[0] @ curve,
        )


def fit_trend(rows: Rows, scale: WorkingScale) -> tuple[Trend, Floats, Floats]:
    """Return the trend, and each row's estimate and leverage from a fit without its fold."""
    widths = np.array([len(d.levels) * (d.kind == "category") for d in rows.drivers], dtype=int)
    widest = np.argsort(-widths, kind="stable")[: int(widths.any())]
    terms = learn_terms(rows, 1, _INDICATORS, _INDICATORS, skip=int(widest.max(initial=-1)))
    family, levels = _families(rows, terms), FIRST_LEVEL + int(widths.max(initial=0))
    splits, target = folds(rows.group), scale.forward(rows.target)
    is_short = len(rows) < _ROWS_PER_FAMILY * (family.max(initial=0) + 6)
    # Where a fold's own rows would sway the penalties, it learns them afresh.
    relearn = len(rows) <= _MOST_ROWS and (is_short or max(held.mean() for held in splits) > 0.2)
    used = rows.take(slice(_MOST_ROWS))
    data = Regression(
        _design(terms, widest, None, used.values), target[:_MOST_ROWS], used.weight[None], levels
    )
    weights = used.weight * np.array([np.ones(len(used)), *(~held for held in splits if relearn)])
    size = max(_BATCH_CELLS // (len(used) * (data.design.matrix.shape[1] + len(used) // 5)), 1)
    batches = [
        fit_powers(replace(data, weight=weights[at : at + size]), family)
        for at in range(0, len(weights), size)
    ]
    first = batches[0].fold(0)
    # Amounts add on a logarithmic scale only if they are nearly all positive.
    if scale.form == "log" or (scale.form == "asinh" and target.mean() > 2):
        first = with_parts(first, terms, used.values)
    if first.parts:  # then each fold chooses again, so that held-out errors include that luck
        alone = [batch.fold(n) for batch in batches for n in range(len(batch.robust_weights))]
        batches = [first, *(with_parts(each, terms, used.values) for each in alone[1:])]
    whole = _Learner(batches[0], None)
    trend = Trend(terms, widest, whole.surface(), first.parts)
    if relearn:
        learners = chain([whole], (_Learner(batch, whole.clusters) for batch in batches[1:]))
        estimates, leverages = np.hstack([each.every_row() for each in learners])
        fold = 1 + np.argmax(splits, axis=0), np.arange(len(rows))
        return trend, estimates[fold], np.minimum(leverages[fold], MOST_LEVERAGE)
    estimate, leverage = np.empty((2, len(rows)))
    for held in splits:
        without = replace(trend, surface=whole.surface(held[:_MOST_ROWS]))
        estimate[held], leverage[held] = without.at(rows.values[held])
    return trend, estimate, leverage


def _families(rows: Rows, terms: Terms) -> Integers:
    """A column's words share a variance, as do its indicators. Numbered by place, not by name."""
    columns = [driver.column for driver in rows.drivers]
    column = np.array([columns.index(columns[driver]) for driver in terms.driver], dtype=int)
    is_indicator = np.arange(len(column)) >= len(terms.standardiser.drivers)
    return np.unique(2 * column + is_indicator, return_inverse=True)[1] + 1
