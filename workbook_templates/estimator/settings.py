"""The settings on Start, and how they become a method and its options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyengine
from pyengine.table import Cell, is_blank, match_key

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
        "How estimates are made from the history. Each method is described below.",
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
        """Return the rows of MethodOptions: OPTION_ROWS, the analyst's own, then blank ones."""
        others = [list(row) for row in self.options if not all(map(is_blank, row))]
        rows: list[list[Cell]] = []
        for option in OPTION_ROWS:
            given = next(
                (row for row in others if match_key(row[0]) == match_key(option.label)), None
            )
            if given:
                others.remove(given)
            rows.append([option.label, given[1] if given else option.default])
        return rows + others + [[None, None] for _ in range(SPARE_OPTION_ROWS - len(others))]

    def method(self) -> tuple[str, dict[str, Any]]:
        """Return the estimating method's name and its options."""
        return pyengine.read_method(self.option_rows())
