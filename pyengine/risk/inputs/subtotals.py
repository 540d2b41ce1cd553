"""Finds WBS rows that total other rows without being their parent, and so would count twice."""

import math
import re
from collections.abc import Iterator, Mapping

import numpy as np

from pyengine.risk.inputs.codes import code_key
from pyengine.risk.inputs.wbs import Element, Wbs
from pyengine.table import join_names

_TOTAL = re.compile(r"\b(sub[- ]?)?totals?\b", re.IGNORECASE)
# Relative tolerances. A typed total is often rounded, but a loose match also arises by chance.
_NAMED_TOLERANCE, _SORTED_TOLERANCE, _EXACT = 0.01, 0.002, 1e-9
_ODDS = 20  # against a chance match anywhere in the table


def refuse_subtotals(wbs: Wbs, costs: Mapping[str, float]) -> None:
    """Raise InputError for a leaf that is named as a total and equals the sum of adjacent ones."""
    leaves = _RunningSums(_leaf_codes(wbs, costs), costs)
    for leaf in _typed_leaves(wbs, costs):
        if _TOTAL.search(leaf.name) and (parts := leaves.adjacent(leaf.code, _NAMED_TOLERANCE)):
            raise leaf.entry.error(
                "Code",
                f"costs as much as {join_names(parts)} together, so they would be counted twice. "
                "If it is their total, remove the row, or clear its amount and make it their "
                "Parent. If it is not, take the word total out of its name.",
            )


def possible_subtotals(wbs: Wbs, costs: Mapping[str, float]) -> Iterator[tuple[Element, list[str]]]:
    """Yield each leaf that may be a total, with its parts: none if only its name suggests it."""
    codes = _leaf_codes(wbs, costs)
    by_row, by_code = _RunningSums(codes, costs), _RunningSums(sorted(codes, key=code_key), costs)
    sums: dict[str, list[str]] = {}
    for leaf in _typed_leaves(wbs, costs):
        # Sorting by code finds the parts of a total that is listed apart from them.
        for run in by_row.adjacent(leaf.code, _EXACT), by_code.below(leaf.code, _SORTED_TOLERANCE):
            # A match with another branch is chance: a total sits in the branch of its parts.
            beside = all({*leaf.ancestors} <= {*wbs.elements[part].ancestors} for part in run)
            if run and beside and _is_more_than_chance(leaf.code, run, costs, len(codes)):
                sums.setdefault(leaf.code, run)
    for code, element in wbs.elements.items():
        if code in sums or (not element.children and _TOTAL.search(element.name)):
            yield element, sums.get(code, [])


def _is_more_than_chance(
    code: str, parts: list[str], costs: Mapping[str, float], leaves: int
) -> bool:
    """Return whether more than the sum suggests a total, as round numbers often add up by chance.

    The codes may suggest it (100 over 110 and 120), or the sum may take in every other leaf, or the
    amounts may have too many digits for a coincidence.
    """
    stem = code_key(code).rstrip("0")
    if all(key.startswith(stem) and key > code_key(code) for key in map(code_key, parts)):
        return True
    whole, *rest = (round(1e6 * costs[each]) for each in (code, *parts))
    is_precise = whole == sum(rest) and abs(whole) >= _ODDS * leaves * math.gcd(*rest)
    return is_precise or 2 < len(parts) == leaves - 1


def _leaf_codes(wbs: Wbs, costs: Mapping[str, float]) -> list[str]:
    return [code for code, element in wbs.elements.items() if not element.children and costs[code]]


def _typed_leaves(wbs: Wbs, costs: Mapping[str, float]) -> list[Element]:
    """Return the leaves whose cost is typed in, and is not a factor, a rate or an estimate."""
    return [e for e in wbs.elements.values() if e.amount and not e.is_scaled and costs[e.code]]


class _RunningSums:
    """Finds two or more consecutive leaves that add up to the leaf next to them."""

    def __init__(self, codes: list[str], costs: Mapping[str, float]) -> None:
        self._codes, self._costs = codes, costs
        self._positions = {code: position for position, code in enumerate(codes)}
        self._before = np.cumsum([0, *(costs[code] for code in codes)])

    def adjacent(self, code: str, tolerance: float) -> list[str]:
        at, cost = self._positions[code], self._costs[code]
        above = self._before[at] - self._before[: max(at - 1, 0)]
        starts = np.flatnonzero(abs(above - cost) < tolerance * abs(cost))
        return self._codes[starts[-1] : at] if len(starts) else self.below(code, tolerance)

    def below(self, code: str, tolerance: float) -> list[str]:
        at, cost = self._positions[code], self._costs[code]
        below = self._before[at + 3 :] - self._before[at + 1]
        ends = at + 3 + np.flatnonzero(abs(below - cost) < tolerance * abs(cost))
        return self._codes[at + 1 : ends[0]] if len(ends) else []
