"""Output paths, the progress spinner and warnings."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from pyengine import InputError
from pyengine.core import free_name, refuse_existing


def workbook_path(path: Path, overwrite: bool) -> Path:
    """Check that a workbook may be written to `path`, before any slow work, and return it."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"The output is a workbook, so its name must end in .xlsx, unlike {path}.")
    refuse_existing(path, overwrite)
    return path


def output_path(given: Path | None, source: Path, ending: str, overwrite: bool) -> Path:
    """Return the checked output path. The default is beside `source`, named with `ending`."""
    if given is None:
        path = source.parent / f"{source.stem.removesuffix(ending)}{ending}.xlsx"
        given = path if overwrite and path != source else free_name(path)
    if given.exists() and source.exists() and given.samefile(source):
        raise InputError(f"{given} is the input, which is never changed. Choose another output.")
    return workbook_path(given, overwrite)


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """Show a spinner and a clock while the block runs, if standard error is a terminal."""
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
    """Print each line to standard error."""
    for line in lines:
        typer.echo(line, err=True)
