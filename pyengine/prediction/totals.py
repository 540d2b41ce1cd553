"""The distribution of a sum of projects, by simulation with a Gaussian copula."""

from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np

from pyengine.core import TAIL, Distribution, Floats, read_level
from pyengine.errors import InputError
from pyengine.table import Projects, is_blank, quote

# Fewer projects get more trials. At the fewest, P80's sampling error is 3% of the total's SD.
_DRAWS, _FEWEST_TRIALS, _MOST_TRIALS = 400_000, 2_000, 20_000
_BATCH = 500  # projects whose draws come from one seed
_BLOCK = 25  # projects summed at once, to stay in the processor's cache. It divides _BATCH.
# Each project's amounts are worked out at these normal scores, and interpolated between them.
_SCORES = np.linspace(-1, 1, 49) * NormalDist().inv_cdf(1 - TAIL)
_LEVELS = np.array([NormalDist().cdf(score) for score in _SCORES])


@dataclass(frozen=True, repr=False)
class Total:
    """The distribution of a sum: simulated `trials`, and the exact `mean`."""

    trials: Floats
    mean: float

    def percentile(self, level: object) -> float:
        """Return the amount that the total stays under with this chance: 80, 0.8 or "80%"."""
        return float(np.quantile(self.trials, read_level(level)))

    def chance(self, budget: float) -> float:
        """Return the chance that the total is no more than the budget: from 0.1% to 99.9%."""
        if np.isnan(budget):
            return np.nan
        return float(np.clip(np.mean(self.trials <= budget), TAIL, 1 - TAIL))

    def __repr__(self) -> str:
        middle, high = self.percentile(50), self.percentile(80)
        return f"<Total: mean {self.mean:,.6g}, P50 {middle:,.6g}, P80 {high:,.6g}>"


def simulate_total(distribution: Distribution, quantities: Floats, loadings: Floats) -> Total:
    """Return the distribution of the sum of each project times its quantity.

    `loadings` is projects x factors: how each project's normal score depends on shared factors.
    """
    count, mean = len(quantities), float(quantities @ distribution.mean())
    if count == 1:
        levels = np.linspace(0, 1, _MOST_TRIALS + 1)
        return Total(quantities[0] * distribution.quantiles(levels)[0], mean)
    trials = int(np.clip(_DRAWS // count, _FEWEST_TRIALS, _MOST_TRIALS))
    amounts = quantities[:, None] * distribution.quantiles(_LEVELS)
    own = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1), 0))
    # Trials come in antithetic pairs, so that half as many scores are needed.
    pairs = (trials + 1) // 2
    factors, totals = _normal_draws(loadings.shape[1], pairs, 0), np.zeros((2, pairs))
    for start in range(0, count, _BLOCK):
        batch, row = start - start % _BATCH, start % _BATCH
        draws = _normal_draws(min(_BATCH, count - batch), pairs, batch + 1)[row : row + _BLOCK]
        block = slice(start, start + _BLOCK)
        totals += _paired_sums(amounts[block], own[block, None] * draws + loadings[block] @ factors)
    return Total(totals.ravel()[:trials], mean)


def _paired_sums(amounts: Floats, scores: Floats) -> list[Floats]:
    """Add up the projects' amounts, interpolated at `scores` and then at their negatives."""
    place = ((scores - _SCORES[0]) * (1 / (_SCORES[1] - _SCORES[0]))).clip(0, len(_SCORES) - 1)
    below = np.floor(place)
    cell = below.astype(np.intp) + len(_SCORES) * np.arange(len(amounts))[:, None]
    place -= below
    return [
        each.take(cell).sum(axis=0)
        + np.einsum("ij,ij->j", np.diff(each, append=0).take(cell), place)
        for each in (amounts, amounts[:, ::-1])
    ]


@lru_cache(maxsize=8)
def _normal_draws(rows: int, columns: int, seed: int) -> Floats:
    """Standard normal draws. They are kept, since a live sheet asks again after every edit."""
    return np.random.default_rng(seed).standard_normal((rows, columns))


def read_quantities(given: Any, projects: Projects) -> Floats:
    """Return each project's quantity, from one number or one for each row. A blank is 1."""
    cells = np.ravel(np.array(given, dtype=object)).tolist()
    if len(cells) not in (1, len(projects)):
        raise InputError(
            f"There are {len(cells):,} quantities for {len(projects):,} rows of projects. Give one "
            "for each row, without a header."
        )
    for row, cell in enumerate(cells):
        if not (is_blank(cell) or (isinstance(cell, Real) and 0 <= float(cell) < np.inf)):
            raise InputError(
                f"The quantity for {projects.table.row_address(row)} is {quote(cell)}. Give a "
                "number of zero or more, or leave it blank for 1."
            )
    return np.resize(
        np.array([1 if is_blank(cell) else cell for cell in cells], float), len(projects)
    )
