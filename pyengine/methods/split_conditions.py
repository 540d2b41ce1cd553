"""A tree's splits in the analyst's own names and units."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import (
    FIRST_LEVEL,
    NOT_APPLICABLE,
    NOT_APPLICABLE_STATE,
    PLAIN_STATE,
    UNKNOWN_STATE,
    Driver,
    FitContext,
    Floats,
)
from pyengine.methods.term_names import term_name
from pyengine.table import format_date, format_number, quote

Split = tuple[int, float, bool]  # the term, its threshold, and whether the project lies above it
_STATES = {
    UNKNOWN_STATE: ("is known", "is unknown"),
    NOT_APPLICABLE_STATE: ("applies", "does not apply"),
}


@dataclass(frozen=True)
class SplitWording:
    """Words a tree's splits."""

    context: FitContext  # of a method whose trees split on `terms`

    def rule(self, path: list[Split]) -> str:
        """Return the conditions on a path from the root, joined by "and"."""
        tightest = {(term, above): threshold for term, threshold, above in path}
        conditions = [self._condition(term, at, above) for (term, above), at in tightest.items()]
        # A rating that is at least and at most one level is that level.
        phrases = list(dict.fromkeys(conditions))
        for level in [each.removesuffix(" or lower") for each in phrases]:
            if {f"{level} or lower", f"{level} or higher"} <= set(phrases):
                phrases.remove(f"{level} or higher")
                phrases[phrases.index(f"{level} or lower")] = level
        return " and ".join(phrases) or "Every project"

    def _condition(self, term: int, threshold: float, above: bool) -> str:
        standardiser, index = (
            self.context.fitted.terms.standardiser,
            int(self.context.fitted.terms.driver[term]),
        )
        if term >= len(standardiser.drivers):
            state = int(self.context.fitted.terms.indicator_state[term - len(standardiser.drivers)])
            return _state(self.context.drivers[index], state, above)
        value = float(threshold * standardiser.deviation[term] + standardiser.mean[term])
        if standardiser.logged[term]:
            value = float(np.exp(value) - standardiser.shift[term])
        words = self._comparison(index, value, above)
        # Where a driver does not apply, its term is 0.
        if (threshold < 0) == above and NOT_APPLICABLE in self._past(index):
            return f"({words}, or does not apply)"
        return words

    def _comparison(self, index: int, value: float, above: bool) -> str:
        driver, sign = self.context.drivers[index], ">" if above else "≤"
        if driver.kind == "number":
            shown = (
                format_date(value // 1)
                if driver.column in self.context.date_columns
                else format_number(value)
            )
            return f"{driver.column} {sign} {shown}"
        # What is filled in for an unknown value can lie past either end of the scale.
        if not 0 <= value < max(len(driver.levels) - 1, 1):
            return f"{term_name(driver, PLAIN_STATE)}, as filled in, {sign} {format_number(value)}"
        if driver.kind == "word":
            return f"{driver.column} {'has' if above else 'lacks'} {quote(driver.levels[0])}"
        level = driver.levels[self._nearest_rank(index, int(value) + above, above)]
        end, beyond = (driver.levels[-1], "higher") if above else (driver.levels[0], "lower")
        return f"{driver.column} is {level}" + f" or {beyond}" * (level != end)

    def _nearest_rank(self, driver: int, rank: int, above: bool) -> int:
        """The nearest rank that the history has, since a built-in scale may have unused ones."""
        ranks = self._past(driver)
        side = ranks[np.isfinite(ranks) & ((ranks >= rank) if above else (ranks <= rank))]
        return int(side.min() if above else side.max()) if len(side) else rank

    def _past(self, driver: int) -> Floats:
        return (
            self.context.past().rows.values[:, driver] if self.context.has_history else np.empty(0)
        )


def _state(driver: Driver, state: int, holds: bool) -> str:
    if state in _STATES:
        return f"{driver.column} {_STATES[state][holds]}"
    return f"{driver.column} {'is' if holds else 'is not'} {driver.levels[state - FIRST_LEVEL]}"
