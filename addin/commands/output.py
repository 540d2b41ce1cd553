"""Where a command's file goes, and what it shows while it works."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from pyengine import InputError
from pyengine.core import free_name, refuse_existing


def workbook_path(path: Path, overwrite: bool) -> Path:
    """Checked before the work starts, so that a refusal does not wait for a fit."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"The output is a workbook, so its name must end in .xlsx, unlike {path}.")
    refuse_existing(path, overwrite)
    return path


def output_path(given: Path | None, source: Path, ending: str, overwrite: bool) -> Path:
    """As given, or else beside the source and named after it."""
    if given is None:
        path = source.parent / f"{source.stem.removesuffix(ending)}{ending}.xlsx"
        given = path if overwrite and path != source else free_name(path)
    if given.exists() and source.exists() and given.samefile(source):
        raise InputError(f"{given} is the input, which is never changed. Choose another output.")
    return workbook_path(given, overwrite)


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """A spinner and a clock on a terminal's standard error, gone when the work ends."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        bar.add_task(doing, total=None)
        yield


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(line, err=True)
