"""Tasks, the links between them, and their progress so far."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pyengine.core import TAIL, Flags, Floats
from pyengine.errors import InputError
from pyengine.risk.distributions import Amount, Fixed
from pyengine.risk.fiscal_calendar import Calendar
from pyengine.risk.inputs.actuals import COMPLETE, given_at_least, percent_complete
from pyengine.risk.inputs.amounts import AmountColumns
from pyengine.risk.inputs.codes import Codes, listed, topological_order
from pyengine.risk.inputs.headings import TableLayout, read_cell
from pyengine.table import InputRow, map_or_refuse

DURATION = AmountColumns("Duration")
PROGRESS = ("Actual start", "Actual finish", COMPLETE)
LAYOUT = TableLayout(
    "Schedule",
    ("Code", "Name", "Predecessors", *DURATION.headings, "Model", "Element", *PROGRESS),
    {
        "Code": "ID|Task ID|Activity ID",
        "Name": "Task|Task name|Activity|Activity name",
        "Predecessors": "Predecessor",
        COMPLETE: "% complete|Complete",
    },
    DURATION.level,
    "duration",
)
# Without FS, SS or FF, a minus is part of the code: T-1 is not T less 1.
_LINK = re.compile(r"(.+?)\s*(?:(FS|SS|FF)|(?=\+))\s*([-+]\s*\d*\.?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Timeline:
    """Each task's start and finish in each trial, by code."""

    start: dict[str, Floats]
    finish: dict[str, Floats]

    def period(self, codes: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Return these tasks' first start and last finish."""
        return (
            reduce(np.minimum, (self.start[code] for code in codes)),
            reduce(np.maximum, (self.finish[code] for code in codes)),
        )

    @property
    def end(self) -> Floats:
        """The project's finish."""
        return reduce(np.maximum, self.finish.values())


@dataclass(frozen=True)
class Link:
    """A link from a predecessor: finish-to-start (FS), start-to-start (SS) or finish-to-finish."""

    code: str
    kind: str = "FS"
    lag: float = 0

    def earliest(self, timeline: Timeline) -> Floats:
        """Return the earliest start, or for FF the earliest finish, that this link allows."""
        return (timeline.start if self.kind == "SS" else timeline.finish)[self.code] + self.lag


@dataclass(frozen=True)
class Task:
    """One row of the schedule. Its actual start and finish are times from the project's start."""

    code: str
    name: str
    entry: InputRow
    links: tuple[Link, ...]
    amount: Amount | None  # its duration, unless a model gives that
    started: float | None
    finished: float | None
    complete: float

    @property
    def label(self) -> str:
        """The code and name, as reports show them."""
        return f"{self.code} {self.name}".strip()

    @property
    def has_begun(self) -> bool:
        """Whether it is under way or complete."""
        return self.started is not None or self.complete > 0


@dataclass(frozen=True)
class Schedule:
    """A network of tasks. `status` is the time from the start to the status date, if any."""

    tasks: Mapping[str, Task]  # in the table's order
    order: tuple[str, ...]  # each after its predecessors
    status: float | None

    def timeline(
        self, durations: Mapping[str, Floats], delays: Mapping[str, list[Floats]], is_sample: bool
    ) -> Timeline:
        """Compute the earliest starts and finishes (the forward pass)."""
        timeline = Timeline({}, {})
        for code in self.order:
            task, duration = self.tasks[code], durations[code]
            start, end = np.zeros((2, len(duration)))
            for link in task.links:
                limit = end if link.kind == "FF" else start
                np.maximum(limit, link.earliest(timeline), out=limit)
            if task.complete == 1:
                start, finish = self._when_complete(task, start, duration)
            elif task.has_begun:
                start, remaining = self._under_way(task, start, duration, is_sample)
                finish = np.maximum(np.maximum(sum(delays[code], remaining), 0) + self.status, end)
            else:
                duration = np.maximum(sum(delays[code], duration), 0)
                start = np.maximum(np.maximum(start, end - duration), self.status or 0)
                finish = start + duration
            timeline.start[code], timeline.finish[code] = start, finish
        return timeline

    def _when_complete(self, task: Task, start: Floats, duration: Floats) -> tuple[Floats, Floats]:
        start = start if task.started is None else np.full_like(start, task.started)
        if task.finished is None:
            finish = np.clip(start + duration, None, np.inf if self.status is None else self.status)
        else:
            finish = np.full_like(start, task.finished)
        return np.minimum(start, finish), finish

    def _under_way(
        self, task: Task, start: Floats, duration: Floats, is_sample: bool
    ) -> tuple[Floats, Floats]:
        """Return the task's start, and the time that it needs after the status date."""
        assert self.status is not None
        if task.started is None:
            return np.minimum(start, self.status), (1 - task.complete) * duration
        elapsed = self.status - task.started
        if task.complete:
            remaining = (1 - task.complete) * duration
        else:
            remaining = given_at_least(duration, elapsed, is_sample) - elapsed
        return np.full_like(start, task.started), remaining

    def critical(self, timeline: Timeline) -> dict[str, Flags]:
        """Return, for each task, whether it is on a critical path in each trial."""
        end = timeline.end
        slack = 1e-9 * end
        critical = {code: timeline.finish[code] >= end - slack for code in self.order}
        for code in reversed(self.order):
            for link in self.tasks[code].links:
                held = timeline.finish if link.kind == "FF" else timeline.start
                holds_up = link.earliest(timeline) >= held[code] - slack
                critical[link.code] |= critical[code] & holds_up
        return critical


def read_schedule(codes: Codes, calendar: Calendar) -> Schedule:
    """Read the tasks, and refuse a cycle of predecessors."""
    status = None
    if codes.entries and calendar.status_date:
        status = calendar.time_until(calendar.days(calendar.status_date)[1])
    read = map_or_refuse(lambda code: _task(code, codes, calendar, status), codes.entries)
    tasks = {task.code: task for task in read}

    def circular(cycle: list[str]) -> InputError:
        chain = " follows ".join(cycle)
        return tasks[cycle[0]].entry.error("Predecessors", f"makes a cycle: {chain}.")

    needs = {code: [link.code for link in task.links] for code, task in tasks.items()}
    return Schedule(tasks, topological_order(needs, circular), status and max(status, 0))


def _task(code: str, codes: Codes, calendar: Calendar, status: float | None) -> Task:
    entry = codes.entries[code]
    duration, complete = _duration(entry), percent_complete(entry)
    started, finished = (_time(entry, column, calendar, status) for column in PROGRESS[:2])
    if finished is not None:
        if complete not in (None, 1):
            raise entry.error(COMPLETE, "is under 100%, but the task has an Actual finish.")
        if finished < (started or 0):
            raise entry.error("Actual finish", f"is before {entry.address('Actual start')}.")
        complete = 1
    is_known = finished is not None or (complete == 1 and isinstance(duration, Fixed))
    if status is None and not is_known and (complete or started is not None):
        raise entry.error(
            COMPLETE if complete else "Actual start",
            "shows that the task has begun. Give a status date, or its Actual finish.",
        )
    links = _links(entry, codes)
    return Task(code, entry.text("Name"), entry, links, duration, started, finished, complete or 0)


def _links(entry: InputRow, codes: Codes) -> tuple[Link, ...]:
    if not isinstance(entry.cell("Predecessors"), str):
        return tuple(map(Link, codes.named_in(entry, "Predecessors")))
    links = []
    for part in listed(entry.cell("Predecessors")):
        found = None if codes.find(part) else _LINK.fullmatch(part)
        code, kind, lag = found.groups("") if found else (part, "", "")
        code = codes.named(entry, "Predecessors", code)
        links.append(Link(code, kind.upper() or "FS", float(lag.replace(" ", "") or 0)))
    return tuple(links)


def _time(entry: InputRow, column: str, calendar: Calendar, status: float | None) -> float | None:
    """Return an actual start or finish as a time from the project's start."""
    if entry.cell(column) is None:
        return None
    day = read_cell(entry, column, lambda cell: calendar.edge(cell, column == "Actual finish"))
    time = read_cell(entry, column, lambda _: calendar.time_until(day))
    if time < 0:
        raise entry.error(column, "is before the project's start date. Correct one of them.")
    if status is not None and time > status + 1e-9:
        raise entry.error(column, "is after the status date. Clear it, or move the status date.")
    return time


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
