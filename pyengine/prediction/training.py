"""Fits a method to a history: recodes its columns, fits, and calibrates."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from pyengine.calibration import (
    CalibratedEstimator,
    TrainingSample,
    calibrate,
    choose_sample,
    fit_sample,
    held_out_values,
    refit_forecast,
)
from pyengine.core import (
    FEWEST_GROUPS,
    NOT_APPLICABLE,
    Fit,
    Flags,
    Forecast,
    Method,
    Setting,
    folds,
    one_thread,
)
from pyengine.errors import InputError
from pyengine.prediction.predictor import Predictor, Training
from pyengine.selection import Recoding, choose_recoding, fitter_of
from pyengine.table import History, Schema, Span, is_blank

FEWEST_ROWS = 5


def train(history: History, method: Method, settings: dict[str, Setting]) -> Predictor:
    """Return the calibrated model of a history."""
    _refuse_too_few(history)
    fitter, as_read, blanks = fitter_of(method, settings), history.rows, _blanks(history)
    with one_thread():
        recoding = choose_recoding(as_read, blanks)
        recoded = _recoded(history, recoding, blanks)

        def cross_validate(sample: TrainingSample, fit: Fit) -> Forecast:
            rows, scale = sample.fitted_rows, sample.scale
            splits = folds(rows.group)
            found = fit.held_out or refit_forecast(rows, scale, fitter, splits)
            # Each fold chooses the recoding again, so that held-out errors include that luck.
            raw, empty = as_read.take(sample.is_fitted), blanks[sample.is_fitted]
            for held in splits if recoding != Recoding() else ():
                if (own := choose_recoding(raw.take(~held), empty[~held])) != recoding:
                    again = replace(own.apply(raw, empty), target=rows.target)
                    with suppress(InputError):
                        found.centre[held] = (
                            fitter(again.take(~held), scale)
                            .fitted.forecast(held_out_values(again, held))
                            .centre
                        )
            return found

        sample, fit = fit_sample(choose_sample(recoded.rows, method), fitter, cross_validate)
        calibration = calibrate(sample, fit, method.slope_error, fitter)
    estimator, training = calibration.estimator, Training(recoded, calibration, fitter, history)
    schema = _with_unused(recoded.schema, estimator)
    return Predictor(method.name, settings, schema, estimator, len(as_read), training)


def _blanks(history: History) -> Flags:
    """Rows x drivers: the cells that are empty, as against those that say "TBD"."""
    table, found = history.table, np.isnan(history.rows.values)
    for index in np.flatnonzero(found.any(axis=0)).tolist():
        cells, rows = (
            table.columns[table.index(history.rows.drivers[index].column)],
            found[:, index],
        )
        found[rows, index] = [is_blank(cells[row]) for row in history.positions[rows].tolist()]
    return found


def _recoded(history: History, recoding: Recoding, blanks: Flags) -> History:
    """The history with recoded rows, and a schema that reads new projects in the same way."""
    rows, encoders = recoding.apply(history.rows, blanks), []
    known = np.where(np.isfinite(rows.values), rows.values, np.nan)

    def ends(slot: int) -> dict[str, Any]:
        return {"low": float(np.nanmin(known[:, slot])), "high": float(np.nanmax(known[:, slot]))}

    for encoder in history.schema.encoders:
        if (slot := next(iter(encoder.slots), None)) in (
            *recoding.blank_is_none,
            *recoding.negative_is_unknown,
        ):
            encoder = replace(encoder, blank=rows.drivers[slot].blank)
            encoder = replace(encoder, always_applied=NOT_APPLICABLE not in rows.values[:, slot])
            if encoder.kind == "number":
                encoder = replace(encoder, **ends(slot))
        encoders.append(encoder)
    spans = [
        Span(*pair, **ends(slot))
        for slot, pair in enumerate(recoding.spans, len(history.rows.drivers))
    ]
    schema = replace(
        history.schema, drivers=rows.drivers, encoders=tuple(encoders), spans=tuple(spans)
    )
    return replace(history, rows=rows, schema=schema)


def _with_unused(schema: Schema, estimator: CalibratedEstimator) -> Schema:
    used = set(range(len(schema.drivers))).difference(estimator.novelty.unused.tolist())
    for glm in filter(None, (estimator.zero_chance, estimator.size)):
        used.update(glm.terms.sources(glm.chosen).tolist())
    for slot, each in enumerate(schema.spans, len(schema.drivers) - len(schema.spans)):
        used.update((each.start, each.end) * (slot in used))
    if any(encoder.applies_to and used.intersection(encoder.slots) for encoder in schema.encoders):
        used.update(schema.encoders[0].slots)
    encoders = [
        replace(e, is_used=not (e.slots and used.isdisjoint(e.slots))) for e in schema.encoders
    ]
    return replace(schema, encoders=tuple(encoders))


def _refuse_too_few(history: History) -> None:
    rows, target = history.rows, history.schema.target
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Only {len(rows)} past projects have a usable '{target}'. "
            f"Give at least {FEWEST_ROWS}, and 15 or more if you can."
        )
    if rows.groups < FEWEST_GROUPS:
        raise InputError(
            f"The past projects form only {rows.groups} groups or distinct rows, too few to hold "
            f"some out. Give at least {FEWEST_GROUPS}, or make the group column a driver."
        )
