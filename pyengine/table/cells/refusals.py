"""Refusing several cells in one message, so that a file need not be run once for each."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from pyengine.errors import InputError
from pyengine.table.cells.values import join_names

MAX_NAMED = 10
Problem = tuple[str, str]  # a cell's address, and the rest of a message about it
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class CellsError(InputError):
    """Names the first MAX_NAMED problems. Cells with the same problem share a sentence."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        alike: dict[str, list[Problem]] = {}
        for where, what in self.problems[:MAX_NAMED]:
            alike.setdefault(re.sub(r'^holds ".*?"', "", what), []).append((where, what))
        sentences = []
        for (where, what), *others in alike.values():
            sentences.append(f"{where} {what}".lstrip())
            if places := [place for place, _ in others if place]:
                sentences.append(f"Likewise {join_names(places, MAX_NAMED)}.")
        return " ".join(sentences) + " There are more." * (len(self.problems) > MAX_NAMED)


def map_or_refuse(
    read: Callable[[_Item], _Result], items: Iterable[_Item], earlier: Sequence[Problem] = ()
) -> list[_Result]:
    """Return `read` of each item. Raise one InputError for all that fail, and any `earlier`."""
    results, problems = [], list(earlier)
    for item in items:
        try:
            results.append(read(item))
        except InputError as error:
            problems += error.problems if isinstance(error, CellsError) else [("", str(error))]
        if len(problems) > MAX_NAMED:
            break
    if problems:
        raise CellsError(problems)
    return results
