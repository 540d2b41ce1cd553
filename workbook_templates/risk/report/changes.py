"""The sheet that leads from an earlier workbook's budget to this one's."""

from workbook_templates.report.flow import TEXT
from workbook_templates.report.reconciliation import Step, write_reconciliation
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing.book import Book


def write_changes(book: Book, run: RiskRun) -> None:
    """Write the Changes sheet, if the run has an earlier one."""
    if not (earlier := run.earlier):
        return
    _, first, *steps, _ = run.changes
    about = [
        f"From {earlier.name}, run again, to {run.name}. Each step adds its changes to those above "
        "it, and keeps the same random numbers."
    ]
    if (unit := earlier.settings["Cost unit"]) != run.settings["Cost unit"]:
        about.append(f"The cost unit was {unit or 'blank'}. No amount has been converted.")
    flow = write_reconciliation(
        book,
        "What changed",
        about,
        Step(first[0], first[-2]),
        [Step(step[0], *step[-2:]) for step in steps],
        run.cost_format,
        headline(run),
    )
    with flow.part("The same steps for each figure"):
        flow.table([row[:-1] for row in run.changes], [TEXT, run.cost_format])


def headline(run: RiskRun) -> str:
    """Return the name of the reconciliation's last figure, with its money."""
    name, _, then_year = run.changes[0][-2].partition(", ")
    return run.in_money(name, bool(then_year))
