"""What a live table shows when it has no results. These formulas need no add-in."""

from collections.abc import Iterable

from pyengine.production import HEADERS, S_CURVE_LEVELS

_NO_ADD_IN = (
    "The Costgrove add-in is not loaded. Install it with costgrove install, or use costgrove run."
)
BROKEN = (
    "The results cannot calculate. Fix any error among the inputs, or press Check installation."
)
_NAME_ERROR = 5
_BESIDE = {"past lots": "LotsTable", "buy": "BuyTable"}  # the inputs whose rows a table follows
_LABELS: dict[str, Iterable[str | float]] = {
    "total": ("Units", "Sum of the lots' estimates", "Mean", "P50", "Low", "High"),
    "curve": (
        *("First unit cost", "Learning slope", "Rate slope", "Scatter of log cost", "Lots fitted"),
        *("Analogues", "Their learning slope", "Their rate slope", "Their autocorrelation"),
        "Their median error, one lot ahead",
    ),
    "s-curve": S_CURVE_LEVELS.tolist(),
}


def empty(name: str, height: int) -> str:
    """Return a formula for the table's header over blank rows."""
    return _under_header(name, height, '""')


def failed(name: str, height: int) -> str:
    """Return a formula for the table's header and labels, with #N/A for each figure.

    Errors rather than blanks, or a sum of missing figures would show as 0. Notes give the cause.
    """
    if name == "notes":
        cause = (
            f"IF(IFERROR(ERROR.TYPE(COST_LEARNING(1,0.9,1)),0)={_NAME_ERROR},"
            f'"{_NO_ADD_IN}","{BROKEN}")'
        )
        return f'IF({_is_row(0, height)},"Error",IF({_is_row(1, height)},{cause},""))'
    if inputs := _BESIDE.get(name):
        filled = f"MMULT(IFERROR(LEN(TRIM({inputs})),1),TRANSPOSE(COLUMN({inputs})))>0"
        return _under_header(name, height, f'IF({filled},NA(),"")')
    is_label = _constant((int(not column) for column in range(len(HEADERS[name]))), ",")
    labels = _constant(["", *_LABELS[name]], ";")
    return _under_header(name, height, f"IF({is_label},{labels},NA())")


def _under_header(name: str, height: int, body: str) -> str:
    inputs = _BESIDE.get(name)
    is_header = f"ROW({inputs})=MIN(ROW({inputs}))" if inputs else _is_row(0, height)
    return f"IF({is_header},{_constant(HEADERS[name], ',')},{body})"


def _is_row(row: int, height: int) -> str:
    return _constant((int(each == row) for each in range(height)), ";")


def _constant(cells: Iterable[str | float], separator: str) -> str:
    """Return an array constant: a row if `separator` is a comma, or a column if a semicolon."""
    texts = (f'"{cell}"' if isinstance(cell, str) else str(cell) for cell in cells)
    return f"{{{separator.join(texts)}}}"
