"""COCOMO as formulas."""

import numpy as np

from pyengine.core import FIRST_LEVEL
from pyengine.methods.cocomo import Cocomo, Factor
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, total
from workbook_templates.sharing.published.steps import FormulaBuilder, Labelled
from workbook_templates.sharing.published.terms import Input, Inputs


def cocomo(work: FormulaBuilder, model: Cocomo, inputs: Inputs) -> Expression:
    """Return the forecast's centre, on the working scale."""
    labelled = cocomo_terms(work, model, inputs)
    work.section("Parts of the logarithm of effort")
    return xl.LN(model.constant / model.scale.unit) + total(work.steps(labelled))


def cocomo_terms(work: FormulaBuilder, model: Cocomo, inputs: Inputs) -> Labelled:
    """Return the labelled terms that add up to the logarithm of effort, without its constant."""
    given = inputs[model.size]
    size = work.step(
        "KSLOC", xl.IF(given.is_known, given.number * model.size_unit, model.unknown_size)
    )
    log_size = work.step("Its logarithm", xl.LN(size))
    terms: Labelled = [("Size", model.exponent * log_size)]
    for factor in model.factors:
        name = f"{factor.name}, on the {factor.acts_on}"
        value = work.step(name, _factor(work, factor, inputs[factor.driver]))
        terms.append((name, xl.LN(value) if factor.acts_on == "effort" else value * log_size))
    return terms


def _factor(work: FormulaBuilder, factor: Factor, given: Input) -> Expression:
    if len(factor.by_level):
        levels = [(given.is_in(FIRST_LEVEL + n), value) for n, value in enumerate(factor.by_level)]
        faults = total(is_it for is_it, value in levels if np.isnan(value))
        known = total(value * is_it for is_it, value in levels if not np.isnan(value))
    else:
        least, most = factor.limits
        faults = xl.IF(given.is_known, (given.number < least) + (given.number > most), 0)
        known = given.number * factor.unit
    work.require(f"COCOMO has that value of {factor.name}", faults.equals(0))
    return xl.IF(given.is_known, known, factor.unknown)
