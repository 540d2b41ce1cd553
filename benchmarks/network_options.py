"""Scores the Elman and neuro-fuzzy networks, and threshold accepting, on the real tables.

python benchmarks/network_options.py ../shared/scoreboard [NAME ...]
"""

import sys
from importlib import import_module
from pathlib import Path

import numpy as np

import pyengine

OPTIONS = {
    "elman": {"architecture": "elman"},
    "neuro-fuzzy": {"architecture": "neuro-fuzzy"},
    "threshold accepting": {"architecture": "morlet", "training": "threshold accepting"},
}


def main(scoreboard, *names):
    sys.path.insert(0, scoreboard)
    score = import_module("score")
    for name in names or OPTIONS:

        def estimate(history, projects, entry, options=OPTIONS[name]):
            model = pyengine.fit(history, entry["target"], "network", **options)
            inner, outer = (model.predict(projects, level) for level in (0.7, 0.9))
            return np.column_stack([outer.low, inner.low, inner.estimate, inner.high, outer.high])

        results = score.run(Path(scoreboard).parent / "data/tables", estimate)
        print(name, score.summarise(results).loc["pyengine"].round(3).to_dict(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
