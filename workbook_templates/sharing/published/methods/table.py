"""The table of methods that can be written as formulas, by the type of their fitted form."""

from collections.abc import Callable
from typing import NamedTuple

from pyengine import Model
from pyengine.methods.cer import Equation
from pyengine.methods.cocomo import Cocomo
from pyengine.methods.forest import Forest
from pyengine.methods.network import Network
from pyengine.selection import Unwrapped
from workbook_templates.sharing.published.expressions import Expression, literal
from workbook_templates.sharing.published.methods.cer import cer, cer_forecast
from workbook_templates.sharing.published.methods.cocomo import cocomo
from workbook_templates.sharing.published.methods.forest import forest
from workbook_templates.sharing.published.methods.network import network
from workbook_templates.sharing.published.steps import FormulaBuilder, NoFormulas
from workbook_templates.sharing.published.terms import Inputs, glm_mean, to_amount
from workbook_templates.sharing.published.working_sheet import WorkingSheet


class MethodFormulas(NamedTuple):
    """Functions of (builder, fitted method, inputs). Give `centre`, or else the other two."""

    centre: Callable[..., Expression] | None = None  # working scale; the spread is constant
    forecast: Callable[..., tuple[Expression, Expression]] | None = None  # centre and spread
    amount: Callable[..., Expression] | None = None  # the estimate, if it fits in one formula


FORMULAS = {
    Forest: MethodFormulas(forecast=forest),
    Equation: MethodFormulas(forecast=cer_forecast, amount=cer),
    Network: MethodFormulas(centre=network),
    Cocomo: MethodFormulas(centre=cocomo),
}


def forecast(work: WorkingSheet, model: Model, inputs: Inputs) -> tuple[Expression, Expression]:
    """Return the centre and spread on the working scale, or raise NoFormulas."""
    own = model.unwrapped
    if build := FORMULAS.get(type(own.fitted), MethodFormulas()).forecast:
        return build(work, own.fitted, [inputs[index] for index in own.kept])
    return _centre(work, own, inputs), literal(1)


def estimate(work: FormulaBuilder, model: Model, inputs: Inputs) -> Expression:
    """Return the estimate in the target's units, or raise NoFormulas."""
    own = model.unwrapped
    if build := FORMULAS.get(type(own.fitted), MethodFormulas()).amount:
        return build(work, own.fitted, [inputs[index] for index in own.kept])
    estimator, centre = model.estimator, _centre(work, own, inputs)
    has_mixture = estimator.zero_chance or estimator.tails.low or estimator.tails.high
    if has_mixture and not estimator.is_equation:
        raise NoFormulas("zeros or outlying projects move the median away from the equation")
    size = glm_mean(work, "Size", estimator.size, inputs) if estimator.size else literal(1)
    return size * to_amount(estimator.scale, centre)


def _centre(work: FormulaBuilder, own: Unwrapped, inputs: Inputs) -> Expression:
    if build := FORMULAS.get(type(own.fitted), MethodFormulas()).centre:
        return build(work, own.fitted, [inputs[index] for index in own.kept])
    raise NoFormulas(f"the method {own.method.name} is not one equation")
