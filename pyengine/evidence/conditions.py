"""A tree's splits in the analyst's own names and units."""

from dataclasses import dataclass

import numpy as np

from pyengine.methods.equation import term_name
from pyengine.methods.terms import FIRST_LEVEL, GAP, GREYED, PLAIN, Terms
from pyengine.model import Model
from pyengine.rows import NOT_APPLICABLE, Driver, Floats, Integers
from pyengine.table.cells import brief, quote, show_date

Split = tuple[int, float, bool]  # the term, its threshold, and whether the project lies above it
_STATES = {GAP: ("is known", "is unknown"), GREYED: ("applies", "does not apply")}


@dataclass(frozen=True)
class Wording:
    model: Model
    terms: Terms
    kept: Integers  # the schema's drivers that the terms were learnt on

    def rule(self, path: list[Split]) -> str:
        """Of two splits on the same side of one term, the later is the tighter."""
        tightest = {(term, above): threshold for term, threshold, above in path}
        conditions = [self._condition(term, at, above) for (term, above), at in tightest.items()]
        return " and ".join(dict.fromkeys(conditions)) or "Every project"

    def _condition(self, term: int, threshold: float, above: bool) -> str:
        axes, index = self.terms.axes, int(self.kept[self.terms.driver[term]])
        if term >= len(axes.drivers):
            state = int(self.terms.indicator_state[term - len(axes.drivers)])
            return _state(self.model.schema.drivers[index], state, above)
        value = float(threshold * axes.deviation[term] + axes.mean[term])
        if axes.logged[term]:
            value = float(np.exp(value) - axes.shift[term])
        words = self._comparison(index, value, above)
        # Where a driver does not apply, its term is 0.
        if (threshold < 0) == above and NOT_APPLICABLE in self._past(index):
            return f"({words}, or does not apply)"
        return words

    def _comparison(self, index: int, value: float, above: bool) -> str:
        driver, sign = self.model.schema.drivers[index], ">" if above else "≤"
        if driver.kind == "number":
            kinds = {column.name: column.kind for column in self.model.schema.columns}
            shown = show_date(value // 1) if kinds[driver.column] == "date" else brief(value)
            return f"{driver.column} {sign} {shown}"
        # What is filled in for an unknown value can lie past either end of the scale.
        if not 0 <= value < max(len(driver.levels) - 1, 1):
            return f"{term_name(driver, PLAIN)}, as filled in, {sign} {brief(value)}"
        if driver.kind == "word":
            return f"{driver.column} {'has' if above else 'lacks'} {quote(driver.levels[0])}"
        level = driver.levels[self._nearest_rank(index, int(value) + above, above)]
        end, beyond = (driver.levels[-1], "higher") if above else (driver.levels[0], "lower")
        return f"{driver.column} is {level}" + f" or {beyond}" * (level != end)

    def _nearest_rank(self, driver: int, rank: int, above: bool) -> int:
        """A built-in scale has levels that the analyst may never have used, such as Very weak."""
        ranks = self._past(driver)
        side = ranks[np.isfinite(ranks) & ((ranks >= rank) if above else (ranks <= rank))]
        return int(side.min() if above else side.max()) if len(side) else rank

    def _past(self, driver: int) -> Floats:
        return self.model.history.rows.values[:, driver] if self.model.training else np.empty(0)


def _state(driver: Driver, state: int, holds: bool) -> str:
    if state in _STATES:
        return f"{driver.column} {_STATES[state][holds]}"
    return f"{driver.column} {'is' if holds else 'is not'} {driver.levels[state - FIRST_LEVEL]}"
