"""A checked risk plan, and the arithmetic that turns draws into costs and finish times."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.production import ProductionCurve
from pyengine.risk.distributions import AT_POINT, Amount, Fixed, Uniform
from pyengine.risk.inputs.actuals import COMPLETE
from pyengine.risk.inputs.buys import Buy, lots_by_element, read_buy
from pyengine.risk.inputs.codes import Codes
from pyengine.risk.inputs.drivers import DriverInput, read_driver
from pyengine.risk.inputs.plan_inputs import PlanInputs
from pyengine.risk.inputs.register import Risk, read_risks
from pyengine.risk.inputs.schedule import Schedule, Task, Timeline, read_schedule
from pyengine.risk.inputs.timing import Timing, read_timings, timing_by_year
from pyengine.risk.inputs.wbs import Element, Wbs, read_wbs
from pyengine.risk.modelled import ModelledLine, find_model, with_drivers
from pyengine.risk.pairing import find_partner, paired_ranks, share_history
from pyengine.table import map_or_refuse

_NEARLY_SPENT = 0.05  # the share of an estimate's trials that lie above the money spent
UNIT_UNIFORM = Uniform(0, 1)  # models and risks draw a level, and convert it themselves


@dataclass(frozen=True)
class TrialValues:
    """The plan's costs and times, each as an array with one value per trial."""

    total: Floats
    costs: dict[str, Floats]  # of every element, with its risks
    own: Mapping[str, Floats]  # each leaf's cost and each task's duration, without its risks
    risk_costs: Mapping[str, Floats]  # by name
    timeline: Timeline
    notes: list[str]


@dataclass(frozen=True)
class RiskPlan:
    """The WBS, schedule, risks and drivers, read and checked against each other."""

    inputs: PlanInputs
    codes: Codes  # of elements and tasks
    wbs: Wbs
    schedule: Schedule
    risks: tuple[Risk, ...]
    drivers: tuple[DriverInput, ...]
    modelled: Mapping[str, ModelledLine]
    partners: Mapping[str, str]  # each modelled task's paired element
    buys: Mapping[str, Buy]
    timings: Mapping[str, Timing]

    @property
    def size(self) -> int:
        """The number of elements, tasks, risks and drivers."""
        return len(self.codes.entries) + len(self.risks) + len(self.drivers)

    @cached_property
    def lines(self) -> dict[str, Element | Task]:
        """The leaves and tasks, by code. Each has an amount or a model of its own."""
        leaves = {code: e for code, e in self.wbs.elements.items() if not e.children}
        return {**leaves, **self.schedule.tasks}

    @cached_property
    def amounts(self) -> dict[str, Amount]:
        """Every distribution to sample, by code or by the name of its random number stream."""
        return {
            **{code: line.amount or UNIT_UNIFORM for code, line in self.lines.items()},
            **{driver.stream: driver.amount for driver in self.drivers},
            **{risk.stream: UNIT_UNIFORM for risk in self.risks},
        }

    @cached_property
    def pairs(self) -> dict[str, Integers]:
        """`paired_ranks` for each task that is modelled on the same history as its element."""
        return {
            task: paired_ranks(self.modelled[element], self.modelled[task])
            for task, element in self.partners.items()
            if share_history(self.modelled[element].model, self.modelled[task].model)
        }

    @cached_property
    def certain(self) -> set[str]:
        """The codes of lines that are the same in every trial."""
        scaled = {code for code, element in self.wbs.elements.items() if element.is_scaled}
        return {code for code in self.lines if isinstance(self.amounts[code], Fixed)} - scaled

    @cached_property
    def correlated(self) -> list[str]:
        """The codes that the correlation matrix covers: uncertain lines, except paired tasks."""
        uncertain = (code for code in self.lines if not isinstance(self.amounts[code], Fixed))
        return [code for code in uncertain if code not in self.pairs]

    @cached_property
    def spent(self) -> dict[str, float]:
        """The actual cost to date of each element, and under "" that of the whole project."""
        spent = dict.fromkeys(("", *self.wbs.elements), 0.0)
        for code, element in self.wbs.elements.items():
            if element.actuals:
                for each in ("", code, *element.ancestors):
                    spent[each] += element.actuals.spent
        return spent

    def point_draws(self) -> dict[str, float]:
        """Return the point estimate's draws: point values, models' estimates and no open risks."""
        points = {name: amount.point for name, amount in self.amounts.items()}
        return points | dict.fromkeys([*self.modelled, *(r.stream for r in self.risks)], AT_POINT)

    @cached_property
    def point(self) -> TrialValues:
        """The point estimate, as a single trial."""
        return self.evaluate({name: np.array([at]) for name, at in self.point_draws().items()})

    @cached_property
    def point_costs(self) -> dict[str, float]:
        """Each element's cost in the point estimate."""
        return {code: float(cost[0]) for code, cost in self.point.costs.items()}

    def evaluate(self, draws: Mapping[str, Floats], is_sample: bool = False) -> TrialValues:
        """Compute costs and times from `draws`, which has an array for each key of `amounts`.

        Only if the draws are a random sample can they be conditioned on the actuals.
        """
        own, notes = {code: draws[code] for code in self.lines}, []
        for code, line in self.modelled.items():
            own[code], remarks = line.outcomes(draws, draws[code])
            notes += remarks
        risk_costs, borne, delays = {}, defaultdict(list), defaultdict(list)
        for risk in self.risks:
            if risk.cost:
                risk_costs[risk.name] = risk.impact(risk.cost, draws[risk.stream])
                borne[risk.element].append(risk.name)
            if risk.delay:
                delays[risk.task].append(risk.impact(risk.delay, draws[risk.stream]))
        timeline = self.schedule.timeline(own, delays, is_sample)
        values = TrialValues(np.empty(0), {}, own, risk_costs, timeline, notes)
        costs = values.costs
        for code in self.wbs.order:
            element = self.wbs.elements[code]
            if not element.children:
                own[code] = self._leaf_cost(element, values, is_sample)
            parts = [costs[child] for child in element.children] or [own[code]]
            costs[code] = _with_risks(_sum(parts), self.spent[code], borne[code], risk_costs)
        tops = [costs[code] for code, element in self.wbs.elements.items() if not element.ancestors]
        return replace(values, total=_with_risks(_sum(tops), self.spent[""], borne[""], risk_costs))

    def _leaf_cost(self, element: Element, values: TrialValues, is_sample: bool) -> Floats:
        """Return a leaf's cost at completion, from its draw and the costs and times it needs."""
        cost, actuals = values.own[element.code], element.actuals
        if element.quantity != 1:
            cost = cost * element.quantity
        if element.factor_on:
            cost = cost * _sum([values.costs[base] for base in element.factor_on])
        elif element.during:
            (first, last), status = values.timeline.period(element.during), self.schedule.status
            if actuals and actuals.complete is None and status is not None:
                return actuals.spent + np.maximum(cost * (last - np.clip(status, first, last)), 0)
            cost = cost * (last - first)
        if not actuals:
            return cost
        is_conditioned = is_sample and actuals.complete is None
        if is_conditioned and np.mean(cost > actuals.deflated) < _NEARLY_SPENT:
            values.notes.append(
                f"{element.label}: has spent all or nearly all that its estimate allows, so little "
                f"or nothing is left to go. Give its {COMPLETE}, or raise its estimate."
            )
        return actuals.at_completion(cost, is_sample)


