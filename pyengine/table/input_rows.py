"""Reads a table with fixed headings, such as a WBS, row by row. Every error names its cell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pyengine.errors import InputError
from pyengine.table.cells.dates import is_date_format
from pyengine.table.cells.number_formats import NOT_IN_HOURS, TIME, unit_of_format
from pyengine.table.cells.numbers import PERCENT, SCALED, parse_number, rounded
from pyengine.table.cells.refusals import CellsError
from pyengine.table.cells.table import Table, name_key
from pyengine.table.cells.values import (
    Cell,
    cell_text,
    describe_error,
    error_in,
    is_blank,
    join_names,
    quote,
)
from pyengine.table.layout.sources import Source, locate_table

MAX_INPUT_ROWS = 2_000
MAX_AMOUNT = 1e30  # far above any budget, and far from overflowing in a product
REMARKS = ("note", "comment", "remark", "description", "owner")
_DATES_2000_TO_2099 = range(36_526, 73_051)


@dataclass(frozen=True, eq=False)
class InputRow:
    """One non-blank row of a table. Its methods take a column's heading."""

    table: Table
    row: int
    columns: Mapping[str, int]  # by name_key, as is `cells`
    cells: Mapping[str, Cell]  # the filled ones
    # The first cell read in each currency. A table's rows share it.
    currencies: dict[str, str] = field(default_factory=dict)

    def cell(self, column: str) -> Cell:
        """Return the cell, or None if it is blank or the table lacks the column."""
        return self.cells.get(name_key(column))

    def text(self, column: str) -> str:
        """Return the cell as text, which is empty for a blank."""
        return cell_text(self.cell(column))

    def address(self, column: str) -> str:
        """Return the cell's address and heading, such as "WBS!B2 (Low)"."""
        index = self.columns.get(name_key(column))
        if index is None:
            return f"{self.table.row_address(self.row)} ({column})"
        return f"{self.table.address(self.row, index)} ({self.table.names[index]})"

    def error(self, column: str, what: str) -> InputError:
        """Return an InputError whose message is the cell's address followed by `what`."""
        return InputError(f"{self.address(column)} {what}")

    def required(self, column: str) -> Cell:
        """Return the cell, or raise InputError if it is blank."""
        if (cell := self.cell(column)) is None:
            raise self.error(column, "is blank. Fill it in, or clear the row.")
        return cell

    def number(self, column: str, cell: Cell = None, units: Sequence[str] = ()) -> float:
        """Return the cell as a number, or raise InputError.

        If given, `cell` is read in its place: one item of a list in that cell. `units` are the
        suffixes, such as %, that are allowed after a number typed as text.
        """
        fix = "Store it as a number" if cell is None else "Leave out any thousands mark"
        cell = self.required(column) if cell is None else cell
        number = rounded(cell) if type(cell) in (int, float) else None  # type: ignore[arg-type]
        written = parse_number(cell, is_money=True) if isinstance(cell, str) else None
        if written and written.unit in ("", SCALED, *units):
            has_points = self.table.separator == "," and not written.may_be_thousands
            decimal = self.table.decimal or "." * has_points
            if written.is_ambiguous and not decimal:
                either = f"{cell_text(written.point)} or {cell_text(written.comma)}"
                raise self.error(
                    column, f"could be {either}. {fix}{self.table.or_option('decimal')}."
                )
            number = written.value(decimal)
        if number is None or abs(number) > MAX_AMOUNT:
            raise self.error(column, f"holds {quote(cell)}. Enter a plain number.")
        self._check_unit(column, written.currency if written else "")
        return number

    def _check_unit(self, column: str, typed: str) -> None:
        index = self.columns.get(name_key(column))
        shown_as = "" if index is None else self.table.format_at(self.row, index)
        if (currency := typed or unit_of_format(shown_as)) == TIME:
            raise self.error(column, NOT_IN_HOURS)
        if currency:
            self.currencies.setdefault(currency, self.address(column))
            first, where = next(iter(self.currencies.items()))
            if currency != first:
                what = f"is in {currency}, but {where} is in {first}. Convert them to one currency."
                raise self.error(column, what)

    def share(self, column: str, cell: Cell = None, least: int = 0) -> float:
        """Return a probability or correlation from `least` to 1. A bare 30 is refused, not 30%."""
        number = self.number(column, cell, [PERCENT])
        if not least <= number <= 1:
            raise self.error(
                column, f"holds {number:g}. Enter a value from {least} to 1, such as 0.3 or 30%."
            )
        return number


