"""The risk report: values and native charts, so it needs no add-in."""

from pathlib import Path

from workbook_templates.risk.report import basis, cost, records, schedule
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import new_book

# A sheet with nothing to show leaves itself out.
_SHEETS = (
    cost.write_budget,
    cost.write_elements,
    cost.write_reserve,
    cost.write_tornado,
    schedule.write_schedule,
    schedule.write_joint,
    basis.write_basis,
    records.write_correlation,
    records.write_models,
    records.write_inputs,
    records.write_trials,
)


def write_risk_report(run: RiskRun, path: Path, overwrite: bool = False) -> None:
    with new_book(path, overwrite) as book:
        for write in _SHEETS:
            write(book, run)
