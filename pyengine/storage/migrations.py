"""Brings the JSON document of a model saved in an earlier format up to date."""

from typing import Any

# Format 2's keys, by the key of the object that holds them, and their names in format 3.
_RENAMED = {
    "estimator": {"frozen": "fitted"},
    "schema": {"readings": "encoders"},
    "novelty": {"axes": "standardiser", "slope_doubt": "slope_error"},
    "terms": {"axes": "standardiser", "stand_in": "impute_from", "stand_in_slope": "impute_slope"},
    "surface": {"doubt": "posterior", "likeness": "kernel", "pulls": "dual_coef"},
    "likeness": {"stretch": "scaling", "level_gap": "level_distance", "anchors": "inducing_points"},
    "space": {"stretch": "scaling"},
    **{
        holder: {"places": "points", "pulls": "dual_coef"}
        for holder in ("frozen", "inner", "nearest_neighbours", "support_vector")
    },
}


def migrate(document: dict[str, Any]) -> dict[str, Any]:
    """Return the document in the current format. Format 2 is the first that was released."""
    if document["format"] < 2:
        raise ValueError("the format was never released")
    return _renamed(document, "") if document["format"] == 2 else document


def _renamed(part: Any, key: str) -> Any:
    if isinstance(part, list):
        return [_renamed(each, key) for each in part]
    if not isinstance(part, dict):
        return part
    names = _RENAMED.get(key, {})
    return {names.get(name, name): _renamed(value, name) for name, value in part.items()}
