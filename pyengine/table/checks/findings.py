"""What `check` shows: how each column was read, what was set aside, and what looks wrong."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from pyengine.table.cells.column_scan import BLANK, GAP
from pyengine.table.cells.table import Finding
from pyengine.table.cells.values import format_date, format_number, join_names, pluralise, quote
from pyengine.table.checks.diagnostics import disguised_targets, duplicates, slips, suggested_groups
from pyengine.table.layout.sheet_tables import UNITS
from pyengine.table.schema.encoders import ColumnEncoder
from pyengine.table.schema.history_columns import LearntColumn

if TYPE_CHECKING:
    from pyengine.table.history import History

TOPICS = ("Table", "Check", "Column", "Left out", "Set aside", "Duplicate")
_PARTICULARS = re.compile(r'".*"|: .*')  # without them, a reason is the same for many rows
_ROLE_MEANINGS = {
    "group": "Group: rows that share a value stay together in every held-out test.",
    "weight": "Weight of each row in the fit.",
    "exclude": "Reason to leave a row out.",
    "ignore": "Ignored.",
}


def findings(history: "History", most: int | None) -> list[Finding]:
    table = history.table
    encoders = {reading.name: reading for reading in history.schema.encoders}
    where = f"{table.address(0, 0)}:{table.address(-1, -1).rpartition('!')[2]}"
    drivers = len({driver.column for driver in history.schema.drivers})
    summary = (
        f"{len(history.rows):,} of {pluralise(len(table), 'row')} used, with "
        f"{pluralise(drivers, 'driver')} of {history.schema.target}."
    )
    doubts = [doubt for column in history.fitted_columns for doubt in column.doubts]
    return [
        Finding(where, summary, "Table"),
        *doubts,
        *slips(history),
        *disguised_targets(history),
        *suggested_groups(history),
        *(_describe(c, encoders.get(c.column.name), history) for c in history.fitted_columns),
        *_at_most(chain(table.skipped, history.left_out), most),
        *_at_most(_set_aside(history), most),
        *_at_most(duplicates(history), most),
    ]


def warnings(history: "History") -> list[str]:
    lines = [f"{d.where}: {d.what}" for column in history.fitted_columns for d in column.doubts]
    by_cause: dict[str, list[Finding]] = {}
    for found in history.left_out:
        by_cause.setdefault(_PARTICULARS.sub("", found.what), []).append(found)
    lines += [_told(len(rows), "row", "left out", rows[0]) for rows in by_cause.values()]
    if untidy := [column for column in history.fitted_columns if column.strays]:
        strays = sum(int(c.cells.scan.counts[list(c.strays)].sum()) for c in untidy)
        names = f" under {join_names([c.column.name for c in untidy])}" * (len(untidy) > 1)
        lines.append(_told(strays, "cell", f"set aside{names}", next(_set_aside(history))))
    if skipped := [found for found in history.table.skipped if found.what != UNITS]:
        lines.append(_told(len(skipped), "row", "not taken for a project", skipped[-1]))
    suspect = (*slips(history), *disguised_targets(history))
    return lines + [f"{found.where}: {found.what}" for found in suspect]


def _told(count: int, noun: str, fate: str, example: Finding) -> str:
    lead = ", such as" if count > 1 else ":"
    return f"{pluralise(count, noun)} of the history {fate}{lead} {example.where}. {example.what}"


def _at_most(found: Iterable[Finding], most: int | None) -> list[Finding]:
    found = iter(found)
    shown = list(islice(found, most))
    if more := sum(1 for _ in found):
        what = f"And {more:,} more. `costgrove check --all` lists every one."
        shown.append(Finding("", what, shown[-1].topic))
    return shown


def _set_aside(history: "History") -> Iterator[Finding]:
    table = history.table
    for index, fitted_columns in enumerate(history.fitted_columns):
        cells, kind = fitted_columns.cells, fitted_columns.column.kind
        for row in cells.rows[cells.scan.rows_holding(fitted_columns.strays)].tolist():
            held = quote(table.columns[index][row])
            what = f"{cells.name} holds {held}, not a {kind} like the rest: taken as unknown."
            yield Finding(table.address(row, index), what, "Set aside")


def _describe(
    fitted_columns: LearntColumn, reading: ColumnEncoder | None, history: "History"
) -> Finding:
    column = fitted_columns.column
    if column.role == "target":
        target = history.rows.target
        what = (
            f"Target: numbers from {format_number(target.min())} to {format_number(target.max())}."
        )
        if zeros := int((target == 0).sum()):
            what += f" It is 0 in {pluralise(zeros, 'row')}: clear any that mean unknown."
    elif reading:
        what = _describe_driver(fitted_columns, reading)
    elif column.role == "label":
        what = f"Label, not a driver{fitted_columns.why and ': '}{fitted_columns.why}."
    else:
        what = _ROLE_MEANINGS[column.role]
    return Finding(column.name, what, "Column")


def _describe_driver(fitted_columns: LearntColumn, reading: ColumnEncoder) -> str:
    column, scan = fitted_columns.column, fitted_columns.cells.scan
    if not reading.slots:
        return f"Not used: it is {'blank' if reading.is_empty else 'the same'} in every row."
    if column.kind == "number":
        unit = f" {reading.currency or reading.unit_name}".rstrip()
        held = f"numbers from {format_number(reading.low)} to {format_number(reading.high)}{unit}"
        held += ", written with a decimal comma" * (reading.convention == ",")
    elif column.kind == "date":
        held = f"dates from {format_date(reading.low)} to {format_date(reading.high)}"
        held += f", written {reading.convention}" * bool(reading.convention)
    elif column.kind == "rating":
        held = f"ratings, {' < '.join(column.levels)}"
    elif reading.words:
        held = f"text, by the words {join_names(reading.words, 8)}"
        held += f", and as {len(reading.levels):,} categories" * bool(reading.levels)
    else:
        examples = [quote(level) for level in column.levels[:5]] + list(column.levels[5:])
        held = f"categories {join_names(examples, 5)}"
    sentences = [f"{column.role.capitalize()}: {held}."]
    if column.applies_to:
        sentences.append(f"Applies only to {join_names(column.applies_to)}.")
    elif gaps := int(np.isin(scan.row_states, (BLANK, GAP)).sum()):
        sentences.append(f"Unknown in {pluralise(gaps, 'row')}.")
    if fitted_columns.strays:
        count = int(scan.counts[list(fitted_columns.strays)].sum())
        sentences.append(f"{pluralise(count, 'cell')} set aside.")
    return " ".join(sentences)
