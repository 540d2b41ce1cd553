"""The report: values, plain formulas and native charts, so it needs no add-in."""

from collections.abc import Callable
from pathlib import Path

from workbook_templates.report.arithmetic import write_arithmetic
from workbook_templates.report.backtests import write_backtests
from workbook_templates.report.basis import KeepOptions, write_basis
from workbook_templates.report.drivers import write_drivers
from workbook_templates.report.estimates import write_changes, write_estimates, write_inputs
from workbook_templates.report.findings import write_findings
from workbook_templates.report.fit import write_fit, write_past_projects
from workbook_templates.report.method import write_contest, write_method
from workbook_templates.report.summary import write_summary
from workbook_templates.report.total import write_total
from workbook_templates.report.trees import write_trees
from workbook_templates.report.why import write_why
from workbook_templates.report.workbench import write_workbench
from workbook_templates.runs import Run
from workbook_templates.writing import Book, new_book

# In sheet order: the answer, the evidence, the records, then the technical sheets. A section may
# add no sheet.
SECTIONS: list[Callable[[Book, Run], None]] = [
    write_summary,
    write_estimates,
    write_total,
    write_changes,
    write_why,
    write_fit,
    write_backtests,
    write_drivers,
    write_contest,
    write_basis,
    write_past_projects,
    write_inputs,
    write_findings,
    write_method,
    write_workbench,
    write_trees,
    write_arithmetic,
]
_WITHOUT_HISTORY = [write_summary, write_estimates, write_total, write_changes, write_inputs]


def write_report(
    run: Run,
    path: Path,
    overwrite: bool = False,
    on_section: Callable[[str, float], None] = lambda name, share_done: None,
) -> None:
    """Write a run's report. A deployed model has no history, so it gets no evidence."""
    sections = SECTIONS if run.model.training else _WITHOUT_HISTORY
    with new_book(path, overwrite) as book:
        for number, write in enumerate(sections):
            name = write.__name__.removeprefix("write_").replace("_", " ")
            on_section(name, number / len(sections))
            write(book, run)
