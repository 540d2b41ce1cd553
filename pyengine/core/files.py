"""Output files: written whole or not at all, and never over another unless asked."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from uuid import uuid4

from pyengine.errors import InputError, argument


def refuse_existing(path: Path, overwrite: bool) -> None:
    """Raise InputError if the file exists and may not be replaced, or if it cannot be a file."""
    with _writing(path):
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        if path.exists() and not overwrite:
            raise _already_exists(path)


def free_name(path: Path, *companions: str) -> Path:
    """Return the first unused name of "x", "x (2)"..., also with each `companions` suffix."""
    name, number = path, 1
    with _writing(path):
        while any(name.with_stem(name.stem + ending).exists() for ending in ("", *companions)):
            number += 1
            name = path.with_stem(f"{path.stem} ({number})")
    return name


@contextmanager
def new_file(destination: str | PathLike[str], overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write, and move it into place if the block finishes.

    A file that is replaced keeps its permissions, and a link to it stays a link.
    """
    path = Path(destination)
    refuse_existing(path, overwrite)
    with _writing(path):
        real = Path(os.path.realpath(path))
        # Not from tempfile, whose files and folders are private: on Windows they stay so when
        # moved, and colleagues could not open the result on a shared drive.
        draft = real.parent / f".costgrove-{uuid4().hex[:8]}{path.suffix}"
        draft.touch(exist_ok=False)
        try:
            if real.exists():
                _copy_permissions(real.stat(), draft)
            yield draft
            if not overwrite:
                _claim(path)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


def _claim(path: Path) -> None:
    """Create the file, empty. Of two programs that try at once, only one can."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise _already_exists(path) from None


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if sys.platform != "win32":
        try:
            os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG  # they were granted to another group
    draft.chmod(mode)


def _already_exists(path: Path) -> InputError:
    return InputError(
        f"{path} already exists. Choose another name, or replace it with "
        f"{argument('overwrite', True)}."
    )


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_locked = isinstance(error, PermissionError)
        advice = " Check that it is not read-only or open in another program." * is_locked
        raise InputError(f"Cannot write {path}: {error.strerror}.{advice}") from error
