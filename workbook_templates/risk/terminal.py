"""A risk workbook's headline results on standard output."""

from rich import box
from rich.console import Console
from rich.table import Table

from workbook_templates.risk.running import RiskRun


def show_budget(run: RiskRun) -> None:
    """Print the Budget sheet's results, and any changes since an earlier workbook, as tables."""
    console = Console(highlight=False, markup=False, emoji=False)
    if about := run.settings["About"]:
        console.print(about, style="dim")
    table = Table(run.in_units("Budget"), box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("Value", justify="right")
    for line in run.summary:
        table.add_row(line.label, run.as_text(line.value, line.unit))
    console.print(table)
    if run.changes:
        (_, *figures, _), *steps = run.changes
        table = Table("Changes", box=box.SIMPLE_HEAD, show_edge=False)
        for heading in figures:
            table.add_column(heading, justify="right")
        for step, *amounts, _ in steps:
            table.add_row(step, *map(run.as_text, amounts))
        console.print("", table)
