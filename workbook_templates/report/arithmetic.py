"""The Arithmetic sheet: each estimate taken apart exactly, for a reviewer to recompute."""

from pyengine.core import forward_text
from workbook_templates.report.flow import COUNT, TEXT, Flow
from workbook_templates.report.why import MOST_LISTED, MOST_PROJECTS
from workbook_templates.runs import Run
from workbook_templates.writing import Book, Formula, styles

_EXACT = "0.000000"


def write_arithmetic(book: Book, run: Run) -> None:
    """Add the Arithmetic sheet, if any project was estimated."""
    if not run.estimated:
        return
    flow = Flow(book, "Arithmetic", "The arithmetic of each estimate", (34, *[16] * 5))
    scale = forward_text(run.model.estimator.scale, "the estimate")
    flow.say(f"Each table adds up to {scale}, which is the model's working scale.")
    for row in run.estimated[:MOST_PROJECTS]:
        flow.banner(run.name(row))
        with flow.part("By driver"):
            cells = run.contributions(row).pooled(MOST_LISTED).cells()
            factor = ['"×"0.000'] * ("Factor" in cells[0])
            flow.table(cells, [TEXT, "", "", _EXACT, *factor, run.number_format])
        if run.model.unwrapped.method.analogies:
            with flow.part("By past project"):
                _analogies(flow, run, row)


def _analogies(flow: Flow, run: Run, row: int) -> None:
    found = run.model.evidence.analogies(run.only([row]))
    flow.say(f"{found.sum.about} The estimate below is a live formula.")
    cells = found.cells(MOST_LISTED)
    table = flow.table(cells[:-1], [TEXT, COUNT, run.number_format, "0.0%", _EXACT])
    formula = found.formula(*(table.body.column(index).reference for index in (3, 4)))
    total = styles.RESULT | styles.LABEL
    flow.sheet.paragraph(flow.row, range(4), str(cells[-1][0]), total | styles.PROSE)
    flow.cell(flow.row, 4, Formula(f"={formula}", found.estimate), run.number_format, total)
    flow.row += 1
