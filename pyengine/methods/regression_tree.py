"""One regression tree, pruned by cross-validation and read as rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.core import (
    Block,
    Decomposer,
    Fit,
    FitContext,
    Floats,
    Forecast,
    Integers,
    Method,
    NewProjects,
    Option,
    Rows,
    Terms,
    WorkingScale,
    design_matrix,
    folds,
    learn_terms,
    mean_of_neighbours,
    plain_forecast,
)
from pyengine.methods.split_conditions import SplitWording
from pyengine.methods.trees import Trees, flatten_trees, on_grid

MOST_LEAVES = 64
_TUNING_ROWS, _TUNING_FOLDS = 5000, 4


@dataclass(frozen=True)
class RegressionTree:
    """One tree, with the mean and the number of past projects in each leaf."""

    terms: Terms
    trees: Trees  # of one tree
    centre: Floats  # for each leaf: the mean of its rows, on the working scale
    rows: Integers  # for each leaf

    def leaves(self, values: Floats) -> Integers:
        return self.trees.leaves(design_matrix(self.terms, values))[:, 0]

    def forecast(self, values: Floats) -> Forecast:
        return plain_forecast(self.centre[self.leaves(values)])

    def paths(self, node: int = 0) -> Iterator[tuple[int, list[tuple[int, float, bool]]]]:
        """Yield each leaf, with the term, threshold and side of every split on the way to it."""
        children = self.trees.children[node].tolist()
        if children[0] == node:
            yield node, []
            return
        split = int(self.trees.term[node]), float(self.trees.threshold[node])
        for above, child in zip((False, True), children, strict=True):
            yield from ((leaf, [(*split, above), *rest]) for leaf, rest in self.paths(child))

    def is_consistent(self) -> bool:
        return self.trees.suit(self.terms, self.centre)

    def drivers_used(self) -> Integers:
        is_split = self.trees.children[:, 0] != np.arange(len(self.centre))
        return self.terms.sources(self.trees.term[is_split])


def grow(matrix: Floats, target: Floats, weight: Floats, leaves: int, leaf_rows: int) -> Any:
    """Grow a tree best split first, so that any smaller tree is a prefix of its nodes."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=leaf_rows, random_state=0)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        return tree.fit(matrix.astype(np.float32), target, weight, check_input=False)


def _best_leaves(matrix: Floats, target: Floats, rows: Rows, leaf_rows: int) -> int:
    """The number of leaves with the least cross-validated error."""
    tried, errors = slice(_TUNING_ROWS), np.zeros(MOST_LEAVES)
    matrix, target, weight = matrix[tried], target[tried], rows.weight[tried]
    for held in folds(rows.group[tried], _TUNING_FOLDS):
        if not held.all():
            tree = grow(matrix[~held], target[~held], weight[~held], MOST_LEAVES, leaf_rows).tree_
            visited = tree.decision_path(matrix[held].astype(np.float32)).toarray()
            deepest = np.maximum.accumulate(visited * np.arange(tree.node_count), axis=1)
            stops = deepest[:, np.minimum(2 * np.arange(MOST_LEAVES), tree.node_count - 1)]
            errors += weight[held] @ (tree.value[stops, 0, 0] - target[held, None]) ** 2
    return int(errors[1:].argmin()) + 2


def fit(rows: Rows, scale: WorkingScale, leaves: int, leaf_rows: int) -> Fit:
    """Grow the tree. If `leaves` is 0, cross-validation chooses their number."""
    terms, target = learn_terms(rows, min_rows=2), scale.forward(rows.target)
    matrix, scaled = design_matrix(terms, rows.values), on_grid(target)
    leaves = max(leaves, 2) if leaves else _best_leaves(matrix, scaled, rows, leaf_rows)
    grown = grow(matrix, scaled, rows.weight, leaves, leaf_rows)
    trees = flatten_trees([grown])
    leaf, nodes = trees.leaves(matrix)[:, 0], len(trees.term)
    weight = np.bincount(leaf, rows.weight, nodes)
    centre = np.bincount(leaf, rows.weight * target, nodes) / np.where(weight > 0, weight, 1)
    return Fit(RegressionTree(terms, trees, centre, np.bincount(leaf, minlength=nodes)))


def workings(context: FitContext, projects: NewProjects, confidence: float) -> list[Block]:
    """Each leaf as a rule, and the rule that each new project meets."""
    tree, wording = context.fitted, SplitWording(context)
    worded = {leaf: wording.rule(path) for leaf, path in tree.paths()}
    estimates = context.scale.inverse(tree.centre)
    label = {leaf: f"Rule {number}" for number, leaf in enumerate(worded, 1)}
    rows = [[label[leaf], estimates[leaf], int(tree.rows[leaf]), worded[leaf]] for leaf in worded]
    about = "Each project meets one rule. An unknown number is first filled in from the others."
    header = ["Rule", "Estimate", "Past projects", "If"]
    blocks = [Block("Rules", about, [header, *rows], ("text", "amount", "count", "prose"))]
    names, values = projects.usable()
    met = [[name, label[leaf]] for name, leaf in zip(names, tree.leaves(values), strict=True)]
    return blocks + [Block("Rules met", "", [["Project", "Rule"], *met], ("text",))] * bool(met)


def analogies(context: FitContext) -> Decomposer:
    """The past projects in the new one's leaf."""
    tree, rows = context.fitted, context.past().rows

    def same_leaf(values: Floats) -> tuple[Integers, Floats]:
        found = np.flatnonzero(tree.leaves(rows.values) == tree.leaves(values))
        return found, rows.weight[found] / rows.weight[found].sum()

    return mean_of_neighbours(context, same_leaf)


METHOD = Method(
    "regression tree",
    "One tree, which the report gives as if-then rules. Easy to explain, and coarse.",
    fit,
    RegressionTree,
    (
        Option("leaves", 0, "The most rules, 2 or more. 0 finds the best.", (0, MOST_LEAVES)),
        Option("leaf_rows", 2, "The fewest past projects behind a rule.", (1, 10_000)),
    ),
    holds_past_projects=True,
    reveals="Each leaf averages a few past costs, and small leaves reveal them.",
    workings=workings,
    analogies=analogies,
)
