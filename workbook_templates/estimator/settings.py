"""The settings on Start, and how they become a method and its options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyengine
from pyengine.core import Option, plain_name
from pyengine.table import Cell, cell_text, is_blank, match_key

SPARE_OPTION_ROWS = 6


@dataclass(frozen=True)
class OptionRow:
    """A labelled setting on Start, in the range that formulas pass as their `method` argument."""

    label: str
    default: str | None
    choices: tuple[str, ...]
    help: str


OPTION_ROWS = (
    OptionRow(
        "Method",
        next(iter(pyengine.METHODS)),
        tuple(pyengine.METHODS),
        "How estimates are made from the history. The first suits most work.",
    ),
    OptionRow(
        "Select drivers",
        "No",
        ("Yes", "No"),
        "Yes keeps only drivers that pass Boeing's three-step selection.",
    ),
)


@dataclass(frozen=True)
class Settings:
    """The values of the settings on Start, as they were typed."""

    target: str
    confidence: Cell = 0.7
    live: Cell = "Yes"
    options: Sequence[Sequence[Cell]] = ()  # rows of a name and a value, as on Start
    about: str = ""

    @property
    def is_live(self) -> bool:
        return self.live is True or (isinstance(self.live, str) and self.live.lower() == "yes")

    def option_rows(self) -> list[list[Cell]]:
        """Return the rows of MethodOptions: OPTION_ROWS, then the method's own options.

        An option that is set stays in its row. Free rows list the others, with blank values.
        """
        others = [list(row) for row in self.options]
        rows: list[list[Cell]] = []
        for option in OPTION_ROWS:
            given = next(
                (row for row in others if match_key(row[0]) == match_key(option.label)), None
            )
            if given:
                others.remove(given)
            rows.append([option.label, given[1] if given else option.default])
        others += [[None, None] for _ in range(SPARE_OPTION_ROWS - len(others))]
        known = {option_label(o) for each in pyengine.METHODS.values() for o in each.options}
        for row in others:
            if is_blank(row[1]) and row[0] in known:
                row[0] = None
        method = pyengine.METHODS.get(cell_text(rows[0][1] or OPTION_ROWS[0].default).lower())
        labels = map(option_label, method.options if method else ())
        unset = [
            label
            for label in labels
            if all(plain_name(label) != plain_name(row[0]) for row in others)
        ]
        # The last row is left free, for any option that has no row.
        free = [row for row in others[:-1] if all(map(is_blank, row))]
        for row, label in zip(free, unset, strict=False):
            row[0] = label
        return rows + others

    def method(self) -> tuple[str, dict[str, Any]]:
        """Return the estimating method's name and its options."""
        return pyengine.read_method(self.option_rows())


def option_label(option: Option) -> str:
    """Return an option's name as Start shows it."""
    return option.name.replace("_", " ")
