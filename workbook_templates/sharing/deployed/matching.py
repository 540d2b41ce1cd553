"""Pairs the projects of two runs, and says how each one's inputs differ."""

from collections import defaultdict
from collections.abc import Callable, Hashable

import numpy as np

from pyengine import InputError
from pyengine.table import Cell, cell_text, format_date, match_key, name_key, truncate
from workbook_templates.runs import Run

_MOST_COMPARED = 4_000_000  # pairs of unnamed projects whose inputs have changed


class Entries:
    """The projects of a run, as a name and some inputs for each."""

    def __init__(self, run: Run, headings: list[str]) -> None:
        self.run, table = run, run.projects
        self._dates = {name_key(c.name) for c in run.model.schema.columns if c.kind == "date"}
        self.columns = {name: table.columns[table.index(name)] for name in headings}

    def label(self, row: int) -> str:
        return next((match_key(cells[row]) for cells in self.run.labels.values() if cells[row]), "")

    def inputs(self, row: int) -> tuple[str, ...]:
        return tuple(_key(cells[row]) for cells in self.columns.values())

    def text(self, heading: str, row: int) -> str:
        cell = self.columns[heading][row]
        if isinstance(cell, float) and name_key(heading) in self._dates:
            return format_date(cell)
        return truncate(cell_text(cell), 24) or "blank"


def _key(cell: Cell) -> str:
    return cell_text(cell).casefold()


def match(old: Entries, new: Entries) -> dict[int, int]:
    """Return the earlier row of each new project that has one.

    Projects are paired by name. One without a name is paired with the project whose inputs it
    shares most, if they share at least half or are on the same row.
    """
    pairs: dict[int, int] = {}

    def unpaired() -> tuple[list[int], list[int]]:
        taken = set(pairs.values())
        earlier = [row for row in old.run.entered if row not in taken]
        return earlier, [row for row in new.run.entered if row not in pairs]

    def pair_by(key: Callable[[Entries, int], Hashable]) -> None:
        (earlier, later), waiting = unpaired(), defaultdict(list)
        for row in reversed(earlier):
            waiting[key(old, row)].append(row)
        for row in later:
            if (own := key(new, row)) and waiting[own]:
                pairs[row] = waiting[own].pop()

    pair_by(lambda entries, row: (entries.label(row), entries.inputs(row)))
    pair_by(Entries.label)
    return pairs | _by_inputs(old, new, *unpaired())


def _by_inputs(old: Entries, new: Entries, earlier: list[int], later: list[int]) -> dict[int, int]:
    named = [
        np.array([bool(e.label(r)) for r in rows]) for e, rows in ((old, earlier), (new, later))
    ]
    if not (earlier and later) or (named[0].all() and named[1].all()):
        return {}
    if len(earlier) * len(later) > _MOST_COMPARED:
        raise InputError("Too many projects have no name to tell which is which. Name them.")
    from scipy.optimize import linear_sum_assignment

    shared = np.zeros((len(earlier), len(later)))
    for heading in old.columns:
        before = np.array([_key(old.columns[heading][row]) for row in earlier])
        shared += before[:, None] == np.array([_key(new.columns[heading][row]) for row in later])
    same_row = np.array(earlier)[:, None] == later
    allowed = (same_row | (2 * shared >= len(old.columns))) & ~(named[0][:, None] & named[1])
    chosen = linear_sum_assignment(allowed * (shared + same_row / 2), maximize=True)
    return {later[j]: earlier[i] for i, j in zip(*chosen, strict=True) if allowed[i, j]}


def differences(old: Entries, new: Entries, rows: tuple[int, int], with_values: bool) -> list[str]:
    """Return a phrase for each input that differs between an earlier row and a new one."""
    was, now = rows
    changed = zip(old.columns, old.inputs(was), new.inputs(now), strict=True)
    return [
        name + f" from {old.text(name, was)} to {new.text(name, now)}" * with_values
        for name, before, after in changed
        if before != after
    ]
