"""Builds all the formulas of a live workbook, and checks their values against the engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine import Model
from pyengine.core import DEFAULT_CONFIDENCE, TAIL
from pyengine.table import is_total_label
from workbook_templates.estimator.content import CellBlock
from workbook_templates.estimator.status import share_formula
from workbook_templates.runs import Run
from workbook_templates.sharing.published import check
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.check import Case
from workbook_templates.sharing.published.expressions import Expression, total
from workbook_templates.sharing.published.input_cells import InputColumn, read_inputs
from workbook_templates.sharing.published.intervals import interval
from workbook_templates.sharing.published.methods.table import forecast
from workbook_templates.sharing.published.notes import Note
from workbook_templates.sharing.published.steps import NoFormulas
from workbook_templates.sharing.published.working_sheet import WorkingSheet
from workbook_templates.sharing.spellings import compact_formula, total_test
from workbook_templates.writing import Formula, SheetArea

_ABOUT = (
    "A column for each row of Inputs and each test on Check. Folded rows look up entries and "
    "word the note."
)
_BAD_CONFIDENCE = f"must be a number above 0% and up to {1 - 2 * TAIL:.1%}."
_ASSUMED_TAIL = "is more than so few past projects can confirm, so its tail is assumed."
_UNUSUAL_MIX = "says little about this mix of drivers, so the interval is wide."
_IS_TOTAL = "marks a total, so this row is not a project. Clear it, or rename it."


@dataclass(frozen=True)
class Calculation:
    """The formulas of a live workbook, with their values."""

    work: WorkingSheet
    figures: list[Expression]  # estimate, low and high
    note: Expression
    positions: SheetArea  # of the drivers' columns on Inputs: an error where a heading is missing

    def column(self, case: Case) -> int:
        return self.work.projects.index(case.name)

    def difference(self, case: Case) -> float:
        """Return the relative difference between the formulas' and the engine's answers."""
        column = self.column(case)
        return check.difference([figure.value[column] for figure in self.figures], case.answer)


def calculate(run: Run, inputs: CellBlock, cases: Sequence[Case]) -> Calculation:
    """Build the formulas for every row of `inputs` and each test among `cases`.

    Raises NoFormulas if the model has no formulas, or they disagree with the engine on a case.
    """
    model, rows = run.model, range(len(inputs.rows) - 1)
    tests = [case for case in cases if case.row is None]
    names = [*(check.row_name(inputs, row) for row in rows), *(test.name for test in tests)]
    work = WorkingSheet(names, "Working", _ABOUT)
    table = model.schema.locate_projects([*inputs.rows, *([t.name, *t.cells] for t in tests)])
    note = Note(work)

    positions, columns = _find_columns(work, model, inputs, len(tests))
    drivers = read_inputs(work, note, model.schema, table, columns)
    _refuse_totals(work, note, inputs, len(tests))
    centre_and_spread = forecast(work, model, drivers)
    confidence = _confidence(work, note, run, len(rows), tests)
    amounts, is_wide = interval(work, model.estimator, drivers, centre_and_spread, confidence)

    work.section("As shown on Inputs")
    unmet = work.step("Conditions not met", total(each.equals(0) for each in work.conditions))
    figures = [
        work.step(name, xl.IF(unmet > 0, xl.NA, amount))
        for name, amount in zip(("Estimate", "Low", "High"), amounts, strict=True)
    ]
    note.add("The history", [(is_wide * unmet.equals(0), _UNUSUAL_MIX)])
    note.explain_any_other(xl.ISNUMBER(figures[0]).equals(0))
    calculation = Calculation(work, figures, note.so_far, positions)
    for case in cases:
        if calculation.difference(case) > check.TOLERANCE:
            raise NoFormulas(f"formulas do not give the engine's answer for {case.name}")
    return calculation


def _find_columns(
    work: WorkingSheet, model: Model, inputs: CellBlock, tests: int
) -> tuple[SheetArea, list[InputColumn]]:
    """Look up each driver's column by its heading, so that columns can be in any order."""
    names = [encoder.name for encoder in model.schema.encoders]
    places = [inputs.header.index(name) for name in names]
    labels = _cells(work.spellings.next_labels(len(names)))
    header = check.input_row(inputs, -1)
    formulas = [
        Formula(_position(header, label), place + 2)
        for label, place in zip(labels, places, strict=True)
    ]
    found = work.spellings.table("Columns of Inputs", names, {"Position": formulas}).column(1)
    columns = []
    for label, position, place in zip(labels, _cells(found), places, strict=True):
        # Not a direct reference, which would follow a cell that is cut and pasted.
        typed = [f"INDEX({row.reference},1,{position})" for row in _input_rows(inputs)]
        tested = [check.at(test, check.FIRST_DRIVER + place - 1) for test in range(tests)]
        columns.append(InputColumn(label, typed + tested))
    return found, columns


def _position(header: SheetArea, label: str) -> str:
    matches = f"EXACT({compact_formula(header.reference)},{compact_formula(label)})"
    across = f"(COLUMN({header.reference})-COLUMN({header.column(0).reference})+1)"
    return f"=IF(SUMPRODUCT(1*{matches})=1,SUMPRODUCT({matches}*{across}),NA())"


def _cells(column: SheetArea) -> list[str]:
    return [replace(column, top=column.top + n, height=1).reference for n in range(column.height)]


def _input_rows(inputs: CellBlock) -> list[SheetArea]:
    return [check.input_row(inputs, row) for row in range(len(inputs.rows) - 1)]


def _refuse_totals(work: WorkingSheet, note: Note, inputs: CellBlock, tests: int) -> None:
    formulas = [total_test(f"INDEX({row.reference},1,2)") for row in _input_rows(inputs)]
    values = np.array([*map(is_total_label, inputs.cells(0)), *[False] * tests], dtype=float)
    is_total = work.row("Named like a total", [*formulas, *["0"] * tests], values)
    note.require("It is a project", is_total.equals(0))
    note.add("The name", [(is_total, _IS_TOTAL)])


def _confidence(
    work: WorkingSheet, note: Note, run: Run, rows: int, tests: Sequence[Case]
) -> Expression:
    work.section("Confidence")
    given = ["Confidence"] * rows + [check.at(n, check.CONFIDENCE) for n in range(len(tests))]
    shares = [
        f"IF(ISBLANK({c}),{DEFAULT_CONFIDENCE},IF(ISNUMBER({c}),{share_formula(c)},0))"
        for c in given
    ]
    values = np.array([run.confidence] * rows + [test.confidence for test in tests])
    confidence = work.row("As a share", shares, values)
    is_possible = (confidence > 0) * (confidence > 1 - 2 * TAIL).equals(0)
    note.require("It is a possible confidence", is_possible)
    is_assumed = (run.model.estimator.groups + 1) * (1 - confidence) < 1 - 1e-9
    note.add(
        "The confidence", [(is_possible.equals(0), _BAD_CONFIDENCE), (is_assumed, _ASSUMED_TAIL)]
    )
    return confidence
