"""The ribbon's buttons. Add a line to BUTTONS, then run `python -m addin.generate`."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring


@dataclass(frozen=True)
class Button:
    """Runs `costgrove <command>` and opens its output, unless it has a VBA callback of its own.

    In `command`, {book} is a copy of the workbook as it stands, {sheet}, {range} and {target}
    describe the selected table, and {output} is a new path made from `output`, in which {name} is
    the workbook's name. `icon` is the name of one of Office's own images.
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
        """The control's id in the ribbon's XML."""
        return "Costgrove" + self.label.title().replace(" ", "")

    @property
    def needs(self) -> str:
        """What the VBA must collect for the command: "table", "workbook" or "nothing"."""
        if "{range}" in self.command:
            return "table"
        return "workbook" if "{book}" in self.command else "nothing"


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
        "Run",
        "MacroPlay",
        "Write a report on this estimator or risk workbook, as it stands now.",
        "run {book} -o {output}",
        "{name} report.xlsx",
    ),
    Button(
        "Rebuild",
        "TableInsert",
        "Make this estimator workbook again for its changed History, keeping your entries.",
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
        "Help", "Help", "Open the guide to every function, and the self-test.", callback="ShowHelp"
    ),
)


def ribbon_xml() -> bytes:
    """Return the customUI part that defines the Costgrove tab."""
    root = Element("customUI", xmlns="http://schemas.microsoft.com/office/2009/07/customui")
    tabs = SubElement(SubElement(root, "ribbon"), "tabs")
    tab = SubElement(tabs, "tab", id="CostgroveTab", label="Costgrove")
    group = SubElement(tab, "group", id="CostgroveGroup", label="Estimate")
    for button in BUTTONS:
        SubElement(
            group,
            "button",
            {"tag": button.needs},
            id=button.id,
            label=button.label,
            size="large",
            imageMso=button.icon,
            supertip=button.tip,
            onAction=f"CostgroveRibbon.{button.callback}",
        )
    indent(root)
    return tostring(root, encoding="utf-8")
