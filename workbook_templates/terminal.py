"""A run's results on standard output: a table for people, or CSV for programs."""

import csv
import io
import re
import sys

from rich import box
from rich.console import Console
from rich.table import Table

from pyengine.evidence import equation_text
from pyengine.prediction import ESTIMATES_HEADER, Total
from pyengine.table import Cell, CellError, name_key, pluralise
from workbook_templates.runs import Run

_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def _console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def print_run(run: Run) -> None:
    """Print the estimates: as a table on a terminal, and otherwise as CSV."""
    if sys.stdout.isatty():
        show_estimates(run)
    else:
        _write_csv(run)
        for finding in run.findings:
            print(finding, file=sys.stderr)


def show_estimates(run: Run, most: int | None = None) -> None:
    """Print a table of the estimates, or of the first `most` of them."""
    console = _console()
    fitted = f"{run.method} on {pluralise(run.model.rows_used, 'past project')}"
    if run.about:
        console.print(run.about, style="dim")
    console.print(f"{run.target}, with {run.percent} intervals ({fitted})", style="bold")
    if equation := equation_text(run.model):
        console.print(equation)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("Project", overflow="fold")
    for name in (ESTIMATES_HEADER[0], *run.bounds):
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column(ESTIMATES_HEADER[3], overflow="fold")
    cells, shown = run.estimates.cells()[1:], run.entered[:most]
    for row in shown:
        figures = [run.amount(c) if isinstance(c, float) else _plain(c) for c in cells[row]]
        table.add_row(run.name(row), *figures)
    if shown:
        console.print(table)
    if more := len(run.entered) - len(shown):
        console.print(f"And {more:,} more.")
    for finding in run.findings:
        console.print(finding)


def show_total(run: Run) -> None:
    """Print the figures of the projects' total, if they have one."""
    if isinstance(total := run.total, Total):
        figures = total.mean, total.percentile(0.5), total.percentile(0.8)
        mean, median, budget = map(run.total_amount, figures)
        count = pluralise(len(run.entered), "project")
        _console().print(f"Total of {count}: mean {mean}, P50 {median}, P80 {budget}.")


def show_changes(run: Run) -> None:
    """Print the steps from the earlier workbook's estimates to these, if they were compared."""
    if not (moved := run.changes):
        return
    table = Table(moved.measure, box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("", justify="right", no_wrap=True)
    table.add_column("What changed", overflow="fold")
    table.add_row(moved.start, run.total_amount(moved.levels[0]))
    for name, step in moved.moves.items():
        table.add_row(name, run.total_amount(step), moved.causes[name])
    table.add_row("Now", run.total_amount(moved.levels[-1]))
    _console().print(table)


def _write_csv(run: Run) -> None:
    """One line for each row of the projects, in UTF-8 whatever the system's own encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    ours = set(map(name_key, ESTIMATES_HEADER))
    names = [f"{name} (input)" if name_key(name) in ours else name for name in run.labels]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_inert, [*names, *ESTIMATES_HEADER]))
    for *labels, (*figures, note) in zip(
        *run.labels.values(), run.estimates.cells()[1:], strict=True
    ):
        writer.writerow([*map(_inert, labels), *map(_plain, figures), _inert(_plain(note))])


def _plain(cell: Cell) -> str:
    return cell.code if isinstance(cell, CellError) else "" if cell is None else str(cell)


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet that opens the file from running the text as a formula."""
    is_formula = text.startswith(("=", "+", "-", "@")) and not _NEGATIVE_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
