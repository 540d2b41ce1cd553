"""Five shapes of cost that were written after the default method's design was fixed.

    python benchmarks/more_shapes.py ../shared/scoreboard

They are synthetic, and scored as the scoreboard's shapes.py scores its own.
"""

import sys
from importlib import import_module

import numpy as np
import pandas as pd

sys.path.insert(0, sys.argv[1])
shapes = import_module("shapes")
Projects, noisy, spread = shapes.Projects, shapes.noisy, shapes.spread


def fixed_part_and_powers(random, count):
    mass, speed = spread(random, count, 40, 1.1), spread(random, count, 5, 0.6)
    return noisy(random, 400 + 9 * mass**0.8 * speed**0.5, Mass=mass, Speed=speed)


def options_that_add(random, count):
    area, lift = spread(random, count, 200, 0.8), random.random(count) < 0.35
    cost = 100 + 2 * area + 500 * lift
    return noisy(random, cost, split=lift, Area=area, Lift=np.where(lift, "x", None))


def dates_and_a_crew(random, count):
    start, crew = random.uniform(42_000, 46_000, count).round(), spread(random, count, 8, 0.5)
    days = spread(random, count, 90, 0.7).round() + 1
    return noisy(random, 0.6 * days * crew, Start=start, Finish=start + days, Crew=crew)


def claims_on_larger_jobs(random, count):
    size = spread(random, count, 100)
    chance = 1 / (1 + 100 / size)

    def draw():
        return size * spread(random, count, 1, 0.4) * (random.random(count) < chance)

    return Projects(pd.DataFrame({"Size": size}), size, draw)


def bill_with_disasters(random, count):
    cable, poles = spread(random, count, 30, 1.0), spread(random, count, 100, 1.0)
    cost = 20 + 4 * cable + poles

    def draw():
        return cost * spread(random, count, 1, 0.12) * np.where(random.random(count) < 0.15, 4, 1)

    return Projects(pd.DataFrame({"Cable": cable, "Poles": poles}), cost, draw)


MORE = (
    fixed_part_and_powers,
    options_that_add,
    dates_and_a_crew,
    claims_on_larger_jobs,
    bill_with_disasters,
)

if __name__ == "__main__":
    named = {make.__name__.replace("_", " "): shapes.Shape(make) for make in MORE}
    shapes.report(shapes.run(named, shapes.product()))
