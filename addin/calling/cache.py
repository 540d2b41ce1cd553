"""Remembers results by the content of the cells that they came from."""

import hashlib
import marshal
import pickle
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from pyengine import InputError

Value = TypeVar("Value")


class _Outcome(NamedTuple):
    value: Any
    refusal: str | None
    slots: int


class LruCache:
    """The last few results, refusals among them. A large one takes several of `size` slots."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._outcomes: OrderedDict[Hashable, _Outcome] = OrderedDict()

    def get(self, key: Hashable, work: Callable[[], Value], slots: int = 1) -> Value:
        if key not in self._outcomes:
            try:
                self._outcomes[key] = _Outcome(work(), None, slots)
            except InputError as refusal:
                self._outcomes[key] = _Outcome(None, str(refusal), 1)
            while sum(outcome.slots for outcome in self._outcomes.values()) > self._size:
                self._outcomes.popitem(last=False)
        self._outcomes.move_to_end(key)
        outcome = self._outcomes[key]
        if outcome.refusal is not None:
            raise InputError(outcome.refusal)
        return outcome.value


def fingerprint(rows: Any) -> bytes:
    """Tells TRUE from 1, which tuples do not."""
    try:
        # Version 2 is the last whose bytes do not depend on which objects are shared.
        content = marshal.dumps(rows, 2)
    except ValueError:
        # Error cells and dates. Equal cells may pickle differently, which only costs a refit.
        content = pickle.dumps(rows)
    return hashlib.sha256(content).digest()
