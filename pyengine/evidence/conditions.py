"""A tree's splits in the analyst's own names and units."""

from dataclasses import dataclass

import numpy as np

from pyengine.methods.terms import FIRST_LEVEL, GAP, GREYED, Terms
from pyengine.model import Model
from pyengine.rows import Driver, Integers
from pyengine.table.cells import brief, quote, show_date

_STATES = {GAP: ("is known", "is unknown"), GREYED: ("applies", "does not apply")}


@dataclass(frozen=True)
class Wording:
    model: Model
    terms: Terms
    kept: Integers  # the schema's drivers that the terms were learnt on

    def rule(self, path: list[tuple[int, float, bool]]) -> str:
        """Of two splits on the same side of one term, the later is the tighter."""
        tightest = {(term, above): threshold for term, threshold, above in path}
        conditions = [self._condition(term, at, above) for (term, above), at in tightest.items()]
        return " and ".join(dict.fromkeys(conditions)) or "Every project"

    def _condition(self, term: int, threshold: float, above: bool) -> str:
        terms, axes, sign = self.terms, self.terms.axes, ">" if above else "≤"
        index = int(self.kept[terms.driver[term]])
        driver = self.model.schema.drivers[index]
        if term >= len(axes.drivers):
            return _state(driver, int(terms.indicator_state[term - len(axes.drivers)]), above)
        value = float(threshold * axes.deviation[term] + axes.mean[term])
        if axes.logged[term]:
            value = float(np.exp(value) - axes.shift[term])
        if driver.kind == "word":
            return f"{driver.column} {'has' if above else 'lacks'} {quote(driver.levels[0])}"
        if driver.kind == "rating":
            level = driver.levels[self._nearest_rank(index, int(value) + above, above)]
            end, beyond = (driver.levels[-1], "higher") if above else (driver.levels[0], "lower")
            return f"{driver.column} is {level}" + f" or {beyond}" * (level != end)
        kinds = {column.name: column.kind for column in self.model.schema.columns}
        shown = show_date(value // 1) if kinds[driver.column] == "date" else brief(value)
        return f"{driver.column} {sign} {shown}"

    def _nearest_rank(self, driver: int, rank: int, above: bool) -> int:
        """A built-in scale has levels that the analyst may never have used, such as Very weak."""
        if not self.model.training:
            return rank
        ranks = self.model.history.rows.values[:, driver]
        side = ranks[np.isfinite(ranks) & ((ranks >= rank) if above else (ranks <= rank))]
        return int(side.min() if above else side.max()) if len(side) else rank


def _state(driver: Driver, state: int, holds: bool) -> str:
    if state in _STATES:
        return f"{driver.column} {_STATES[state][holds]}"
    return f"{driver.column} {'is' if holds else 'is not'} {driver.levels[state - FIRST_LEVEL]}"
