"""Which formulas go with which fitted method."""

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
from workbook_templates.sharing.published.terms import Inputs, to_amount
from workbook_templates.sharing.published.working_sheet import WorkingSheet


def _centre(work: FormulaBuilder, own: Unwrapped, inputs: Inputs) -> Expression:
    if isinstance(own.fitted, Network):
        return network(work, own.fitted, inputs)
    if isinstance(own.fitted, Cocomo):
        return cocomo(work, own.fitted, inputs)
    raise NoFormulas(f"the method {own.method.name} is not one equation")


def forecast(work: WorkingSheet, model: Model, inputs: Inputs) -> tuple[Expression, Expression]:
    """The centre and spread, on the working scale."""
    own = model.unwrapped
    inputs = [inputs[index] for index in own.kept]
    if isinstance(own.fitted, Forest):
        return forest(work, own.fitted, inputs)
    if isinstance(own.fitted, Equation):
        return cer_forecast(work, own.fitted, inputs)
    return _centre(work, own, inputs), literal(1)


def estimate(work: FormulaBuilder, model: Model, inputs: Inputs) -> Expression:
    own = model.unwrapped
    inputs = [inputs[index] for index in own.kept]
    if isinstance(own.fitted, Equation):
        return cer(work, own.fitted, inputs)
    return to_amount(model.estimator.scale, _centre(work, own, inputs))
