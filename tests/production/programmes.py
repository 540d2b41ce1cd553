"""Synthetic programmes, costed unit by unit and not with the product's code."""

import math

import numpy as np

HEADER = ["Quantity", "Lot cost"]
QUANTITIES = [4, 10, 24, 18, 40, 30]
KNOWN_COSTS = [270.9786, 421.8034, 693.9570, 470.0021, 828.6172, 592.8714]
KNOWN = [HEADER, *map(list, zip(QUANTITIES, KNOWN_COSTS, strict=True))]


def exact_costs(quantities, first_unit, learning, rate=1.0, built=0):
    costs = []
    for quantity in quantities:
        units = np.arange(built + 1, built + quantity + 1) ** math.log2(learning)
        costs.append(first_unit * units.sum() * quantity ** math.log2(rate))
        built += quantity
    return np.array(costs)


def table(quantities, costs):
    return [HEADER, *([int(q), float(cost)] for q, cost in zip(quantities, costs, strict=True))]


def buy(*quantities):
    return [["Quantity"], *([int(quantity)] for quantity in quantities)]


def programme(random, lots=10, autocorrelation=0.7, scatter=0.08, rate=0.93):
    """Return quantities, costs and the first unit's cost. Slopes are near 88% and `rate`."""
    ramp = np.minimum(1, 0.1 * 2.0 ** np.arange(lots)) * random.uniform(0.5, 1.5, lots)
    quantities = np.ceil(random.uniform(10, 80) * ramp).astype(int)
    errors = [random.normal(0, scatter)]
    for _ in range(lots - 1):
        fresh = random.normal(0, scatter * math.sqrt(1 - autocorrelation**2))
        errors.append(autocorrelation * errors[-1] + fresh)
    first_unit = random.uniform(10, 1000)
    slopes = random.normal(0.88, 0.04), random.normal(rate, 0.03 * (rate < 1))
    return quantities, exact_costs(quantities, first_unit, *slopes) * np.exp(errors), first_unit


def analogues(random, count, **options):
    rows = [["Programme", *HEADER]]
    for number in range(count):
        rows += [[f"P{number}", *row] for row in table(*programme(random, **options)[:2])[1:]]
    return rows
