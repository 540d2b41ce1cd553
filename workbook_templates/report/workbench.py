"""The CER workbench's sheets: the candidates, a look at the data, and diagnostics."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from pyengine.core import Floats, NewProjects
from pyengine.evidence import (
    FittedCurve,
    Residuals,
    Workbench,
    has_logs,
    new_projects,
    workbench_of,
)
from pyengine.methods import cer
from pyengine.table import DATE_FORMAT
from workbook_templates.report.flow import COUNT, FIGURE, PERCENT, PROSE, SIGNED, TEXT, Flow
from workbook_templates.report.method import write_block
from workbook_templates.report.scatter import Axis, scatter, side_by_side
from workbook_templates.runs import Run
from workbook_templates.writing import Book, styles

MOST_ESTIMATED, MOST_CHARTED, MOST_CORRELATED = 3, 8, 9  # projects, drivers, drivers
_MOST_LABELLED = 20  # projects, those with the largest errors first
_STUDENTISED = "Studentised error"


def write_workbench(book: Book, run: Run) -> None:
    """Add the workbench's sheets, if the method is a CER."""
    if run.model.method != cer.METHOD.name:
        return
    bench, shown = workbench_of(run.model), run.entered[:MOST_ESTIMATED]
    table = run.only(shown) if shown else None
    projects = new_projects(run.model.schema, table, lambda row: run.name(shown[row]))
    _candidates(book, run, bench, projects)
    _data(book, run, bench)
    _diagnostics(book, run, bench, projects)


def _candidates(book: Book, run: Run, bench: Workbench, projects: NewProjects) -> None:
    count = len(projects.names)
    widths = (12, 16, 20, *[9] * 6, *[11] * count, 52, 28)
    flow = Flow(book, "CER candidates", "Which CER to use", widths, portrait=False)
    with flow.part("Every form and fit, and the best subsets of up to three drivers"):
        found = bench.candidates(projects)
        flow.say(found.verdict, styles.BANNER)
        flow.say(
            "To use a row, type its form, fit and drivers as options; blank drivers are chosen "
            "stepwise. A held-out error of 0.2 is about 20% off. Chance is how often luck alone "
            "would put the best this far ahead. Adjusted R², which is of amounts for every row, "
            "SPE and bias are measured on the projects that were fitted."
        )
        if len(run.entered) > count:
            flow.say(f"The first {count} new projects are estimated.")
        cells, ranked = found.cells(), len(found.ranked) + 2
        figures = FIGURE, PERCENT, COUNT, "0.00", PERCENT, SIGNED, *[run.number_format] * count
        formats = [TEXT] * 3 + [*figures, TEXT]
        top = flow.table(cells[:ranked], formats).top
        for row, each in enumerate(found.ranked, 1):
            if each.is_own:
                flow.emphasise(top + row, cells[row], formats)
        if found.absent:
            with flow.part("Could not be fitted"):
                reasons = [[*row[:3], row[-1]] for row in cells[ranked:]]
                flow.table([[*cells[0][:3], "Why"], *reasons], [TEXT, TEXT, TEXT, PROSE])


def _data(book: Book, run: Run, bench: Workbench) -> None:
    flow = Flow(book, "CER data", "The history, before any fit", (22, *[11] * 10))
    summary = bench.summary()
    with flow.part(summary.heading):
        flow.say(summary.about)
        cells = summary.cells()
        table = flow.table(cells, [TEXT, COUNT, *[""] * 7, "0.00"])
        for row, (name, values) in enumerate(bench.numbers.items(), 1):
            digits = _digits(values)
            for place, shown_as in enumerate([_date_format(run, name) or digits] * 6 + [digits], 2):
                flow.cell(table.top + row, place, cells[row][place], shown_as)
    for logs in (False, True):
        block, shown = bench.correlations(logs), MOST_CORRELATED + 2
        with flow.part(block.heading):
            if not logs:
                flow.say(block.about)
            if len(block.rows) > shown:
                flow.say(f"The {MOST_CORRELATED} drivers most correlated with the target.")
            table = flow.table([row[:shown] for row in block.cells()[:shown]], [TEXT, "0.00"])
            if (count := table.width - 2) > 1:
                among = replace(table, top=table.top + 2, left=2, height=count, width=count)
                is_high = f"=AND(ABS({among.first_cell})>0.8,ROW()-COLUMN()<>{table.top})"
                flow.sheet.highlight(among, is_high, styles.FLAGGED)
    (_, actual), *drivers = bench.numbers.items()
    for name, values in drivers[:MOST_CHARTED]:
        x, y = _driver_axis(run, name, values), Axis(run.target, actual, run.number_format)
        drawn = [scatter(book, "Linear axes", replace(x, log=False), y)]
        if actual.min() > 0:
            logged = replace(x, log=x.log is None), replace(y, log=True)
            drawn.append(scatter(book, "Log axes, where the values allow", *logged))
        with flow.part(f"{run.target} against {name}"):
            side_by_side(flow, drawn)
    if len(drivers) > MOST_CHARTED:
        flow.say(f"The {MOST_CHARTED} drivers most correlated with the target are charted.")


