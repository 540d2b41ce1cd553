"""Checks on a loaded model, so that using it takes bounded time and memory."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from pyengine.core import UNKNOWN, Floats, IntegerMatrix, Matrix
from pyengine.prediction import Predictor
from pyengine.table import KINDS, ColumnEncoder, Schema


def _is_encoder(encoder: ColumnEncoder) -> bool:
    is_ranked = encoder.kind == "rating" and not encoder.is_empty
    on_scale = not is_ranked or 0 <= encoder.low <= encoder.high < len(encoder.scale)
    return encoder.kind in KINDS and all(encoder.scale) and on_scale


def _is_schema(schema: Schema) -> bool:
    used = [encoder for encoder in schema.encoders if encoder.slots]
    slots = sorted(slot for encoder in used for slot in encoder.slots)
    if not all(0 <= end < len(slots) for each in schema.spans for end in (each.start, each.end)):
        return False
    return slots == list(range(len(schema.drivers) - len(schema.spans))) and all(
        [schema.drivers[slot] for slot in encoder.slots] == encoder.drivers() for encoder in used
    )


_TABLE_CHECKS: dict[type, Callable[[Any], bool]] = {ColumnEncoder: _is_encoder, Schema: _is_schema}


def validation_errors(part: Any) -> Iterator[str]:
    """Yield what is wrong with a loaded dataclass, checking its parts before the whole.

    A class declares its own checks in `is_consistent()`. Arrays must have the declared number of
    dimensions, or numpy could broadcast two of them into a very large one.
    """
    if isinstance(part, tuple) and part and is_dataclass(part[0]):
        for each in part:
            yield from validation_errors(each)
    elif is_dataclass(part):
        kind = type(part)
        for each in fields(part):
            value, rank = getattr(part, each.name), 1 + (each.type in (Matrix, IntegerMatrix))
            if isinstance(value, np.ndarray) and value.ndim != rank:
                yield f"{kind.__name__}.{each.name} has {value.ndim} dimensions, not {rank}"
            yield from validation_errors(value)
        check = getattr(kind, "is_consistent", _TABLE_CHECKS.get(kind))
        if check and not check(part):
            yield f"its {kind.__name__} is inconsistent"


def probe_quantiles(model: Predictor) -> Floats:
    """Return the quantiles of three synthetic projects: every driver lowest, highest, unknown."""
    values = np.full((3, len(model.schema.drivers)), UNKNOWN)
    for encoder in model.schema.encoders:
        for slot in encoder.slots:
            driver = model.schema.drivers[slot]
            ends = {"category": (0, len(driver.levels) - 1), "word": (0, 1)}
            values[:2, slot] = ends.get(driver.kind, (encoder.low, encoder.high))
    with np.errstate(all="ignore"):
        return model.estimator.distribution(values)[0].working_quantiles
