"""Output paths, standard output and warnings."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import typer

from pyengine import InputError
from pyengine.core import free_name, refuse_existing

_OUTPUT_ERRORS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EPIPE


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
    with suppress(OSError):  # as when either does not exist
        if given.samefile(source):
            raise InputError(f"{given} is the input, which is never changed. Choose another.")
    return workbook_path(given, overwrite)


@contextmanager
def checked_output() -> Iterator[None]:
    """Flush standard output after the block, and raise InputError if it cannot be written."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.filename or error.errno not in _OUTPUT_ERRORS:
            raise
        # Or Python would fail again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader, such as head, has seen enough
            sys.exit(1)
        raise InputError(f"The output is incomplete: {error.strerror}.") from error


def warn(lines: Iterable[str]) -> None:
    """Print each line to standard error."""
    for line in lines:
        typer.echo(line, err=True)
