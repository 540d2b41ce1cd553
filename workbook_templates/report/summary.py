"""The Summary sheet: one page that a review board can read alone."""

import numpy as np

from pyengine import InputError
from pyengine.evidence import equation_text
from pyengine.table import Cell, cell_text, format_number, join_names, pluralise, truncate
from workbook_templates.report.drivers import value_labels
from workbook_templates.report.estimates import interval_chart
from workbook_templates.report.flow import PROSE, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, styles

# What fits on one page.
MOST_PROJECTS, MOST_DRIVERS, MOST_REASONS, MOST_CAUTIONS = 8, 4, 3, 5
_LONGEST_CAUTION = 230
_LEAST_REASON = 0.2  # of the largest contribution


def write_summary(book: Book, run: Run) -> None:
    """Add the Summary sheet: the estimates, their accuracy, the main drivers and the cautions."""
    flow = Flow(book, "Summary", f"Summary: {run.target}", (27, 13, 13, 13, 52))
    if run.about:
        flow.say(run.about)
    if equation := equation_text(run.model):
        flow.say(equation, styles.BANNER)
    if run.entered:
        with flow.part("Estimates"):
            _estimates(flow, run)
    if run.model.training:
        with flow.part("How far to trust them"):
            _accuracy(flow, run)
    if run.findings or (run.model.training and run.model.schema.drivers):
        with flow.part(f"What drives {run.target}"):
            _drivers(flow, run)
    with flow.part("Cautions"):
        _cautions(flow, run)
    flow.sheet.worksheet.set_h_pagebreaks([])
    flow.sheet.worksheet.fit_to_pages(1, 1)


def _estimates(flow: Flow, run: Run) -> None:
    shown, cells = run.entered[:MOST_PROJECTS], run.estimates.cells()[1:]
    flow.say(
        f"Each estimate is a {run.estimate_is}. The outcome should fall between Low and High "
        f"{run.percent} of the time, and above High {100 * run.levels[0]:g}% of the time."
    )
    why = "Why it differs from a typical past project" if run.model.training else "Note"
    rows = [[run.name(row), *cells[row][:3], _reasons(run, row)] for row in shown]
    formats = [TEXT, *[run.number_format] * 3, PROSE]
    flow.table([["Project", "Estimate", *run.bounds, why], *rows], formats)
    if more := len(run.entered) - len(shown):
        flow.say(f"And {more:,} more, on the Estimates sheet.")
    _total(flow, run)
    if moved := run.changes:
        before, now = map(run.total_amount, moved.levels[[0, -1]])
        flow.say(
            f"Since the earlier workbook, the {moved.measure.lower()} has gone from {before} to "
            f"{now}. The Changes sheet says why.",
            styles.WRAPPED,
        )
    if estimated := [row for row in shown if row in run.estimated]:
        flow.chart(interval_chart(flow.book, run, estimated), 14)


def _total(flow: Flow, run: Run) -> None:
    if isinstance(total := run.total, str):
        if total:
            flow.say("There is no total: the Total sheet says why.", styles.CAUTION)
        return
    figures = [total.percentile(level) for level in (0.5, *run.levels)]
    name = f"Total of {pluralise(len(run.entered), 'project')} (P50)"
    flow.emphasise(flow.row, [name, *figures], [TEXT, run.total_format])
    mean, budget = map(run.total_amount, (total.mean, total.percentile(0.8)))
    about = f"Its mean is {mean} and its P80 {budget}. "
    about += "The columns do not add up." if run.quantities is None else "It counts the quantities."
    flow.cell(flow.row, 4, about, PROSE, styles.RESULT)
    flow.row += 1