def _sum(parts: list[Floats]) -> Floats:
    return sum(parts[1:], parts[0])


def _with_risks(cost: Floats, spent: float, names: list[str], risks: dict[str, Floats]) -> Floats:
    """Add the named risks to a cost. A saving is cut, in `risks`, to the money not yet spent."""
    for name in sorted(names):
        if spent:
            risks[name] = np.maximum(risks[name], np.minimum(spent - cost, 0))
        cost = cost + risks[name]
    return cost


def read_plan(inputs: PlanInputs) -> RiskPlan:
    """Check the tables that `simulate` is given against each other."""
    rows, calendar = inputs.rows, inputs.settings.calendar
    elements, tasks = Codes(rows["WBS"], "element"), Codes(rows["Schedule"], "task")
    codes = Codes([*rows["WBS"], *rows["Schedule"]], "element or task")
    wbs, schedule = read_wbs(elements, tasks), read_schedule(tasks, calendar)
    modelled, curves = {}, {}
    for code, entry in codes.entries.items():
        if entry.text("Model"):
            if not isinstance(model := find_model(entry, inputs.models), ProductionCurve):
                modelled[code] = ModelledLine(code, entry, model, {})
            elif code in tasks.entries:
                raise entry.error("Model", "is a production curve, which gives no duration.")
            else:
                curves[code] = model
    lots = lots_by_element(rows["Lots"], elements)
    buys = {
        code: read_buy(element, lots.get(code, []), curves.get(code))
        for code, element in wbs.elements.items()
        if code in lots or code in curves or element.entry.text("Learning slope")
    }
    wbs = replace(wbs, elements={**wbs.elements, **{c: buy.element for c, buy in buys.items()}})
    timings = read_timings(wbs, tasks, calendar) | {
        code: timing_by_year(lots[code][0], buy.by_year)
        for code, buy in buys.items()
        if buy.by_year
    }
    partners = {
        code: partner
        for code in schedule.tasks
        if code in modelled and (partner := find_partner(modelled[code], modelled, elements))
    }
    drivers = tuple(map_or_refuse(lambda entry: read_driver(entry, codes), rows["Drivers"]))
    risks = read_risks(rows["Risks"], elements, tasks)
    modelled = with_drivers(modelled, drivers, partners)
    return RiskPlan(inputs, codes, wbs, schedule, risks, drivers, modelled, partners, buys, timings)
