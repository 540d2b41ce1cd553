"""Rows that total others without being their parent, and so would be counted twice."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from pyengine.risk.inputs.codes import code_key
from pyengine.risk.inputs.wbs import Element, Wbs
from pyengine.table import join_names

_TOTAL = re.compile(r"\b(sub[- ]?)?totals?\b", re.IGNORECASE)
# A total is often typed to fewer digits than its parts. The clearer its mark, the more is allowed.
_IF_NAMED, _IF_CODED, _IF_UNMARKED = 0.01, 0.002, 1e-9


def refuse_subtotals(wbs: Wbs, points: Mapping[str, float]) -> None:
    """A sum alone may be chance, so the row's name or code must also mark it as a total."""
    leaves = _Leaves(wbs, points)
    for element in leaves.typed:
        parts = leaves.family_summing_to(element.code)
        if not parts and _TOTAL.search(element.name):
            parts = leaves.neighbours_summing_to(element.code, _IF_NAMED)
        if parts:
            raise element.entry.refusal(
                "Code",
                f"costs as much as {join_names(parts)} together, so they would be counted twice. "
                "If it is their total, remove the row, or clear its amount and make it their "
                "Parent. If it is not, give it a code and a name unlike a total's.",
            )


def doubtful_subtotals(wbs: Wbs, points: Mapping[str, float]) -> list[tuple[Element, list[str]]]:
    """Each with the lines that add up to it, or with none if only its name raises the doubt."""
    leaves, sums = _Leaves(wbs, points), {}
    for leaf in leaves.typed:
        parts = leaves.neighbours_summing_to(leaf.code, _IF_UNMARKED)
        # Round amounts often match by chance, and nobody totals one branch inside another.
        if all(set(leaf.ancestors) <= set(wbs.elements[part].ancestors) for part in parts):
            sums[leaf.code] = parts
    return [
        (element, sums.get(code, []))
        for code, element in wbs.elements.items()
        if sums.get(code) or (not element.children and _TOTAL.search(element.name))
    ]


class _Leaves:
    """Those that cost or save something, in the table's order."""

    def __init__(self, wbs: Wbs, points: Mapping[str, float]) -> None:
        leaves = [e for e in wbs.elements.values() if not e.children and points[e.code]]
        self.typed = [leaf for leaf in leaves if leaf.amount and not leaf.is_scaled]
        self._points, self._codes = points, [leaf.code for leaf in leaves]
        self._places = {code: place for place, code in enumerate(self._codes)}
        self._before = np.cumsum([0, *(points[code] for code in self._codes)])
        self._starting: dict[str, list[str]] = defaultdict(list)
        for code in self._codes:
            for length in range(len(code_key(code)) + 1):
                self._starting[code_key(code)[:length]].append(code)

    def neighbours_summing_to(self, code: str, within: float) -> list[str]:
        """Two or more just above it, or just below it."""
        place, cost, before = self._places[code], self._points[code], self._before
        above = before[place] - before[: max(place - 1, 0)]
        below = before[place + 3 :] - before[place + 1]
        for first in (abs(above - cost) < within * abs(cost)).nonzero()[0][-1:]:
            return self._codes[first:place]
        for extra in (abs(below - cost) < within * abs(cost)).nonzero()[0][:1]:
            return self._codes[place + 1 : place + 3 + extra]
        return []

    def family_summing_to(self, code: str) -> list[str]:
        for family in (self._extending(code_key(code)), self._filling_zeros(code_key(code))):
            total = sum(self._points[member] for member in family)
            if len(family) > 1 and math.isclose(total, self._points[code], rel_tol=_IF_CODED):
                return family
        return []

    def _extending(self, whole: str) -> list[str]:
        """A10 and A20 for A, and A1010 for A10. Not 10 and 11 for 1, which is plain counting."""
        rests = {code: code_key(code)[len(whole) :] for code in self._starting[whole]}
        shortest = min(filter(None, map(len, rests.values())), default=0)
        family = [code for code, rest in rests.items() if rest and len(rest) == shortest]
        counts_on = shortest == 1 and (whole[-1:] + rests[family[0]]).isdigit()
        return [] if counts_on else family

    def _filling_zeros(self, whole: str) -> list[str]:
        """110 and 120 for 100, and everything for 0. Not 11 and 12 for 10."""
        stem = whole.rstrip("0")
        if stem and (stem == whole or len(whole) < 3 or "." in whole):
            return []
        others = [code for code in self._starting[stem] if code_key(code) != whole]
        return [code for code in others if len(code_key(code)) == len(whole) or not stem]
