"""Screens subsets of up to three drivers, by a linear regression that stands in for the CER."""

from contextlib import suppress

import numpy as np

from pyengine.core import Flags, Floats, Rows, column_names
from pyengine.errors import InputError
from pyengine.methods import cer

MOST_DRIVERS, KEPT = 3, 3  # in a subset, and subsets of each size
_EXTENDED = 45  # subsets of one size that are extended, which is every pair of ten drivers
_MOST_TERMS = 10  # of one column: a category with more levels is in no subset
Subset = tuple[str, ...]


def best_subsets(
    rows: Rows, form: cer.Form, fit: str, required: Subset, samples: list[Flags]
) -> list[list[Subset]]:
    """Return, for each sample of the rows, the best subsets of each size by BIC.

    Every subset holds the `required` columns.
    """
    terms = _terms(rows, form)
    if not terms or not set(required) <= set(terms):
        return [[] for _ in samples]
    ends = np.cumsum([each.shape[1] for each in terms.values()]).tolist()
    places = {
        name: list(range(end - each.shape[1], end))
        for (name, each), end in zip(terms.items(), ends, strict=True)
    }
    target, weight = cer.linearised(rows, form, fit)
    matrix = np.column_stack([*terms.values(), target])
    return [
        _search(
            _cross_products(matrix[sample], weight[sample], form != "factor"),
            int(sample.sum()),
            places,
            tuple(sorted(required)),
        )
        for sample in samples
    ]


def _terms(rows: Rows, form: cer.Form) -> dict[str, Floats]:
    """The terms of each column that this form can take by name."""
    found = {}
    for name in column_names(rows.drivers):
        own = rows.with_drivers(np.flatnonzero([each.column == name for each in rows.drivers]))
        with suppress(InputError):
            variables = cer.offer_terms(own, form, name, cer.Bounds({}, {}), choosing=False)
            if 0 < len(variables.driver) <= _MOST_TERMS:
                found[name] = variables.matrix(own.values)
    return found


def _cross_products(matrix: Floats, weight: Floats, centred: bool) -> Floats:
    """The columns' weighted cross products, scaled to a diagonal of 1."""
    apart = matrix - centred * np.average(matrix, axis=0, weights=weight)
    products = (apart.T * weight) @ apart
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    return products / lengths / lengths[:, None]


def _search(
    products: Floats, count: int, places: dict[str, list[int]], required: Subset
) -> list[Subset]:
    best, level = [required] if required else [], [required]
    for _ in range(len(required), MOST_DRIVERS):
        grown = {tuple(sorted([*had, new])) for had in level for new in places if new not in had}
        subsets = sorted(grown)
        columns = [[place for name in subset for place in places[name]] for subset in subsets]
        ranked = np.argsort(np.round(_bic(products, count, columns), 6), kind="stable")
        level = [subsets[index] for index in ranked[:_EXTENDED]]
        best += level[:KEPT]
    return best


def _bic(products: Floats, count: int, columns: list[list[int]]) -> Floats:
    """Schwarz's criterion of the regression of the last column on each list of the others."""
    sizes, unexplained = np.array([len(each) for each in columns]), np.ones(len(columns))
    for size in np.unique(sizes):
        chosen = np.array([each for each in columns if len(each) == size])
        # The ridge keeps a subset whose drivers repeat each other solvable.
        among = products[chosen[:, :, None], chosen[:, None, :]] + 1e-10 * np.eye(size)
        with_target = products[chosen, -1][..., None]
        explained = (with_target * np.linalg.solve(among, with_target)).sum(axis=(1, 2))
        unexplained[sizes == size] = np.maximum(1 - explained, 1e-9)
    return count * np.log(unexplained) + sizes * np.log(count)
