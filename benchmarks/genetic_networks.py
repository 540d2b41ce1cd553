"""NASA Glenn's claim: does a genetically trained network beat a ZMPE CER on standard percent error?

    python benchmarks/genetic_networks.py ../shared/scoreboard

On each real table of up to 100 rows, both get the same drivers: the few that stepwise regression
picks from the rows being fitted. SPE divides by degrees of freedom in-sample, as NASA Glenn's does;
the plain root mean square of percent errors (RMS) is given too. Held-out figures are on ten folds.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pyengine
from pyengine.calibration.cross_validation import refit_forecast
from pyengine.core.options import read_options
from pyengine.core.protocol import Fit
from pyengine.core.rows import Rows
from pyengine.core.splits import folds
from pyengine.core.working_scale import WorkingScale, choose_scale
from pyengine.methods.cer.solving import solve_cer
from pyengine.table import read_history

MOST_ROWS, MOST_DRIVERS = 100, 3  # the paper's worked case has three drivers
CONTENDERS = {
    "ZMPE": ("cer", {"form": "power", "fit": "zmpe"}),
    "network": ("network", {"training": "genetic"}),
}


def shared_drivers(rows: Rows, scale: WorkingScale) -> Rows:
    """With all other drivers unknown."""
    cer = solve_cer(rows, scale, "power", "auto", "", "yes", False)
    strength = np.abs(cer.equation.slopes) * cer.curve.terms.std(axis=0)
    ranked = dict.fromkeys(cer.variables.driver[np.argsort(-strength)].tolist())
    numbers = [index for index in ranked if rows.drivers[index].kind != "category"]
    kept = np.isin(np.arange(len(rows.drivers)), numbers[:MOST_DRIVERS])
    values = np.where(kept, rows.values, np.nan)
    return Rows(rows.drivers, values, rows.target, rows.weight, rows.group)


def measure(rows: Rows, contender: str) -> dict[str, float]:
    name, given = CONTENDERS[contender]
    method, scale = pyengine.METHODS[name], choose_scale(rows.target)
    options = read_options(method.options, given | {"stepwise": "no"})

    def fit(rows: Rows, scale: WorkingScale) -> Fit:
        return method.fit(shared_drivers(rows, scale), scale, **options)

    fitted = fit(rows, scale).fitted
    constants = len(fitted.slopes) + 1 if name == "cer" else len(fitted.weights.flat())
    errors = rows.target / scale.inverse(fitted.forecast(rows.values).centre) - 1
    held = refit_forecast(rows, scale, fit, folds(rows.group))
    held_errors = rows.target / scale.inverse(held.centre) - 1
    freedom = len(rows) - constants - 1
    return {
        "SPE": np.sqrt(errors @ errors / freedom) if freedom > 0 else np.nan,
        "RMS": np.sqrt(np.mean(errors**2)),
        "bias": -errors.mean(),
        "held out": np.sqrt(np.mean(held_errors**2)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scoreboard", type=Path)
    scoreboard = parser.parse_args().scoreboard
    sys.path.insert(0, str(scoreboard))
    import score

    folder, results = scoreboard.resolve().parent / "data" / "tables", {}
    for entry in json.loads((folder / "manifest.json").read_text()):
        table = score.load(folder, entry)
        if len(table) <= MOST_ROWS:
            rows = read_history(table, entry["target"]).rows
            results[entry["name"], len(rows)] = {
                (figure, contender): value
                for contender in CONTENDERS
                for figure, value in measure(rows, contender).items()
            }
    frame = pd.DataFrame(results).T.sort_index(axis=1)
    print(frame.round(3).to_string())
    for figure in ("RMS", "SPE", "held out"):
        ratio = (frame[figure, "network"] / frame[figure, "ZMPE"]).dropna()
        print(
            f"{figure}: the network is lower on {(ratio < 1).sum()} of {len(ratio)} tables; "
            f"geometric mean of network / ZMPE {np.exp(np.log(ratio).mean()):.3f}"
        )


if __name__ == "__main__":
    main()
