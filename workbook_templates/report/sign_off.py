"""The top of every Basis sheet: Costgrove's version, and the fields for the analyst to fill in."""

from pyengine import VERSION
from workbook_templates.report.flow import Flow
from workbook_templates.writing import Book, styles

ANALYST_FIELDS = (
    "Purpose and scope",
    "Source of the data",
    "Currency and base year",
    "Adjustments made to the data",
    "Ground rules and assumptions",
    "Prepared by, and date",
    "Reviewed by, and date",
)


def begin_basis(book: Book, subject: str, about: str) -> Flow:
    """Add a Basis sheet with its opening sections, and return it for the caller to continue."""
    flow = Flow(book, "Basis", f"Basis of estimate: {subject}", (29, 13, 13, 13, 13, 29))
    flow.say(f"Written by Costgrove {VERSION}. It does not follow later changes to the inputs.")
    if about:
        flow.say(about)
    with flow.part("For the analyst to complete"):
        for label in ANALYST_FIELDS:
            flow.field(label, "", styles.INPUT)
    return flow
