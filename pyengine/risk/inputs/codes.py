"""The codes of elements and tasks, and the cells that refer to them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from pyengine.errors import InputError
from pyengine.table import MAX_INPUT_ROWS, Cell, InputRow, cell_text, join_names, match_key, quote

_SEPARATOR = re.compile("[,;]")
_NUMERAL = re.compile(r"[0-9]+(\.[0-9]+)?")


@lru_cache(maxsize=2 * MAX_INPUT_ROWS)
def code_key(code: Cell) -> str:
    """Return a code in the form used for matching, in which 1.0 is the same as 1."""
    return re.sub(r"(\.0+)+$", "", match_key(code))


def listed(cell: Cell) -> list[str]:
    """Return the parts of a cell that commas or semicolons separate."""
    return list(filter(None, map(str.strip, _SEPARATOR.split(cell_text(cell)))))


class Codes:
    """A table's rows by their unique codes. Messages call a row a `noun`, such as "task"."""

    def __init__(self, entries: Iterable[InputRow], noun: str) -> None:
        self.noun = noun
        self.entries: dict[str, InputRow] = {}
        self._by_key: dict[str, str] = {}
        self._by_number: dict[float, list[str]] = defaultdict(list)
        for entry in entries:
            self._add(entry)

    def _add(self, entry: InputRow) -> None:
        code = cell_text(entry.required("Code"))
        if _SEPARATOR.search(code):
            raise entry.error("Code", "holds a comma or semicolon, which separate codes.")
        if other := self.find(code):
            hint = " Format the column as text, or 1.10 becomes 1.1."
            raise entry.error(
                "Code",
                f"repeats the code {other} of {self.entries[other].address('Code')}. Give each "
                f"{self.noun} its own.{hint if isinstance(entry.cell('Code'), float) else ''}",
            )
        self.entries[code], self._by_key[code_key(code)] = entry, code
        if _NUMERAL.fullmatch(code):
            self._by_number[float(code)].append(code)

    def find(self, code: Cell) -> str:
        """Return the code as its own row spells it, or "" if no row has it."""
        return self._by_key.get(code_key(code), "")

    def same_number_as(self, code: str) -> str:
        """Return another code that is the same number, as 1.10 is for 1.1, or "" if none is."""
        alike = self._by_number.get(float(code), []) if _NUMERAL.fullmatch(code) else []
        return next((other for other in alike if code_key(other) != code_key(code)), "")

    def named_in(self, entry: InputRow, column: str) -> tuple[str, ...]:
        """Return the codes that a cell lists, or raise InputError if one is unknown."""
        if (cell := entry.cell(column)) is None:
            return ()
        if not isinstance(cell, str) and (similar := self.same_number_as(cell_text(cell))):
            raise entry.error(
                column,
                f"holds a number that could be {cell_text(cell)} or {similar}. Enter it as text.",
            )
        return tuple(dict.fromkeys(self.named(entry, column, part) for part in listed(cell)))

    def named(self, entry: InputRow, column: str, part: str) -> str:
        """Return the code that one part of a cell names, or raise InputError."""
        code, words = self.find(part), part.split()
        # Spacing does not count in a code, so "1 2" would otherwise be taken for 12.
        if len(words) > 1 and " " not in code and all(map(self.find, words)):
            raise entry.error(column, f"names {quote(part)}. Put a comma between codes.")
        if not code:
            raise entry.error(column, f"names {quote(part)}, but no {self.noun} has that code.")
        return code

    def one_named_in(self, entry: InputRow, column: str) -> str:
        """Return the single code in a cell, or "" if it is blank."""
        codes = self.named_in(entry, column)
        if len(codes) > 1:
            raise entry.error(column, f"names {join_names(codes)}. Name one {self.noun}.")
        return "".join(codes)


def topological_order(
    needs: Mapping[str, Sequence[str]], cycle_error: Callable[[list[str]], InputError]
) -> tuple[str, ...]:
    """Sort codes so that each follows those it needs. Raise `cycle_error(cycle)` for a cycle."""
    try:
        return tuple(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise cycle_error(error.args[1][::-1]) from None
