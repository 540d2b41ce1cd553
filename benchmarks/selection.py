"""Driver selection on synthetic tables: what it finds, and whether intervals hold.

python benchmarks/selection.py [found] [peers] [coverage] [--repeats 40]
"""

import argparse
from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestRegressor

import pyengine
from pyengine.core.rows import Floats, Rows, column_names
from pyengine.core.working_scale import choose_scale
from pyengine.selection import screening_forests
from pyengine.selection.drivers import SelectionSteps, select, three_steps
from pyengine.table import read_history

REAL, DRIVERS, NEW = 7, 70, 100
World = Callable[[np.random.Generator, int], tuple[Floats, Floats]]


def power_law(random: np.random.Generator, rows: int, real: int = REAL) -> tuple[Floats, Floats]:
    logs = random.normal(size=(rows, DRIVERS))
    slopes = np.linspace(0.8, 0.2, real)
    return np.exp(logs), np.exp(logs[:, :real] @ slopes + random.normal(0, 0.3, rows))


def bent(random: np.random.Generator, rows: int) -> tuple[Floats, Floats]:
    """Friedman's first test function, with an interaction and a U, plus a step and a slope."""
    x = random.uniform(size=(DRIVERS, rows))
    cost = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return x.T, 5 + cost + 4 * (x[5] > 0.5) + 5 * x[6] + random.normal(size=rows)


def table(drivers: Floats, cost: Floats) -> list[list]:
    header = [*(f"x{number}" for number in range(DRIVERS)), "Cost"]
    return [header, *np.column_stack([drivers, cost]).tolist()]


def past(world: World, rows: int, seed: int) -> Rows:
    return read_history(table(*world(np.random.default_rng(seed), rows)), "Cost").rows


def real_and_false(rows: Rows, steps: SelectionSteps) -> tuple[int, int]:
    names = column_names(rows.drivers)
    real = [int(names[column][1:]) < REAL for column in steps.ranked[steps.passed == 3]]
    return sum(real), len(real) - sum(real)


def found(repeats: int) -> None:
    print(
        "| 200 rows | Seeds with 6+ real and 2- false | Mean real | Mean false |\n|---|---|---|---|"
    )
    for world in (power_law, bent):
        tables = (past(world, 200, seed) for seed in range(repeats))
        counts = [real_and_false(rows, select(rows, choose_scale(rows.target))) for rows in tables]
        real, false = np.array(counts).T
        passes = f"{((real >= 6) & (false <= 2)).sum()} of {repeats}"
        print(f"| {world.__name__} | {passes} | {real.mean():.1f} | {false.mean():.1f} |")


class PlainForests:
    """The peer: scikit-learn's forests as the judge in the very same three steps."""

    def __init__(self, rows: Rows, ranking_trees: int, scoring_trees: int) -> None:
        self.matrix, self.target = rows.values.astype(np.float32), np.log(rows.target)
        self.ranking_trees, self.scoring_trees = ranking_trees, scoring_trees

    def _fit(self, matrix: Floats, trees: int, seed: int) -> list[tuple]:
        forest = RandomForestRegressor(trees, max_features=1 / 3, random_state=seed)
        forest.fit(matrix, self.target)
        unseen = [
            np.bincount(drawn, None, len(matrix)) == 0 for drawn in forest.estimators_samples_
        ]
        return list(zip(forest.estimators_, unseen, strict=True))

    def importances(self) -> Floats:
        random, rises = np.random.default_rng(0), np.zeros((screening_forests.FORESTS, DRIVERS))
        each = np.arange(DRIVERS)
        for seed in range(screening_forests.FORESTS):
            for tree, unseen in self._fit(self.matrix, self.ranking_trees, seed):
                # One call for all of a tree's shuffles, so that the peer is not slowed needlessly.
                copies = np.repeat(self.matrix[None, unseen], DRIVERS + 1, axis=0)
                copies[each, :, each] = random.permuted(self.matrix[unseen], axis=0).T
                estimates = tree.predict(np.concatenate(copies), check_input=False)
                errors = ((estimates.reshape(DRIVERS + 1, -1) - self.target[unseen]) ** 2).mean(1)
                rises[seed] += (errors[:-1] - errors[-1]) / self.ranking_trees
        return rises

    def errors(self, columns: tuple[int, ...]) -> Floats:
        matrix = np.ascontiguousarray(self.matrix[:, columns])
        trees, unseen = zip(*self._fit(matrix, self.scoring_trees, 0), strict=True)
        estimates = np.array([tree.predict(matrix, check_input=False) for tree in trees])
        votes = np.sum(unseen, axis=0)
        return ((estimates * unseen).sum(axis=0) / np.maximum(votes, 1) - self.target)[
            votes > 0
        ] ** 2


_FEW = screening_forests.RANKING_TREES // screening_forests.FORESTS, screening_forests.SCORING_TREES
CONTENDERS: dict[str, Callable[[Rows], SelectionSteps]] = {
    "Costgrove": lambda rows: select(rows, choose_scale(rows.target)),
    "RandomForestRegressor with Boeing's 100 trees a forest": (
        lambda rows: three_steps(PlainForests(rows, 100, 100))
    ),
    "RandomForestRegressor with as few trees as ours": (
        lambda rows: three_steps(PlainForests(rows, *_FEW))
    ),
}


def peers(repeats: int) -> None:
    tables = [past(power_law, 70, seed) for seed in range(min(repeats, 8))]
    print("| 70 x 70 | Mean real | Mean false |\n|---|---|---|")
    for name, contender in CONTENDERS.items():
        real, false = np.mean([real_and_false(rows, contender(rows)) for rows in tables], axis=0)
        print(f"| {name} | {real:.1f} | {false:.1f} |")


def coverage(repeats: int) -> None:
    print("| Rows, with 3 real drivers of 70 | 70% held | 90% held |\n|---|---|---|")
    for rows in (13, 30, 70):
        held = []
        for seed in range(repeats):
            random = np.random.default_rng(seed)
            model = pyengine.fit(table(*power_law(random, rows, 3)), "Cost", select_drivers=True)
            drivers, actual = power_law(random, NEW, 3)
            ends = model.quantiles(table(drivers, actual), [0.15, 0.05, 0.85, 0.95]).T
            held.append(((ends[:2] <= actual) & (actual <= ends[2:])).mean(axis=1))
        errors = np.std(held, axis=0, ddof=1) / np.sqrt(repeats)
        figures = (f"{m:.1%} ± {e:.1%}" for m, e in zip(np.mean(held, axis=0), errors, strict=True))
        print(f"| {rows} | {' | '.join(figures)} |", flush=True)


def main() -> None:
    parts = {"found": found, "peers": peers, "coverage": coverage}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--repeats", type=int, default=40)
    given = parser.parse_args()
    for name in given.parts:
        parts[name](given.repeats)
        print()


if __name__ == "__main__":
    main()
