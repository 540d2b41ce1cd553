"""Writes an estimator workbook, new or rebuilt."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pyengine import FEWEST_ROWS, InputError
from pyengine.prediction import ESTIMATES_HEADER
from pyengine.table import Cell, CellError, History, Workbook, is_blank
from workbook_templates.estimator.columns_sheet import write_columns
from workbook_templates.estimator.content import INPUTS, EstimatorWorkbook
from workbook_templates.estimator.draft import LISTS, Draft
from workbook_templates.estimator.estimate import write_estimate
from workbook_templates.estimator.history_sheet import history_range, write_history
from workbook_templates.estimator.inapplicable_inputs import grey_out
from workbook_templates.estimator.inputs_sheet import banner_columns, lay_out_inputs
from workbook_templates.estimator.live import Calculate, Cells, LiveModel
from workbook_templates.estimator.preparing import from_history, reads_alike, sync_with_history
from workbook_templates.estimator.reading import read_estimator
from workbook_templates.estimator.rebuilding.user_content import HELP_NAME, OldWorkbook
from workbook_templates.estimator.results import write_results
from workbook_templates.estimator.start_sheet import write_start
from workbook_templates.estimator.status import IS_LIVE, status, write_banner, write_warnings
from workbook_templates.writing import new_book

_NO_RESULT: list[Cell] = [None] * len(ESTIMATES_HEADER)


@dataclass(frozen=True)
class WrittenEstimator:
    """The outcome of creating or rebuilding an estimator, for the command to report."""

    history: History
    results: Cells  # as stored on Inputs
    notes: list[str]  # what changed, or what to do next

    @property
    def cautions(self) -> list[str]:
        reasons = [c.reason for c, *_ in self.results if isinstance(c, CellError) and c.reason]
        failure = [f"The estimates on Inputs show an error. {reason}" for reason in reasons[:1]]
        return self.history.warnings() + failure


def create(
    history: History, path: Path, calculate: Calculate, overwrite: bool = False
) -> WrittenEstimator:
    """Write a new estimator for `history`, with empty Inputs.

    Raises InputError if the history would be read differently once it is on a sheet.
    """
    estimator, as_cells, _ = sync_with_history(from_history(history))
    if not reads_alike(history, as_cells):
        raise InputError(
            "This history would be read differently from a sheet than from its file, so no "
            "workbook was written. Fix what costgrove check lists, and try again."
        )
    results = _first_results(estimator, as_cells, calculate)
    with new_book(path, overwrite) as book:
        _write_sheets(Draft(book, estimator, as_cells), calculate, results)
    notes = ["Check the guesses on its Columns sheet, then fill in Inputs."]
    return WrittenEstimator(history, results, notes)


def write_estimator(estimator: EstimatorWorkbook, path: Path, calculate: Calculate) -> None:
    """Write an estimator to a new file, with its results calculated and stored."""
    complete, history, _ = sync_with_history(estimator)
    with new_book(path) as book:
        _write_sheets(Draft(book, complete, history), calculate, _results(complete, calculate))


def rebuild(
    source: Path,
    cells: Workbook,
    path: Path,
    calculate: Calculate,
    overwrite: bool = False,
    target: str | None = None,
) -> WrittenEstimator:
    """Write to `path` a copy of the estimator at `source`, updated to match its history.

    `cells` is `source`, already read. `target`, if given, replaces the target on Start. The
    analyst's own cells, sheets and names are copied, and the notes list any that could not be.
    """
    before = read_estimator(cells)
    old, inputs = OldWorkbook(source, cells, before), before.inputs
    left = max(old.inserted.column(inputs.sheet, inputs.left), INPUTS.left)
    after = replace(
        before,
        settings=replace(before.settings, target=target or before.settings.target),
        inputs=replace(inputs, top=max(inputs.top, INPUTS.top), left=left),
    )
    after, history, notes = sync_with_history(after)
    results = _results(after, calculate)
    with new_book(path, overwrite) as book:
        _write_sheets(Draft(book, after, history), calculate, results, old.column_formulas())
        notes += old.copy_into(book, after)
    return WrittenEstimator(history, results, notes)


def _write_sheets(
    draft: Draft,
    calculate: Calculate,
    results: Cells,
    column_formulas: Mapping[str, str] | None = None,
) -> None:
    book, estimator = draft.book, draft.estimator
    blocks = estimator.history, estimator.columns, estimator.inputs
    names = [estimator.start_sheet, *(block.sheet for block in blocks)]
    names += [estimator.estimate_sheet, LISTS]
    if len(set(names)) < len(names):
        raise InputError(
            "Put the settings, past projects, Columns and Inputs back on a sheet each."
        )
    for name in names:
        book.add_sheet(name)
    book.sheets[LISTS].worksheet.hide()
    write_start(draft)
    write_history(draft, column_formulas or {})
    write_columns(draft)
    inputs, model = lay_out_inputs(draft), LiveModel.of(estimator, calculate)
    grey_out(draft, inputs)
    # Spelt out for Inputs, since some formula engines cannot take a range from a named formula.
    write_results(draft, replace(model, history_name=history_range(draft)), results, IS_LIVE)
    write_banner(inputs, banner_columns(estimator), status(draft))
    write_estimate(draft, model, results, status(draft))
    write_warnings(draft)
    # Recorded so that a later release can tell this text from the analyst's when it rebuilds.
    prose = {text for sheet in book.sheets.values() for text in sheet.prose}
    book.define(HELP_NAME, draft.add_list("Help", sorted(prose - {"", estimator.settings.about})))


def _first_results(estimator: EstimatorWorkbook, history: History, calculate: Calculate) -> Cells:
    """Return the results for empty Inputs. The model is fitted only to get an error message."""
    arguments = estimator.history.rows, estimator.settings.target, estimator.columns.rows
    _, [first_finding, *_], *_ = calculate("COST_CHECK", *arguments)
    if isinstance(first_finding, CellError) or history.rows.groups < FEWEST_ROWS:
        return _results(estimator, calculate)
    return [list(ESTIMATES_HEADER), *[_NO_RESULT] * estimator.live_rows]


def _results(estimator: EstimatorWorkbook, calculate: Calculate) -> Cells:
    settings = estimator.settings
    inputs = estimator.inputs
    if not settings.is_live:
        paused: list[Cell] = [*[CellError("#N/A")] * 3, "Paused"]
        rows = [_NO_RESULT if all(map(is_blank, row)) else paused for row in inputs.rows[1:]]
        return [list(ESTIMATES_HEADER), *rows]
    model = LiveModel.of(estimator, calculate)
    return model.result(
        "COST_PREDICT", inputs.rows, settings.confidence, address=inputs.area.address
    )
