"""The note beside each estimate, as formulas that add to it remark by remark."""

from collections.abc import Sequence

from workbook_templates.sharing.published.expressions import Expression, literal
from workbook_templates.sharing.published.working_sheet import WorkingSheet

_NO_ESTIMATE = "cannot estimate this project: Working shows which step fails."


class Note:
    def __init__(self, work: WorkingSheet) -> None:
        self._work = work
        self.so_far = Expression('""', [""] * len(work.projects))
        self._nothing_explains = literal(1)

    def require(self, label: str, condition: Expression) -> None:
        """A condition whose failure has a remark of its own."""
        self._work.require(label, condition)
        self._nothing_explains *= self._work.conditions[-1]

    def explain_any_other(self, failure: Expression) -> None:
        self.add("The method", [(failure * self._nothing_explains, _NO_ESTIMATE)])

    def add(self, subject: str, remarks: Sequence[tuple[Expression, str]], cell: str = "") -> None:
        """The first remark that holds. A subject that the analyst wrote is taken from its cell."""
        source = cell or f'"{subject}"'
        formula, said = '""', [""] * len(self._work.projects)
        for test, remark in reversed(remarks):
            formula = f'IF({test.text},{source}&" {remark} ",{formula})'
            said = [
                f"{subject} {remark} " if holds else otherwise
                for holds, otherwise in zip(test.value, said, strict=True)
            ]
        values = [before + now for before, now in zip(self.so_far.value, said, strict=True)]
        self.so_far = self._work.row(
            f"{subject}: the note so far", f"{self.so_far.text}&{formula}", values, is_hidden=True
        )
