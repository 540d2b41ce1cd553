"""What was read from the history, and what was left out."""

from workbook_templates.runs import Run
from workbook_templates.writing import Book, TableColumn, styles


def write_findings(book: Book, run: Run) -> None:
    """Add the Data check sheet."""
    # A sheet has room to list every row that was left out.
    found = run.history.findings(most=200_000)
    columns = [
        TableColumn("Topic", [finding.topic for finding in found], styles.LEFT | styles.LABEL, 13),
        TableColumn("Where", [run.cite(finding.where) for finding in found], styles.PROSE, 30),
        TableColumn("Finding", [run.cite(finding.what) for finding in found], styles.PROSE, 90),
    ]
    about = "To change how a column is read, edit its row on the estimator's Columns sheet."
    sheet = book.add_sheet("Data check")
    table = sheet.page("What was read, and what was left out", columns, [(about, styles.HELP)])
    topic = f"${table.body.first_cell}"
    sheet.highlight(table.body, f'=AND({topic}<>"Table",{topic}<>"Column")', styles.FLAGGED)
