"""The top of one tree, read as rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.core import Integers
from pyengine.errors import InputError
from pyengine.evidence.forests import require_trees, with_trees
from pyengine.evidence.method_workings import fit_context
from pyengine.evidence.refits import sample
from pyengine.methods import Split, SplitWording
from pyengine.prediction import Predictor
from pyengine.table import Cell

USUAL_DEPTH, MOST_DEPTH = 3, 8


@dataclass(frozen=True)
class Rule:
    """One branch of a tree, and the past projects that follow it."""

    text: str
    rows: Integers  # of the history, or of a sample of a long one
    median_actual: float
    median_estimate: float  # by this tree alone


@dataclass(frozen=True)
class Rules:
    rules: list[Rule]

    def cells(self) -> list[list[Cell]]:
        header: list[Cell] = ["Rule", "Past projects", "Median actual", "Median from this tree"]
        return [header] + [
            [rule.text, len(rule.rows), rule.median_actual, rule.median_estimate]
            for rule in self.rules
        ]


def tree_rules(model: Predictor, tree: int, depth: int) -> Rules:
    """Return the top `depth` levels of one tree, counted from 1, as rules."""
    require_trees(model, 1)
    forest: Any = model.unwrapped.fitted
    kept = model.unwrapped.kept
    trees, scale = forest.trees, model.estimator.scale
    for name, given, most in (("tree", tree, len(trees.roots)), ("depth", depth, MOST_DEPTH)):
        if given not in range(1, most + 1):
            raise InputError(f"The {name} is {given:g}. Give a whole number from 1 to {most:,}.")
    rows = model.history.rows.take(sample(model.history.rows))
    values, alone = rows.values[:, kept], with_trees(forest, slice(int(tree) - 1, int(tree)))
    matrix = forest.terms.matrix(values)
    estimates = scale.inverse(alone.forecast(values).centre * model.estimator.sizes(rows.values))
    wording = SplitWording(fit_context(model))

    def branches(node: int, reached: Integers, path: list[Split]) -> Iterator[Rule]:
        if len(path) == depth or trees.children[node, 0] == node:
            medians = np.median([rows.target[reached], estimates[reached]], axis=1).tolist()
            yield Rule(wording.rule(path), reached, *medians)
            return
        term, threshold = int(trees.term[node]), float(trees.threshold[node])
        for above, child in zip((False, True), trees.children[node], strict=True):
            going = reached[(matrix[reached, term] > threshold) == above]
            if len(going):
                yield from branches(child, going, [*path, (term, threshold, above)])

    return Rules(list(branches(alone.trees.roots[0], np.arange(len(rows)), [])))
