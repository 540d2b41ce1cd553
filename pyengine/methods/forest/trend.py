"""The forest's trend: a shrunken linear fit, with a smooth curve for what is not straight."""

from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import (
    FIRST_LEVEL,
    MOST_LEVERAGE,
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
    Design,
    LinearFit,
    PosteriorCovariance,
    Prior,
    Regression,
)
from pyengine.methods.forest.kernel import MaternKernel, fit_kernel
from pyengine.methods.forest.parts import Linearised, Parts, fit_powers, with_parts

_INDICATORS = 300
_MOST_ROWS = 50_000  # from which the trend learns. The forest has them all.
_CURVE_VARIANCE = 1.5  # expected, in error variances
_ROWS_PER_FAMILY = 10  # with fewer, a fold's own rows sway the penalties, so each fold relearns
_SLICE = 2000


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
    return Design(np.hstack(columns), states(values[:, widest], np.arange(len(widest))).sum(axis=1))


class _Learner:
    """Adds the kernel to a linear fit, and learns the two together."""

    def __init__(self, linear: Linearised) -> None:
        data, prior, self.linear = linear.regression, linear.prior, linear
        self.linear_sums = data.sums(linear.robust_weights)
        line, _ = prior.solve(self.linear_sums)
        self.kernel = fit_kernel(
            data.design, prior, replace(line, coefficients=line.coefficients + linear.shift)
        )
        points = len(self.kernel.inducing_points.level)
        # Similarities times this are terms that may share one variance (Nyström's method).
        self.whitening = np.linalg.inv(
            np.linalg.cholesky(self.kernel.gram() + 1e-5 * np.eye(points))
        ).T
        slices = (
            data.design.take(slice(at, at + _SLICE)) for at in range(0, len(data.target), _SLICE)
        )
        matrix = np.concatenate(
            [np.hstack([s.matrix, self.kernel.similarities(s) @ self.whitening]) for s in slices]
        )
        self.curved = replace(data, design=Design(matrix, data.design.level))
        # The kernel's family goes before those whose variances are known.
        at = len(prior.penalties) - len(data.known)
        family = np.append(prior.family + (prior.family >= at), np.full(points, at))
        start = Prior(family, np.insert(prior.penalties, at, 0.1))
        expected = np.insert(np.full(len(prior.penalties), np.nan), at, _CURVE_VARIANCE)
        self.prior, self.robust_weights = self.curved.learn(
            start, linear.robust_weights, 2, expected
        )
        self.sums = self.curved.sums(self.robust_weights)
        self.rare = data.design.rare(data.levels)
        self.step = float(np.abs(data.target - line.at(data.design)).mean()) / 2 + 1e-12

    def surface(self, without: Flags | None = None) -> Surface:
        sums, linear_sums, linear = self.sums, self.linear_sums, self.linear
        if without is not None:
            sums -= self.curved.take(without).sums(self.robust_weights[without])
            linear_sums -= linear.regression.take(without).sums(linear.robust_weights[without])
        line, _ = self.prior.solve(sums)
        slopes, curve = np.split(line.coefficients, [len(linear.shift)])
        is_rare, is_rare_level = self.rare
        shown = LinearFit(
            self._blurred(slopes, is_rare) + linear.shift,
            self._blurred(line.offsets, is_rare_level),
        )
        posterior = linear.prior.solve(linear_sums)[1].summarised(is_rare, is_rare_level)
        return Surface(shown, posterior, self.kernel, self.whitening @ curve)

    def _blurred(self, effects: Floats, is_rare: Flags) -> Floats:
        """An effect that rests on a few projects is rounded, so that it cannot give their costs."""
        return np.where(is_rare, np.round(effects / self.step) * self.step, effects)


def fit_trend(rows: Rows, scale: WorkingScale) -> tuple[Trend, Floats, Floats]:
    """Return the trend, and each row's estimate and leverage from a fit without its fold."""
    widths = np.array([len(d.levels) * (d.kind == "category") for d in rows.drivers], dtype=int)
    widest = np.argsort(-widths, kind="stable")[: int(widths.any())]
    terms = learn_terms(rows, 1, _INDICATORS, _INDICATORS, skip=int(widest.max(initial=-1)))
    family, levels = _families(rows, terms), FIRST_LEVEL + int(widths.max(initial=0))
    used, target = slice(_MOST_ROWS), scale.forward(rows.target)
    values = rows.values[used]
    data = Regression(_design(terms, widest, None, values), target[used], rows.weight[used], levels)

    def learn(chosen: Flags | slice, may_sum: bool) -> _Learner:
        powers = fit_powers(data.take(chosen), family)
        return _Learner(with_parts(powers, terms, values[chosen]) if may_sum else powers)

    # Amounts add on a logarithmic scale only if they are nearly all positive.
    whole = learn(slice(None), scale.form == "log" or target.mean() > 2)
    few = len(rows) < _ROWS_PER_FAMILY * (family.max(initial=0) + 6)
    estimate, leverage = np.empty(len(rows)), np.empty(len(rows))
    for held in folds(rows.group):
        if few or held.mean() > 0.2:
            # If the whole history chose parts, each fold chooses again.
            learner = learn(~held[used], whole.linear.parts is not None)
            surface = learner.surface()
        else:
            learner, surface = whole, whole.surface(without=held[used])
        trend = Trend(terms, widest, surface, learner.linear.parts)
        estimate[held], leverage[held] = trend.at(rows.values[held])
    return Trend(terms, widest, whole.surface(), whole.linear.parts), estimate, leverage


def _families(rows: Rows, terms: Terms) -> Integers:
    """A column's words share a variance, as do its indicators. Numbered by place, not by name."""
    columns = [driver.column for driver in rows.drivers]
    column = np.array([columns.index(columns[driver]) for driver in terms.driver], dtype=int)
    is_indicator = np.arange(len(column)) >= len(terms.standardiser.drivers)
    return np.unique(2 * column + is_indicator, return_inverse=True)[1] + 1
