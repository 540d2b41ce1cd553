"""Cost estimating relationships (CERs) by regression."""

from pyengine.core import Method
from pyengine.methods.cer.bounds import Bounds, read_bounds
from pyengine.methods.cer.equation import FORMS, PRODUCTS, Equation, Form
from pyengine.methods.cer.regression import FITS, LEAST_SQUARES
from pyengine.methods.cer.solving import (
    OPTIONS,
    Cer,
    fit_cer,
    form_and_fit,
    refuse_impossible,
    solve_again,
)
from pyengine.methods.cer.statistics import CerStatistics
from pyengine.methods.cer.tables import diagnostics, fit_name, influence, lacks_a_driver, workings
from pyengine.methods.cer.terms import linearised, offer_terms

METHOD = Method(
    "cer",
    "A cost estimating relationship: one regression equation that you can read and check.",
    fit_cer,
    Equation,
    OPTIONS,
    extrapolates=True,
    is_quick=True,
    fits_every_row=True,
    holds_past_projects=False,
    reveals="Its coefficients show how cost follows the drivers, and what a rare category cost.",
    equation=lambda context: context.fitted.text(context.target, context.drivers),
    workings=workings,
    diagnostics=diagnostics,
)
