"""Tasks, each starting when the last of its predecessors finishes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pyengine.core import TAIL, Flags, Floats
from pyengine.errors import InputError
from pyengine.risk.distributions import Amount
from pyengine.risk.inputs.amounts import AmountColumns
from pyengine.risk.inputs.codes import Codes, topological_order
from pyengine.table import InputRow

DURATION = AmountColumns("Duration")
HEADINGS = ("Code", "Name", "Predecessors", *DURATION.headings, "Model", "Element")


@dataclass(frozen=True)
class Task:
    """One row of the schedule."""

    code: str
    name: str
    entry: InputRow
    predecessors: tuple[str, ...]
    amount: Amount | None  # its duration, unless a model gives that

    @property
    def label(self) -> str:
        """The code and name, as reports show them."""
        return f"{self.code} {self.name}".strip()


@dataclass(frozen=True)
class Timeline:
    """Each task's start and finish in each trial, by code."""

    start: Mapping[str, Floats]
    finish: Mapping[str, Floats]

    def span(self, codes: tuple[str, ...]) -> Floats:
        """Return the time from these tasks' first start to their last finish."""
        last = np.max([self.finish[code] for code in codes], axis=0)
        return last - np.min([self.start[code] for code in codes], axis=0)


@dataclass(frozen=True)
class Schedule:
    """A network of tasks with finish-to-start links."""

    tasks: Mapping[str, Task]  # in the table's order
    order: tuple[str, ...]  # each after its predecessors

    def timeline(self, durations: Mapping[str, Floats]) -> Timeline:
        """Compute the earliest starts and finishes (the forward pass)."""
        start: dict[str, Floats] = {}
        finish: dict[str, Floats] = {}
        for code in self.order:
            ends = [finish[before] for before in self.tasks[code].predecessors]
            start[code] = np.max(ends, axis=0) if ends else np.zeros(len(durations[code]))
            finish[code] = start[code] + durations[code]
        return Timeline(start, finish)

    def critical(self, timeline: Timeline) -> dict[str, Flags]:
        """Return, for each task, whether it is on a critical path in each trial."""
        end = timeline.span(self.order)
        slack = 1e-9 * end
        critical = {code: timeline.finish[code] >= end - slack for code in self.order}
        for code in reversed(self.order):
            for before in self.tasks[code].predecessors:
                holds_up = timeline.finish[before] >= timeline.start[code] - slack
                critical[before] |= critical[code] & holds_up
        return critical


def read_schedule(codes: Codes) -> Schedule:
    """Read the tasks, and refuse a cycle of predecessors."""
    tasks = {
        code: Task(
            code, entry.text("Name"), entry, codes.named_in(entry, "Predecessors"), _duration(entry)
        )
        for code, entry in codes.entries.items()
    }

    def circular(cycle: list[str]) -> InputError:
        chain = " follows ".join(cycle)
        return tasks[cycle[0]].entry.error("Predecessors", f"makes a cycle: {chain}.")

    return Schedule(
        tasks, topological_order({c: task.predecessors for c, task in tasks.items()}, circular)
    )


def _duration(entry: InputRow) -> Amount | None:
    if entry.text("Model"):
        DURATION.require_blank_for_model(entry)
        return None
    if entry.text("Element"):
        raise entry.error(
            "Element",
            "pairs a modelled duration with a modelled cost, but this task has no Model. For cost "
            "that grows with time, name the task under Rate during in the WBS.",
        )
    duration = DURATION.read(entry)
    if duration is None:
        raise entry.error("Duration", "is blank. Give a duration, a range or a model, or 0.")
    if duration.quantiles(np.array([TAIL]))[0] < 0:
        raise entry.error(
            DURATION.shape(entry)[1][0],
            "lets the duration fall below zero. Narrow it, or use a lognormal.",
        )
    return duration
