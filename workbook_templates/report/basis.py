"""The Basis sheet: what a reviewer needs to know about the data, the method and its accuracy."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pyengine.evidence import Contest, equation_text, new_projects, workings
from pyengine.table import ColumnEncoder, History, join_names, pluralise
from workbook_templates.estimator.inputs_sheet import span
from workbook_templates.report.fit import HELD_OUT
from workbook_templates.report.flow import FIGURE, PERCENT, PROSE, TEXT, Flow
from workbook_templates.report.method import own_first, write_block
from workbook_templates.report.sign_off import begin_basis
from workbook_templates.runs import Run
from workbook_templates.writing import Book, styles


@dataclass(frozen=True)
class KeepOptions:
    """What the analyst has chosen to leave in a shared workbook: labels, free text, the history."""

    labels: bool = False
    text: bool = False
    history: bool = False

    @property
    def quotes_cells(self) -> bool:
        """Whether messages that quote the history's cells may be shown."""
        return self.history or (self.labels and self.text)


EVERYTHING = KeepOptions(labels=True, text=True, history=True)
MOST_LISTED, MOST_PROJECTS, MOST_SIMILAR = 200, 20, 3
# By the role of the column that caused it.
_WHY_LEFT_OUT = {
    "exclude": "Excluded by the analyst, with a reason that is not shared.",
    "target": "It has no usable number for the target.",
    "weight": "Its weight is 0.",
    "": "A heading, total or note.",
}


def write_basis(
    book: Book, run: Run, kept: KeepOptions | None = None, contest: Contest | str = ""
) -> None:
    """Add the Basis sheet of a report or, given what is `kept`, of a shared workbook.

    It lists the other methods only if it is given the run's `contest`.
    """
    is_report, kept = kept is None, kept or EVERYTHING
    elsewhere = "The Contest sheet" if "Contest" in book.sheets else "The analyst's own report"
    contest = contest or f"{elsewhere} compares this model with the other methods."
    flow = begin_basis(book, run.target, run.about)
    sections: dict[str, Callable[[Flow, Run], None]] = {
        "Estimates": _estimates,
        "Data": _data,
        "Rows left out": partial(_left_out, kept),
        "Normalisation": _normalisation,
        "Method": partial(_method, is_report),
        "Alternatives, on the same held-out projects": partial(_alternatives, contest),
        "Held-out accuracy": _accuracy,
        "Drivers and their ranges in the history": _drivers,
        "Most similar past projects": _similar,
        "Cautions": partial(_cautions, kept),
    }
    if not (kept.labels or kept.history):
        del sections["Most similar past projects"]
    for heading, write in sections.items():
        with flow.part(heading):
            write(flow, run)


def _table(flow: Flow, header: list[str], rows: list[Any], formats: list[str], none: str) -> None:
    if rows:
        flow.table([header, *rows[:MOST_LISTED]], formats)
    if not rows or len(rows) > MOST_LISTED:
        flow.say(f"And {len(rows) - MOST_LISTED:,} more." if rows else none)


def _estimates(flow: Flow, run: Run) -> None:
    cells = run.estimates.cells()[1:]
    header = ["Project", "Estimate", *run.bounds, "Note"]
    rows = [[run.name(row), *cells[row][:3], run.plain_note(row)] for row in run.entered]
    _table(flow, header, rows, [TEXT, *[run.number_format] * 3, PROSE], "Inputs has no project.")


def fingerprint(history: History) -> str:
    """Return the SHA-256 of the data that was fitted, ignoring labels and row and column order."""
    rows, drivers = history.rows, history.schema.drivers
    headings = [history.schema.target, *([d.column, d.kind, d.levels] for d in drivers)]
    digest = hashlib.sha256(json.dumps(headings).encode())
    for part in (rows.values, rows.target, rows.weight, rows.group):
        digest.update(np.where(np.isnan(part), np.nan, part).astype("<f8").tobytes())
    return digest.hexdigest()


def _data(flow: Flow, run: Run) -> None:
    history = run.history
    used = f"{len(history.rows):,} of {pluralise(len(history.table), 'row')}"
    groups = pluralise(run.model.estimator.groups, "independent group")
    flow.field("Past projects used", f"{used}, in {groups}.")
    flow.field("Fingerprint (SHA-256)", fingerprint(history))


def _left_out(kept: KeepOptions, flow: Flow, run: Run) -> None:
    # A finding's own words may quote a cell.
    rows = [
        [run.cite(found.where), found.what if kept.quotes_cells else _WHY_LEFT_OUT[found.role]]
        for found in (*run.history.left_out, *run.history.table.skipped)
    ]
    _table(flow, ["Where", "Why"], rows, [TEXT, PROSE], "None.")


