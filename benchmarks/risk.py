"""The time that a risk simulation takes, beside numpy drawing, correlating and sorting as much.

    python benchmarks/risk.py

Each time is the least CPU time of several runs. It covers reading the tables, the simulation,
and the table of every element's percentiles, errors and reserve. A phased run adds the
then-year budget of every element in each of 15 years.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import addin
from pyengine.risk import simulate
from workbook_templates.risk.building import write_risk_sheets
from workbook_templates.risk.report import write_risk_report
from workbook_templates.risk.running import run_risk
from workbook_templates.writing.book import new_book

ELEMENTS, PARENTS, TRIALS, YEARS = 200, 10, 10_000, 15
HEADER = ["Code", "Distribution", "Low", "Most likely", "High", "Mean", "SD"]


def breakdown() -> list[list[Any]]:
    """Synthetic: equal numbers of triangular, PERT, normal and lognormal leaves."""
    rows: list[list[Any]] = [HEADER, *([str(parent + 1)] for parent in range(PARENTS))]
    for leaf, size in enumerate(np.random.default_rng(0).lognormal(4, 1, ELEMENTS).tolist()):
        shape = ("triangular", "pert", "normal", "lognormal")[leaf % 4]
        cells = [0.8 * size, size, 1.7 * size] if leaf % 4 < 2 else [*[None] * 3, size, size / 5]
        rows.append([f"{leaf % PARENTS + 1}.{leaf // PARENTS + 1}", shape, *cells])
    return rows


def phased(wbs: list[list[Any]], follow_tasks: bool) -> dict[str, Any]:
    """Arguments that spread the leaves over 15 years, between dates or during a chain of tasks."""
    random = np.random.default_rng(1)
    rows: list[list[Any]] = [[*HEADER, "Start", "Finish", "Tasks", "Profile"]]
    for leaf, row in enumerate(wbs[1 + PARENTS :]):
        first, last = sorted(random.integers(YEARS, size=2).tolist())
        when = (
            [None, None, f"T{first}, T{last}"]
            if follow_tasks
            else [2027 + first, 2027 + last, None]
        )
        profile = ("uniform", "beta", "Rayleigh")[leaf % 3]
        rows.append([*row, *[None] * (len(HEADER) - len(row)), *when, profile])
    tasks = [[f"T{n}", f"T{n - 1}" if n else None, 9, 11, 14] for n in range(YEARS)]
    header = ["Code", "Predecessors", "Low", "Most likely", "High"]
    return {
        "wbs": rows + wbs[1 : 1 + PARENTS],
        "schedule": [header, *tasks] if follow_tasks else None,
        "index": [
            ["Year", "Index"],
            *([year, 1.03 ** (year - 2026)] for year in range(2026, 2050)),
        ],
        "base_year": 2026,
        "start_date": 2027,
    }


def full_matrix(wbs: list[list[Any]]) -> list[list[Any]]:
    """0.6 under one parent, and otherwise 0.2."""
    codes = [row[0] for row in wbs[1 + PARENTS :]]
    parent = np.arange(ELEMENTS) % PARENTS
    values = np.where(np.eye(ELEMENTS), 1, np.where(parent == parent[:, None], 0.6, 0.2)).tolist()
    return [["Code", *codes], *([code, *row] for code, row in zip(codes, values, strict=True))]


def with_numpy(trials: int) -> None:
    root = np.linalg.cholesky(0.3 + 0.7 * np.eye(ELEMENTS))
    np.sort(root @ np.random.default_rng(0).standard_normal((ELEMENTS, trials)), axis=1)


def seconds(*jobs: Callable[[], object]) -> list[float]:
    """In turn, so that a busy spell slows them alike."""
    times = np.empty((5, len(jobs)))
    for place in np.ndindex(times.shape):
        start = time.process_time()
        jobs[place[1]]()
        times[place] = time.process_time() - start
    return times.min(axis=0).tolist()


def main(folder: Path) -> None:
    wbs, seeds = breakdown(), iter(range(1000))
    with new_book(folder / "risk.xlsx") as book:
        write_risk_sheets(
            book, {}, {"WBS": [dict(zip(HEADER, row, strict=False)) for row in wbs[1:]]}
        )

    def python(trials: int, matrix: Any = None) -> None:
        simulate(wbs, trials=trials, matrix=matrix).table("elements")

    def by_year(trials: int, follow_tasks: bool) -> None:
        run = simulate(**phased(wbs, follow_tasks), trials=trials)
        run.table("elements")
        run.table("then-year phasing")

    def cells() -> None:
        # A new seed each time, or the answer would be remembered.
        table = addin.call("COST_RISK", wbs, "elements", *[None] * 6, next(seeds))
        assert len(table) == len(wbs) + 1

    def report() -> None:
        write_risk_report(run_risk(folder / "risk.xlsx"), folder / "report.xlsx", overwrite=True)

    jobs: list[tuple[str, int, Callable[[], None]]] = [
        *(("Python", n, partial(python, n)) for n in (TRIALS, 4 * TRIALS)),
        ("Python, full matrix", TRIALS, partial(python, TRIALS, full_matrix(wbs))),
        *(
            (name, n, partial(by_year, n, follow_tasks))
            for name, follow_tasks in (
                ("Python, phased by dates", False),
                ("Python, phased by tasks", True),
            )
            for n in (TRIALS, 4 * TRIALS)
        ),
        ("COST_RISK", TRIALS, cells),
        ("Workbook to report", TRIALS, report),
    ]
    print(f"{ELEMENTS} leaves{'':18} Trials   Seconds     numpy   Ratio")
    for name, trials, job in jobs:
        ours, peer = seconds(job, partial(with_numpy, trials))
        print(f"{name:28}{trials:7,}{ours:10.3f}{peer:10.3f}{ours / peer:8.1f}")


if __name__ == "__main__":
    with threadpool_limits(1), TemporaryDirectory() as scratch:
        main(Path(scratch))
