"""What a reader of a deployed or published workbook can still learn about the history."""

from pyengine.table import join_names
from workbook_templates.sharing.release import Release


def disclosure(release: Release, has_model: bool = True, has_history: bool = False) -> list[str]:
    """Return paragraphs on what a shared file leaves out and what it reveals.

    `has_model` is False for a published workbook that holds only values, and `has_history` True
    for one that lists the past projects.
    """
    model, kept = release.run.model, release.kept
    if has_history:
        return [
            "Kept, as asked: every past project, with its name, drivers and cost, and your reasons "
            "for excluding any. Only columns whose role is ignore are left out.",
            *release.notices,
        ]
    left_out = ["the table of past projects"]
    left_out += ["labels such as names and IDs"] * (not kept.labels)
    left_out += ["free text"] * (not kept.text)
    lines = [f"Left out: {', '.join(left_out)}.", *release.notices]
    if kept.labels:
        lines.append("Kept, as asked: new projects' names, and similar projects' names and costs.")
    if kept.text:
        lines.append("Kept, as asked: free-text drivers, and notes found in the history's cells.")
    if kept.history:
        lines.append(
            "Kept, as asked: the model, even if it holds past projects, and on Basis the similar "
            "past projects and your reasons for excluding any."
        )
    named = [encoder.name for encoder in model.schema.encoders if encoder.scale]
    dropdowns = (
        f" The dropdowns show every value of {join_names(named, 12)}, even a name or a remark. To "
        "keep a column back, set its role to label or group."
    ) * bool(named)
    lines.append(
        "Anyone with this file can read the column headings, the projects on Inputs, and each "
        f"driver's range in the history, rounded outward.{dropdowns}"
    )
    if has_model:
        revealed = model.unwrapped.method.reveals
        lines.append(f"The model is not encrypted, and gives away a typical past cost. {revealed}")
    return lines
