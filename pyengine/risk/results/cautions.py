"""Warnings about inputs that are valid, but that may mislead."""

from collections.abc import Iterator

from pyengine.evidence import history_cautions
from pyengine.production import ProductionCurve
from pyengine.risk.distributions import Normal, Pert, Triangular
from pyengine.risk.inputs.actuals import ACTUAL
from pyengine.risk.inputs.indices import raw_index
from pyengine.risk.inputs.register import OPEN, RETIRED
from pyengine.risk.inputs.subtotals import possible_subtotals
from pyengine.risk.inputs.wbs import Element
from pyengine.risk.periods import is_phased
from pyengine.risk.plan import RiskPlan
from pyengine.table import join_names

_MIN_OCCURRENCES = 10
_MIN_PROJECTS = 19  # with fewer, none is expected above the P95
_Z_99 = 2.33  # the standard normal's 99th percentile


def cautions(plan: RiskPlan, trials: int) -> list[str]:
    """Return the warnings about a plan's models, elements, risks, actuals and indices."""
    return [
        *_model_cautions(plan),
        *_element_cautions(plan),
        *_risk_cautions(plan, trials),
        *_status_cautions(plan),
        *_index_cautions(plan),
    ]


def _model_cautions(plan: RiskPlan) -> Iterator[str]:
    models = {line.entry.text("Model"): line.model for line in plan.modelled.values()}
    for name, model in models.items():
        if model.training:
            yield from (f"Model {name}: {warning}" for warning in history_cautions(model))
        if (count := model.estimator.groups) < _MIN_PROJECTS:
            yield f"Model {name}: {count} past projects cannot confirm a P95. Its tail is assumed."
    for name, curve in plan.inputs.models.items():
        if isinstance(curve, ProductionCurve):
            yield from (f"Model {name}: {note}" for note in curve.notes)
    for buy in plan.buys.values():
        yield from buy.notes
    for code, line in plan.modelled.items():
        if code in plan.wbs.elements and line.model.unwrapped.method.estimates_effort:
            yield (
                f'{code}: COCOMO\'s "{line.model.schema.target}" is added as it stands. If that '
                "is effort and the rest is money, make a column of cost the model's target."
            )
    for task in plan.schedule.tasks:
        if task in plan.modelled and task not in plan.pairs:
            yield (
                f"{task}: its errors are not paired with a cost's, which needs both models freshly "
                "fitted to one history. The usual correlation applies."
            )


def _element_cautions(plan: RiskPlan) -> Iterator[str]:
    for element, parts in possible_subtotals(plan.wbs, plan.point_costs):
        sign = f"costs as much as {join_names(parts)} together" if parts else "is named as a total"
        yield (
            f"{element.label}: {sign}, and is added to the rest. That is right if it is a cost of "
            "its own. If it only sums other lines, remove the row."
        )
    for code, line in plan.lines.items():
        amount = line.amount
        if isinstance(amount, Normal) and 0 < amount.point < _Z_99 * amount.deviation:
            yield f"{code}: its normal is negative in over 1% of trials. A lognormal never is."
        if isinstance(amount, Triangular | Pert) and amount.low < 0 < amount.point:
            yield (
                f"{code}: its Low is below zero. Low and High are amounts, not differences from "
                "Most likely."
            )


def _risk_cautions(plan: RiskPlan, trials: int) -> Iterator[str]:
    for risk in plan.risks:
        element, task = plan.wbs.elements.get(risk.element), plan.schedule.tasks.get(risk.task)
        is_paid = risk.cost and element and element.actuals and element.actuals.complete == 1
        if risk.status != RETIRED and is_paid:
            yield f"{risk.name}: still adds to {risk.element}, which is complete. Is it retired?"
        elif risk.status == OPEN and task and task.complete == 1:
            yield f"{risk.name}: can no longer delay {risk.task}, which is complete. Is it retired?"
        if 0 < risk.probability * trials < _MIN_OCCURRENCES:
            yield f"{risk.name}: too rare for {trials:,} trials to measure. Use more trials."
    rates = [element.label for element in plan.wbs.elements.values() if element.during]
    if rates and any(risk.cost and risk.delay and risk.probability for risk in plan.risks):
        yield (
            f"A risk's delay already adds to the cost of {', '.join(rates)}, so its own cost "
            "should leave that out."
        )


def _status_cautions(plan: RiskPlan) -> Iterator[str]:
    calendar, timeline = plan.inputs.settings.calendar, plan.point.timeline
    if (status := calendar.status_year) is None:
        if plan.spent[""] and is_phased(plan):
            yield "There is no status date, so each element is taken to be on plan. Give one."
        return
    tasks = plan.schedule.tasks.values()
    if late := [
        task.code
        for task in tasks
        if not task.has_begun
        and plan.schedule.status
        and all(link.earliest(timeline)[0] < plan.schedule.status for link in task.links)
        and timeline.start[task.code][0] == plan.schedule.status
    ]:
        yield f"{join_names(late)}: no progress is shown, so the start slips to the status date."
    begun = {task.code for task in tasks if task.has_begun}

    def is_under_way(element: Element) -> bool:
        if not (timing := plan.timings.get(element.code)):
            return any(plan.spent[base] for base in element.factor_on)
        return bool(begun.intersection(timing.tasks)) if timing.tasks else timing.period[0] < status

    if unpaid := [
        code
        for code, element in plan.wbs.elements.items()
        if not element.children and element.entry.cell(ACTUAL) is None and is_under_way(element)
    ]:
        yield f"{join_names(unpaid)}: under way with no {ACTUAL}, so the whole cost is still to go."


def _index_cautions(plan: RiskPlan) -> Iterator[str]:
    for index in plan.inputs.indices.values():
        if not raw_index(index, plan.inputs.indices):
            yield (
                f"The index {index.name} has no raw index beside it, so it is used as it stands. "
                f"It must be based on {plan.inputs.settings.base_year}."
            )
