"""The risk workbook: writing one, running it, and its report."""

from workbook_templates.risk.building import write_risk_workbook
from workbook_templates.risk.report import write_risk_report
from workbook_templates.risk.running import is_risk_workbook, run_risk
from workbook_templates.risk.terminal import show_budget
