"""Stepwise choice of a regression's terms."""

import numpy as np

from pyengine.core.rows import Floats, Integers

MOST_TERMS = 30
_ROWS_PER_TERM = 3
_NOTHING_NEW = 1e-10  # the share of a term's variance that the other terms must leave


def choose_terms(
    matrix: Floats,
    target: Floats,
    weight: Floats,
    stepwise: bool,
    constant: bool = True,
    price: float = 0,
) -> Integers:
    """Return the columns of `matrix` to regress on, without any that are collinear with others.

    If `stepwise`, each step adds or drops the column that most improves Schwarz's criterion (BIC).
    `price` adds to what each column costs.
    """
    products = _correlations(np.column_stack([matrix, target]), weight, constant)
    chosen = np.zeros(matrix.shape[1], dtype=bool)
    if not stepwise:
        for term in range(len(chosen)):
            if products[term, term] > _NOTHING_NEW:
                chosen[term] = True
                _sweep(products, term)
        return np.flatnonzero(chosen)
    rows = len(target)
    most, price = min(MOST_TERMS, max(rows // _ROWS_PER_TERM, 1)), (np.log(rows) + price) / rows
    while len(chosen):
        own, left = products.diagonal()[:-1], max(products[-1, -1], _NOTHING_NEW)
        possible = chosen | ((own > _NOTHING_NEW) & (chosen.sum() < most))
        after = left - products[-1, :-1] ** 2 / np.where(possible, own, np.inf)
        gain = np.log(left / np.maximum(after, _NOTHING_NEW)) + np.where(chosen, price, -price)
        term = np.round(gain, 9).argmax()
        if gain[term] < 1e-9:
            break
        chosen[term] = not chosen[term]
        _sweep(products, term)
    return np.flatnonzero(chosen)


def _correlations(matrix: Floats, weight: Floats, about_mean: bool) -> Floats:
    apart = matrix - about_mean * np.average(matrix, axis=0, weights=weight)
    varies = np.abs(apart).max(axis=0) > 1e-12 * np.abs(matrix).max(axis=0)
    apart *= np.sqrt(weight)[:, None]
    apart /= np.where(varies, np.linalg.norm(apart, axis=0), np.inf)
    return apart.T @ apart


def _sweep(products: Floats, term: int | np.integer) -> None:
    """The sweep operator: takes a term into the regression, or out again."""
    pivot, column = products[term, term], products[:, term].copy()
    products -= np.outer(column, column) / pivot
    products[term, :] = products[:, term] = column / abs(pivot)
    products[term, term] = -1 / pivot
