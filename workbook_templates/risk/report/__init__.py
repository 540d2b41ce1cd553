"""The risk report: values and native charts, so it needs no add-in."""

from pathlib import Path

from workbook_templates.risk.report import (
    audit,
    basis,
    by_year,
    changes,
    cost,
    inputs,
    schedule,
    summary,
)
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing.book import new_book


def write_risk_report(run: RiskRun, path: Path, overwrite: bool = False) -> None:
    """Write the report on a run to a new workbook at `path`."""
    with new_book(path, overwrite) as book:
        # A writer adds no sheet if it has nothing to show.
        summary.write_summary(book, run)
        cost.write_budget(book, run)
        changes.write_changes(book, run)
        by_year.write_annual(book, run)
        by_year.write_phasing(book, run)
        cost.write_completion(book, run)
        cost.write_elements(book, run)
        cost.write_reserve(book, run)
        cost.write_tornado(book, run)
        schedule.write_schedule(book, run)
        schedule.write_dates(book, run)
        schedule.write_joint(book, run)
        basis.write_basis(book, run)
        audit.write_correlation(book, run)
        audit.write_models(book, run)
        inputs.write_inputs(book, run)
        audit.write_trials(book, run)
