"""What a reader of a deployed or published workbook can still learn about the history."""

from pyengine.table import join_names
from workbook_templates.sharing.release import Release


def disclosure(release: Release, has_model: bool = True) -> list[str]:
    """Return paragraphs on what a shared file leaves out and what it reveals.

    `has_model` is False for a published workbook that holds only values.
    """
    model, kept = release.run.model, release.kept
    left_out = ["the History sheet", *["labels such as names and IDs"] * (not kept.labels)]
    left_out += ["free text"] * (not kept.text)
    lines = [f"Left out: {', '.join(left_out)}.", *release.notices]
    if kept.labels:
        lines.append("Kept, as asked: new projects' names, and any analogies' names and costs.")
    if kept.text:
        lines.append("Kept, as asked: free-text drivers, and notes found in the history's cells.")
    named = [encoder.name for encoder in model.schema.encoders if encoder.scale]
    dropdowns = (
        f" The dropdowns show every value of {join_names(named, 12)}, even a name or a remark. To "
        "keep a column back, set its role to label or group."
    ) * bool(named)
    lines.append(
        "Anyone with this file can read the column headings, the projects on Inputs, and each "
        f"driver's least and greatest value in the history.{dropdowns}"
    )
    if has_model:
        revealed = model.unwrapped.method.reveals
        lines.append(f"The model is not encrypted, and gives away a typical past cost. {revealed}")
    return lines
