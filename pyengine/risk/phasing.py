"""Spreads each trial's cost over fiscal years, in base-year and then-year money.

An array of spending is money by years by trials. Its first axis holds base-year money and, if there
is an index, then-year money.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.risk.inputs.actuals import ACTUAL
from pyengine.risk.inputs.timing import read_prices
from pyengine.risk.inputs.wbs import Element
from pyengine.risk.periods import TINY, Trials, in_years, spending_years, yearly_shares
from pyengine.risk.plan import RiskPlan, TrialValues

TOTAL = ""  # the key of the whole project
_MOST_TRIALS, _MOST_CELLS = 5_000, 50_000_000  # in one batch, to bound the memory


class _Spending(NamedTuple):
    """Spending in some consecutive years. Most elements use few of the project's."""

    years: slice
    amounts: Floats


class Phasing:
    """A plan's spending by fiscal year. A line's key is its code, a risk's stream or TOTAL."""

    def __init__(self, plan: RiskPlan, outcomes: TrialValues) -> None:
        """Phase the point estimate and the total, or raise InputError for lack of a year."""
        settings = plan.inputs.settings
        self._plan, self._outcomes, self._status = plan, outcomes, settings.calendar.status_year
        self.years = spending_years(plan, outcomes)
        self.prices = read_prices(plan.wbs, plan.inputs.indices, settings.base_year)
        self._shape = 2 if self.prices else 1, len(self.years)
        # Each line's spending in the point estimate, as money by years.
        self.point = self._mean(plan.point, np.zeros(1, np.intp), np.ones(1))
        self.total = self.trials(TOTAL)

    @cached_property
    def spent(self) -> dict[str, Floats]:
        """Each line's actual cost to date, as money by years. It is the same in both moneys."""
        spent: dict[str, Floats] = defaultdict(lambda: np.zeros(self._shape))
        if self._plan.spent[TOTAL]:
            for key, (years, amounts) in self._spread(self._plan.point, slice(None), is_past=True):
                spent[key][:, years] = amounts[..., 0]
        return spent

    def trials(self, key: str) -> Floats:
        """Return one line's spending in every trial."""
        spending = np.repeat(self.spent[key][..., None], len(self._outcomes.total), axis=2)
        for batch in self._batches(spending.shape[2]):
            lines = self._spread(self._outcomes, batch)
            years, amounts = next(to_go for each, to_go in lines if each == key)
            spending[:, years, batch] += amounts
        return spending

    def weighted_mean(self, trials: Integers, weights: Floats) -> dict[str, Floats]:
        """Return each line's weighted mean over some trials, as money by years."""
        return self._mean(self._outcomes, trials, weights)

    def _batches(self, trials: int) -> list[slice]:
        cells = math.prod(self._shape) * len(self._plan.wbs.elements)
        size = min(_MOST_TRIALS, _MOST_CELLS // cells)
        return [slice(first, first + size) for first in range(0, trials, size)]

    def _mean(self, values: TrialValues, trials: Integers, weights: Floats) -> dict[str, Floats]:
        means: dict[str, Floats] = {}
        for batch in self._batches(len(trials)):
            for key, (years, amounts) in self._spread(values, trials[batch]):
                means.setdefault(key, self.spent[key].copy())[:, years] += amounts @ weights[batch]
        return means

    def _spread(
        self, values: TrialValues, trials: Trials, is_past: bool = False
    ) -> Iterator[tuple[str, _Spending]]:
        """Yield each line's cost to go with its risks or, if `is_past`, its actual cost."""
        plan, elements = self._plan, self._plan.wbs.elements
        timeline, shape = in_years(plan, values, trials), (*self._shape, len(values.total[trials]))
        bases = {base for element in elements.values() for base in element.factor_on}
        risks: dict[str, dict[str, Floats]] = defaultdict(dict)
        for risk in plan.risks:
            if risk.cost and not is_past:
                risks[risk.element][risk.stream] = values.risk_costs[risk.name][trials]
        children: dict[str, Floats] = defaultdict(lambda: np.zeros(shape))
        kept: dict[str, _Spending] = {}
        for code in plan.wbs.order:
            element, spent = elements[code], plan.spent[code]
            amount = np.array([spent]) if is_past else values.costs[code][trials] - spent
            if element.children:
                spending = _Spending(slice(None), parts := children.pop(code))
                if borne := list(risks[code].values()):
                    parts += self._follow(parts, np.sum(borne, axis=0), element).amounts
            elif code in plan.timings:
                first, shares = yearly_shares(plan, element, timeline, is_past)
                spending = self._priced(element, first, shares, amount, is_past)
            else:
                base = np.zeros(shape)
                for years, amounts in map(kept.__getitem__, element.factor_on):
                    base[:, years] += amounts
                spending = self._follow(base, amount, element, is_past)
            yield code, spending
            if code in bases:
                kept[code] = spending
            children[(*element.ancestors, TOTAL)[0]][:, spending.years] += spending.amounts
        total = children[TOTAL].copy()
        for stream, cost in risks[TOTAL].items():
            spending = self._follow(children[TOTAL], cost, elements[plan.wbs.order[0]])
            total += spending.amounts
            yield stream, spending
        yield TOTAL, _Spending(slice(None), total)

    def _follow(
        self, base: Floats, amount: Floats, element: Element, is_past: bool = False
    ) -> _Spending:
        """Spread an amount as `base` is, and at its prices unless a factor names an index."""
        whole = base[0].sum(axis=0)
        is_empty = np.abs(whole) <= TINY * np.abs(base[0]).sum(axis=0)
        shares = base / np.where(is_empty, np.inf, whole)
        if element.factor_on and element.entry.text("Index"):
            return self._priced(element, self.years.start, shares[0], amount, is_past)
        spending = shares * amount
        if is_empty.any():
            none = np.zeros((1, 1))
            years, rest = self._priced(element, self.years.start, none, amount * is_empty, is_past)
            spending[:, years] += rest
        return _Spending(slice(None), spending)

    def _priced(
        self, element: Element, first: int, shares: Floats, amount: Floats, is_past: bool
    ) -> _Spending:
        """Return an amount's spending, given its shares from the `first` year on.

        Where the shares are all 0, it falls at the status date. Money spent is not escalated.
        """
        top = first - self.years.start
        if (is_overdue := shares.sum(axis=0) == 0).any():
            now = self.years.start if self._status is None else self._status - TINY * is_past
            shares = np.pad(shares, ((top, len(self.years) - top - len(shares)), (0, 0)))
            shares[math.floor(now) - self.years.start] += is_overdue
            top = 0
        rows = slice(top, top + len(shares))
        spending = np.empty((self._shape[0], len(shares), len(amount)))
        np.multiply(shares, amount, out=spending[0])
        if is_past or not (index := self.prices.get(element.code)):
            spending[1:] = spending[0]
            return _Spending(rows, spending)
        for year, row in zip(self.years[rows], spending[0], strict=True):
            if year not in index.values and row.any():
                when = "" if row.all() else " in some trials"
                raise element.entry.error("Code", f"spends in {year}{when}. {index.lacks(year)}")
        factors = np.array([index.values.get(year, 0) for year in self.years[rows]])
        np.multiply(spending[0], factors[:, None], out=spending[1])
        return _Spending(rows, spending)


def with_deflated_actuals(plan: RiskPlan) -> RiskPlan:
    """Return the plan with each actual in base-year money too, where it is taken from an estimate.

    Otherwise the inflation in it would count as work done. Factors and rates need none: a factor's
    base holds actuals as they were paid, and a rate pays only for the time that is left.
    """
    elements = dict(plan.wbs.elements)
    partly_spent = {
        code: actuals
        for code, element in elements.items()
        if (actuals := element.actuals) and actuals.complete is None and not element.is_scaled
    }
    if not (partly_spent and plan.inputs.indices):
        return plan
    phasing = Phasing(plan, plan.point)
    for code, actuals in partly_spent.items():
        if not (index := phasing.prices[code]):
            continue
        prices = 0.0  # the index, averaged over the work done
        for year, paid in zip(phasing.years, phasing.spent[code][0].tolist(), strict=True):
            if paid and year not in index.values:
                raise elements[code].entry.error(
                    ACTUAL, f"was partly paid in {year}. {index.lacks(year)}"
                )
            prices += paid / actuals.spent * index.values.get(year, 0)
        deflated = actuals.spent / prices
        elements[code] = replace(elements[code], actuals=replace(actuals, deflated=deflated))
    return replace(plan, wbs=replace(plan.wbs, elements=elements))
