"""The error that refuses bad input, and how its messages name an argument."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_as_flags = ContextVar("as_flags", default=False)


class InputError(ValueError):
    """Bad input. The message is for the analyst: it names the cell or column, and the fix."""


def argument(name: str, value: object = None) -> str:
    """Name an argument in a message: `header_row=0` in Python, `--header-row 0` in a command."""
    shown = f'"{value}"' if isinstance(value, str) else value
    if not _as_flags.get():
        return f"{name}=" + ("..." if value is None else str(shown))
    flag = "--" + name.replace("_", "-")
    return flag if value is None or value is True else f"{flag} {shown}"


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this block, messages name command-line flags and not Python arguments."""
    token = _as_flags.set(True)
    try:
        yield
    finally:
        _as_flags.reset(token)
