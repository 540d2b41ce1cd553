"""Cost as a sum of parts: a fixed amount plus quantities times rates, as in a bill of quantities.

The trend is then b ln(1 + sum of rate x quantity) plus the usual terms, with b near 1. It is fitted
by Gauss-Newton on the logarithms of the rates, which keeps them positive.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pyengine.core import Floats, Integers, Terms
from pyengine.methods.forest.bayesian_regression import (
    CrossProducts,
    Design,
    LinearFit,
    PosteriorCovariance,
    Prior,
    Regression,
)

_MOST_PARTS = 30
_EXPONENT_SD, _LOG_RATE_SD = 0.1, 3.0  # priors: of b about 1, and of a part's size about the rest
_STEPS = 6
_CLEAR_LEAD = 1.5  # in log likelihood, of leave-one-out errors
_LEAST_GAIN = 0.06  # of the error. On a long history the kernel follows a smaller bend as well.


@dataclass(frozen=True)
class Parts:
    """Each part is its rate times a numeric driver, and the fixed part is 1."""

    numbers: Integers  # which of the terms' numeric drivers
    rates: Floats

    def quantities(self, terms: Terms, values: Floats, matrix: Floats) -> Floats:
        """Return projects x parts. An unknown quantity is imputed, as in the terms `matrix`."""
        scaler, at = terms.standardiser, self.numbers
        given = values[:, scaler.drivers[at]]
        as_term = np.exp(matrix[:, at] * scaler.deviation[at] + scaler.mean[at]) - scaler.shift[at]
        # The term is capped far beyond the history, but it cannot be as small as zero.
        return np.maximum(np.fmin(given, as_term), 0)

    def columns(self, quantities: Floats) -> Floats:
        """Return the log of the sum, then its gradient in the log rates: each part's share."""
        parts = quantities * self.rates
        total = 1 + parts.sum(axis=1, keepdims=True)
        return np.hstack([np.log(total), parts / total])

    def is_consistent(self) -> bool:
        return len(self.numbers) == len(self.rates) <= _MOST_PARTS and bool((self.rates > 0).all())


@dataclass(frozen=True)
class Linearised:
    """A regression for the trend. Its coefficients plus `shift` are those of the target."""

    regression: Regression
    prior: Prior
    robust_weights: Floats
    shift: Floats
    parts: Parts | None = None

    @cached_property
    def sums(self) -> CrossProducts:
        """The cross products, with the robust weights."""
        return self.regression.sums(self.robust_weights)

    @cached_property
    def solution(self) -> tuple[LinearFit, PosteriorCovariance]:
        """The posterior of each fold."""
        return self.prior.solve(self.sums)

    def fold(self, number: int) -> Self:
        """Return one fold alone."""
        chosen = slice(number, number + 1)
        regression = replace(self.regression, weight=self.regression.weight[chosen])
        prior = replace(self.prior, penalties=self.prior.penalties[chosen])
        return replace(
            self, regression=regression, prior=prior, robust_weights=self.robust_weights[chosen]
        )

    def loo_error(self) -> float:
        """Return the mean absolute leave-one-out error."""
        data, (line, posterior) = self.regression, self.solution
        leverage = posterior.leverage(data.design) * self.robust_weights * data.weight
        errors = (data.target - line.at(data.design)) / np.maximum(1 - leverage, 0.05)
        return float(np.average(np.abs(errors), weights=data.weight)) + 1e-9


def fit_powers(data: Regression, family: Integers) -> Linearised:
    """Fit cost as a product of powers: a line in the terms."""
    families = family.max(initial=0) + 1
    start = Prior(family, np.full((len(data.weight), families), 10.0))
    prior, weights = data.learn(start, np.ones(data.weight.shape), 3)
    return Linearised(data, prior, weights, np.zeros(data.design.matrix.shape[1]))


def with_parts(powers: Linearised, terms: Terms, values: Floats) -> Linearised:
    """Return one fold as a sum of parts, if its leave-one-out errors are clearly smaller."""
    data, count = powers.regression, len(terms.least)
    slopes = powers.solution[0].coefficients[0, 1 : count + 1]
    ranked = np.argsort(-slopes.round(9), kind="stable")
    is_part = terms.standardiser.logged & (slopes > 0)
    numbers = np.sort(ranked[is_part[ranked]][: min(_MOST_PARTS, data.counts[0] // 3)])
    if not len(numbers):
        return powers
    parts = Parts(numbers, np.ones(len(numbers)))
    quantities = parts.quantities(terms, values, data.design.matrix[:, 1:])
    means = np.maximum(quantities.mean(axis=0), 1e-300)
    # A driver's elasticity is about its part's share of the total.
    shares = np.maximum(slopes[numbers] / terms.standardiser.deviation[numbers], 0.01).clip(max=1)
    log_sizes = np.log(shares / max(1 - shares.sum(), 0.1))

    families = powers.prior.penalties.shape[1]
    family = np.append(powers.prior.family, [families] + [families + 1] * len(numbers))
    prior = Prior(family, np.append(np.full(families, 100.0), [1.0, 0.01])[None])
    weights = np.ones(data.weight.shape)
    for _ in range(_STEPS):
        parts = replace(parts, rates=np.exp(log_sizes) / means)
        columns, shift = parts.columns(quantities), np.append(1, -log_sizes)
        design = Design(np.hstack([data.design.matrix, columns]), data.design.level)
        known = _EXPONENT_SD**2, _LOG_RATE_SD**2
        linear = replace(data, design=design, target=data.target - columns @ shift, known=known)
        prior, weights = linear.learn(prior, weights, 1)
        summed = Linearised(linear, prior, weights, np.append(powers.shift, shift), parts)
        step = summed.solution[0].coefficients[0, -len(numbers) :] - log_sizes
        log_sizes = log_sizes + np.clip(step, -1.5, 1.5)
    gain = np.log(powers.loo_error() / summed.loo_error())
    # The parts were picked on these rows, so the more there were to pick from, the more is luck.
    lead = _CLEAR_LEAD + max(terms.standardiser.logged.sum() - 2, 0) / 2
    return summed if gain > max(lead / data.counts[0], _LEAST_GAIN) else powers
