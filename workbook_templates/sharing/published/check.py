"""The Check sheet: each project as it was published, with the engine's own answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xlsxwriter.utility import xl_rowcol_to_cell

from pyengine import Model
from pyengine.prediction import ESTIMATES_HEADER
from pyengine.table import Cell, ColumnEncoder
from workbook_templates.estimator.content import CellBlock
from workbook_templates.estimator.draft import Draft
from workbook_templates.estimator.status import share_formula
from workbook_templates.runs import Run
from workbook_templates.writing import Formula, SheetArea, SheetWriter, TableColumn, styles

CHECK = "Check"
TOLERANCE = 1e-9
TOP = 3
NAME, UNCHANGED, DIFFERENCE, ESTIMATE, LOW, HIGH, NOTE, CONFIDENCE, FIRST_DRIVER = range(9)
_TESTS = {"Test: typical": 0.7, "Test: beyond the history": 0.93, "Test: gaps": 0.35}


@dataclass(frozen=True)
class Case:
    """A project on the Check sheet, with the engine's answer."""

    name: str
    row: int | None  # among the rows of Inputs; None for a test project
    cells: Sequence[Cell]  # of the drivers, in their order on Inputs
    confidence: float
    answer: Sequence[Cell]  # as under HEADER


def made_up_cases(model: Model, header: Sequence[Cell]) -> list[Case]:
    """Return three synthetic projects, which test the formulas whatever is typed on Inputs."""
    encoders = {encoder.name: encoder for encoder in model.schema.encoders}
    made_up = [_test_cells(encoders[str(name)], n) for n, name in enumerate(header[1:])]
    cases = []
    for number, (name, confidence) in enumerate(_TESTS.items()):
        cells = [each[number] for each in made_up]
        *figures, _ = model.predict([header, [name, *cells]], confidence).cells()[1]
        cases.append(Case(name, None, cells, confidence, [*figures, None]))
    return cases


def entered_cases(run: Run, inputs: CellBlock) -> list[Case]:
    """Return a case for each project on Inputs."""
    answers = run.estimates.cells()[1:]
    return [
        Case(row_name(inputs, row), row, inputs.rows[row + 1][1:], run.confidence, answers[row])
        for row in run.entered
    ]


def _test_cells(encoder: ColumnEncoder, place: int) -> list[Cell]:
    usual: Cell = encoder.low + (encoder.high - encoder.low) / 4
    beyond: Cell = encoder.high + (encoder.high - encoder.low) / 8
    if encoder.kind == "rating" and encoder.scale:
        usual, beyond = encoder.levels[int(encoder.low)], encoder.levels[int(encoder.high)]
    elif encoder.kind not in ("number", "date"):
        usual, beyond = next(iter(encoder.levels), None), "Never seen"
    return [usual, beyond, usual if place % 2 else None]


def row_name(inputs: CellBlock, row: int) -> str:
    """Return the name by which Check and Working refer to a row of Inputs."""
    return f"Inputs row {inputs.top + 2 + row}"


def at(case: int, column: int) -> str:
    """Return an absolute reference to one cell of a case's row on Check."""
    return f"{CHECK}!{xl_rowcol_to_cell(TOP + 1 + case, column, True, True)}"


def input_row(entries: CellBlock, row: int) -> SheetArea:
    """Return a row of Inputs and a cell on each side, so that cut and paste cannot move it."""
    inputs = entries.area
    return SheetArea(inputs.sheet, inputs.top + 1 + row, inputs.left - 1, 1, inputs.width + 2)


def difference(figures: Sequence[float], answer: Sequence[Cell]) -> float:
    """Return the largest relative difference, as `difference_formula` does. NaN is an error."""
    expected = np.array([cell if isinstance(cell, float) else np.nan for cell in answer[:3]])
    if np.isnan(figures).any() or np.isnan(expected).any():
        return float(np.isnan(figures).any() != np.isnan(expected).any())
    return float(np.abs(figures - expected).max() / (np.abs(expected).max() or 1))


