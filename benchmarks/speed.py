"""Costgrove beside quantile-forest and R's ranger, in one run. Needs Rscript with ranger.

    python benchmarks/speed.py [small] [large] [start] [selection] [commands] [sheet] [vba]

Each peer runs on one core and on two, and its faster time counts. Times are wall-clock medians.
`commands` runs release 0.1.0 from git beside this checkout, and `vba` needs the hosts of .ci/run.
"""

import io
import os
import pickle
import resource
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import selection
from quantile_forest import RandomForestQuantileRegressor

import addin
import pyengine

LEVELS = [0.5, 0.15, 0.85]
PROJECTS = 1000
ROOT, RELEASE = Path(__file__).resolve().parents[1], "89f8a0e"


@dataclass(frozen=True)
class Table:
    """Synthetic costs: a fixed part, a power law, an interaction and a step, among noise."""

    drivers: np.ndarray
    cost: np.ndarray

    @staticmethod
    def draw(rows: int, width: int, seed: int) -> "Table":
        random = np.random.default_rng(seed)
        x = np.round(random.lognormal(0, 0.7, (rows, width)), 4)
        x[:, width // 2 :] = random.integers(1, 6, (rows, width - width // 2))
        cost = 2 + 10 * x[:, 0] ** 0.8 * x[:, 1] ** (0.1 * x[:, -1]) * np.where(
            x[:, -2] > 3, 1.4, 1
        )
        return Table(x, cost * random.lognormal(0, 0.2, rows))

    def projects(self) -> list[list]:
        return [[f"x{n}" for n in range(self.drivers.shape[1])], *self.drivers.tolist()]

    def history(self) -> list[list]:
        costs = ["Cost", *self.cost.tolist()]
        return [[*row, cost] for row, cost in zip(self.projects(), costs, strict=True)]

    def error(self, estimate: np.ndarray) -> float:
        return float(np.abs(np.log(estimate / self.cost)).mean())


def write_csv(path: Path, rows: list[list]) -> None:
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def on_best_cores(forest: RandomForestQuantileRegressor, work: Callable, repeats: int) -> float:
    times = []
    for cores in (1, 2):
        forest.set_params(n_jobs=cores)
        times.append(seconds(work, repeats))
    return min(times)


def peer_forest(trees: int) -> RandomForestQuantileRegressor:
    return RandomForestQuantileRegressor(
        trees, max_features=1 / 3, min_samples_split=5, max_samples_leaf=None, random_state=0
    )


def ranger(past: Table, new: Table, trees: int, repeats: int) -> tuple[np.ndarray, np.ndarray]:
    """Seconds to fit, for one project and for all; and the estimates."""
    with TemporaryDirectory() as folder:
        paths = Path(folder, "past.csv"), Path(folder, "new.csv")
        for path, rows in zip(paths, (past.history(), new.projects()), strict=True):
            write_csv(path, rows)
        script = Path(__file__).with_name("ranger.R")
        printed = subprocess.check_output(["Rscript", script, *paths, str(trees), str(repeats)])
    figures = np.array(printed.split(), dtype=float)
    return figures[:3], figures[3:]


def line(work: str, ours: float, *peers: float | None) -> str:
    def shown(time: float) -> str:
        return f"{time:.3g} s" if time >= 1 else f"{time * 1000:.3g} ms"

    cells = [f"{shown(peer)} ({peer / ours:.3g}x)" if peer else "" for peer in peers]
    return f"| {work} | {shown(ours)} | {' | '.join(cells)} |"


def small() -> Iterator[str]:
    past, new = Table.draw(70, 18, seed=1), Table.draw(PROJECTS, 18, seed=2)
    history, projects, forest = past.history(), new.projects(), peer_forest(500)
    (r_fit, r_one, r_many), _ = ranger(past, new, 500, 15)

    def fit_peer() -> None:
        forest.fit(past.drivers, past.cost).predict(past.drivers, LEVELS, oob_score=True)

    addin.call("COST_PREDICT", history, "Cost", projects, 0.7)
    peer_fit = on_best_cores(forest, fit_peer, 3)
    for work, count, repeats, r_time in (
        ("One project, through `addin.call`", 1, 51, r_one),
        ("1,000 projects in one call", PROJECTS, 11, r_many),
    ):
        cells, matrix = projects[: count + 1], new.drivers[:count]
        ours = seconds(lambda c=cells: addin.call("COST_PREDICT", history, "Cost", c, 0.7), repeats)
        peer = on_best_cores(forest, lambda m=matrix: forest.predict(m, LEVELS), repeats)
        yield line(work, ours, peer, r_time)
    ours = seconds(lambda: pyengine.fit(history, "Cost"), 11)
    yield line("Fit and calibrate, 70 x 18", ours, peer_fit, r_fit)


def large() -> Iterator[str]:
    past, new = Table.draw(20_000, 20, seed=3), Table.draw(PROJECTS, 20, seed=4)
    history, forest, models = past.history(), peer_forest(100), []
    (r_fit, _, _), r_estimate = ranger(past, new, 100, 1)
    peer = on_best_cores(forest, lambda: forest.fit(past.drivers, past.cost), 1)
    ours = seconds(lambda: models.append(pyengine.fit(history, "Cost")), 3)
    yield line("Fit and calibrate, 20,000 x 20 (peers: 100 trees)", ours, peer, r_fit)
    estimates = models[0].predict(new.projects()).estimate, forest.predict(new.drivers), r_estimate
    errors = " | ".join(f"{new.error(estimate):.3f}" for estimate in estimates)
    yield f"| Its held-out log error | {errors} |"


def start() -> Iterator[str]:
    past, new = Table.draw(70, 18, seed=1), Table.draw(1, 18, seed=2)
    with TemporaryDirectory() as folder:
        pyengine.fit(past.history(), "Cost").save(Path(folder, "ours"))
        Path(folder, "peer").write_bytes(
            pickle.dumps(peer_forest(500).fit(past.drivers, past.cost))
        )
        row = new.drivers.tolist()
        scripts = (
            f"import pyengine; pyengine.load('ours').predict({new.projects()})",
            f"import pickle; pickle.load(open('peer', 'rb')).predict({row}, {LEVELS})",
        )
        ours, peer = (
            seconds(
                lambda s=script: subprocess.check_call([sys.executable, "-c", s], cwd=folder), 5
            )
            for script in scripts
        )
    yield line("First answer from a saved model, new process", ours, peer, None)


def driver_selection() -> Iterator[str]:
    """The peer, in the second column, is RandomForestRegressor."""
    rows = selection.past(selection.power_law, 70, seed=0)
    ours, *peers = (seconds(partial(each, rows), 3) for each in selection.CONTENDERS.values())
    for name, peer in zip(list(selection.CONTENDERS)[1:], peers, strict=True):
        yield line(f"Driver selection, 70 x 70, against {name}", ours, peer, None)


def commands() -> Iterator[str]:
    """The peer, in the second column, is release 0.1.0."""
    with TemporaryDirectory() as release, TemporaryDirectory() as old, TemporaryDirectory() as new:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release, filter="data")
        for folder in (old, new):
            write_csv(Path(folder, "past.csv"), Table.draw(100, 18, seed=15).history())
            write_csv(Path(folder, "new.csv"), Table.draw(10, 18, seed=16).projects())
        for command in (
            "check past.csv --target Cost",
            "predict past.csv new.csv --target Cost",
            "new past.csv --target Cost -o book.xlsx --overwrite",
            "run book.xlsx",
            "deploy book.xlsx",
            "publish book.xlsx",
        ):
            words = [sys.executable, "-m", "addin.cli", *command.split()]
            run = partial(subprocess.run, words, capture_output=True, check=True)
            ours, theirs = (
                seconds(partial(run, cwd=folder, env=os.environ | {"PYTHONPATH": str(code)}), 3)
                for folder, code in ((new, ROOT), (old, release))
            )
            yield line(f"`costgrove {words[3]}`, 100 x 18", ours, theirs, None)


