"""Which formulas go with which fitted method."""

from pyengine.inside import Inside, inside
from pyengine.methods.cocomo import Cocomo
from pyengine.methods.equation import Equation
from pyengine.methods.forest import Forest
from pyengine.methods.network import Network
from pyengine.model import Model
from workbook_templates.published.cer import cer, cer_forecast
from workbook_templates.published.cocomo import cocomo
from workbook_templates.published.expressions import Expression, literal
from workbook_templates.published.forest import forest
from workbook_templates.published.network import network
from workbook_templates.published.steps import NoFormulas, Workings
from workbook_templates.published.terms import Inputs, to_amount
from workbook_templates.published.working_sheet import WorkingSheet


def _centre(work: Workings, own: Inside, inputs: Inputs) -> Expression:
    if isinstance(own.frozen, Network):
        return network(work, own.frozen, inputs)
    if isinstance(own.frozen, Cocomo):
        return cocomo(work, own.frozen, inputs)
    raise NoFormulas(f"the method {own.method} is not one equation")


def forecast(work: WorkingSheet, model: Model, inputs: Inputs) -> tuple[Expression, Expression]:
    """The centre and spread, on the working scale."""
    own = inside(model)
    inputs = [inputs[index] for index in own.kept]
    if isinstance(own.frozen, Forest):
        return forest(work, own.frozen, inputs)
    if isinstance(own.frozen, Equation):
        return cer_forecast(work, own.frozen, inputs)
    return _centre(work, own, inputs), literal(1)


def estimate(work: Workings, model: Model, inputs: Inputs) -> Expression:
    own = inside(model)
    inputs = [inputs[index] for index in own.kept]
    if isinstance(own.frozen, Equation):
        return cer(work, own.frozen, inputs)
    return to_amount(model.estimator.scale, _centre(work, own, inputs))