def _date_format(run: Run, name: str) -> str:
    is_date = any(each.is_date and each.column == name for each in run.history.rows.drivers)
    return DATE_FORMAT * is_date


def _driver_axis(run: Run, name: str, values: Floats) -> Axis:
    return Axis(name, values, _date_format(run, name), None if has_logs(name, values) else False)


def _digits(values: Floats) -> str:
    """A number format that shows about four digits of a typical value."""
    typical = np.nanmedian(np.abs(values)) or np.nanmax(np.abs(values)) or 1
    return f"#,##0.{'0' * int(np.clip(3 - np.floor(np.log10(typical)), 0, 9))}".rstrip(".")


def _diagnostics(book: Book, run: Run, bench: Workbench, projects: NewProjects) -> None:
    flow = Flow(book, "CER diagnostics", "How the CER fits its history", (24, *[12] * 8))
    found = bench.residuals()
    worst = np.argsort(-np.abs(found.studentised), kind="stable")[:_MOST_LABELLED]
    labels = {row: found.labels[row] for row in worst.tolist()}
    for name in islice(found.drivers, MOST_CHARTED):
        with flow.part(f"The equation along {name}"):
            flow.say(
                f"With the classical {run.percent} interval. Any other drivers are at their "
                "averages, and each actual is adjusted to match."
            )
            side_by_side(
                flow, [_curve(book, run, bench.curve(name, run.confidence), labels)], 1, 19
            )
    with flow.part("Estimates and errors"):
        flow.say(
            "Look for a bend or a funnel in the errors, which calls for another form or fit, and "
            "for points beyond ±2. A straight normal plot supports the classical interval."
        )
        side_by_side(flow, _error_charts(book, run, found))
    block = bench.without_influential(projects)
    with flow.part(block.heading):
        write_block(flow, block, run.number_format)


def _curve(book: Book, run: Run, curve: FittedCurve, labels: Mapping[int, str]) -> Any:
    x = _driver_axis(run, curve.driver, curve.past_values)
    y = Axis(run.target, curve.adjusted, run.number_format, log=None)
    lines = {"Equation": curve.estimate, "Low": curve.low, "High": curve.high}
    title = f"{run.target} against {curve.driver}"
    return scatter(book, title, x, y, {n: (curve.values, at) for n, at in lines.items()}, labels)


def _error_charts(book: Book, run: Run, found: Residuals) -> Sequence[Any]:
    errors = Axis(_STUDENTISED, found.studentised, "0.0")
    fitted = Axis("Estimate", found.estimate, run.number_format, log=None)
    ends = np.array([found.actual.min(), found.actual.max()])
    actual = Axis("Actual", found.actual, run.number_format, log=None)
    normal, line = Axis("Normal score", found.normal_score, "0.0"), np.array([-2.0, 2.0])
    drivers = islice(found.drivers.items(), MOST_CHARTED)
    return [
        scatter(book, "Actual against estimate", fitted, actual, {"Equal": (ends, ends)}),
        scatter(book, "Normal plot", normal, errors, {"Normal": (line, line)}),
        scatter(book, "Errors against the estimate", fitted, errors),
        *(
            scatter(book, f"Errors against {n}", _driver_axis(run, n, at), errors)
            for n, at in drivers
        ),
    ]
