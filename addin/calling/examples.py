"""Worked examples, which become the reference page, the self-test and the tests of each host."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyengine.table import Cell

EXACT = 1e-9


@dataclass(frozen=True)
class ExampleRange:
    """Cells that an example's formula refers to by a defined name."""

    name: str
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Example:
    """A call and its expected result, worked out by hand in `reasoning`.

    `answer` is the top left of the result, with None for a cell that is not checked. Numbers must
    match to the relative tolerance `within`. Text must appear in the cell's text.
    """

    arguments: tuple[Cell | ExampleRange, ...]
    reasoning: str
    answer: Sequence[Sequence[Cell]]
    within: float = EXACT


def formula_text(argument: Cell | ExampleRange) -> str:
    """Return an example's argument as it is written in a formula."""
    if isinstance(argument, ExampleRange):
        return argument.name
    if isinstance(argument, str):
        return '"' + argument.replace('"', '""') + '"'
    if argument is None:
        return ""
    # Braces keep Calc from taking a zero for a blank.
    return str(argument).upper() if argument else f"{{{str(argument).upper()}}}"


def _past_projects() -> list[list[Cell]]:
    """Synthetic: cost is 10 per tonne of steel or 20 per tonne of alloy, give or take a tenth."""
    rows: list[list[Cell]] = [["Tonnes", "Material", "Cost"]]
    for material, rate, scatters in [
        ("Steel", 10, (1.1, 0.9, 1.0, 1.05, 0.95, 1.0, 0.9, 1.1)),
        ("Alloy", 20, (0.9, 1.1, 1.0, 0.95, 1.05, 1.0, 1.1, 0.9)),
    ]:
        for tonnes, scatter in zip(range(10, 90, 10), scatters, strict=True):
            rows.append([float(tonnes), material, float(round(tonnes * rate * scatter))])
    return rows


PAST = ExampleRange("Past", _past_projects())
PLANNED = ExampleRange("Planned", [["Tonnes", "Material"], [45.0, "Steel"], [35.0, "Alloy"]])
HEADINGS = ExampleRange("Headings", [["Tonnes", "Material"]])
ONE_PROJECT = PAST, "Cost", HEADINGS, ExampleRange("Bridge", [[45.0, "Steel"]])
