"""How often intervals hold on synthetic tables: few rows, noise, signs, zeros, extrapolation.

python benchmarks/coverage.py [--method NAME] [--repeats 200] [--only WORD]
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

import pyengine

NEW = 100
# (random, rows, whether these are the new projects) -> drivers, and the target
World = Callable[[np.random.Generator, int, bool], tuple[np.ndarray, np.ndarray]]


def power_law(random: np.random.Generator, rows: int, new: bool, drivers: int = 5) -> tuple:
    """Three drivers matter, and the rest are noise."""
    logs = random.normal(size=(rows, drivers))
    return np.exp(logs), np.exp(logs[:, :3] @ [0.8, 0.4, 0.3] + random.normal(0, 0.3, rows))


def idle_category(random: np.random.Generator, rows: int, new: bool) -> tuple:
    return random.integers(0, 2, (rows, 1)).astype(float), random.lognormal(0, 0.3, rows)


def signed(random: np.random.Generator, rows: int, new: bool) -> tuple:
    drivers = random.uniform(1, 5, (rows, 8))
    impact = 0.2 - 0.08 * drivers[:, 0] - 0.02 * drivers[:, 1] * drivers[:, 2] / 2
    return drivers, impact + random.normal(0, 0.02 * drivers[:, 0])


def with_zeros(random: np.random.Generator, rows: int, new: bool, share: float) -> tuple:
    drivers, cost = power_law(random, rows, new)
    return drivers, cost * (random.random(rows) > share)


def with_losses(random: np.random.Generator, rows: int, new: bool, share: float) -> tuple:
    drivers, saving = power_law(random, rows, new)
    return drivers, np.where(random.random(rows) < share, -random.random(rows), 1) * saving


def beyond(random: np.random.Generator, rows: int, new: bool, fixed: float, times: int) -> tuple:
    """Past sizes run from 10 to 100, and new ones from 100 to `times` that."""
    drivers = random.lognormal(0, 1, (rows, 5))
    drivers[:, 0] = np.exp(random.uniform(*np.log([100, 100 * times] if new else [10, 100]), rows))
    return drivers, (fixed + 10 * drivers[:, 0] ** 0.9) * random.lognormal(0, 0.2, rows)


def size_withheld(random: np.random.Generator, rows: int, new: bool) -> tuple:
    """New projects lack the main driver, which a second one follows."""
    drivers, cost = power_law(random, rows, new)
    drivers[:, 3] = drivers[:, 0] * random.lognormal(0, 0.4, rows)
    if new:
        drivers[:, 0] = np.nan
    return drivers, cost


CASES: dict[str, tuple[int, World]] = {
    **{
        f"{rows} rows, {drivers} drivers": (rows, partial(power_law, drivers=drivers))
        for rows in (13, 30, 70)
        for drivers in (5, 70)
    },
    "15 rows, one yes/no driver that does not matter": (15, idle_category),
    "signed target": (50, signed),
    "3% zeros": (70, partial(with_zeros, share=0.03)),
    "20% zeros": (70, partial(with_zeros, share=0.2)),
    "3% losses": (70, partial(with_losses, share=0.03)),
    "10% losses": (70, partial(with_losses, share=0.1)),
    "beyond, to 3 times": (50, partial(beyond, fixed=0, times=3)),
    "beyond, to 3 times, fixed part": (50, partial(beyond, fixed=200, times=3)),
    "beyond, to 10 times, fixed part": (50, partial(beyond, fixed=200, times=10)),
    "main driver unknown": (50, size_withheld),
}


def trial(method: str | None, rows: int, world: World, seed: int) -> list[float]:
    random = np.random.default_rng(seed)
    (past, known), (new, actual) = world(random, rows, False), world(random, NEW, True)
    header = [f"x{number}" for number in range(past.shape[1])]
    model = pyengine.fit([[*header, "y"], *np.column_stack([past, known]).tolist()], "y", method)
    levels = [0.05, 0.15, 0.5, 0.85, 0.95]
    low90, low70, estimate, high70, high90 = model.quantiles([header, *new.tolist()], levels).T
    return [
        np.mean((low70 <= actual) & (actual <= high70)),
        np.mean((low90 <= actual) & (actual <= high90)),
        np.median(np.abs(estimate / np.where(actual, actual, np.nan) - 1)[actual != 0]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--method")
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--only", default="", help="a word in the names of the cases to run")
    given = parser.parse_args()
    print("| Case | 70% covered | 90% covered | Median error |\n|---|---|---|---|")
    for name, (rows, world) in CASES.items():
        if given.only in name:
            trials = [trial(given.method, rows, world, seed) for seed in range(given.repeats)]
            figures = " | ".join(f"{figure:.1%}" for figure in np.mean(trials, axis=0))
            print(f"| {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
