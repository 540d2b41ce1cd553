"""Parses a whole column as numbers or dates, resolving ambiguous cells from the other rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from pyengine.core import NOT_APPLICABLE, Floats
from pyengine.errors import InputError
from pyengine.table.cells.column_scan import INAPPLICABLE, NUMBER, TEXT
from pyengine.table.cells.dates import (
    DAY_FIRST,
    EARLIEST_SERIAL,
    LATEST_SERIAL,
    LATEST_YEAR,
    MONTH_FIRST,
    are_serials,
    date_order,
)
from pyengine.table.cells.number_formats import NOT_IN_HOURS, TIME, unit_of_format
from pyengine.table.cells.numbers import PERCENT, POWERS, parse_number
from pyengine.table.cells.refusals import MAX_NAMED, CellsError
from pyengine.table.cells.table import Finding
from pyengine.table.cells.values import cell_text, format_date, quote
from pyengine.table.schema.column_cells import ColumnCells
from pyengine.table.schema.unknown_codes import find_unknown_codes

_UNIT_MISMATCH_RATIO = 100  # times larger or smaller than all the rest
_MIN_SWAPPED = 4


@dataclass(frozen=True)
class Quantities:
    """A column parsed as numbers or as date serials."""

    values: Floats  # per row
    unparsed: list[int]  # the distinct cells that were set aside
    convention: str = ""  # the decimal mark, or the order of day and month
    currency: str = ""
    warnings: tuple[Finding, ...] = ()


def read_numbers(cells: ColumnCells, is_driver: bool = False) -> Quantities:
    """Parse a column as numbers. Raise InputError for mixed units or an unclear decimal mark.

    Only in a driver can a large number such as 9999 be a code: no cost is dropped for its size.
    """
    scan = cells.scan
    decimal, warnings = _decimal_mark(cells)
    values = scan.numbers(decimal)
    values[cells.incomparable] = np.nan
    codes = find_unknown_codes(values, scan.counts, may_be_large=is_driver)
    values[codes] = np.nan
    if scan.units:
        _refuse_mixed_percentages(cells, abs(values))
        _refuse_mixed_scales(cells, abs(values))
    values[scan.state == INAPPLICABLE] = NOT_APPLICABLE
    unparsed = scan.present(TEXT) + cells.incomparable + codes
    return Quantities(values[scan.codes], unparsed, decimal, read_currency(cells), warnings)


def _decimal_mark(cells: ColumnCells) -> tuple[str, tuple[Finding, ...]]:
    scan, table = cells.scan, cells.table
    if table.decimal:
        return table.decimal, ()
    own = "".join(scan.decimal_marks)
    if ambiguous := scan.occurring(abs(scan.point - scan.comma) > 0):
        return _mark_of_ambiguous(cells, ambiguous, own)
    if len(own) < 2:
        return own, ()
    index = cells.first(scan.needing_mark(","))
    what = (
        f"{quote(scan.cells[index])} is read as {cell_text(scan.comma[index])}, though other cells "
        "in its column have a decimal point."
    )
    return "", (Finding(cells.place(index), what, "Check"),)


def _mark_of_ambiguous(
    cells: ColumnCells, ambiguous: list[int], own: str
) -> tuple[str, tuple[Finding, ...]]:
    """Choose the decimal mark for cells such as 1.350. `own` has the marks that others prove."""
    scan, table = cells.scan, cells.table
    index = cells.first(ambiguous)
    text = quote(scan.cells[index])
    point, comma = cell_text(scan.point[index]), cell_text(scan.comma[index])
    refusal = InputError(
        f"{cells.holding(ambiguous)}, which could be {point} or {comma}. Store the cells as "
        f"numbers{table.or_option('decimal', ',')}."
    )
    shown = own or table.inferred_decimal
    if len(shown) > 1 or _may_be_typo(cells, ambiguous, shown):
        raise refusal
    written = parse_number(str(scan.cells[index]), is_money=True)
    if not own and shown != "," and written and written.may_be_thousands:
        raise refusal
    # A point elsewhere in a file of semicolons may be in a code such as 1.1, so it proves less.
    if own or shown == "," or (shown and table.separator != ";"):
        return shown, ()
    # 950 beside 1.350 suggests that the point separates thousands.
    hundreds = scan.occurring(
        (scan.point == scan.comma) & (scan.point >= 100) & (scan.point < 1000)
    )
    looks_grouped = "." in text and any(isinstance(scan.cells[i], str) for i in hundreds)
    if looks_grouped or (table.separator == ";" and not shown):
        raise refusal
    if shown or (table.separator == "," and "." in text):
        return ".", ()
    fix = f"store it as a number{table.or_option('decimal', ',')}"
    what = f"{text} is read as {point}. If it means {comma}, {fix}."
    return ".", (Finding(cells.place(index), what, "Check"),)


def _may_be_typo(cells: ColumnCells, ambiguous: list[int], mark: str) -> bool:
    """Return whether a single cell, perhaps a mistyped 12,34, is the only evidence for a mark."""
    table = cells.table
    if mark in ("", "," if table.separator == ";" else "."):
        return False
    evidence = sum(len(table.scan(column).needing_mark(mark)) for column in range(len(table.names)))
    return evidence == 1 < sum(mark in str(cells.scan.cells[index]) for index in ambiguous)


def read_currency(cells: ColumnCells, expected: str = "") -> str:
    """Return a column's currency, typed or shown by a number format, or else `expected`.

    Raise InputError for any other currency, and for a time, which a range holds as days.
    """
    scan, table, column = cells.scan, cells.table, cells.column
    typed = {currency for index, currency in scan.currencies.items() if scan.counts[index]}
    usual = unit_of_format(table.cell_formats[column]) if table.cell_formats else ""
    units = {*typed, *table.format_units, usual, expected} - {""}
    if len(units) < 2 and TIME not in units:
        return "".join(typed) or usual or expected
    numbers = np.flatnonzero(scan.row_states == NUMBER)
    shown = {}
    for index, code in zip(numbers.tolist(), scan.codes[numbers].tolist(), strict=True):
        unit = scan.currencies.get(code) or unit_of_format(
            table.format_at(cells.rows[index], column)
        )
        # A timestamp may show only its time, and text such as 37:30 is in hours already.
        if unit and not (unit == TIME and (code in scan.units or are_serials(scan.point[code]))):
            shown[index] = unit
    counts = Counter(unit for unit in shown.values() if unit != TIME)
    currency = expected or min(counts, key=lambda unit: (-counts[unit], unit), default="")
    others = "the history is" if expected else "other cells of its column are"
    fix = f"but {others} in {currency}. Convert them to one currency."
    if problems := [
        (cells.address(index), NOT_IN_HOURS if unit == TIME else f"is in {unit}, {fix}")
        for index, unit in shown.items()
        if unit != currency
    ]:
        raise CellsError(problems[: MAX_NAMED + 1])
    return currency


def _refuse_mixed_percentages(cells: ColumnCells, sizes: Floats) -> None:
    scan = cells.scan
    signed = [i for i, unit in scan.units.items() if unit == PERCENT and scan.counts[i]]
    if signed and (bare := scan.occurring(sizes > max(1, 3 * sizes[signed].max()))):
        raise InputError(
            f"{cells.holding(bare)}, but {cells.holding(signed)}. Write all of the column with % "
            "or all without."
        )


def _refuse_mixed_scales(cells: ColumnCells, sizes: Floats) -> None:
    """Refuse a column that mixes scales, such as 1.2M and a plain 900000."""
    scan = cells.scan
    units = np.array([scan.units.get(index, "") for index in range(len(sizes))])
    # Without a currency sign M may be metres. Setting it aside would drop just the large rows.
    odd = [i for i in cells.incomparable if units[i] in POWERS and cells.unit in ("", *POWERS)]
    if odd and (others := scan.occurring((units == cells.unit) & (scan.state == NUMBER))):
        raise InputError(
            f"{cells.holding(odd)}, but {cells.holding(others)}. Write the column in one unit."
        )
    usual = scan.occurring((units == cells.unit) & (sizes > 0))
    if not usual or PERCENT in units:
        return
    low, high = sizes[usual].min() / _UNIT_MISMATCH_RATIO, sizes[usual].max() * _UNIT_MISMATCH_RATIO
    if far := scan.occurring((sizes > high) | ((sizes > 0) & (sizes < low))):
        raise InputError(
            f"{cells.holding(far)}, but {cells.holding(usual)}. Write the column in one unit."
        )


def read_dates(cells: ColumnCells, given_order: str) -> Quantities:
    """Parse a column as date serials. If `given_order` is "", infer the order of day and month."""
    scan = cells.scan
    order = given_order or _order_of_dates(cells)
    values = scan.numbers(".")
    values[[*scan.units, *scan.booleans]] = np.nan
    if scan.dates or scan.occurring(are_serials(values)):
        earliest = EARLIEST_SERIAL if scan.dates else LATEST_YEAR
        values[(values < earliest) | (values > LATEST_SERIAL)] = np.nan
    _refuse_half_converted(cells, values)
    values[list(scan.dates)] = [date.value(order) for date in scan.dates.values()]
    unparsed = [index for index in scan.present(NUMBER, TEXT) if np.isnan(values[index])]
    values[scan.state == INAPPLICABLE] = NOT_APPLICABLE
    return Quantities(values[scan.codes], unparsed, order)


def _order_of_dates(cells: ColumnCells) -> str:
    dates, table = cells.scan.dates, cells.table
    order = table.dates or date_order(list(dates.values()))
    ambiguous = [index for index, date in dates.items() if date.is_ambiguous]
    if order or not ambiguous:
        return order
    contradicts_itself = any(date.has_one_order for date in dates.values())
    if not contradicts_itself and table.inferred_date_order:
        return table.inferred_date_order
    either = " or ".join(map(format_date, dates[cells.first(ambiguous)]))
    raise InputError(
        f"{cells.holding(ambiguous)}, which could be {either}. Say {DAY_FIRST} or {MONTH_FIRST} "
        f"as the column's Order in the Columns table{table.or_option('dates')}."
    )


def _refuse_half_converted(cells: ColumnCells, serials: Floats) -> None:
    """Refuse dates imported in the wrong order, which swaps 01/02 and leaves 13/02 as text."""
    texts = cells.scan.dates
    if not texts or not all(date.has_one_order for date in texts.values()):
        return
    days = {int(format_date(serials[index])[-2:]) for index in cells.scan.occurring(serials > 0)}
    if len(days) >= _MIN_SWAPPED and max(days) <= 12:
        raise InputError(
            f"{cells.holding(list(texts))} as text, and the column's real dates all fall before "
            "the 13th, as if their days and months were swapped on import. Import the dates "
            "again in the right order, or retype those that are text."
        )
