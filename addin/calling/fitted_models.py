"""Fitted models for cells, remembered so that a sheet of formulas fits once."""

from typing import Any, NamedTuple, NoReturn

from addin.calling.arguments import filled_rows
from addin.calling.cache import LruCache, fingerprint
from pyengine import InputError, Model, fit
from pyengine.selection import read_method
from pyengine.table import History, Range, read_history
from workbook_templates.sharing import from_cells, is_model_range, refuse_contradiction

# Formulas run on the spreadsheet's own thread, which waits for the fit.
MAX_HISTORY_ROWS = 5_000
MAX_HISTORY_CELLS = 200_000
_ROWS_PER_SLOT = 800
_NO_HISTORY = (
    "This function needs the past projects, and a deployed model holds none. Use it in the "
    "estimator workbook that the model was deployed from."
)


class MethodArgument(NamedTuple):
    name: str
    options: dict[str, Any]
    stated: tuple[str, ...] = ()  # the options that the formula gave; the rest hold defaults


_DEFAULT_METHOD = MethodArgument(*read_method(None))
_models = LruCache(32)


def fitted(
    history: Range, target: str, method: MethodArgument | None, columns: Range | None
) -> Model:
    if is_model_range(history.rows):
        return _deployed(history, target, method, columns)
    name, options, _ = method or _DEFAULT_METHOD
    return _models.get(
        (_identity(history), target, name, repr(options), columns and _identity(columns)),
        lambda: fit(past_projects(history, target, columns), method=name, **options),
        slots=1 + min(len(history.rows), MAX_HISTORY_ROWS) // _ROWS_PER_SLOT,
    )


def past_projects(history: Range, target: str, columns: Range | None) -> History:
    if is_model_range(history.rows):
        raise InputError(_NO_HISTORY)
    rows, width = filled_rows(history) - 1, len(history.rows[0])
    if rows < 1:
        # Also how a history looks when Excel calls before it has calculated those cells.
        raise InputError("The history has no rows. Select past projects, with their header row.")
    if rows > MAX_HISTORY_ROWS or rows * width > MAX_HISTORY_CELLS:
        raise InputError(
            f"The history has {rows:,} rows by {width:,} columns, and a formula takes at most "
            f"{MAX_HISTORY_ROWS:,} rows and {MAX_HISTORY_CELLS:,} cells. Use Run (costgrove run) "
            "or Deploy."
        )
    return read_history(_copy(history), target, columns and _copy(columns))


def _identity(cells: Range) -> tuple[bytes, str]:
    """The place counts: messages name cells, and a column may be known by its letter."""
    return fingerprint(cells.rows), cells.address


def _copy(cells: Range) -> Range:
    """The caller may change its lists later, and the model outlives the call."""
    return Range([list(row) for row in cells.rows], cells.address)


class _DeployedModel(Model):
    def require_training(self) -> NoReturn:
        raise InputError(_NO_HISTORY)


def _deployed(
    cells: Range, target: str, method: MethodArgument | None, columns: Range | None
) -> Model:
    model = _models.get(
        _identity(cells), lambda: _DeployedModel(**vars(from_cells(cells.rows, cells.address)))
    )
    stated = {option: method.options[option] for option in method.stated} if method else {}
    refuse_contradiction(model, target, method.name if method else None, stated, columns)
    return model
