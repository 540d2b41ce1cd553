"""A risk workbook's headline results on standard output."""

from rich import box
from rich.console import Console
from rich.table import Table

from workbook_templates.risk.running import RiskRun
from workbook_templates.writing.styles import as_text


def show_budget(run: RiskRun) -> None:
    """Print the Budget sheet's results as a table."""
    console = Console(highlight=False, markup=False, emoji=False)
    if about := run.settings["About"]:
        console.print(about, style="dim")
    table = Table(run.in_units("Budget"), box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("Value", justify="right")
    for line in run.summary:
        table.add_row(line.label, as_text(line.value, run.number_format(line.unit)))
    console.print(table)
