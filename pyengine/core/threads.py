"""Fits run on one thread: sums split across threads differ in their last digits."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    # Only a library that is already loaded can be limited, and scipy brings a BLAS of its own.
    import_module("scipy.linalg")
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit linear algebra to one thread within the block."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield
