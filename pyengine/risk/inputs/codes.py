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
    """1.0 is another way to write 1, the parent of 1.1."""
    return re.sub(r"(\.0+)+$", "", match_key(code))


class Codes:
    """`noun` is what a message calls one of the rows."""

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

    def named_in(self, entry: InputRow, column: str) -> tuple[str, ...]:
        if (cell := entry.cell(column)) is None:
            return ()
        if not isinstance(cell, str) and (twin := self.twin_of(cell_text(cell))):
            raise entry.refusal(
                column,
                f"holds a number that could be {cell_text(cell)} or {twin}. Enter the code as text.",
            )
        parts = filter(None, map(str.strip, _SEPARATOR.split(cell_text(cell))))
        return tuple(dict.fromkeys(self._named(entry, column, part) for part in parts))

    def _named(self, entry: InputRow, column: str, part: str) -> str:
        code, words = self.find(part), part.split()
        # Spacing does not count in a code, so "1 2" would otherwise be taken for 12.
        if len(words) > 1 and " " not in code and all(map(self.find, words)):
            raise entry.refusal(column, f"names {quote(part)}. Put a comma between codes.")
        if not code:
            raise entry.refusal(column, f"names {quote(part)}, but no {self.noun} has that code.")
        return code

    def one_named_in(self, entry: InputRow, column: str) -> str:
        """Empty if the cell is blank."""
        codes = self.named_in(entry, column)
        if len(codes) > 1:
            raise entry.refusal(column, f"names {join_names(codes)}. Name one {self.noun}.")
        return "".join(codes)


def in_order(
    needs: Mapping[str, Sequence[str]], refusal: Callable[[list[str]], InputError]
) -> tuple[str, ...]:
    """Each code after those it needs. `refusal` is given a cycle, each code needing the next."""
    try:
        return tuple(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise refusal(error.args[1][::-1]) from None
