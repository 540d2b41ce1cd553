"""Writes a published workbook: live formulas where the model allows, and otherwise values."""

from collections.abc import Sequence
from pathlib import Path

from pyengine.prediction import ESTIMATES_HEADER
from pyengine.table import RULE_MARKS, is_blank, truncate
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.status import below_warning
from workbook_templates.report.basis import write_basis
from workbook_templates.runs import Run
from workbook_templates.sharing.disclosure import disclosure
from workbook_templates.sharing.published import check
from workbook_templates.sharing.published.calculation import Calculation, calculate
from workbook_templates.sharing.published.check import CHECK, TOLERANCE, Case
from workbook_templates.sharing.published.history import write_history
from workbook_templates.sharing.published.steps import NoFormulas
from workbook_templates.sharing.published.working_sheet import stored
from workbook_templates.sharing.release import Release
from workbook_templates.sharing.sheets import begin, finish
from workbook_templates.writing import Formula, SheetWriter, new_book, styles

FEWEST_ROWS, SPARE_ROWS = 25, 5
AGREES = "Live. Check: the formulas agree with the engine's stored answers."
DISAGREES = "Check FAILED: the formulas no longer give the engine's answers. Get a fresh copy. "
CURRENT = "Fixed values: the estimates are for these inputs, and go stale if one changes."
STALE = "Stale: an input or the confidence has changed. Restore it, or publish again. "
_BELOW = "Entries below the shaded rows of Inputs get no estimate. "
_NO_HEADING = "A driver's heading on Inputs is missing or repeated. Check has them all. "
_LIVE_HOW = (
    "Change a row of Inputs, or the confidence, and the estimate and its interval follow. This "
    "workbook has ordinary formulas only: it needs no add-in and no macros.",
    "Working shows each step of the calculation, and Constants the model's numbers. Check compares "
    "the formulas with answers that Costgrove stored when the workbook was published.",
    "Type numbers as numbers. An entry that the formulas cannot be sure of gives #N/A and a note.",
)
_LIVE_CHECK = (
    "The tests run through the same formulas as Inputs. A project from Inputs is compared for as "
    f"long as it is unchanged. The check fails if any differs by over {TOLERANCE:g} of its size."
)


def write_published(release: Release, path: Path, overwrite: bool = False) -> str:
    """Write a published workbook. Return "" if it is live, or else the reason why it is not."""
    run, entries = release.run, release.estimator.inputs
    cases = check.entered_cases(run, entries)
    estimator = release.with_rows(max(FEWEST_ROWS, len(run.projects) + SPARE_ROWS))
    try:
        tested = [*check.made_up_cases(run.model, entries.header), *cases]
        live, reason = calculate(run, estimator.inputs, tested), ""
    except NoFormulas as cause:
        live, reason = None, str(cause)
    if live and release.withheld:
        live, reason = None, release.withheld
    with new_book(path, overwrite) as book:
        draft = begin(book, run, estimator, f"Estimates of {run.target}")
        _name_the_results(draft, run)
        write_basis(book, run, release.kept, run.contest)
        if release.kept.history:
            write_history(book, run)
        sheet, reveals = (
            book.add_sheet(CHECK),
            disclosure(release, bool(live), release.kept.history),
        )
        if live:
            _write_live(draft, sheet, live, tested, reveals)
        else:
            _write_values(draft, sheet, cases, reason, reveals)
        for each in book.sheets.values():
            # A header has at most 255 characters, and takes & to start a code.
            each.worksheet.set_header("&R" + truncate(run.target, 100).replace("&", "&&"))
    return reason


def _name_the_results(draft: Draft, run: Run) -> None:
    """Say on Inputs what is estimated, and at which confidence, so that it reads alone."""
    sheet = draft.book.sheets[draft.estimator.results.sheet]
    formula = '=IFERROR(Target&", with "&ROUND(100*CostgroveConfidence,6)&"% intervals",Target)'
    title = Formula(formula, f"{run.target}, with {run.percent} intervals")
    sheet.write(0, draft.estimator.names.left, title, styles.TITLE)


def _write_live(
    draft: Draft, sheet: SheetWriter, live: Calculation, cases: Sequence[Case], reveals: list[str]
) -> None:
    work, steps = live.work, [*live.figures, live.note]
    for row in range(draft.estimator.results.height - 1):
        results = [Formula(work.cell(step, row), stored(step.value[row])) for step in steps]
        _write_results(draft, row, results)
    differences = []
    for number, case in enumerate(cases):
        figures = [work.cell(figure, live.column(case)) for figure in live.figures]
        differences.append(
            Formula(check.difference_formula(number, figures), live.difference(case))
        )
    check.write_verdict(sheet, check.write_check(draft, sheet, cases, differences, _LIVE_CHECK))
    warning = (
        f'IF(IFERROR(FormulaCheck="OK",FALSE),"","{DISAGREES}")'
        f'&IF(ISERROR(MAX({live.positions.reference})),"{_NO_HEADING}","")'
    )
    finish(draft, f"{warning}&{below_warning(draft, _BELOW)}", AGREES, _LIVE_HOW, reveals)
    work.write(draft.book)


def _write_values(
    draft: Draft, sheet: SheetWriter, cases: Sequence[Case], reason: str, reveals: list[str]
) -> None:
    results = draft.estimator.results
    numbers = {case.row: number for number, case in enumerate(cases)}
    when_stale = ["NA()", "NA()", "NA()", f'"{STALE}"']
    for row in range(results.height - 1):
        formulas = [Formula(text) for text in when_stale]
        if (number := numbers.get(row)) is not None:
            kept = [
                check.at(number, check.ESTIMATE + index) for index in range(len(ESTIMATES_HEADER))
            ]
            kept[-1] += '&""'
            formulas = [
                Formula(f'IF({check.at(number, check.UNCHANGED)}="Yes",{cell},{other})', value)
                for cell, other, value in zip(kept, when_stale, cases[number].answer, strict=True)
            ]
        _write_results(draft, row, formulas)
    check.write_check(draft, sheet, cases, [], "Inputs shows these answers while they are current.")
    notes = results.body.column(len(ESTIMATES_HEADER) - 1).reference
    warning = f'IF(SUMPRODUCT(1*({notes}="{STALE}"))>0,"{STALE}","")'
    how = [
        f"These estimates are stored values, not live formulas, because {reason}. If an input or "
        "the confidence changes, the estimate turns to #N/A until it is restored. Check holds the "
        "inputs as they were published."
    ]
    finish(draft, f"{warning}&{below_warning(draft, _BELOW)}", CURRENT, how, reveals)


def _write_results(draft: Draft, row: int, formulas: Sequence[Formula]) -> None:
    """Write one row of results. They are blank for a blank row, and #N/A if moved to another."""
    inputs, results = draft.estimator.inputs, draft.estimator.results
    sheet, top = draft.book.sheets[results.sheet], results.top + 1 + row
    entries = check.input_row(inputs, row)
    cells, edge = entries.reference, entries.column(0).reference
    for mark in RULE_MARKS:
        cells = f'SUBSTITUTE({cells},"{mark}","")'
    is_empty = f"IFERROR(SUMPRODUCT(LEN(TRIM({cells})))=0,FALSE)"
    is_used = not all(map(is_blank, inputs.rows[row + 1]))
    for column, formula in enumerate(formulas, results.left):
        text = f'=IF(ROW()<>ROW({edge}),NA(),IF({is_empty},"",{formula.text}))'
        shown = Formula(text, formula.value if is_used else None)
        sheet.write(top, column, shown, sheet.style_at(top, column) or styles.RESULT)
