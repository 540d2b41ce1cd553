"""The risk report: values and native charts, so it needs no add-in."""

from pathlib import Path

from workbook_templates.risk.report import audit, basis, cost, schedule
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing.book import new_book

# A sheet with nothing to show leaves itself out.
_SHEETS = (
    cost.write_budget,
    cost.write_elements,
    cost.write_reserve,
    cost.write_tornado,
    schedule.write_schedule,
    schedule.write_joint,
    basis.write_basis,
    audit.write_correlation,
    audit.write_models,
    audit.write_inputs,
    audit.write_trials,
)


def write_risk_report(run: RiskRun, path: Path, overwrite: bool = False) -> None:
    with new_book(path, overwrite) as book:
        for write in _SHEETS:
            write(book, run)
