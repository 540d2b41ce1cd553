"""Forecasts of defence programmes' later lots from their earlier ones, and the time they take.

    python benchmarks/lots.py ../shared/data/tables

Each programme's analogues are the other programmes. Lots after FY2023 are budget projections, not
actuals. Needs pandas.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import addin
import pyengine

LAST_ACTUAL = 2023
# Lots known, lots ahead, the number of analogues (None for all), and whether only actuals count.
CASES = [
    *((*horizon, None, False) for horizon in [(1, 4), (2, 2), (4, 1), (4, 4), (3, 8), (8, 4)]),
    (4, 4, None, True),
    (4, 4, 5, False),
    (4, 4, 0, False),
    (0, 4, None, False),
]


def read_lots(folder: Path) -> pd.DataFrame:
    raw = pd.read_csv(folder / "dod_lots.csv").sort_values("fiscal_year")
    names = {"fiscal_year": "Fiscal year", "first_unit": "First unit", "last_unit": "Last unit"}
    lots = raw[list(names)].rename(columns=names)
    lots["Lot cost"] = raw.unit_cost_by_musd * raw.lot_qty
    return lots.assign(Programme=raw.program + ", " + raw.appn_account, Note=raw.program)


def backtest(lots: pd.DataFrame, known: int, ahead: int, count: int | None) -> list[float]:
    """Return the number of programmes, two mean log errors, and two rates of coverage."""
    random, rows = np.random.default_rng(0), []
    for _, own in lots.groupby("Programme"):
        if len(own) < known + ahead:
            continue
        others = lots[lots.Note.str.split(",").str[0] != own.Note.iloc[0].split(",")[0]]
        if count is not None:
            chosen = random.choice(others.Programme.unique(), count, replace=False)
            others = others[others.Programme.isin(chosen)]
        buy = own[known : known + ahead]
        try:
            # With no lots, the first unit's cost is given with hindsight.
            first_unit = None if known else pyengine.fit_lots(own, rate="no").first_unit
            curve = pyengine.fit_lots(own[:known], others, first_unit=first_unit)
        except pyengine.InputError:  # a slope outside 50% to 150%
            continue
        total, actual = curve.total(buy), buy["Lot cost"].sum()
        quantities = (own["Last unit"] - own["First unit"] + 1).to_numpy()
        last = own["Lot cost"].iloc[known - 1] / quantities[known - 1] if known else np.nan
        guesses = np.array([total.percentile(50), last * quantities[known : known + ahead].sum()])
        chance = total.chance(actual)
        rows.append([*np.abs(np.log(guesses / actual)), chance <= 0.8, 0.1 <= chance <= 0.9])
    return [len(rows), *np.mean(rows, axis=0)]


def milliseconds(job: Callable[[], object]) -> str:
    start = time.process_time()
    job()
    return f"{1000 * (time.process_time() - start):.0f} ms"


def times(lots: pd.DataFrame) -> None:
    own = lots[lots.Programme == lots.Programme.iloc[0]]
    tables = own[:4], own[4:8], lots[lots.Programme != own.Programme.iloc[0]]
    past, buy, others = ([list(table), *table.to_numpy().tolist()] for table in tables)
    jobs = {
        "Python, alone": lambda: pyengine.fit_lots(past).total(buy),
        f"Python, {len(others) - 1} lots of analogues": (
            lambda: pyengine.fit_lots(past, others).total(buy)
        ),
        "A cell, the same": lambda: addin.call("COST_LOTS_PERCENTILE", past, buy, 80, others),
        "A cell, a new buy": lambda: addin.call("COST_LOTS_PERCENTILE", past, buy[:-1], 80, others),
    }
    addin.call("COST_LEARNING", 100, 85, 1)  # imports the functions
    for name, job in jobs.items():
        print(f"{name}: {milliseconds(job)}")


def main(folder: Path) -> None:
    lots = read_lots(folder)
    print("Known, ahead, analogues | Programmes | Log error | Last lot's | Under P80 | P10 to P90")
    for known, ahead, count, actuals in CASES:
        used = lots[lots["Fiscal year"] <= LAST_ACTUAL] if actuals else lots
        case = f"{known}, {ahead}, {'all' if count is None else count}{', actuals' * actuals}"
        figures = backtest(used, known, ahead, count)
        print(case, "| {} | {:.3f} | {:.3f} | {:.0%} | {:.0%}".format(*figures), flush=True)
    times(lots)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
