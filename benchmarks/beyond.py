"""How often intervals hold on real projects that are larger than any in the history.

    python benchmarks/beyond.py ../shared/data/tables

Each table is cut along its size-like drivers, chosen without regard to cost. Needs pandas.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from published import read_table

import pyengine

BANDS = (1, 1.5, 3, 10, np.inf)
DRIVERS, PAST, NEW = 3, 150, 150


def sizes(table: pd.DataFrame, target: str) -> list[str]:
    numbers = table.drop(columns=target).select_dtypes("number")
    return [
        name
        for name, column in numbers.items()
        if (column > 0).all() and column.nunique() > 8 and np.log(column).std() > 0.15
    ]


def trials(table: pd.DataFrame, target: str) -> Iterator[pd.DataFrame]:
    """Learns from the smaller projects, and estimates the larger."""
    random = np.random.default_rng(0)
    for size in random.permutation(sizes(table, target))[:DRIVERS]:
        for share in (0.5, 0.8):
            shuffled = table.sample(frac=1, random_state=random)
            is_small = shuffled[size] <= shuffled[size].quantile(share)
            past, new = shuffled[is_small][:PAST], shuffled[~is_small][:NEW]
            if len(past) < 12 or new.empty:
                continue
            model, actual = pyengine.fit(past, target), new[target].to_numpy()
            low90, low70, median, high70, high90 = model.quantiles(new, [5, 15, 50, 85, 95]).T
            yield pd.DataFrame(
                {
                    "Times the largest": pd.cut(new[size] / past[size].max(), BANDS),
                    "70% covered": (low70 <= actual) & (actual <= high70),
                    "90% covered": (low90 <= actual) & (actual <= high90),
                    "Above the estimate": actual > median,
                }
            )[np.isfinite(median)]


def main(folder: Path) -> None:
    results = pd.concat(
        trial.assign(table=entry["name"])
        for entry in json.loads((folder / "manifest.json").read_text())
        for trial in trials(read_table(folder, entry), entry["target"])
    )
    each_table = results.groupby(["Times the largest", "table"], observed=True).mean()
    bands = each_table.groupby("Times the largest", observed=True)
    print(bands.mean().assign(Tables=bands.size()).round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
