"""The terms that a CER may have, and the choice among them."""

from dataclasses import replace

import numpy as np

from pyengine.core import (
    FIRST_LEVEL,
    NOT_APPLICABLE,
    NOT_APPLICABLE_STATE,
    PLAIN_STATE,
    Floats,
    Integers,
    Rows,
    choose_terms,
    log_shift,
)
from pyengine.errors import InputError
from pyengine.methods.cer.bounds import Bounds
from pyengine.methods.cer.equation import PRODUCTS, Form, Variables
from pyengine.methods.cer.regression import LEAST_SQUARES
from pyengine.methods.stepwise import named_drivers

_MOST_LEVELS = 100  # of one category, the commonest first
_NEARLY_NOTHING = 0.01  # of the median: the next project may well have none of such a driver
_NARROW = 0.005  # a log's deviation over its mean, under which a bare power of it would overflow
_FAR = 20  # standard deviations from zero, past which exp(slope × driver) could overflow


def offer_terms(
    rows: Rows, form: Form, named: str, bounds: Bounds, choosing: bool, any_table: bool = False
) -> Variables:
    """Return the candidate terms of the named drivers, and of any others that are bounded."""
    terms: list[tuple[int, int, bool, float, float]] = []
    bounded = [index for index, _ in bounds.terms]
    for index in dict.fromkeys(named_drivers(rows.drivers, named).tolist() + bounded):
        driver, column = rows.drivers[index], rows.values[:, index]
        is_named = bool(named) or index in bounded
        if form == "factor" and driver.kind != "number":
            if is_named:
                raise InputError(
                    f"A factor CER takes numbers only, and {driver.column} is not one."
                )
            continue
        known = column[np.isfinite(column)]
        if driver.kind == "category":
            wanted = [state - FIRST_LEVEL for at, state in bounds.terms if at == index]
            levels = wanted + _levels(known[~np.isin(known, wanted)], choosing)
            terms += [(index, FIRST_LEVEL + level, False, 0, 1) for level in levels]
        elif form not in PRODUCTS or driver.kind != "number" or set(known.tolist()) <= {0, 1}:
            terms.append((index, PLAIN_STATE, False, 0, 1))
        elif form == "exponential":
            is_far = abs(known.mean()) > _FAR * known.std()
            terms.append(
                (index, PLAIN_STATE, False, -float(f"{known.mean():.4g}") if is_far else 0, 1)
            )
        elif is_named and known.min() <= 0 and not (known.min() == 0 and driver.blank == "none"):
            raise InputError(
                f"{driver.column} is {known.min():g} on some row, and a {form} CER takes its "
                "logarithm. Exclude such rows, leave the driver out, or use a linear CER."
            )
        else:
            terms.append((index, PLAIN_STATE, *_log_transform(known, any_table and not is_named)))
        if not (form == "factor" and choosing) and (column == NOT_APPLICABLE).any():
            terms.append((index, NOT_APPLICABLE_STATE, False, 0, 1))
    place, state, logged, shift, unit = np.array(terms, dtype=float).reshape(-1, 5).T
    gaps = np.full(len(terms), np.nan)
    variables = Variables(place.astype(int), state.astype(int), logged > 0, shift, unit, gaps)
    matrix = variables.matrix(rows.values)
    means = np.nansum(matrix, axis=0) / np.maximum(np.isfinite(matrix).sum(axis=0), 1)
    return replace(variables, unknown=means)


def _log_transform(known: Floats, any_table: bool) -> tuple[bool, float, float]:
    """Whether a number is logged, the shift that allows for zeros, and its unit."""
    least = known.min()
    if least < 0:
        return False, 0, 1
    if least == 0:
        return True, float(f"{log_shift(known):.1g}"), 1
    if any_table and least <= _NEARLY_NOTHING * np.median(known):
        return True, float(f"{least / 10:.1g}"), 1
    logs = np.log(known)
    narrow = logs.std() < _NARROW * abs(logs.mean())
    return True, 0, float(f"{known.mean():.3g}") if narrow else 1


def _levels(known: Floats, choosing: bool) -> list[int]:
    """The levels that may get a term. Stepwise never chooses one that occurs once."""
    counts = np.bincount(known[known >= 0].astype(int))
    commonest = np.argsort(-counts, kind="stable")[: (counts > choosing).sum()]
    # The commonest level is the base, unless stepwise may find that it alone differs.
    return commonest[:_MOST_LEVELS].tolist() if choosing else commonest[1:].tolist()


def linearised(rows: Rows, form: Form, fit: str) -> tuple[Floats, Floats]:
    """Return the target and weights of the linear regression that stands in for a CER."""
    if form in PRODUCTS:
        return np.log(rows.target), rows.weight
    return rows.target, rows.weight if fit == LEAST_SQUARES else rows.weight / rows.target**2


def select_terms(
    terms: Floats, limits: Floats, rows: Rows, form: Form, fit: str, stepwise: bool
) -> tuple[Integers, Floats]:
    """Return the columns of `terms` to keep, and their rows of `limits`, the bounds on each.

    A bounded term is always kept. If other such terms determine it, it is fixed as near to zero as
    its bounds allow.
    """
    (target, weight), constant = linearised(rows, form, fit), form != "factor"
    bounded = np.flatnonzero(np.isfinite(limits).any(axis=1))
    if len(bounded):
        ranged = bounded[limits[bounded, 0] < limits[bounded, 1]]
        ranged = ranged[choose_terms(terms[:, ranged], target, weight, False, constant)]
        fixed, limits = np.setdiff1d(bounded, ranged), limits.copy()
        limits[fixed] = np.clip(0, limits[fixed, :1], limits[fixed, 1:])
        target = target - terms[:, fixed] @ limits[fixed, 0]
        given = np.hstack([np.ones((len(terms), int(constant))), terms[:, ranged]])
        unexplained = _unexplained(np.column_stack([terms, target]), given, weight)
        terms, target = unexplained[:, :-1], unexplained[:, -1]
        terms[:, bounded] = 0
    if constant or not stepwise:
        chosen = choose_terms(terms, target, weight, stepwise, constant)
    else:
        # A factor takes the one driver that is most nearly in proportion, unless one is bounded.
        explained = ((weight * target) @ terms) ** 2 / np.maximum(weight @ terms**2, 1e-300)
        chosen = np.argsort(-explained, kind="stable")[: int(explained.any() and not len(bounded))]
    chosen = np.union1d(chosen, bounded)
    return chosen, limits[chosen]


def _unexplained(columns: Floats, given: Floats, weight: Floats) -> Floats:
    """The residuals of each column's regression on `given`: zero where only rounding is left."""
    root = np.sqrt(weight)[:, None]
    basis = np.linalg.qr(given * root)[0]
    left = columns - basis @ (basis.T @ (columns * root)) / root
    return left * (np.linalg.norm(left, axis=0) > 1e-9 * np.linalg.norm(columns, axis=0))
