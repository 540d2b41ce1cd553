"""Takes out the rows of a history that are not projects: totals, sections, repeated headers."""

import numpy as np

from pyengine.core import Flags
from pyengine.errors import InputError
from pyengine.table.cells.column_scan import BLANK, ERROR, NUMBER, TEXT
from pyengine.table.cells.dates import EARLIEST_YEAR, LATEST_YEAR
from pyengine.table.cells.sheets import CellRange
from pyengine.table.cells.table import Finding, Table, file_option
from pyengine.table.cells.values import match_key, quote
from pyengine.table.layout.row_profiles import NO_LABEL, RowProfiles, row_profiles
from pyengine.table.layout.running_totals import find_totals
from pyengine.table.layout.summary_rows import A_TOTAL, find_summaries


def only_projects(table: Table, target: int) -> Table:
    """Return the table without the rows that are not projects, listing them in `skipped`."""
    if not len(table):
        return table
    profiles = row_profiles(table, target)
    keep = (profiles.states != BLANK).any(axis=1)
    reasons = _titles_and_headers(table, profiles, target) | _rows_of_zeros(table, profiles)
    _refuse_second_table(table, profiles, target, ~keep, reasons)
    keep[list(reasons)] = False
    if summaries := find_summaries(profiles, keep, find_totals(table, profiles, target, keep)):
        keep[list(summaries)] = False
        # A grand total may add up only once the subtotals and statistics are out.
        reasons |= summaries | dict.fromkeys(find_totals(table, profiles, target, keep), A_TOTAL)
        keep[list(reasons)] = False
    if keep.all():
        return table
    skipped = [Finding(table.row_address(row), reasons[row]) for row in sorted(reasons)]
    return table.take(np.flatnonzero(keep), skipped)


def _titles_and_headers(table: Table, profiles: RowProfiles, target: int) -> dict[int, str]:
    reasons = {}
    heading = match_key(table.headings[target])
    no_amount = np.isnan(profiles.target) & (profiles.states[:, target] != ERROR)
    written = profiles.states != BLANK
    alone = (written.sum(axis=1) == 1) & (profiles.states == TEXT).any(axis=1)
    alone &= len(table.names) > 2
    for row in np.flatnonzero(no_amount & (alone | written[:, target])).tolist():
        if heading and match_key(table.columns[target][row]) == heading:
            reasons[row] = "The header again."
        elif alone[row] and profiles.label[row] == NO_LABEL:
            text = table.columns[int(written[row].argmax())][row]
            reasons[row] = f"A section title or note: {quote(text)}."
    return reasons


def _rows_of_zeros(table: Table, profiles: RowProfiles) -> dict[int, str]:
    written = profiles.states != BLANK
    only_numbers = ((profiles.states == NUMBER) == written).all(axis=1) & written.any(axis=1)
    reasons = {}
    for row in np.flatnonzero(
        only_numbers & profiles.sparse & ~(abs(profiles.target) > 0)
    ).tolist():
        scans = [table.scan(column) for column in np.flatnonzero(written[row]).tolist()]
        if all(0 in (scan.point[scan.codes[row]], scan.comma[scan.codes[row]]) for scan in scans):
            reasons[row] = "An unused row that holds only zeros."
    return reasons


def _refuse_second_table(
    table: Table, profiles: RowProfiles, target: int, blank: Flags, skipped: dict[int, str]
) -> None:
    """Refuse a second table below the first, whose numbers would be read under the wrong names."""
    words, numbers = profiles.states == TEXT, profiles.states == NUMBER
    numeric = numbers.sum(axis=0) > words.sum(axis=0)
    like_header = words[:, target] & (words.sum(axis=1) > 1) & ~numbers.any(axis=1)
    of_years = (profiles.target >= EARLIEST_YEAR) & (profiles.target <= LATEST_YEAR)
    headings = set(map(match_key, table.headings))
    for row in np.flatnonzero((like_header | of_years)[:-1]).tolist():
        set_apart = row > 1 and (blank[row - 1] or row - 1 in skipped) and row not in skipped
        if not (set_apart or like_header[row] or match_key(table.columns[target][row]) in headings):
            continue
        names_the_numbers = words[row, numeric].sum() >= min(2, numeric.sum())
        if not like_header[row]:
            names_the_numbers = _has_consecutive_years(table, row, numbers[row])
        has_amounts = profiles.label[row] == NO_LABEL and not np.isnan(profiles.target[row + 1])
        if (set_apart and names_the_numbers and has_amounts) or _is_reordered_header(table, row):
            top, columns = max(table.row_positions[0] - 1, 0), table.column_positions
            first = CellRange("", top, columns[0], table.row_positions[row] - 1, columns[-1])
            example = file_option("range", str(first)) if table.is_file else first
            raise InputError(
                f"Another table seems to start at {table.address(row, target)}. Give the range of "
                f"the one that you want, as in {example}, or put the rows of both under one header."
            )


def _has_consecutive_years(table: Table, row: int, numbers: Flags) -> bool:
    """Return whether a row holds consecutive years, as the header Trade, 2023, 2024 does."""
    scans = map(table.scan, np.flatnonzero(numbers).tolist())
    years = [scan.point[scan.codes[row]] for scan in scans]
    return len(years) > 1 and bool((np.diff(years) == 1).all())


def _is_reordered_header(table: Table, row: int) -> bool:
    """Whether this row is the header again, with its columns in another order."""
    headings = list(map(match_key, table.headings))
    cells = [match_key(column[row]) for column in table.columns]
    moved = {cell for cell, own in zip(cells, headings, strict=True) if cell and cell != own}
    return len(moved.intersection(headings)) > 1