def _reasons(run: Run, row: int) -> str:
    """The drivers that move one estimate most, or else its note."""
    if not run.model.training or row not in run.estimated:
        return run.plain_note(row)
    try:
        found = run.contributions(row)
    except InputError:
        return ""
    least = max(_LEAST_REASON * np.abs(found.steps).max(initial=0), 1e-6)
    largest = list(zip(found.columns, found.own, found.steps, strict=True))[:MOST_REASONS]
    sentences = []
    is_negative = run.estimates.estimate[row] < 0 and found.running[0] < 0
    leads = ("Less negative", "More negative") if is_negative else ("Higher", "Lower")
    for lead, sign in zip(leads, (1, -1), strict=True):
        named = [f"{name} ({_text(own)})" for name, own, step in largest if sign * step > least]
        sentences += [f"{lead} for {', '.join(named)}."] * bool(named)
    return " ".join(sentences) or "It is typical in every driver that matters."


def _text(cell: Cell) -> str:
    return format_number(cell) if isinstance(cell, float) else truncate(cell_text(cell), 24)


def _accuracy(flow: Flow, run: Run) -> None:
    past = run.model.held_out(run.confidence)
    errors = np.abs(np.nan_to_num(past.estimate) - past.actual)
    if run.is_share:
        within = run.amount(float(np.median(errors))).replace("%", " percentage points")
    elif past.actual.min() > 0:
        within = f"{np.median(errors / past.actual):.0%}"
    else:
        within = run.amount(float(np.median(errors)))
    covered, count = int((past.sides == 0).sum()), len(past.actual)
    flow.say(
        f"When each of the {count:,} past projects was estimated without it, half came within "
        f"{within} of the actual, and the {run.percent} interval held {covered:,} of them "
        f"({covered / count:.0%}).",
        styles.WRAPPED | styles.LABEL,
    )
    verdict = "" if isinstance(run.contest, str) else f" {run.contest.verdict}"
    flow.say(f"Estimating method: {run.method}.{verdict}", styles.WRAPPED)


def _drivers(flow: Flow, run: Run) -> None:
    for finding in run.findings:
        flow.say(finding, styles.WRAPPED)
    if not run.model.training:
        return
    found = run.model.evidence.importance()
    clear = [name for name, is_so in zip(found.columns, found.beyond_chance, strict=True) if is_so]
    if not clear:
        lead = "Beyond that, no" if run.findings else "No"
        flow.say(f"{lead} one driver matters by more than chance could explain.", styles.WRAPPED)
        return
    flow.say("The strongest drivers, and how far each moves the average past project's estimate.")
    rows = [[name, *_effect(run, name)] for name in clear[:MOST_DRIVERS]]
    formats = [TEXT, run.number_format, run.number_format, PROSE]
    flow.table([["Driver", "From", "To", "As it goes"], *rows], formats)


def _effect(run: Run, driver: str) -> list[Cell]:
    """The ends of a driver's effect curve, and the driver's values there."""
    try:
        found = run.model.evidence.effect(driver)
    except InputError as refusal:
        return [None, None, str(refusal)]
    ends = [int(found.estimate.argmin()), int(found.estimate.argmax())]
    if found.column.is_ordered:
        ends.sort()
    first, last = (truncate(value_labels(found.column, found.values)[n], 40) for n in ends)
    return [*found.estimate[ends].tolist(), f"from {first} to {last}"]


def _cautions(flow: Flow, run: Run) -> None:
    noted = [row for row in run.estimated if run.estimates.notes[row]]
    by_note: dict[str, list[str]] = {}
    for row in noted if run.model.training else ():
        by_note.setdefault(run.plain_note(row), []).append(run.name(row))
    notes = [f"{join_names(names, 3)}: {note}" for note, names in by_note.items()]
    # The history's cautions get a place, however many projects have notes.
    room = max(MOST_CAUTIONS - len(run.cautions), 2)
    lines = [*run.project_cautions, *notes[:room], *map(run.cite, run.history_cautions)]
    shown = lines[:MOST_CAUTIONS]
    for line in shown:
        flow.say(truncate(line, _LONGEST_CAUTION), styles.CAUTION)
    if more := len(run.cautions) + len(notes) - len(shown):
        flow.say(f"And {more:,} more, on the Estimates sheet.", styles.CAUTION)
    flow.say("The intervals assume that new projects are like the past ones.", styles.CAUTION)
