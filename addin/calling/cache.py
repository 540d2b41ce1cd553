"""A bounded cache of results, keyed by the content of the cells that they came from."""

import hashlib
import marshal
import pickle
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from pyengine import InputError
from pyengine.table import Range

Value = TypeVar("Value")


class _CacheEntry(NamedTuple):
    value: Any
    error: str | None
    slots: int


class LruCache:
    """A least-recently-used cache of `size` slots, which also caches InputError messages."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, _CacheEntry] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], Value], slots: int = 1) -> Value:
        """Return the result for `key`, computing it if absent. It takes up `slots` slots."""
        if key not in self._entries:
            try:
                self._entries[key] = _CacheEntry(compute(), None, slots)
            except InputError as error:
                self._entries[key] = _CacheEntry(None, str(error), 1)
            while sum(entry.slots for entry in self._entries.values()) > self._size:
                self._entries.popitem(last=False)
        self._entries.move_to_end(key)
        entry = self._entries[key]
        if entry.error is not None:
            raise InputError(entry.error)
        return entry.value


def cache_key(cells: Range) -> tuple[bytes, str]:
    """Return a range's key. It includes the address, as columns can be named by letter."""
    return fingerprint(cells.rows), cells.address


def fingerprint(rows: Any) -> bytes:
    """Hash rows of cells. Unlike a tuple's hash, this distinguishes TRUE from 1."""
    try:
        # Version 2 is the last whose bytes do not depend on which objects are shared.
        content = marshal.dumps(rows, 2)
    except ValueError:
        # Error cells and dates. Equal cells may pickle differently, which only costs a refit.
        content = pickle.dumps(rows)
    return hashlib.sha256(content).digest()
