"""Chooses between a linear and a logarithmic scale for a target that can be zero or negative."""

from dataclasses import replace

import numpy as np

from pyengine.core.disclosure import smoothed_quantiles
from pyengine.core.ridge import fit_ridge
from pyengine.core.rows import Floats, Rows
from pyengine.core.terms import design_matrix, learn_terms
from pyengine.core.working_scale import MIXED, WorkingScale, choose_scale, minority_sign_share

_MOST_ROWS = 2000
# The 90th percentile of sizes over their median, past which they spread too far for a sum of
# effects. A bell curve centred on zero has 2.4.
_WIDEST = 3.0
# Cut off at zero, the other rows favour logs by about this times the share that is cut off.
_CUT_OFF = 0.6


def scale_for(rows: Rows, resists_outliers: bool) -> WorkingScale:
    """Return the working scale for these rows.

    Effects on a percentage often add, and effects on an amount multiply. Where the target's spread
    allows either, Box and Cox's criterion decides.
    """
    logarithmic, sample = choose_scale(rows.target, resists_outliers), rows.take(slice(_MOST_ROWS))
    middle, large = smoothed_quantiles(np.abs(sample.target), [0.5, 0.9])
    if logarithmic.form == "log" or not middle < large < _WIDEST * middle:
        return logarithmic
    linear = replace(logarithmic, unit=2 * float(large))
    minority = minority_sign_share(sample.target)
    if minority <= MIXED:  # a few losses would sway the regression
        sample = sample.take(sample.target * np.median(sample.target) > 0)
    matrix = design_matrix(learn_terms(sample, min_rows=2), sample.values)
    lead = _box_cox_loss(matrix, sample.target, logarithmic) - _box_cox_loss(
        matrix, sample.target, linear
    )
    return linear if lead > -_CUT_OFF * minority else logarithmic


def _box_cox_loss(matrix: Floats, target: Floats, scale: WorkingScale) -> float:
    """Box and Cox's criterion, on the leave-one-out errors of a ridge regression."""
    working = scale.forward(target)
    usual_error = np.abs(fit_ridge(matrix, working).loo_errors(working)).mean()
    return float(np.log(usual_error + 1e-12) + np.log(np.hypot(target, scale.unit)).mean())
