"""The codes of elements and tasks, and the cells that refer to them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from pyengine.errors import InputError
from pyengine.risk.input_tables import MOST_ROWS, Entry
from pyengine.table import Cell
from pyengine.table.cells import key, listing, quote, show

_SEPARATOR = re.compile("[,;]")
_NUMERAL = re.compile(r"[0-9]+(\.[0-9]+)?")


@lru_cache(maxsize=2 * MOST_ROWS)
def code_key(code: Cell) -> str:
    """1.0 is another way to write 1, the parent of 1.1."""
    return re.sub(r"(\.0+)+$", "", key(code))


class Codes:
    """`noun` is what a message calls one of the rows."""

    def __init__(self, entries: Iterable[Entry], noun: str) -> None:
        self.noun = noun
        self.entries: dict[str, Entry] = {}
        self._by_key: dict[str, str] = {}
        self._by_number: dict[float, list[str]] = defaultdict(list)
        for entry in entries:
            self._add(entry)

    def _add(self, entry: Entry) -> None:
        code = show(entry.required("Code"))
        if _SEPARATOR.search(code):
            raise entry.refusal("Code", "holds a comma or semicolon, which separate codes.")
        if other := self.find(code):
            hint = " Format the column as text, or 1.10 becomes 1.1."
            raise entry.refusal(
                "Code",
                f"repeats the code {other} of {self.entries[other].place('Code')}. Give each "
                f"{self.noun} its own.{hint if isinstance(entry.cell('Code'), float) else ''}",
            )
        self.entries[code], self._by_key[code_key(code)] = entry, code
        if _NUMERAL.fullmatch(code):
            self._by_number[float(code)].append(code)

    def find(self, code: Cell) -> str:
        """As its own row spells it. Empty if there is none."""
        return self._by_key.get(code_key(code), "")

    def twin_of(self, code: str) -> str:
        """Another code that a spreadsheet turns into the same number, as it does 1.10 and 1.1."""
        alike = self._by_number.get(float(code), []) if _NUMERAL.fullmatch(code) else []
        return next((other for other in alike if code_key(other) != code_key(code)), "")

    def named_in(self, entry: Entry, column: str) -> tuple[str, ...]:
        if (cell := entry.cell(column)) is None:
            return ()
        if not isinstance(cell, str) and (twin := self.twin_of(show(cell))):
            raise entry.refusal(
                column,
                f"holds a number that could be {show(cell)} or {twin}. Enter the code as text.",
            )
        parts = filter(None, map(str.strip, _SEPARATOR.split(show(cell))))
        return tuple(dict.fromkeys(self._named(entry, column, part) for part in parts))

    def _named(self, entry: Entry, column: str, part: str) -> str:
        code, words = self.find(part), part.split()
        # Spacing does not count in a code, so "1 2" would otherwise be taken for 12.
        if len(words) > 1 and " " not in code and all(map(self.find, words)):
            raise entry.refusal(column, f"names {quote(part)}. Put a comma between codes.")
        if not code:
            raise entry.refusal(column, f"names {quote(part)}, but no {self.noun} has that code.")
        return code

    def one_named_in(self, entry: Entry, column: str) -> str:
        """Empty if the cell is blank."""
        codes = self.named_in(entry, column)
        if len(codes) > 1:
            raise entry.refusal(column, f"names {listing(codes)}. Name one {self.noun}.")
        return "".join(codes)


def in_order(
    needs: Mapping[str, Sequence[str]], refusal: Callable[[list[str]], InputError]
) -> tuple[str, ...]:
    """Each code after those it needs. `refusal` is given a cycle, each code needing the next."""
    try:
        return tuple(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise refusal(error.args[1][::-1]) from None
