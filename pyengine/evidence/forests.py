"""The methods that are made of trees, and how their error falls as trees are added."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyengine.core import Floats, Integers, Terms
from pyengine.errors import InputError
from pyengine.evidence.refits import Refits
from pyengine.methods import Trees
from pyengine.prediction import Predictor
from pyengine.selection import unwrap
from pyengine.table import Cell

_POINTS = 14


def tree_count(model: Predictor) -> int:
    """Return the number of trees in a model: 0 unless its fitted form has `trees` over `terms`."""
    fitted = model.unwrapped.fitted
    trees, terms = getattr(fitted, "trees", None), getattr(fitted, "terms", None)
    return len(trees.roots) if isinstance(trees, Trees) and isinstance(terms, Terms) else 0


def require_trees(model: Predictor, fewest: int) -> None:
    """Raise InputError unless the model has at least `fewest` trees."""
    if (count := tree_count(model)) < fewest:
        has = "only one tree" if count else "no trees"
        raise InputError(
            f"The method {model.unwrapped.method.name} has {has}. Choose the method forest."
        )


def with_trees(forest: Any, chosen: slice) -> Any:
    """Return a copy of a fitted forest with only the chosen trees."""
    return replace(forest, trees=replace(forest.trees, roots=forest.trees.roots[chosen]))


@dataclass(frozen=True)
class TreeErrors:
    """The held-out error of the first n trees, for several n."""

    trees: Integers
    error: Floats  # held-out root mean square, on the working scale

    def cells(self) -> list[list[Cell]]:
        rows = zip(self.trees.tolist(), self.error.tolist(), strict=True)
        return [["Trees", "Held-out error"], *map(list, rows)]


def tree_errors(model: Predictor, refits: Refits) -> TreeErrors:
    counts = np.unique(np.geomspace(1, tree_count(model), _POINTS).round().astype(int))
    centres = []
    for held, fitted in zip(refits.splits, refits.fitted, strict=True):
        own = unwrap(model.method, fitted, model.schema.drivers)
        values = refits.read_as_new(refits.rows.values[None], held)[:, own.kept]
        centres.append([with_trees(own.fitted, slice(n)).forecast(values).centre for n in counts])
    residuals = np.hstack(centres) - refits.target[refits.scored]
    return TreeErrors(counts, np.sqrt(np.mean(residuals**2, axis=1)))
