"""Fits the models that formulas use, and caches them so that a sheet of formulas fits once."""

from typing import Any, NamedTuple, NoReturn

from addin.calling.arguments import filled_rows
from addin.calling.cache import LruCache, cache_key
from pyengine import InputError, Model, fit
from pyengine.selection import read_method
from pyengine.table import History, Range, read_history
from workbook_templates.sharing import from_cells, is_model_range, refuse_contradiction

# The spreadsheet freezes while a formula fits, so these limits keep the wait short.
MAX_HISTORY_ROWS = 5_000
MAX_HISTORY_CELLS = 200_000
_ROWS_PER_SLOT = 800  # a larger history takes more of the cache
_NO_HISTORY = (
    "This function needs the past projects, and a deployed model holds none. Use it in the "
    "estimator workbook that the model was deployed from."
)


class MethodArgument(NamedTuple):
    """The value of a formula's `method` argument: a method's name and all its options."""

    name: str
    options: dict[str, Any]
    stated: tuple[str, ...] = ()  # the options that the formula gave; the rest hold defaults


_DEFAULT_METHOD = MethodArgument(*read_method(None))
_models = LruCache(32)


def fitted_model(
    history: Range, target: str, method: MethodArgument | None, columns: Range | None
) -> Model:
    """Return the cached model for these cells, which hold a history or a deployed model."""
    if is_model_range(history.rows):
        return _deployed(history, target, method, columns)
    name, options, _ = method or _DEFAULT_METHOD
    return _models.get(
        (cache_key(history), target, name, repr(options), columns and cache_key(columns)),
        lambda: fit(past_projects(history, target, columns), method=name, **options),
        slots=1 + min(len(history.rows), MAX_HISTORY_ROWS) // _ROWS_PER_SLOT,
    )


def past_projects(history: Range, target: str, columns: Range | None) -> History:
    """Read the history, raising InputError if it is empty, too large or a deployed model."""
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


def _copy(cells: Range) -> Range:
    """Copy the cells, because the cached model outlives the caller's lists."""
    return Range([list(row) for row in cells.rows], cells.address)


class _DeployedModel(Model):
    """A deployed model, whose error for a missing history is worded for formulas."""

    def require_training(self) -> NoReturn:
        raise InputError(_NO_HISTORY)


def _deployed(
    cells: Range, target: str, method: MethodArgument | None, columns: Range | None
) -> Model:
    model = _models.get(
        cache_key(cells), lambda: _DeployedModel(**vars(from_cells(cells.rows, cells.address)))
    )
    stated = {option: method.options[option] for option in method.stated} if method else {}
    refuse_contradiction(model, target, method.name if method else None, stated, columns)
    return model
