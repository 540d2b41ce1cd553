"""The risk register: events that may happen, bringing their cost and delay together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats
from pyengine.risk.distributions import Amount
from pyengine.risk.inputs.amounts import AmountColumns
from pyengine.risk.inputs.codes import Codes
from pyengine.table import InputRow, cell_text, match_key

COST, DELAY = AmountColumns("Cost", prefixed=True), AmountColumns("Delay", prefixed=True)
HEADINGS = ("Risk", "Probability", "Element", *COST.headings, "Task", *DELAY.headings)
_EDGE = 1e-9  # keeps a normal's quantile finite


@dataclass(frozen=True)
class Risk:
    """One row of the risk register."""

    name: str
    entry: InputRow
    probability: float
    element: str  # "" for the project as a whole
    cost: Amount | None
    task: str
    delay: Amount | None

    @property
    def stream(self) -> str:
        """The name of its random number stream."""
        return f"risk, {match_key(self.name)}"

    def impact(self, amount: Amount, levels: Floats) -> Floats:
        """Return the cost or delay in each trial, or 0 where the risk does not happen.

        It happens at levels above 1 - probability. The same level sets its severity, so that its
        cost and delay rise together.
        """
        impact, happens = np.zeros(len(levels)), levels > 1 - self.probability
        severity = 1 - (1 - levels[happens]) / self.probability
        impact[happens] = amount.quantiles(np.clip(severity, _EDGE, 1 - _EDGE))
        return impact


def is_percentile(heading: str) -> bool:
    """Return whether a heading is a percentile of the cost or the delay, such as Cost P80."""
    return bool(COST.level(heading) or DELAY.level(heading))


def read_risks(entries: Sequence[InputRow], elements: Codes, tasks: Codes) -> tuple[Risk, ...]:
    """Read and check the rows of the risk register."""
    risks: dict[str, Risk] = {}
    for entry in entries:
        risk = Risk(
            cell_text(entry.required("Risk")),
            entry,
            entry.share("Probability"),
            elements.one_named_in(entry, "Element"),
            COST.read(entry),
            tasks.one_named_in(entry, "Task"),
            DELAY.read(entry),
        )
        if other := risks.get(risk.stream):
            raise entry.error("Risk", f"repeats {other.entry.address('Risk')}. Rename one.")
        if not (risk.cost or risk.delay):
            raise entry.error("Cost", "is blank, and so is the delay. Give one or both.")
        if risk.delay and not risk.task:
            raise entry.error("Task", "is blank. Name the task that this risk delays.")
        risks[risk.stream] = risk
    return tuple(risks.values())
