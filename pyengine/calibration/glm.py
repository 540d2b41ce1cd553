"""Small generalised linear models of the chance of a zero, and of the size of an amount."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pyengine.core import (
    FEWEST_SUMMARISED,
    Floats,
    Integers,
    Rows,
    Terms,
    choose_terms,
    learn_terms,
)

MOST_LOG_ODDS = 6  # so that no outcome is ever certain
_ITERATIONS = 12
_PENALTY = 0.25  # a prior SD of 2 on each slope, which keeps a perfect separation finite
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Glm:
    """A logistic regression (link "logit"), or a gamma regression (link "log")."""

    link: Literal["logit", "log"]
    terms: Terms
    chosen: Integers  # of the terms
    coefficients: Floats  # the intercept first

    def at(self, values: Floats) -> Floats:
        """Return each project's mean."""
        index = np.full(len(values), self.coefficients[0])
        if len(self.chosen):
            index += (self.terms.matrix(values)[:, self.chosen] * self.coefficients[1:]).sum(axis=1)
        return _mean(self.link, index)


def _mean(link: str, index: Floats) -> Floats:
    return (
        np.exp(index)
        if link == "log"
        else 1 / (1 + np.exp(-np.clip(index, -MOST_LOG_ODDS, MOST_LOG_ODDS)))
    )


def fit_glm(link: Literal["logit", "log"], rows: Rows, response: Floats) -> Glm:
    """Choose the terms stepwise, and fit them by iteratively reweighted least squares."""
    rows, response = rows.take(slice(_MOST_ROWS)), response[:_MOST_ROWS]
    terms = learn_terms(rows, min_rows=FEWEST_SUMMARISED)
    matrix, is_log = terms.matrix(rows.values), link == "log"
    if is_log:
        start = np.log(np.maximum(response, np.quantile(response[response > 0], 0.05)))
    else:
        start, response = response, (response * len(rows) + 0.5) / (len(rows) + 1)
    # Few rows and many terms would let noise in.
    chosen = choose_terms(
        matrix, start, rows.weight, stepwise=True, price=2 * np.log(matrix.shape[1] + 1)
    )
    design = np.column_stack([np.ones(len(rows)), matrix[:, chosen]])
    penalty = np.diag([0.0] + [_PENALTY] * len(chosen))
    found = np.linalg.lstsq(design, start)[0] * is_log
    for _ in range(_ITERATIONS):
        mean = _mean(link, design @ found)
        weight = rows.weight * (1 if is_log else mean * (1 - mean))
        score = rows.weight * (np.minimum(response / mean, 6) - 1 if is_log else response - mean)
        found += np.linalg.solve(
            design.T * weight @ design + penalty, score @ design - penalty @ found
        )
    return Glm(link, terms, chosen, found)