def could_be_date(cell: Cell) -> bool:
    """Return whether a number may be a date's serial number. Ranges carry no number formats."""
    return isinstance(cell, int | float) and cell % 1 == 0 and int(cell) in _DATES_2000_TO_2099


def refuse_misleading_formats(entry: InputRow) -> None:
    """Raise InputError for a date or percentage in place of a code or an amount.

    A spreadsheet turns a pasted 1-2 into a date near 46,000, and 10% would pass for a cost of 0.1.
    """
    for heading, cell in entry.cells.items():
        shown_as = entry.table.format_at(entry.row, entry.columns[heading])
        if not shown_as or not isinstance(cell, int | float):
            continue
        if is_date_format(shown_as):
            raise entry.error(
                heading,
                "is a date. Format the cell as Text for a code, or as General for an amount or a "
                "length of time, and type it again.",
            )
        if cell and "%" in shown_as and heading != "probability" and not entry.text("Factor on"):
            raise entry.error(
                heading,
                "is a percentage, which only an element with a Factor on can be. Fill that in, or "
                "enter the amount itself.",
            )


def read_input_rows(
    source: Source | None,
    title: str,
    known: Sequence[str],
    also_known: Callable[[str], object] = lambda heading: False,
) -> list[InputRow]:
    """Return the non-blank rows of `source`, or none if it is None.

    `title` names the table in messages. `known` lists its headings, and the first locates the
    header row. `also_known` accepts further headings, such as P80. Any other filled column is
    refused, unless its heading starts with a word in REMARKS.
    """
    if source is None:
        return []
    table = locate_table(source, known[:1])
    table = replace(table, sheet=table.sheet or title)
    columns, entries = _find_columns(table, title, known, also_known), []
    currencies: dict[str, str] = {}
    for row in range(len(table)):
        cells = {name: table.columns[index][row] for name, index in columns.items()}
        filled = {name: cell for name, cell in cells.items() if not is_blank(cell)}
        entry = InputRow(table, row, columns, filled, currencies)
        if entry.cells:
            entries.append(entry)
        if len(entries) > MAX_INPUT_ROWS:
            raise entry.error(
                known[0], f"is past the {MAX_INPUT_ROWS:,} rows that {title} can have."
            )
    if errors := [
        (entry.address(name), describe_error(error))
        for entry in entries
        for name, cell in entry.cells.items()
        if (error := error_in(cell))
    ]:
        raise CellsError(errors)
    return entries


def _find_columns(
    table: Table, title: str, known: Sequence[str], also_known: Callable[[str], object]
) -> dict[str, int]:
    """Map headings to column indices. Unknown ones are refused: a typo would change the budget."""
    wanted, columns = set(map(name_key, known)), {}
    for index, name in enumerate(table.names):
        heading = name_key(name)
        if heading in wanted or also_known(heading):
            columns[heading] = index
        elif heading == "description" and "name" in wanted:
            columns.setdefault("name", index)
        elif not heading.startswith(REMARKS):
            filled = (row for row, cell in enumerate(table.columns[index]) if not is_blank(cell))
            if (row := next(filled, None)) is not None:
                raise InputError(
                    f"{table.address(row, index)} is under {quote(name)}, which is not a column "
                    f"of {title}. Fix the heading, or start it with Note if it is your own. "
                    f"The columns are {join_names(list(known), 30)}."
                )
    return columns