def difference_formula(case: int, figures: Sequence[str]) -> str:
    """Return a formula for the largest relative difference from a case's stored answer."""
    expected = [at(case, column) for column in (ESTIMATE, LOW, HIGH)]
    gaps = ",".join(f"ABS({one}-{other})" for one, other in zip(figures, expected, strict=True))
    size = f"MAX(ABS({expected[1]}),ABS({expected[2]}),1E-300)"
    failed_alike = f"IF(ISERROR({figures[0]})=ISERROR({expected[0]}),0,1)"
    return f'=IF({at(case, UNCHANGED)}="Yes",IFERROR(MAX({gaps})/{size},{failed_alike}),0)'


def _unchanged(draft: Draft, number: int, case: Case) -> Formula | str:
    if case.row is None:
        return "Yes"
    inputs = draft.estimator.inputs
    changed = f"{_changes(inputs, case.row, number)}+{_changes(inputs, -1, -1)}"
    confidence = f"{share_formula('Confidence')}={at(number, CONFIDENCE)}"
    return Formula(f'=IFERROR(IF(AND({confidence},{changed}=0),"Yes","No"),"No")', "Yes")


def _changes(inputs: CellBlock, row: int, case: int) -> str:
    """Return a formula that counts the cells changed since publishing. Row -1 is the header."""
    now = input_row(inputs, row)
    then = SheetArea(CHECK, TOP + 1 + case, FIRST_DRIVER - 2, 1, now.width).reference
    # = tells a number from text, and EXACT tells 0 from a blank.
    differs = f"(1-({now.reference}={then})*EXACT({now.reference},{then}))"
    return f"SUMPRODUCT((COLUMN({then})>{FIRST_DRIVER})*{differs})"


def write_check(
    draft: Draft,
    sheet: SheetWriter,
    cases: Sequence[Case],
    differences: Sequence[Formula],
    about: str,
) -> SheetArea:
    """Write the table of cases, and return its range without the header."""
    amount = styles.RIGHT | styles.number(draft.estimator.target_format(draft.history))
    formats = [(amount, 14)] * 3 + [(styles.NOTE, 44)]
    columns = [
        TableColumn("Project", [case.name for case in cases], styles.LEFT, 26),
        TableColumn(
            "Unchanged", [_unchanged(draft, *each) for each in enumerate(cases)], styles.LEFT, 13
        ),
        TableColumn("Formulas differ by", differences, styles.RIGHT | styles.number("0.0E+00"), 20),
        *(
            TableColumn(name, [case.answer[index] for case in cases], *style)
            for index, (name, style) in enumerate(zip(ESTIMATES_HEADER, formats, strict=True))
        ),
        TableColumn(
            "Confidence", [c.confidence for c in cases], styles.RIGHT | styles.number("0%"), 13
        ),
        *(
            TableColumn(str(name), [case.cells[index] for case in cases], draft.style(name))
            for index, name in enumerate(draft.estimator.inputs.header[1:])
        ),
    ]
    sheet.title(f"Costgrove's estimates of {draft.history.schema.target}, as published")
    area = sheet.table(TOP, 0, columns)
    sheet.paragraph(1, range(FIRST_DRIVER), about)
    sheet.freeze_header(TOP, 1)
    if not differences:
        sheet.worksheet.set_column(DIFFERENCE, DIFFERENCE, options={"hidden": True})
    sheet.print_only(area.bottom + 1, FIRST_DRIVER, "answers")
    return area.body


def write_verdict(sheet: SheetWriter, table: SheetArea) -> None:
    """Write the cell named FormulaCheck, which shows OK or FAILED."""
    verdict = SheetArea(CHECK, TOP - 1, 1)
    agrees = f'=IF(MAX({table.column(DIFFERENCE).reference})<={TOLERANCE:G},"OK","FAILED")'
    sheet.write(verdict.top, 0, "Formula check", styles.BANNER)
    sheet.write(verdict.top, verdict.left, Formula(agrees, "OK"), styles.BANNER)
    sheet.heighten(verdict.top, 24)
    sheet.highlight(verdict, f'={verdict.first_cell}<>"OK"', styles.FLAGGED)
    sheet.book.define("FormulaCheck", verdict)
