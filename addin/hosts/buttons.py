"""Excel's ribbon and Calc's menu. Add to BUTTONS, then run `python -m addin.generate`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Button:
    """Runs `costgrove <command>` and opens its output. Without a command, each host has its own
    code.

    In `command`, {book} is a copy of the workbook as it stands, {sheet}, {range} and {target}
    describe the selected table, {earlier} is a workbook that the user picks, and {host} is excel or
    calc. {output} is a new path made from `output`, in which {name} is the workbook's name. `icon`
    names one of Office's own images, and `callback` a VBA procedure.
    """

    label: str
    icon: str
    tip: str
    command: str = ""
    output: str = ""
    shows_output: bool = False  # shows all that the command prints, not just its warnings
    callback: str = "PressButton"

    @property
    def id(self) -> str:
        """The name by which the ribbon and the menu refer to the button."""
        return "Costgrove" + self.label.title().replace(" ", "")

    @property
    def needs(self) -> str:
        """What the host must collect: "table", "earlier", "workbook" or "nothing"."""
        if "{range}" in self.command:
            return "table"
        if "{earlier}" in self.command:
            return "earlier"
        return "workbook" if "{book}" in self.command else "nothing"

    def arguments(self, **values: object) -> list[str]:
        """Return the command's words, filled in. An option whose value is "" is left out."""
        unused = tuple(f"{{{name}}}" for name, value in values.items() if value == "")
        return [word.format(**values) for word in self.command.split() if not word.endswith(unused)]


BUTTONS = (
    Button(
        "New estimator",
        "FileNew",
        "Make an estimator workbook from the selected table of past projects.",
        "new {book} --sheet={sheet} --range={range} --target={target} -o {output}",
        "{name} estimator.xlsx",
    ),
    Button(
        "New risk plan",
        "FileNew",
        "Make an empty workbook for rolling a WBS, its risks and its schedule up to a budget.",
        "new-risk -o {output}",
        "Risk plan.xlsx",
    ),
    Button(
        "New production workbook",
        "FileNew",
        "Make an empty workbook for estimating future lots from a learning curve.",
        "lots -o {output}",
        "Production.xlsx",
    ),
    Button(
        "Run",
        "MacroPlay",
        "Write a report on this estimator, risk or production workbook, as it stands now.",
        "run {book} -o {output}",
        "{name} report.xlsx",
    ),
    Button(
        "Compare with earlier",
        "ReviewCompareTwoVersions",
        "Write the report, with what has changed since an earlier copy of this workbook.",
        "run {book} --previous={earlier} -o {output}",
        "{name} comparison.xlsx",
    ),
    Button(
        "Rebuild",
        "TableInsert",
        "Make this estimator workbook again for its changed past projects, keeping your entries.",
        "new {book} -o {output}",
        "{name} rebuilt.xlsx",
        shows_output=True,
    ),
    Button(
        "Deploy",
        "FileSendAsAttachment",
        "Write a workbook for others to fill in, with the fitted model and without the history.",
        "deploy {book} -o {output}",
        "{name} deployed.xlsx",
        shows_output=True,
    ),
    Button(
        "Publish",
        "FileSaveAs",
        "Write a workbook that recalculates in ordinary formulas, with no add-in and no history.",
        "publish {book} -o {output}",
        "{name} published.xlsx",
        shows_output=True,
    ),
    Button(
        "Samples",
        "FileOpen",
        "Write the sample workbooks and their reports to a new folder, and open it.",
        "demo {output}",
        "Samples",
    ),
    Button(
        "Repair formulas",
        "Refresh",
        "Link this workbook's Costgrove formulas to this computer, and calculate them again.",
        callback="RepairFormulas",
    ),
    Button(
        "Check installation",
        "AcceptInvitation",
        "Check that Costgrove works here, and write a page for IT. It holds none of your data.",
        "doctor --only={host} -o {output}",
        "Installation check.xlsx",
        callback="CheckInstallation",
    ),
    Button(
        "Help", "Help", "Open the guide to every function, and the self-test.", callback="ShowHelp"
    ),
)


def find_button(button_id: str) -> Button:
    """Return the button with this id."""
    return next(each for each in BUTTONS if each.id == button_id)
