"""Output files: written whole or not at all, and never over another unless asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from uuid import uuid4

from pyengine.errors import InputError, argument


def refuse_existing(path: Path, overwrite: bool) -> None:
    """Raise InputError if the file exists and may not be replaced."""
    if path.exists() and not overwrite:
        raise InputError(
            f"{path} already exists. Choose another name, or replace it with "
            f"{argument('overwrite', True)}."
        )


def free_name(path: Path, *companions: str) -> Path:
    """Return the first unused name of "x", "x (2)"..., also with each `companions` suffix."""
    name, number = path, 1
    while any(name.with_stem(name.stem + ending).exists() for ending in ("", *companions)):
        number += 1
        name = path.with_stem(f"{path.stem} ({number})")
    return name


@contextmanager
def new_file(destination: str | PathLike[str], overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write, and move it into place if the block finishes."""
    path = Path(destination)
    refuse_existing(path, overwrite)
    # Not from tempfile, whose files and folders are private: on Windows they stay so when moved,
    # and colleagues could not open the result on a shared drive.
    draft = path.parent / f".costgrove-{uuid4().hex[:8]}{path.suffix}"
    try:
        draft.touch(exist_ok=False)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Check that its folder exists and that the "
            "file is not open in another program."
        ) from error
