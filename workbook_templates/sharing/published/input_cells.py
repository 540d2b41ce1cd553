"""Formulas that read the cells of Inputs, and reject any that the engine might read differently."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import FIRST_LEVEL, NOT_APPLICABLE_STATE, PLAIN_STATE, UNKNOWN_STATE, states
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
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, literal
from workbook_templates.sharing.published.notes import Note
from workbook_templates.sharing.published.steps import NoFormulas
from workbook_templates.sharing.published.terms import Input, with_spans
from workbook_templates.sharing.published.working_sheet import WorkingSheet
from workbook_templates.sharing.spellings import BLANK, compact, compact_formula
from workbook_templates.writing.areas import SheetArea

REFUSED = -1
ERROR, NO_AMOUNT = "#error", "#true or false"
_LEGEND = (
    f"Read as: {PLAIN_STATE} a number or new category, {UNKNOWN_STATE} unknown, "
    f"{NOT_APPLICABLE_STATE} does not apply, {FIRST_LEVEL} up a listed value, {REFUSED} unreadable"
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
    """Add the steps that read each driver, and return an Input for each.

    `columns` has an entry for each of the schema's encoders, and `table` holds their cells.
    """
    if any(encoder.words for encoder in schema.encoders):
        raise NoFormulas("formulas cannot pick the words out of free text")
    work.section(_LEGEND)
    reader, inputs, refusals = _Reader(work, table), {}, literal(0)
    given = literal(0)
    for encoder, column in zip(schema.encoders, columns, strict=True):
        number, state = reader.read(encoder, column.cells)
        if encoder is schema.encoders[0] and encoder.kind == "category":
            reader.method = state
        is_known = state.equals(PLAIN_STATE)
        if encoder.scale:
            number, is_known = state - FIRST_LEVEL, state > NOT_APPLICABLE_STATE
        for slot in encoder.slots:
            inputs[slot] = Input(schema.drivers[slot], number, is_known, state.equals, state)
        note.add(encoder.name, _remarks(encoder, number, is_known, state), column.name)
        refusals += state.equals(REFUSED)
        if encoder.is_needed:
            given += 1 - state.equals(UNKNOWN_STATE)
    work.section("Drivers")
    note.require("Every input can be read", refusals.equals(0))
    if schema.needs_a_driver:
        given = work.step("Drivers given", given)
        note.require("It gives a driver", given > 0)
        note.add("The row", [(given.equals(0), NO_DRIVER)])
    found = with_spans(work, schema, [inputs[slot] for slot in sorted(inputs)])
    for each, own in zip(schema.spans, found[len(inputs) :], strict=True):
        outside = xl.IF(own.is_known, xl.MAX(each.low - own.number, own.number - each.high) > 0, 0)
        note.add("A span between two columns", [(outside, "is outside the history.")])
    return found


def _remarks(
    encoder: ColumnEncoder, number: Expression, is_known: Expression, state: Expression
) -> list[tuple[Expression, str]]:
    rules = [] if encoder.scale else spellings.number_rule(encoder)
    remarks = [
        (state.equals(REFUSED) * xl.ISNUMBER(number), f"{rule}, or blank if it is unknown.")
        for _, rule in rules
    ]
    remarks.append((state.equals(REFUSED), _CANNOT_READ))
    if encoder.is_needed:
        remarks.append((state.equals(UNKNOWN_STATE), "is taken as unknown."))
    if encoder.kind == "category":
        return [*remarks, (state.equals(PLAIN_STATE), "is not in the history.")]
    outside = xl.IF(is_known, xl.MAX(encoder.low - number, number - encoder.high) > 0, 0)
    remark = "is outside the history." if encoder.slots else "never varied, so it has no effect."
    return [*remarks, (outside, remark)]


class _Reader:
    def __init__(self, work: WorkingSheet, table: Table) -> None:
        self.work, self.table = work, table
        self.method: Expression | None = None  # the state of the column that greys others out
        self._lists: dict[object, SheetArea] = {}

    def read(self, encoder: ColumnEncoder, sources: Sequence[str]) -> tuple[Expression, Expression]:
        """Add the steps that read one column. Return its value as typed, and its state code."""
        given = self.table.columns[self.table.index(encoder.name)]
        cells = [_as_typed(cell, encoder) for cell in given]
        empty = _as_typed(None, encoder)
        blank = f'"{empty}"' if isinstance(empty, str) else "0"
        truth = "1*{}" if encoder.accepts_booleans else f'"{NO_AMOUNT}"'
        formulas = [
            f'IF(ISERROR({at}),"{ERROR}",IF(ISLOGICAL({at}),{truth.format(at)},'
            f'IF(TRIM({at})="",{blank},{at})))'
            for at in sources
        ]
        row = self.work.row(f"{encoder.name}: as typed", formulas, cells)
        typed = Expression(row.text, np.array([np.nan if isinstance(c, str) else c for c in cells]))
        found = self._look_up(encoder, typed.text, cells).text
        formula = f"IF({found}>0,{found},{self._unlisted(encoder, typed.text)})"
        methods: list[float] = []
        if encoder.applies_to and (method := self.method):
            others = "*".join(f"({method.text}<>{FIRST_LEVEL + n})" for n in encoder.applies_to)
            formula = (
                f"IF(({method.text}>={FIRST_LEVEL})*{others},{NOT_APPLICABLE_STATE},{formula})"
            )
            methods = (method.value - FIRST_LEVEL).tolist()
        engines = self._states(encoder, given, methods)
        return typed, self.work.row(f"{encoder.name}: read as", formula, engines)

    def _states(
        self, encoder: ColumnEncoder, cells: Sequence[Cell], methods: Sequence[float] = ()
    ) -> np.ndarray:
        """Return the state code that the engine gives each of these cells."""
        values, remarks = encoder.read_column(cells, self.table, methods)
        has_levels = np.arange(1 if encoder.scale else 0)
        found = states(np.array(values, dtype=float)[:, None], has_levels)[:, 0]
        found[[row for row, read in remarks.items() if read.problem]] = REFUSED
        return found

    def _listed(self, title: str, labels: Sequence[Cell], codes: Sequence[int] = ()) -> SheetArea:
        if (known := (*labels, *codes)) not in self._lists:
            columns = {"Read as": codes} if codes else {}
            self._lists[known] = self.work.spellings.table(title, labels, columns)
        return self._lists[known]

    def _look_up(self, encoder: ColumnEncoder, typed: str, cells: Sequence[Cell]) -> Expression:
        """Add a step for a listed value's state, or 0. It avoids MATCH, which obeys wildcards."""
        texts = spellings.listed_texts(encoder)
        of_text = self._states(encoder, texts).tolist()
        title = f"Values of {encoder.name}" if encoder.scale else "Words for no value"
        area = self._listed(title, texts, of_text)
        matches = f"EXACT({compact_formula(area.column(0).reference)},{compact_formula(typed)})"
        by_text, by_number = f"SUMPRODUCT(MAX({matches}*{area.column(1).reference}))", "0"
        found: dict[Cell, int] = dict(zip(map(compact, texts), of_text, strict=True))
        written = filter(None, map(parse_number, texts))
        if numbers := sorted({n.point for n in written if np.isfinite(n.point)}):
            of_number = self._states(encoder, numbers).tolist()
            area = self._listed(f"{title}, typed as numbers", numbers, of_number)
            matches = f"({area.column(0).reference}={typed})"
            by_number = f"SUMPRODUCT(MAX({matches}*{area.column(1).reference}))"
            found |= dict(zip(numbers, of_number, strict=True))
        values = [found.get(compact(c) if isinstance(c, str) else c, 0) for c in cells]
        formula = f"IF(ISNUMBER({typed}),{by_number},{by_text})"
        label = f"{encoder.name}: looked up"
        return self.work.row(label, formula, np.maximum(values, 0), is_hidden=True)

    def _unlisted(self, encoder: ColumnEncoder, typed: str) -> str:
        if encoder.kind in ("number", "date"):
            tests = spellings.number_test(encoder, typed)
            verdict = f"IF({tests[0]},{PLAIN_STATE},{REFUSED})" if tests else PLAIN_STATE
            return f"IF(ISNUMBER({typed}),{verdict},{REFUSED})"
        characters = self._listed("Characters of a new value", list(spellings.every_character()))
        allowed = replace(characters, height=len(spellings.alphabet(encoder))).reference
        is_new = spellings.surely_new_test(typed, allowed)
        new = UNKNOWN_STATE if encoder.kind == "rating" else PLAIN_STATE
        return f"IF(ISNUMBER({typed}),{new},IF({is_new},{new},{REFUSED}))"


def _as_typed(cell: Cell, encoder: ColumnEncoder) -> float | str:
    if cell is None or is_blank(cell):
        return BLANK if encoder.blank != "none" else "does not apply" if encoder.scale else 0.0
    if isinstance(cell, CellError):
        return ERROR
    if isinstance(cell, bool) and not encoder.accepts_booleans:
        return NO_AMOUNT
    return cell if isinstance(cell, str) else rounded(float(cell))
