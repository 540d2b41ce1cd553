"""Writes a deployed workbook."""

from dataclasses import replace
from pathlib import Path

from workbook_templates.changes import Changes
from workbook_templates.estimator.content import FORMAT_VERSION, PROJECT_ROWS, Choices
from workbook_templates.estimator.estimate import write_estimate
from workbook_templates.estimator.live import Calculate, LiveModel, sized
from workbook_templates.estimator.preparing import SPARE_ROWS
from workbook_templates.estimator.reading import MODEL_NAME, VERSION_NAME
from workbook_templates.estimator.results import write_results
from workbook_templates.estimator.status import below_warning, failure
from workbook_templates.report.basis import write_basis
from workbook_templates.sharing.deployed.changes import write_changes
from workbook_templates.sharing.deployed.model_cells import HEADING
from workbook_templates.sharing.disclosure import disclosure
from workbook_templates.sharing.release import Release
from workbook_templates.sharing.sheets import begin, finish
from workbook_templates.writing import Book, SheetArea, new_book, styles

_BELOW = "Entries below the shaded rows of Inputs get no live estimate: use costgrove run. "
_HOW = (
    "Fill in one row of Inputs for each project. With the Costgrove add-in, its estimate and "
    "interval appear beside it, and Estimate shows its S-curve. Without it, "
    "save the workbook and give it to costgrove run.",
    f"In your own formulas, write {MODEL_NAME} in place of the history, as in "
    f"COST_PERCENTILE({MODEL_NAME}, Target, headers, project, 80%).",
)


def write_deployed(
    release: Release,
    lines: list[str],
    moved: Changes | None,
    path: Path,
    overwrite: bool,
    calculate: Calculate,
) -> None:
    """Write a deployed workbook.

    `lines` is the saved model, from `to_lines`. `moved`, if given, adds the Changes sheet.
    `calculate` is `addin.call`.
    """
    run = release.run
    estimator = release.with_rows(max(PROJECT_ROWS, len(run.projects) + SPARE_ROWS))
    # The chosen project and budget are not shared.
    estimator = replace(
        estimator,
        settings=replace(estimator.settings, live="Yes"),
        choices=Choices(percentile=estimator.choices.percentile),
    )
    cells = [[HEADING], *([line] for line in lines)]
    model = LiveModel(calculate, MODEL_NAME, cells, run.target, "Method")
    with new_book(path, overwrite) as book:
        title = "Costgrove estimator, deployed"
        draft = begin(book, run, estimator, title, estimator.estimate_sheet)
        book.define(VERSION_NAME, draft.add_list("Workbook format", [FORMAT_VERSION]))
        stored = sized(run.estimates.cells(), estimator.results.height, estimator.results.width)
        write_results(draft, model, stored, is_live="TRUE")
        status = "The model is fixed: it gives the same numbers every time."
        # T(NOW()) is empty text. It is volatile, so Calc recalculates the banner on opening.
        warning = f"{failure(draft)}&{below_warning(draft, _BELOW)}&T(NOW())"
        banner = finish(draft, warning, status, _HOW, disclosure(release))
        write_estimate(draft, model, stored, banner)
        write_basis(book, run, release.kept)
        if moved:
            write_changes(book, run, moved)
        _write_model(book, lines)


def _write_model(book: Book, lines: list[str]) -> None:
    sheet = book.add_sheet("Model")
    sheet.set_widths(100)
    sheet.title("The fitted model")
    sheet.paragraph(1, range(1), "Compressed and checksummed. If it is edited, it is refused.")
    area = SheetArea(sheet.name, 2, 0, len(lines) + 1)
    sheet.write(area.top, 0, HEADING, styles.HEADER | styles.LEFT)
    sheet.write_down(area.top + 1, 0, lines, {"font_color": styles.GREY, "align": "fill"})
    book.define(MODEL_NAME, area)
    sheet.worksheet.print_area(0, 0, area.top, 0)
    sheet.worksheet.protect()
