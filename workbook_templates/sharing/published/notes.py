"""Builds the note beside each estimate, as formulas that append one remark at a time."""

from collections.abc import Sequence

from workbook_templates.sharing.published.expressions import Expression, literal
from workbook_templates.sharing.published.working_sheet import WorkingSheet

_NO_ESTIMATE = "cannot estimate this project: Working shows which step fails."


class Note:
    """The note for every project. `so_far` is the step that holds its text."""

    def __init__(self, work: WorkingSheet) -> None:
        self._work = work
        self.so_far = Expression('""', [""] * len(work.projects))
        self._nothing_explains = literal(1)

    def require(self, label: str, condition: Expression) -> None:
        """Require a condition whose failure is explained by a remark that the caller adds."""
        self._work.require(label, condition)
        self._nothing_explains *= self._work.conditions[-1]

    def explain_any_other(self, failure: Expression) -> None:
        """Add a general remark for a failure that no required condition explains."""
        self.add("The method", [(failure * self._nothing_explains, _NO_ESTIMATE)])

    def add(self, subject: str, remarks: Sequence[tuple[Expression, str]], cell: str = "") -> None:
        """Append `subject` and the first remark whose test is true.

        If the subject is the analyst's text, pass its `cell`, so that it is never put in a formula.
        """
        source = cell or f'"{subject}"'
        formula, texts = '""', [""] * len(self._work.projects)
        for test, remark in reversed(remarks):
            formula = f'IF({test.text},{source}&" {remark} ",{formula})'
            texts = [
                f"{subject} {remark} " if is_true else otherwise
                for is_true, otherwise in zip(test.value, texts, strict=True)
            ]
        values = [before + now for before, now in zip(self.so_far.value, texts, strict=True)]
        self.so_far = self._work.row(
            f"{subject}: the note so far", f"{self.so_far.text}&{formula}", values, is_hidden=True
        )
