"""A checked risk plan, and the arithmetic that turns draws into costs and finish times."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from pyengine.core import Floats, Integers
from pyengine.prediction import Predictor
from pyengine.risk.distributions import Amount, Fixed, Uniform
from pyengine.risk.inputs import drivers as driver_rows
from pyengine.risk.inputs import register, schedule, wbs
from pyengine.risk.inputs.amounts import refuse_two_currencies
from pyengine.risk.inputs.codes import Codes
from pyengine.risk.inputs.drivers import DriverInput, read_driver
from pyengine.risk.inputs.register import Risk
from pyengine.risk.inputs.schedule import Schedule, Task, Timeline
from pyengine.risk.inputs.wbs import Element, Wbs
from pyengine.risk.modelled import ModelledLine, find_model, with_drivers
from pyengine.risk.pairing import find_partner, paired_ranks, share_history
from pyengine.table import Source, read_input_rows, refuse_misleading_formats

UNIT_UNIFORM = Uniform(0, 1)  # models and risks draw a level, and convert it themselves


@dataclass(frozen=True)
class TrialValues:
    """The plan's costs and times, each as an array with one value per trial."""

    total: Floats
    costs: Mapping[str, Floats]  # of every element, with its risks
    own: Mapping[str, Floats]  # each leaf's cost and each task's duration, without its risks
    risk_costs: Mapping[str, Floats]  # by name
    timeline: Timeline
    notes: list[str]


@dataclass(frozen=True)
class RiskPlan:
    """The WBS, schedule, risks and drivers, read and checked against each other."""

    codes: Codes  # of elements and tasks
    wbs: Wbs
    schedule: Schedule
    risks: tuple[Risk, ...]
    drivers: tuple[DriverInput, ...]
    modelled: Mapping[str, ModelledLine]
    partners: Mapping[str, str]  # each modelled task's paired element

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

    def point_draws(self) -> dict[str, float]:
        """Return the point estimate's draws: point values, models' medians and no risks."""
        points = {name: amount.point for name, amount in self.amounts.items()}
        return points | {risk.stream: 0.0 for risk in self.risks}

    @cached_property
    def point(self) -> TrialValues:
        """The point estimate, as a single trial."""
        return self.evaluate({name: np.array([at]) for name, at in self.point_draws().items()})

    @cached_property
    def point_costs(self) -> dict[str, float]:
        """Each element's cost in the point estimate."""
        return {code: float(cost[0]) for code, cost in self.point.costs.items()}

    def evaluate(self, draws: Mapping[str, Floats]) -> TrialValues:
        """Compute costs and times from `draws`, which has an array for each key of `amounts`."""
        own, notes = {code: draws[code] for code in self.lines}, []
        for code, line in self.modelled.items():
            own[code], remarks = line.outcomes(draws, draws[code])
            notes += remarks
        risk_costs, added = self._impacts(draws)
        timeline = self.schedule.timeline(
            {code: np.maximum(sum(added[code], own[code]), 0) for code in self.schedule.tasks}
        )
        costs: dict[str, Floats] = {}
        for code in self.wbs.order:
            element = self.wbs.elements[code]
            if element.factor_on:
                own[code] = own[code] * _sum([costs[base] for base in element.factor_on])
            elif element.during:
                own[code] = own[code] * timeline.span(element.during)
            parts = [costs[child] for child in element.children] or [own[code]]
            costs[code] = _sum(parts + added[code])
        tops = [costs[code] for code, element in self.wbs.elements.items() if not element.ancestors]
        return TrialValues(_sum(tops + added[""]), costs, own, risk_costs, timeline, notes)

    def _impacts(
        self, draws: Mapping[str, Floats]
    ) -> tuple[dict[str, Floats], dict[str, list[Floats]]]:
        """Return each risk's cost, and the risks' impacts by code ("" for the whole project)."""
        costs, added = {}, defaultdict(list)
        for risk in self.risks:
            if risk.cost:
                costs[risk.name] = risk.impact(risk.cost, draws[risk.stream])
                added[risk.element].append(costs[risk.name])
            if risk.delay:
                added[risk.task].append(risk.impact(risk.delay, draws[risk.stream]))
        return costs, added


def _sum(parts: list[Floats]) -> Floats:
    return sum(parts[1:], parts[0])


def read_plan(
    elements: Source,
    risks: Source | None,
    tasks: Source | None,
    drivers: Source | None,
    models: Mapping[str, Predictor],
) -> RiskPlan:
    """Read and check the tables that `simulate` is given."""
    element_rows = read_input_rows(elements, "WBS", wbs.HEADINGS, wbs.COST.level)
    task_rows = read_input_rows(tasks, "Schedule", schedule.HEADINGS, schedule.DURATION.level)
    risk_rows = read_input_rows(risks, "Risks", register.HEADINGS, register.is_percentile)
    inputs = read_input_rows(drivers, "Drivers", driver_rows.HEADINGS, driver_rows.VALUE.level)
    for entry in (*element_rows, *task_rows, *risk_rows):
        refuse_misleading_formats(entry)
    costs = [*product(element_rows, [wbs.COST]), *product(risk_rows, [register.COST])]
    refuse_two_currencies(costs)
    element_codes, task_codes = Codes(element_rows, "element"), Codes(task_rows, "task")
    codes = Codes(element_rows + task_rows, "element or task")
    breakdown, network = wbs.read_wbs(element_codes, task_codes), schedule.read_schedule(task_codes)
    modelled = {
        code: ModelledLine(code, entry, find_model(entry, models), {})
        for code, entry in codes.entries.items()
        if entry.text("Model")
    }
    partners = {
        code: partner
        for code in network.tasks
        if code in modelled and (partner := find_partner(modelled[code], modelled, element_codes))
    }
    driven_by = tuple(read_driver(entry, codes) for entry in inputs)
    events = register.read_risks(risk_rows, element_codes, task_codes)
    modelled = with_drivers(modelled, driven_by, partners)
    return RiskPlan(codes, breakdown, network, events, driven_by, modelled, partners)
