"""Formulas that read the cells of Inputs, and refuse what the engine might read otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import FIRST_LEVEL, GAP, NOT_APPLYING, PLAIN, states
from pyengine.table import (
    NO_DRIVER,
    Cell,
    CellError,
    ColumnEncoder,
    Schema,
    Table,
    is_blank,
    parse_number,
    rounded,
)
from workbook_templates.sharing import spellings
from workbook_templates.sharing.published.expressions import IF, ISNUMBER, MAX, Expression, literal
from workbook_templates.sharing.published.notes import Note
from workbook_templates.sharing.published.steps import NoFormulas
from workbook_templates.sharing.published.terms import Input
from workbook_templates.sharing.published.working_sheet import WorkingSheet
from workbook_templates.sharing.spellings import BLANK, squeezed, squeezing
from workbook_templates.writing.areas import SheetArea

REFUSED = -1
ERROR, NO_AMOUNT = "#error", "#true or false"
_LEGEND = (
    f"Read as: {PLAIN} a number or new category, {GAP} unknown, {NOT_APPLYING} does not apply, "
    f"{FIRST_LEVEL} up a listed value, {REFUSED} unreadable"
)
_CANNOT_READ = "cannot be read: type a number that suits it, pick from its list, or clear it."


@dataclass(frozen=True)
class InputColumn:
    """References to where one driver is typed."""

    name: str  # a cell that holds the driver's name
    cells: Sequence[str]  # one for each project


def read_inputs(
    work: WorkingSheet, note: Note, schema: Schema, table: Table, columns: Sequence[InputColumn]
) -> list[Input]:
    """An Input for each driver. There is a column for each reading, and `table` has their cells."""
    if any(reading.words for reading in schema.encoders):
        raise NoFormulas("formulas cannot pick the words out of free text")
    work.section(_LEGEND)
    reader, inputs, refusals = _Reader(work, table), {}, literal(0)
    given = literal(0)
    for reading, column in zip(schema.encoders, columns, strict=True):
        number, state = reader.read(reading, column.cells)
        if reading is schema.encoders[0] and reading.kind == "category":
            reader.method = state
        is_known = state.equals(PLAIN)
        if reading.scale:
            number, is_known = state - FIRST_LEVEL, state > NOT_APPLYING
        for slot in reading.slots:
            inputs[slot] = Input(schema.drivers[slot], number, is_known, state.equals, state)
        note.add(reading.name, _remarks(reading, number, is_known, state), column.name)
        refusals += state.equals(REFUSED)
        if reading.slots:
            given += 1 - state.equals(GAP)
    work.section("Drivers")
    note.require("Every input can be read", refusals.equals(0))
    if schema.needs_a_driver:
        given = work.step("Drivers given", given)
        note.require("It gives a driver", given > 0)
        note.add("The row", [(given.equals(0), NO_DRIVER)])
    return [inputs[slot] for slot in sorted(inputs)]


def _remarks(
    reading: ColumnEncoder, number: Expression, is_known: Expression, state: Expression
) -> list[tuple[Expression, str]]:
    rules = [] if reading.scale else spellings.number_rule(reading)
    remarks = [
        (state.equals(REFUSED) * ISNUMBER(number), f"{rule}, or blank if it is unknown.")
        for _, rule in rules
    ]
    remarks.append((state.equals(REFUSED), _CANNOT_READ))
    if reading.slots:
        remarks.append((state.equals(GAP), "is taken as unknown."))
    if reading.kind == "category":
        return [*remarks, (state.equals(PLAIN), "is not in the history.")]
    outside = IF(is_known, MAX(reading.low - number, number - reading.high) > 0, 0)
    remark = "is outside the history." if reading.slots else "never varied, so it has no effect."
    return [*remarks, (outside, remark)]


class _Reader:
    def __init__(self, work: WorkingSheet, table: Table) -> None:
        self.work, self.table = work, table
        self.method: Expression | None = None  # the state of the column that greys others out
        self._lists: dict[object, SheetArea] = {}

    def read(self, reading: ColumnEncoder, sources: Sequence[str]) -> tuple[Expression, Expression]:
        """The cell as typed, and its state."""
        given = self.table.columns[self.table.index(reading.name)]
        cells = [_as_typed(cell, reading) for cell in given]
        truth = "1*{}" if reading.accepts_booleans else f'"{NO_AMOUNT}"'
        formulas = [
            f'IF(ISERROR({at}),"{ERROR}",IF(ISLOGICAL({at}),{truth.format(at)},'
            f'IF(TRIM({at})="","{BLANK}",{at})))'
            for at in sources
        ]
        row = self.work.row(f"{reading.name}: as typed", formulas, cells)
        typed = Expression(row.text, np.array([np.nan if isinstance(c, str) else c for c in cells]))
        found = self._look_up(reading, typed.text, cells).text
        formula = f"IF({found}>0,{found},{self._unlisted(reading, typed.text)})"
        methods: list[float] = []
        if reading.applies_to and (method := self.method):
            others = "*".join(f"({method.text}<>{FIRST_LEVEL + n})" for n in reading.applies_to)
            formula = f"IF(({method.text}>={FIRST_LEVEL})*{others},{NOT_APPLYING},{formula})"
            methods = (method.value - FIRST_LEVEL).tolist()
        engines = self._states(reading, given, methods)
        return typed, self.work.row(f"{reading.name}: read as", formula, engines)

    def _states(
        self, reading: ColumnEncoder, cells: Sequence[Cell], methods: Sequence[float] = ()
    ) -> np.ndarray:
        """As the engine reads these cells."""
        values, remarks = reading.read_column(cells, self.table, methods)
        has_levels = np.arange(1 if reading.scale else 0)
        found = states(np.array(values, dtype=float)[:, None], has_levels)[:, 0]
        found[[row for row, read in remarks.items() if read.problem]] = REFUSED
        return found

    def _listed(self, title: str, labels: Sequence[Cell], codes: Sequence[int] = ()) -> SheetArea:
        if (known := (*labels, *codes)) not in self._lists:
            columns = {"Read as": codes} if codes else {}
            self._lists[known] = self.work.spellings.table(title, labels, columns)
        return self._lists[known]

    def _look_up(self, reading: ColumnEncoder, typed: str, cells: Sequence[Cell]) -> Expression:
        """The engine's own reading of each listed value, or 0. MATCH would heed wildcards."""
        texts = spellings.listed_texts(reading)
        of_text = self._states(reading, texts).tolist()
        title = f"Values of {reading.name}" if reading.scale else "Words for no value"
        area = self._listed(title, texts, of_text)
        matches = f"EXACT({squeezing(area.column(0).reference)},{squeezing(typed)})"
        by_text, by_number = f"SUMPRODUCT(MAX({matches}*{area.column(1).reference}))", "0"
        found: dict[Cell, int] = dict(zip(map(squeezed, texts), of_text, strict=True))
        written = filter(None, map(parse_number, texts))
        if numbers := sorted({n.point for n in written if np.isfinite(n.point)}):
            of_number = self._states(reading, numbers).tolist()
            area = self._listed(f"{title}, typed as numbers", numbers, of_number)
            matches = f"({area.column(0).reference}={typed})"
            by_number = f"SUMPRODUCT(MAX({matches}*{area.column(1).reference}))"
            found |= dict(zip(numbers, of_number, strict=True))
        values = [found.get(squeezed(c) if isinstance(c, str) else c, 0) for c in cells]
        formula = f"IF(ISNUMBER({typed}),{by_number},{by_text})"
        label = f"{reading.name}: looked up"
        return self.work.row(label, formula, np.maximum(values, 0), is_hidden=True)

    def _unlisted(self, reading: ColumnEncoder, typed: str) -> str:
        if reading.kind in ("number", "date"):
            tests = spellings.number_test(reading, typed)
            verdict = f"IF({tests[0]},{PLAIN},{REFUSED})" if tests else PLAIN
            return f"IF(ISNUMBER({typed}),{verdict},{REFUSED})"
        characters = self._listed("Characters of a new value", list(spellings.every_character()))
        allowed = replace(characters, height=len(spellings.alphabet(reading))).reference
        is_new = spellings.surely_new_test(typed, allowed)
        new = GAP if reading.kind == "rating" else PLAIN
        return f"IF(ISNUMBER({typed}),{new},IF({is_new},{new},{REFUSED}))"


def _as_typed(cell: Cell, reading: ColumnEncoder) -> float | str:
    if cell is None or is_blank(cell):
        return BLANK
    if isinstance(cell, CellError):
        return ERROR
    if isinstance(cell, bool) and not reading.accepts_booleans:
        return NO_AMOUNT
    return cell if isinstance(cell, str) else rounded(float(cell))
