"""The note beside each estimate: what to know about it, or why there is none."""

import numpy as np

from pyengine.core import Fitted, Flags, Floats, refusal_reason
from pyengine.prediction.estimates import one_note
from pyengine.table import Projects, Schema

_TOO_FAR = "This project lies too far outside the history to estimate. Check its units."
_FAR_ESTIMATE = "The estimate lies far outside the history, so the interval is wide."
_UNUSUAL_MIX = "The history says little about this mix of drivers, so the interval is wide."


def estimate_notes(
    projects: Projects, is_unusual: Flags, is_far: Flags, cautions: list[str]
) -> list[str]:
    """Return each project's remarks, followed by the `cautions` that apply to every project."""
    plain = one_note(cautions)
    notes = [one_note(own + cautions) if own else plain for own in projects.notes]
    for row in (is_unusual | is_far).nonzero()[0].tolist():
        # A remark on one of the project's cells already says why the interval is wide.
        if not projects.notes[row]:
            notes[row] = one_note([_FAR_ESTIMATE if is_far[row] else _UNUSUAL_MIX, *cautions])
    return notes


def tail_cautions(groups: int, rows: int, confidence: float) -> list[str]:
    """Return a caution if the history is too short to confirm an interval, or else none."""
    if (groups + 1) * (1 - confidence) > 1 - 1e-9:
        return []
    unit = "rows" if groups == rows else "independent groups of rows"
    return [
        f"{groups} {unit} cannot confirm a {confidence * 100:g}% interval: its tail is assumed."
    ]


def why_no_estimate(fitted: Fitted, schema: Schema, project: Floats) -> str:
    """Return why a project whose cells could be read has no estimate."""
    refused = np.isnan(fitted.forecast(project[None]).centre[0])
    return (refusal_reason(fitted, project, schema.drivers) if refused else "") or _TOO_FAR
