"""How the errors of projects estimated by one model depend on each other."""

from collections.abc import Sequence

import numpy as np

from pyengine.calibration import CalibratedEstimator, CalibratedForecast
from pyengine.core import UNSEEN, Floats, Integers, are_categories
from pyengine.table import Projects, Schema, match_key


def factor_loadings(
    estimator: CalibratedEstimator,
    schema: Schema,
    projects: Projects,
    rows: Integers,
    forecast: CalibratedForecast,
) -> Floats:
    """Return rows x factors, whose product with its transpose is the errors' correlation.

    The factors are the errors in the model's coefficients, the effect of each group, and the effect
    of each category that the history lacks. What they leave is each project's own error.
    `forecast` is that of the same rows.
    """
    values, table = projects.values[rows], projects.table
    usual = forecast.deviation.mean(axis=1) ** 2
    variance = np.maximum(usual + forecast.novelty, 1e-300)
    coefficients = estimator.error_loadings(values)
    residual = np.sqrt(usual / variance / (1 + (coefficients**2).sum(axis=1)))
    loadings = [coefficients * residual[:, None]]
    groups = group_names(schema, projects)[rows]
    loadings.append(_common_factors(groups, residual * np.sqrt(estimator.group_correlation)))
    is_unseen = (values == UNSEEN) & are_categories(schema.drivers)
    for driver in np.flatnonzero(is_unseen.any(axis=0)):
        cells = table.columns[projects.driver_columns[driver]]
        names = [
            match_key(cells[row]) * new
            for row, new in zip(rows, is_unseen[:, driver].tolist(), strict=True)
        ]
        loadings.append(
            _common_factors(names, np.sqrt(estimator.novelty.gap_variance[driver] / variance))
        )
    return np.hstack(loadings)


def group_names(schema: Schema, projects: Projects) -> np.ndarray:
    """Return each project's entry in the model's group column, or "" if there is none."""
    table = projects.table
    found = [
        at for each in schema.columns if each.role == "group" for at in table.matches(each.name)
    ]
    return np.array([*map(match_key, table.columns[found[0]])] if found else [""] * len(projects))


def _common_factors(names: Sequence[str] | np.ndarray, loading: Floats) -> Floats:
    """A factor for each name that several projects have, ordered by its first project."""
    distinct, first, member, counts = np.unique(names, True, True, True)
    repeated = np.flatnonzero((counts > 1) & (distinct != ""))
    return (member[:, None] == repeated[np.argsort(first[repeated])]) * loading[:, None]
