"""Cost estimating relationships (CERs) by regression."""

from pyengine.core import Method
from pyengine.methods.cer.equation import PRODUCTS, Equation
from pyengine.methods.cer.solving import OPTIONS, fit_cer
from pyengine.methods.cer.tables import diagnostics, influence, workings

METHOD = Method(
    "cer",
    "A cost estimating relationship: one regression equation that you can read and check.",
    fit_cer,
    Equation,
    OPTIONS,
    extrapolates=True,
    is_quick=True,
    holds_past_projects=False,
    reveals="Its coefficients show how cost follows the drivers, and what a rare category cost.",
    equation=lambda context: context.fitted.text(context.target, context.drivers),
    workings=workings,
    diagnostics=diagnostics,
)