def _normalisation(flow: Flow, run: Run) -> None:
    forms = {"log": "the logarithm of ", "asinh": "the inverse hyperbolic sine of ", "linear": ""}
    form = forms[run.model.estimator.scale.form]
    flow.field("Amounts", "Taken as the history gives them, with no escalation or conversion.")
    flow.field("Working scale", f"Errors are measured on {form}{run.target}.")
    for column in run.model.schema.columns:
        if column.role in ("weight", "group"):
            does = "weights each row" if column.role == "weight" else "keeps rows together in tests"
            flow.field(column.role.capitalize(), f"{column.name} {does}.")


def _method(is_report: bool, flow: Flow, run: Run) -> None:
    model, own = run.model, run.model.unwrapped
    flow.field("Method", f"{run.method}. {own.method.summary}")
    flow.field("Options", run.options or "None.")
    if len(own.drivers) < len(model.schema.drivers):
        flow.field("Drivers selected", ", ".join(dict.fromkeys(d.column for d in own.drivers)))
    if equation := equation_text(model):
        flow.field("Equation", equation)
    if findings := run.findings if is_report else run.shared_findings:
        flow.field("What it found", " ".join(findings))
    flow.field("Each estimate is", f"The {run.estimate_is}.")
    if equation and not is_report:
        blocks = workings(model, new_projects(model.schema, None), run.confidence)
        for block in (each for each in blocks if each.role == "statistics"):
            flow.skip_a_row()
            flow.say(block.heading, styles.LABEL)
            write_block(flow, block, run.number_format)


def _alternatives(contest: Contest | str, flow: Flow, run: Run) -> None:
    if isinstance(contest, str):
        flow.say(contest)
        return
    flow.say(contest.verdict, styles.WRAPPED)
    header = ["Method", "Log error", "Median error", f"{run.percent} interval covered", "Note"]
    rows: list[list[Any]] = [
        [each.name, each.error, typical, coverage, None]
        for each in own_first(contest)
        for typical, _, coverage, _ in [each.record(run.confidence)]
    ]
    rows += [[name, *[None] * 3, "It does not apply to this history."] for name in contest.absent]
    rows[0][-1] = "The model in this workbook."
    formats = [TEXT, FIGURE, PERCENT, PERCENT, PROSE]
    flow.emphasise(flow.table([header, *rows], formats).top + 1, rows[0], formats)


def _accuracy(flow: Flow, run: Run) -> None:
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


def _range(encoder: ColumnEncoder) -> str:
    if not encoder.slots:
        return "It never varied, so it has no effect."
    if encoder.kind == "rating":
        return f"{encoder.levels[int(encoder.low)]} to {encoder.levels[int(encoder.high)]}"
    if encoder.scale or encoder.words:
        return join_names(encoder.words or encoder.levels, 12)
    return span(encoder)


def _drivers(flow: Flow, run: Run) -> None:
    schema = run.model.schema
    applies = {column.name: join_names(column.applies_to) or "all" for column in schema.columns}
    rows = [[r.name, r.kind, applies[r.name], _range(r)] for r in schema.encoders]
    _table(flow, ["Driver", "Type", "Applies to", "Range"], rows, [TEXT] * 3 + [PROSE], "None.")


def _similar(flow: Flow, run: Run) -> None:
    rows = []
    for project in run.estimated[:MOST_PROJECTS]:
        found = run.model.evidence.similar(run.only([project]), MOST_SIMILAR)
        rows += [[run.name(project), *row[2:5], row[0]] for row in found.cells()[1:]]
    header = ["Project", "Similarity", "Actual", "Adjusted", "Past project"]
    formats = [TEXT, PERCENT, run.number_format, run.number_format, PROSE]
    _table(flow, header, rows, formats, "No project was estimated.")
    if len(run.estimated) > MOST_PROJECTS:
        flow.say(f"For the first {MOST_PROJECTS} projects.")


def _cautions(kept: KeepOptions, flow: Flow, run: Run) -> None:
    lines = [*map(run.cite, run.history_cautions)]
    if lines and not kept.quotes_cells:
        count = pluralise(len(lines), "warning")
        lines = [f"The history gave {count}, which the analyst can show you in the full report."]
    if noted := sum(map(bool, run.estimates.notes)):
        verb = "has" if noted == 1 else "have"
        lines.append(f"{pluralise(noted, 'estimate')} above {verb} a note.")
    lines.append("The intervals assume that new projects are like the past ones.")
    for line in (*lines, "Estimates and interval ends do not add up across projects."):
        flow.say(line, styles.CAUTION)
