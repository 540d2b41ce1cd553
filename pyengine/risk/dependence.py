"""Gives lines that one model estimates the dependence that the model implies.

They are drawn again, given every other line's scores, so that those keep their trials.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from pyengine.core import Flags, Floats
from pyengine.errors import InputError
from pyengine.risk import sampling
from pyengine.risk.inputs.codes import code_key
from pyengine.risk.modelled import error_correlation
from pyengine.risk.plan import RiskPlan
from pyengine.table import join_names

_SCALES = np.linspace(1, 0, 21)  # of the default correlation, tried in turn
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class CorrelatedScores:
    """The normal scores of a plan's correlated lines, and the rank correlations aimed at."""

    scores: Floats
    requested: Floats
    notes: tuple[str, ...] = ()


def with_model_dependence(plan: RiskPlan, drawn: CorrelatedScores) -> CorrelatedScores:
    """Return `drawn` with each model's own correlations, wherever the matrix gives none.

    Lines that are nearly independent of each other cannot all follow a third closely. So their
    default correlation with other lines is scaled down until it is possible.
    """
    implied, codes, inputs = _implied(plan), plan.correlated, plan.inputs
    linked = np.isfinite(implied.diagonal())
    if not linked.any():
        return drawn
    given = ~np.isnan(inputs.matrix.among(codes)) if inputs.matrix else False
    given = given | np.eye(len(codes), dtype=bool)
    target = np.where(given | np.isnan(implied), sampling.pearson(drawn.requested), implied)
    is_default = ~given & np.isnan(implied) & (linked | linked[:, None])
    inverse = np.linalg.pinv(target[np.ix_(~linked, ~linked)], 1e-10, hermitian=True)
    names = [code for code, is_linked in zip(codes, linked, strict=True) if is_linked]
    for scale in _SCALES:
        scaled = np.where(is_default, scale * target, target)
        slopes, residual = _regression(scaled, linked, inverse)
        if np.linalg.eigvalsh(residual)[0] > -_TOLERANCE:
            break
    else:
        raise InputError(
            f"The correlations given for {join_names(names)} cannot hold beside those that their "
            "model implies. Give a correlation for each pair of them, or weaken the others."
        )
    scores, streams = drawn.scores.copy(), [f"model, {code_key(name)}" for name in names]
    own = sampling.independent_scores(streams, scores.shape[1], inputs.settings.seed)
    scores[linked] = slopes @ scores[~linked] + sampling.square_root(residual) @ own
    changed = ~given & (~np.isnan(implied) | (is_default & (scale < 1)))
    requested = np.where(changed, 6 / np.pi * np.arcsin(scaled / 2), drawn.requested)
    note = (
        f"{join_names(names)}: a model makes their errors nearly independent, so their correlation "
        f"with other lines is lowered to {scale * inputs.settings.correlation:.2f}."
    )
    return CorrelatedScores(scores, requested, (note,) * int(scale < 1))


def _regression(correlation: Floats, linked: Flags, inverse: Floats) -> tuple[Floats, Floats]:
    """Return the slopes of the linked scores on the others, and their residual covariance."""
    cross = correlation[np.ix_(linked, ~linked)]
    slopes = cross @ inverse
    return slopes, correlation[np.ix_(linked, linked)] - slopes @ cross.T


def _implied(plan: RiskPlan) -> Floats:
    """Return the correlation of each pair of lines that share a model, and NaN for the others."""
    places: dict[int, list[int]] = defaultdict(list)
    for place, code in enumerate(plan.correlated):
        if code in plan.modelled:
            places[id(plan.modelled[code].model)].append(place)
    implied = np.full((len(plan.correlated),) * 2, np.nan)
    common, point = plan.inputs.settings.model_correlation, plan.point_draws()
    for group in (group for group in places.values() if len(group) > 1):
        lines = [plan.modelled[plan.correlated[place]] for place in group]
        implied[np.ix_(group, group)] = common + (1 - common) * error_correlation(lines, point)
    return implied