def through_vba() -> Iterator[str]:
    """The peer, in the second column, is a formula for each project, timed on 20 of them."""
    sys.path.insert(0, str(ROOT))
    from tests.hosts import wine

    with TemporaryDirectory() as folder, wine.new_windows(Path(folder)) as windows:
        windows.install_in_venv()
        windows.costgrove("install")
        with windows.excel() as excel:
            excel.new_book()
            excel.put("A1", Table.draw(2000, 10, seed=9).history())
            excel.put("M1", Table.draw(PROJECTS, 10, seed=10).projects())

            def p80(rows: int) -> object:
                ranges = {"range": "M1:V1"}, {"range": f"M2:V{rows + 1}"}
                return excel.calculate(
                    "COST_PERCENTILE", [{"range": "A1:K2001"}, "Cost", *ranges, 0.8]
                )

            assert len(p80(PROJECTS)) == PROJECTS  # and the model is fitted
            block, each = seconds(partial(p80, PROJECTS), 3), seconds(partial(p80, 1), 20)
    yield line(
        "P80 of 1,000 projects, 2,000 past ones, through the VBA", block, each * PROJECTS, None
    )


def sheet() -> Iterator[str]:
    history = Table.draw(70, 18, seed=7).history()
    headers, *projects = Table.draw(PROJECTS, 18, seed=8).projects()
    estimate = partial(addin.call, "COST_ESTIMATE", history, "Cost", [headers])
    filled = seconds(lambda: [estimate([project]) for project in projects], 1)
    yield line("1,000 filled-down formulas, the fit included", filled, None, None)
    for edit in range(1, 401):
        history[1][-1] += 0.01
        estimate(projects[:1])
        if edit in (100, 400):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            yield f"| Peak memory after {edit} edits of the history | {peak:.0f} MB | | |"


# The sheet comes first, so that its peak memory is its own.
PARTS = {
    "sheet": sheet,
    "small": small,
    "large": large,
    "selection": driver_selection,
    "start": start,
    "commands": commands,
    "vba": through_vba,
}

if __name__ == "__main__":
    print("| Work | Costgrove | quantile-forest | ranger |\n|---|---|---|---|")
    for name in sys.argv[1:] or PARTS:
        for row in PARTS[name]():
            print(row, flush=True)
