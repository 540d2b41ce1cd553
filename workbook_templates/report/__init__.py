"""The report: values, plain formulas and native charts, so it needs no add-in."""

from collections.abc import Callable
from pathlib import Path

from workbook_templates.report.backtests import write_backtests
from workbook_templates.report.basis import KeepOptions, write_basis
from workbook_templates.report.drivers import write_drivers
from workbook_templates.report.estimates import write_estimates, write_inputs
from workbook_templates.report.findings import write_findings
from workbook_templates.report.fit import write_fit, write_past_projects
from workbook_templates.report.method import write_method_sheets
from workbook_templates.report.trees import write_trees
from workbook_templates.report.why import write_why
from workbook_templates.runs import Run
from workbook_templates.writing import Book, new_book

# In sheet order: the estimates, the evidence, then the records. A section may add no sheet.
SECTIONS: list[Callable[[Book, Run], None]] = [
    write_estimates,
    write_why,
    write_fit,
    write_backtests,
    write_drivers,
    write_trees,
    write_method_sheets,
    write_basis,
    write_past_projects,
    write_inputs,
    write_findings,
]


def write_report(run: Run, path: Path, overwrite: bool = False) -> None:
    """Write a run's report. A deployed model has no history, so it gets only two sheets."""
    with new_book(path, overwrite) as book:
        for write in SECTIONS if run.model.training else (write_estimates, write_inputs):
            write(book, run)
