"""Synthetic tables whose true cost is known."""

import numpy as np

HEADER = ["Name", "Weight", "Power", "Unit", "Rigour", "Cost"]


def history(rows=40, seed=0, noise=0.2):
    """Cost = 3 x Weight^0.8 x Power^0.3, times a factor for the unit and one for the rigour."""
    random = np.random.default_rng(seed)
    units, rigours = {"North": 1.0, "South": 1.8}, {"Low": 0.8, "Medium": 1.0, "High": 1.25}
    table = [list(HEADER)]
    for number in range(rows):
        weight, power = np.round(random.lognormal([5, 3], 0.7), 2).tolist()
        unit, rigour = str(random.choice(list(units))), str(random.choice(list(rigours)))
        cost = 3 * weight**0.8 * power**0.3 * units[unit] * rigours[rigour]
        cost *= random.lognormal(0, noise)
        table.append([f"Project {number}", weight, power, unit, rigour, round(cost, 2)])
    return table


def projects(rows=6, seed=1):
    return [row[:-1] for row in history(rows, seed)]


def changed(table, row, **cells):
    copy = [list(each) for each in table]
    for name, value in cells.items():
        copy[row][table[0].index(name)] = value
    return copy


def figures(estimates):
    return np.column_stack([estimates.estimate, estimates.low, estimates.high])


def noisy_table(rows, drivers, seed, real=3):
    """Log cost is linear in the first `real` drivers, and the rest are noise."""
    random = np.random.default_rng(seed)
    logs = random.normal(size=(rows, drivers))
    slopes = np.resize([0.8, 0.4, 0.3], real)
    cost = np.exp(logs[:, :real] @ slopes + 0.3 * random.normal(size=rows))
    header = [f"x{number}" for number in range(drivers)] + ["Cost"]
    return [header, *np.column_stack([np.exp(logs), cost]).tolist()]


def coverage(model, table, confidence):
    result = model.predict([row[:-1] for row in table], confidence)
    actual = np.array([row[-1] for row in table[1:]])
    return np.mean((result.low <= actual) & (actual <= result.high))


def savings(rows=60, odd=(), sign=1, noise=0.25):
    """A tenth of the spend. Each of `odd` multiplies one row's saving."""
    random = np.random.default_rng(0)
    spend = np.geomspace(1e5, 1e7, rows)
    saving = sign * spend / 10 * random.lognormal(0, noise, rows)
    saving[random.permutation(rows)[: len(odd)]] *= odd
    return [["Spend", "Saving"], *np.column_stack([spend, saving]).round().tolist()]


def heavy_means_powerful():
    random = np.random.default_rng(0)
    weight = np.geomspace(10, 1000, 40)
    power = weight * random.lognormal(0, 0.1, 40)
    cost = weight**0.5 * power**0.4 * random.lognormal(0, 0.05, 40)
    return [["Weight", "Power", "Cost"], *np.column_stack([weight, power, cost]).tolist()]
