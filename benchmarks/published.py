"""Leave-one-out accuracy on the four software tables that the literature reports most.

    python benchmarks/published.py ../shared/data/tables

Needs pandas.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pyengine
from pyengine.evidence.metrics import statistics

TABLES = ("nasa93", "cocomo81", "desharnais", "maxwell")


def read_table(folder: Path, entry: dict) -> pd.DataFrame:
    """One entry of the tables' manifest."""
    table = pd.read_csv(folder / entry["file"]).drop(columns=entry["drop"])
    for column in entry["categorical"]:
        table[column] = table[column].map("type {}".format, na_action="ignore")
    return table


def leave_one_out(table: pd.DataFrame, target: str) -> np.ndarray:
    models = (pyengine.fit(table.drop(index=row), target) for row in table.index)
    projects = table.drop(columns=target)
    return np.array([m.predict(projects.iloc[[n]]).estimate[0] for n, m in enumerate(models)])


def main(folder: Path) -> None:
    entries = {entry["name"]: entry for entry in json.loads((folder / "manifest.json").read_text())}
    print("| Table | MdMRE | Pred(25) |\n|---|---|---|")
    for name in TABLES:
        entry = entries[name]
        table = read_table(folder, entry)
        actual = table[entry["target"]].to_numpy(float)
        figures = statistics(actual, leave_one_out(table, entry["target"]))
        print(f"| {name} | {figures.mdmre:.1%} | {figures.pred25:.1%} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
