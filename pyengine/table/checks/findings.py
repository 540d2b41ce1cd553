"""What `check` shows: how each column was read, what was set aside, and what looks wrong."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from pyengine.table.cells.column_scan import BLANK, MISSING
from pyengine.table.cells.table import Finding
from pyengine.table.cells.values import format_date, format_number, join_names, pluralise, quote
from pyengine.table.checks.diagnostics import duplicates, outliers, suggested_groups, target_leaks
from pyengine.table.layout.sheet_tables import UNITS
from pyengine.table.schema.encoders import ColumnEncoder
from pyengine.table.schema.history_columns import FittedColumn
from pyengine.table.schema.parsed_history import ParsedHistory

_ROW_DETAILS = re.compile(r'".*"|: .*')  # removed in order to group rows by their reason
_ROLE_MEANINGS = {
    "group": "Group: rows that share a value stay together in every held-out test.",
    "weight": "Weight of each row in the fit.",
    "exclude": "Reason to leave a row out.",
    "ignore": "Ignored.",
}


def list_findings(history: ParsedHistory, most: int | None) -> list[Finding]:
    """Return every finding by topic. Long topics are cut to `most` lines, unless it is None."""
    table = history.table
    encoders = {encoder.name: encoder for encoder in history.schema.encoders}
    where = f"{table.address(0, 0)}:{table.address(-1, -1).rpartition('!')[2]}"
    drivers = len({driver.column for driver in history.schema.drivers})
    summary = (
        f"{len(history.rows):,} of {pluralise(len(table), 'row')} used, with "
        f"{pluralise(drivers, 'driver')} of {history.schema.target}."
    )
    warnings = [warning for column in history.fitted_columns for warning in column.warnings]
    return [
        Finding(where, summary, "Table"),
        *warnings,
        *outliers(history),
        *target_leaks(history),
        *suggested_groups(history),
        *(_describe(c, encoders.get(c.column.name), history) for c in history.fitted_columns),
        *_at_most(chain(table.skipped, history.left_out), most),
        *_at_most(_set_aside(history), most),
        *_at_most(duplicates(history), most),
    ]


def list_warnings(history: ParsedHistory) -> list[str]:
    """Summarise in a few lines what was left out, set aside or assumed."""
    lines = [f"{d.where}: {d.what}" for column in history.fitted_columns for d in column.warnings]
    by_cause: dict[str, list[Finding]] = {}
    for found in history.left_out:
        by_cause.setdefault(_ROW_DETAILS.sub("", found.what), []).append(found)
    lines += [_summarise(len(rows), "row", "left out", rows[0]) for rows in by_cause.values()]
    if affected := [column for column in history.fitted_columns if column.unparsed]:
        unparsed = sum(int(c.cells.scan.counts[list(c.unparsed)].sum()) for c in affected)
        names = f" under {join_names([c.column.name for c in affected])}" * (len(affected) > 1)
        lines.append(_summarise(unparsed, "cell", f"set aside{names}", next(_set_aside(history))))
    if skipped := [found for found in history.table.skipped if found.what != UNITS]:
        lines.append(_summarise(len(skipped), "row", "not taken for a project", skipped[-1]))
    suspect = (*outliers(history), *target_leaks(history))
    return lines + [f"{found.where}: {found.what}" for found in suspect]


def _summarise(count: int, noun: str, outcome: str, example: Finding) -> str:
    lead = ", such as" if count > 1 else ":"
    return (
        f"{pluralise(count, noun)} of the history {outcome}{lead} {example.where}. {example.what}"
    )


def _at_most(found: Iterable[Finding], most: int | None) -> list[Finding]:
    found = iter(found)
    shown = list(islice(found, most))
    if more := sum(1 for _ in found):
        what = f"And {more:,} more. `costgrove check --all` lists every one."
        shown.append(Finding("", what, shown[-1].topic))
    return shown


def _set_aside(history: ParsedHistory) -> Iterator[Finding]:
    table = history.table
    for index, fitted in enumerate(history.fitted_columns):
        cells, kind = fitted.cells, fitted.column.kind
        for row in cells.rows[cells.scan.rows_holding(fitted.unparsed)].tolist():
            held = quote(table.columns[index][row])
            is_code = kind == "number" and cells.is_code(table.scan(index).codes[row])
            why = "which looks like a code" if is_code else f"not a {kind} like the rest"
            what = f"{cells.name} holds {held}, {why}: taken as unknown."
            yield Finding(table.address(row, index), what, "Set aside")


def _describe(
    fitted: FittedColumn, encoder: ColumnEncoder | None, history: ParsedHistory
) -> Finding:
    column = fitted.column
    if column.role == "target":
        target = history.rows.target
        low, high = map(format_number, (target.min(), target.max()))
        what = f"Target: numbers from {low} to {high}."
        if zeros := int((target == 0).sum()):
            what += f" It is 0 in {pluralise(zeros, 'row')}: clear any that mean unknown."
    elif encoder:
        what = _describe_driver(fitted, encoder)
    elif column.role == "label":
        what = f"Label, not a driver{fitted.label_reason and ': '}{fitted.label_reason}."
    else:
        what = _ROLE_MEANINGS[column.role]
    return Finding(column.name, what, "Column")


def _describe_driver(fitted: FittedColumn, encoder: ColumnEncoder) -> str:
    column, scan = fitted.column, fitted.cells.scan
    if not encoder.slots:
        return f"Not used: it is {'blank' if encoder.is_empty else 'the same'} in every row."
    if column.kind == "number":
        unit = f" {encoder.currency or encoder.unit_name}".rstrip()
        held = f"numbers from {format_number(encoder.low)} to {format_number(encoder.high)}{unit}"
        held += ", written with a decimal comma" * (encoder.convention == ",")
    elif column.kind == "date":
        held = f"dates from {format_date(encoder.low)} to {format_date(encoder.high)}"
        held += f", written {encoder.convention}" * bool(encoder.convention)
    elif column.kind == "rating":
        held = f"ratings, {' < '.join(column.levels)}"
    elif encoder.words:
        held = f"text, by the words {join_names(encoder.words, 8)}"
        held += f", and as {len(encoder.levels):,} categories" * bool(encoder.levels)
    else:
        examples = [quote(level) for level in column.levels[:5]] + list(column.levels[5:])
        held = f"categories {join_names(examples, 5)}"
    sentences = [f"{column.role.capitalize()}: {held}."]
    if column.applies_to:
        sentences.append(f"Applies only to {join_names(column.applies_to)}.")
    else:  # the fit may yet take a blank for none
        for state, word in ((BLANK, "Blank"), (MISSING, "Unknown")):
            if gaps := int((scan.row_states == state).sum()):
                sentences.append(f"{word} in {pluralise(gaps, 'row')}.")
    if fitted.unparsed:
        count = int(scan.counts[list(fitted.unparsed)].sum())
        sentences.append(f"{pluralise(count, 'cell')} set aside.")
    return " ".join(sentences)
