"""The basis of estimate: what a reviewer needs to know of the data, the method and its record."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from pyengine.evidence import contest, equation_text, history_cautions, new_projects, workings
from pyengine.table import ColumnEncoder, Finding, History, join_names, parse_range, pluralise
from workbook_templates.estimator.inputs_sheet import span
from workbook_templates.report.fit import HELD_OUT
from workbook_templates.report.flow import FIGURE, PERCENT, PROSE, TEXT, Flow
from workbook_templates.report.method import write_block
from workbook_templates.report.sign_off import begin_basis
from workbook_templates.runs import Run
from workbook_templates.sharing.release import KeepOptions
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book

EVERYTHING = KeepOptions(labels=True, text=True)
MOST_LISTED, MOST_PROJECTS, ANALOGIES = 200, 20, 3
_WHY_LEFT_OUT = {
    "exclude": "Excluded by the analyst, with a reason that is not shared.",
    "target": "It has no usable number for the target.",
    "weight": "Its weight is 0.",
}


def write_basis(book: Book, run: Run, kept: KeepOptions = EVERYTHING) -> None:
    flow = begin_basis(book, run.target, run.about)
    for heading, write in (
        ("Estimates", _estimates),
        ("Data", _data),
        ("Rows left out", _left_out),
        ("Normalisation", _normalisation),
        ("Method", _method),
        ("Alternatives, on the same held-out projects", _alternatives),
        ("Held-out record", _record),
        ("Drivers and their ranges in the history", _drivers),
        ("Analogies", _analogies),
        ("Cautions", _cautions),
    ):
        with flow.part(heading):
            write(flow, run, kept)


def _table(flow: Flow, header: list[str], rows: list[Any], formats: list[str], none: str) -> None:
    if rows:
        flow.table([header, *rows[:MOST_LISTED]], formats)
    if not rows or len(rows) > MOST_LISTED:
        flow.say(f"And {len(rows) - MOST_LISTED:,} more." if rows else none)


def _estimates(flow: Flow, run: Run, kept: KeepOptions) -> None:
    cells = run.estimates.cells()[1:]
    header = ["Project", "Estimate", f"Low ({run.percent})", f"High ({run.percent})", "Note"]
    rows = [[run.name(row), *cells[row]] for row in run.entered]
    _table(flow, header, rows, [TEXT, *[run.number_format] * 3, PROSE], "Inputs held no project.")


def fingerprint(history: History) -> str:
    """Of what the fit saw, so it owes nothing to names or to the order of rows and columns."""
    rows, drivers = history.rows, history.schema.drivers
    headings = [history.schema.target, *([d.column, d.kind, d.levels] for d in drivers)]
    digest = hashlib.sha256(json.dumps(headings).encode())
    for part in (rows.values, rows.target, rows.weight, rows.group):
        digest.update(np.where(np.isnan(part), np.nan, part).astype("<f8").tobytes())
    return digest.hexdigest()


def _data(flow: Flow, run: Run, kept: KeepOptions) -> None:
    history = run.history
    used = f"{len(history.rows):,} of {pluralise(len(history.table), 'row')}"
    groups = pluralise(run.model.estimator.groups, "independent group")
    flow.field("Past projects used", f"{used}, in {groups}.")
    flow.field("Fingerprint (SHA-256)", fingerprint(history))


def _left_out(flow: Flow, run: Run, kept: KeepOptions) -> None:
    history = run.history
    places, columns = history.table.column_positions, history.schema.columns
    roles = {place: column.role for place, column in zip(places, columns, strict=True)}

    def why(found: Finding) -> str:
        area = parse_range(found.where)
        general = _WHY_LEFT_OUT.get(roles.get(area.left, "") if area else "", "Not usable.")
        return found.what if kept == EVERYTHING else general

    rows = [[found.where, why(found)] for found in history.left_out]
    rows += [
        [found.where, found.what if kept == EVERYTHING else "A heading, total or note."]
        for found in history.table.skipped
    ]
    _table(flow, ["Where", "Why"], rows, [TEXT, PROSE], "None.")


def _normalisation(flow: Flow, run: Run, kept: KeepOptions) -> None:
    scale = run.model.estimator.scale
    form = "logarithm" if scale.form == "log" else "inverse hyperbolic sine"
    flow.field("Amounts", "Taken as the history gives them, with no escalation or conversion.")
    flow.field("Working scale", f"Errors are measured on the {form} of {run.target}.")
    for column in run.model.schema.columns:
        if column.role in ("weight", "group"):
            does = "weights each row" if column.role == "weight" else "keeps rows together in tests"
            flow.field(column.role.capitalize(), f"{column.name} {does}.")


def _method(flow: Flow, run: Run, kept: KeepOptions) -> None:
    model, own = run.model, run.model.unwrapped
    flow.field("Method", f"{run.method}. {own.method.summary}")
    flow.field("Options", run.options or "None.")
    if len(own.drivers) < len(model.schema.drivers):
        flow.field("Drivers selected", ", ".join(dict.fromkeys(d.column for d in own.drivers)))
    if equation := equation_text(model):
        flow.field("Equation", equation)
    flow.field("Each estimate is", f"The {run.estimate_is}.")
    if equation and "Method" not in flow.book.sheets:
        blocks = workings(model, new_projects(model.schema, None), run.confidence)
        for block in (each for each in blocks if each.role == "statistics"):
            flow.skip_a_row()
            flow.say(block.heading, styles.LABEL)
            write_block(flow, block, run.number_format)


def _alternatives(flow: Flow, run: Run, kept: KeepOptions) -> None:
    if "Contest" in flow.book.sheets:
        flow.say("See the Contest sheet.")
        return
    held = contest(run.model)
    flow.say(held.verdict, styles.WRAPPED)
    header = ["Method", "Log error", "Median error", f"{run.percent} interval held", "Note"]
    rows = [
        [each.name, each.error, typical, coverage, None]
        for each in held.standings
        for typical, _, coverage, _ in [each.record(run.confidence)]
    ]
    rows += [[name, None, None, None, "It does not apply to this history."] for name in held.absent]
    flow.table([header, *rows], [TEXT, FIGURE, PERCENT, PERCENT, PROSE])


def _record(flow: Flow, run: Run, kept: KeepOptions) -> None:
    evidence = run.model.evidence
    figures, record = evidence.statistics().held_out, evidence.interval_record(run.confidence)
    flow.say(HELD_OUT)
    flow.field("Interval", record.sentence(record.tallies[0]))
    for label, value, shown in (
        ("R²", figures.r2, "{:.2f}, of the amounts themselves and not their logarithms"),
        ("Median error", figures.mdmre, "{:.0%} of the actual"),
        ("Within 20% of the actual", figures.pred20, "{:.0%} of past projects"),
    ):
        flow.field(label, shown.format(value) if np.isfinite(value) else "n/a")


def _range(reading: ColumnEncoder) -> str:
    if not reading.slots:
        return "It never varied, so it has no effect."
    if reading.kind == "rating":
        return f"{reading.levels[int(reading.low)]} to {reading.levels[int(reading.high)]}"
    if reading.scale or reading.words:
        return join_names(reading.words or reading.levels, 12)
    return span(reading)


def _drivers(flow: Flow, run: Run, kept: KeepOptions) -> None:
    schema = run.model.schema
    applies = {column.name: join_names(column.applies_to) or "all" for column in schema.columns}
    rows = [[r.name, r.kind, applies[r.name], _range(r)] for r in schema.encoders]
    _table(flow, ["Driver", "Type", "Applies to", "Range"], rows, [TEXT] * 3 + [PROSE], "None.")


def _analogies(flow: Flow, run: Run, kept: KeepOptions) -> None:
    history, rows = run.history, []
    for project in run.estimated[:MOST_PROJECTS]:
        found = run.model.evidence.analogies(run.only([project]))
        for row in found.rows[:ANALOGIES].tolist():
            number = history.table.row_positions[history.positions[row]] + 1
            past = [history.rows.target[row], history.labels[row]] if kept.labels else []
            rows.append([run.name(project), number, found.sum.weight[row], *past])
    header = ["Project", "History row", "Weight", *["Actual", "Past project"] * kept.labels]
    formats = [TEXT, "0", PERCENT, run.number_format, PROSE]
    _table(flow, header, rows, formats, "No project was estimated.")
    if len(run.estimated) > MOST_PROJECTS:
        flow.say(f"For the first {MOST_PROJECTS} projects.")


def _caution_lines(run: Run, kept: KeepOptions) -> Iterator[str]:
    warnings = history_cautions(run.model)
    if kept == EVERYTHING:
        yield from warnings
    elif warnings:  # they quote cells
        yield (
            f"The history gave {pluralise(len(warnings), 'warning')}, which the analyst can show you "
            "in the estimator's report."
        )
    if noted := sum(map(bool, run.estimates.notes)):
        yield f"{pluralise(noted, 'estimate')} above {'has' if noted == 1 else 'have'} a note."
    yield "The intervals hold only as far as new projects arise as the past ones did."
    yield "Estimates and interval ends do not add up across projects."


def _cautions(flow: Flow, run: Run, kept: KeepOptions) -> None:
    for line in _caution_lines(run, kept):
        flow.say(line, styles.CAUTION)
