"""A sheet with a row for each step of the calculation, and a column for each project."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from pyengine.table import Cell, CellError
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published import number_formats
from workbook_templates.sharing.published.constants import Constants
from workbook_templates.sharing.published.expressions import Expression, Operand, literal
from workbook_templates.sharing.published.steps import (
    MOST_CHARACTERS,
    FormulaBuilder,
    Labelled,
    NoFormulas,
    StepRange,
)
from workbook_templates.writing import (
    OWN_COLUMN,
    Book,
    Formula,
    SheetWriter,
    TableColumn,
    fill_right,
    styles,
)

MOST_FORMULAS = 250_000  # keeps the file small enough to mail, and quick to recalculate
_FIRST_ROW = 3


@dataclass(frozen=True)
class _Row:
    label: str
    formulas: str | Sequence[str] = ""  # one for all projects, or one each. "" makes a heading
    values: Any = None  # an array of numbers, or a list that may hold text
    is_hidden: bool = False


class WorkingSheet(FormulaBuilder):
    """Collects steps as rows. Nothing is written until `write`, when they are known to fit."""

    def __init__(self, projects: Sequence[str], name: str, about: str) -> None:
        super().__init__()
        self.projects, self.name, self.about = projects, name, about
        self.constants = Constants("Constants", "The model's numbers, as Working uses them")
        self.spellings = Constants(
            "Spellings", "How Working finds and reads what is typed", prints_every_row=False
        )
        self.extra_sheets: list[WorkingSheet] = []
        self._rows: list[_Row] = []
        self._known: dict[str, Expression] = {}

    def section(self, title: str) -> None:
        if self._rows and not self._rows[-1].formulas:
            self._rows.pop()  # a heading whose steps were all on the sheet already
        self._rows.append(_Row(title))

    def step(self, label: str, formula: Operand) -> Expression:
        """Add a row for a formula, unless it is a constant or already has one."""
        formula = literal(formula)
        if formula.is_literal:
            return formula
        if formula.text not in self._known:
            cell = self._computed(label, formula)
            self._known[formula.text] = self._known[cell.text] = cell
        return self._known[formula.text]

    def steps(self, labelled: Labelled) -> StepRange:
        each = [self._computed(label, literal(formula)) for label, formula in labelled]
        cells = Expression(
            f"{each[0].text}:{OWN_COLUMN}{_FIRST_ROW + len(self._rows)}" if each else "",
            np.array([step.value for step in each]),
        )
        return StepRange([label for label, _ in labelled], each, cells)

    def numbers(self, title: str, labels: list[str], numbers: list[float]) -> list[Expression]:
        [column] = self.constants.columns(title, labels, {"Coefficient": numbers})
        return [xl.INDEX(column, row) for row in range(1, len(labels) + 1)]

    def sums(self, title: str, weights: dict[str, Any], terms: StepRange) -> list[Expression]:
        if not terms.each:
            return super().sums(title, weights, terms)
        columns = self.constants.columns(title, terms.labels, weights)
        return [xl.SUMPRODUCT(column, terms.range) for column in columns]

    def row(
        self, label: str, formulas: str | Sequence[str], values: Any, is_hidden: bool = False
    ) -> Expression:
        """Add a row whose formula text and values both come from the caller."""
        if (len(self._rows) + 1) * len(self.projects) > MOST_FORMULAS:
            raise NoFormulas(
                f"the model and its projects would need over {MOST_FORMULAS:,} formulas"
            )
        if isinstance(formulas, str) and len(formulas) >= MOST_CHARACTERS:
            raise NoFormulas("a formula would be longer than Excel allows")
        self._rows.append(_Row(label, formulas, values, is_hidden))
        return Expression(f"{self.name}!{OWN_COLUMN}{_FIRST_ROW + len(self._rows)}", values)

    def _computed(self, label: str, formula: Expression) -> Expression:
        formula = formula.as_number()
        return self.row(label, formula.text, np.broadcast_to(formula.value, len(self.projects)))

    def cell(self, step: Expression, project: int) -> str:
        """Return an absolute reference to one project's cell of a step."""
        return step.text.replace(OWN_COLUMN, f"${xl_col_to_name(project + 1)}$")

    def write(self, book: Book) -> None:
        """Add this sheet and its supporting sheets to the book."""
        self._write_steps(book.add_sheet(self.name), len(self._rows))
        for annex in self.extra_sheets:
            annex._write_steps(book.add_sheet(annex.name), number_formats.PRINTED_ROWS)
        self.constants.write(book)
        self.spellings.write(book)

    def _write_steps(self, sheet: SheetWriter, printed_rows: int) -> None:
        header = [TableColumn("Step", [], styles.LEFT, number_formats.LABEL_WIDTH)]
        header += [
            TableColumn(n, [], styles.RIGHT, number_formats.NUMBER_WIDTH) for n in self.projects
        ]
        sheet.table(_FIRST_ROW - 1, 0, header)
        sheet.title(self.name)
        sheet.paragraph(1, range(1), self.about)
        sheet.freeze_header(_FIRST_ROW - 1, 1)
        sheet.worksheet.set_portrait()
        part = "first projects" if printed_rows >= len(self._rows) else "first rows and projects"
        sheet.print_only(_FIRST_ROW + printed_rows, number_formats.PRINTED_COLUMNS, part)
        for top, row in enumerate(self._rows, _FIRST_ROW):
            style = styles.TEXT | styles.LEFT if row.formulas else styles.HEADING
            sheet.write(top, 0, row.label, style)
            if row.formulas:
                self._write_row(sheet, top, row)

    def _write_row(self, sheet: SheetWriter, top: int, row: _Row) -> None:
        texts, values, style = row.formulas, row.values, styles.RIGHT
        if isinstance(values, np.ndarray):
            values, style = values.tolist(), number_formats.number_style(values)
        cell_format = sheet.book.format(styles.TEXT | style)
        if isinstance(texts, str):
            template = texts.replace(f"{self.name}!", "")
            fill_right(sheet, top, 1, template, [*map(stored, values)], cell_format)
        else:
            for column, (text, value) in enumerate(zip(texts, values, strict=True), 1):
                sheet.put(top, column, Formula(text, stored(value)), cell_format)
        if row.is_hidden:
            sheet.worksheet.set_row(top, options={"level": 1, "hidden": True})


def stored(value: Any) -> Cell:
    """Return a step's value as a cell to store with its formula. NaN becomes #N/A."""
    if isinstance(value, str):
        return value
    return float(value) if math.isfinite(value) else CellError("#N/A")
