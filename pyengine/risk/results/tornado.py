"""One-at-a-time sensitivity: each input moves while the rest stay at their point values."""

from typing import NamedTuple

import numpy as np

from pyengine.core import Floats
from pyengine.risk.distributions import Fixed
from pyengine.risk.inputs.actuals import given_at_least
from pyengine.risk.inputs.register import HAPPENED, RETIRED
from pyengine.risk.plan import RiskPlan
from pyengine.risk.results.percentiles import percentiles
from pyengine.risk.sampling import levels

_P10_AND_P90 = np.array([0.1, 0.9])
_SAMPLE = 10_000


class Swing(NamedTuple):
    """The total when one input is low, and when it is high."""

    name: str
    kind: str
    low: float
    high: float


def swings(plan: RiskPlan) -> list[Swing]:
    """Return the swing of each uncertain input, largest first."""
    if not (ends := _low_and_high(plan)):
        return []
    draws = {name: np.full(2 * len(ends), value) for name, value in plan.point_draws().items()}
    for index, (name, values) in enumerate(ends.items()):
        draws[name][2 * index : 2 * index + 2] = values
    totals, labels = plan.evaluate(draws).total.reshape(-1, 2).tolist(), _labels(plan)
    found = [Swing(*labels[name], *pair) for name, pair in zip(ends, totals, strict=True)]
    return sorted(found, key=lambda swing: (-abs(swing.high - swing.low), swing.name))


def _low_and_high(plan: RiskPlan) -> dict[str, Floats]:
    """Return each amount's P10 and P90, and each open risk's levels for absent and its median."""
    uncertain = {name: a for name, a in plan.amounts.items() if not isinstance(a, Fixed)}
    ends = {name: amount.quantiles(_P10_AND_P90) for name, amount in uncertain.items()}
    for code, element in plan.wbs.elements.items():
        if code in ends and (actuals := element.actuals):
            if actuals.complete == 1:
                del ends[code]
            elif actuals.complete is None and element.amount and not element.is_scaled:
                least = actuals.spent / (element.quantity or 1)
                sample = given_at_least(element.amount.quantiles(levels(_SAMPLE)), least, True)
                ends[code] = percentiles(sample, _P10_AND_P90)
    for risk in plan.risks:
        if risk.status != HAPPENED:
            ends[risk.stream] = np.array([0, 1 - risk.probability / 2])
    done = [code for code, task in plan.schedule.tasks.items() if task.complete == 1]
    done += [risk.stream for risk in plan.risks if risk.status == RETIRED]
    return {name: values for name, values in ends.items() if name not in done}


def _labels(plan: RiskPlan) -> dict[str, tuple[str, str]]:
    labels = {
        code: (line.label, "duration" if code in plan.schedule.tasks else "cost")
        for code, line in plan.lines.items()
    }
    for driver in plan.drivers:
        where = f" of {', '.join(driver.applies_to)}" if driver.applies_to else ""
        labels[driver.stream] = driver.name + where, "driver"
    return labels | {risk.stream: (risk.name, "risk") for risk in plan.risks}
