"""Synthetic histories that are not a product of powers, with each project's true median."""

import numpy as np


def _noisy(random, median, **drivers):
    return {**drivers, "Cost": median * random.lognormal(0, 0.1, len(median))}, median


def bill(random, rows):
    pipe, valves = random.lognormal([[4], [2]], 1.1, (2, rows))
    return _noisy(random, 80 + 2 * pipe + 15 * valves, Pipe=pipe, Valves=valves)


def blank_for_none(random, rows):
    floor, basement = random.lognormal([[5], [4]], 0.6, (2, rows))
    has, listed = random.random((2, rows)) < 0.35
    median = (3 * floor + 12 * basement * has) * np.where(listed, 2, 1)
    basement, listed = np.where(has, basement, None), np.where(listed, "x", None)
    return _noisy(random, median, Floor=floor, Basement=basement, Listed=listed)


def depths(random, rows):
    top, length = random.uniform(200, 3000, rows), random.lognormal(3.5, 0.7, rows)
    return _noisy(random, 40 * length, Top=top, Bottom=top + length)


def often_zero(random, rows):
    columns, median = _noisy(random, 10 * (size := random.lognormal(3, 1, rows)), Size=size)
    return columns | {"Cost": columns["Cost"] * (random.random(rows) > 0.3)}, median


def two_populations(random, rows):
    columns, median = _noisy(random, 10 * (size := random.lognormal(3, 1, rows)), Size=size)
    factor = random.choice([0.03, 1, 6], rows, p=[0.08, 0.72, 0.2])
    return columns | {"Cost": columns["Cost"] * factor}, median


def overruns(random, rows):
    budget = random.lognormal(7, 1.2, rows)
    return {"Budget": budget, "Cost": budget * random.normal(0.05, 0.1, rows)}, 0.05 * budget


SHAPES = bill, blank_for_none, depths, often_zero, two_populations, overruns


def table(shape, rows=80, seed=0):
    """Return a header and rows, and each row's true median if it is an ordinary project."""
    columns, median = shape(np.random.default_rng(seed), rows)
    cells = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [["Name", *columns], *([f"P{n}", *row] for n, row in enumerate(cells))], median
