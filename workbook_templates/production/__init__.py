"""The production workbook: writing one, running it, and its report."""

from workbook_templates.production.building import (
    write_production_report,
    write_production_workbook,
)
from workbook_templates.production.content import from_records
from workbook_templates.production.running import is_production_workbook, run_production, show_buy
