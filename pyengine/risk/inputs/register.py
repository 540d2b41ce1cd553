"""The risk register: events that may happen, bringing their cost and delay together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats
from pyengine.risk.distributions import Amount
from pyengine.risk.inputs.amounts import THREE_POINTS, AmountColumns
from pyengine.risk.inputs.codes import Codes
from pyengine.risk.inputs.headings import TableLayout
from pyengine.table import InputRow, cell_text, map_or_refuse, match_key, quote

COST, DELAY = AmountColumns("Cost", prefixed=True), AmountColumns("Delay", prefixed=True)
LAYOUT = TableLayout(
    "Risks",
    ("Risk", "ID", "Probability", "Element", *COST.headings, "Task", *DELAY.headings, "Status"),
    {
        "Risk": "Risk name|Risk title|Risk description|Name|Title",
        "ID": "Risk ID|Ref|No|Number",
        "Probability": "Likelihood|Chance",
        "Element": "WBS|WBS code|WBS element",
        "Task": "Activity|Task ID",
    }
    | {COST.heading(part): part for part in (*THREE_POINTS, "Distribution")},
    lambda heading: COST.level(heading) or DELAY.level(heading),
    "cost",
)
OPEN, RETIRED, HAPPENED = STATUSES = ("open", "retired", "happened")
_STATUS_OF = {"": OPEN, "active": OPEN, "closed": RETIRED, "occurred": HAPPENED}
_EDGE = 1e-9  # keeps a normal's quantile finite


@dataclass(frozen=True)
class Risk:
    """One row of the risk register."""

    name: str
    entry: InputRow
    status: str
    probability: float  # 0 if it is retired, and 1 if it has happened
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
        cost and delay rise together. At the point, only a risk that has happened counts.
        """
        impact = np.where(np.isnan(levels) & (self.status == HAPPENED), amount.point, 0.0)
        happens = levels > 1 - self.probability
        severity = 1 - (1 - levels[happens]) / self.probability
        impact[happens] = amount.quantiles(np.clip(severity, _EDGE, 1 - _EDGE))
        return impact


def risk_names(entries: Sequence[InputRow]) -> list[str]:
    """Return each row's ID and name. A name that rows share also gets its element and task."""
    names = [f"{entry.text('ID')} {cell_text(entry.required('Risk'))}".strip() for entry in entries]
    counts = Counter(map(match_key, names))
    places = (", ".join(filter(None, map(entry.text, ("Element", "Task")))) for entry in entries)
    return [
        f"{name} ({place})" if place and counts[match_key(name)] > 1 else name
        for name, place in zip(names, places, strict=True)
    ]


def read_risks(entries: Sequence[InputRow], elements: Codes, tasks: Codes) -> tuple[Risk, ...]:
    """Read and check the rows of the risk register."""
    risks: dict[str, Risk] = {}
    named = zip(entries, risk_names(entries), strict=True)
    for risk in map_or_refuse(lambda pair: _risk(*pair, elements, tasks), named):
        if (other := risks.setdefault(risk.stream, risk)) is not risk:
            raise risk.entry.error("Risk", f"repeats {other.entry.address('Risk')}. Rename one.")
    return tuple(risks.values())


def _risk(entry: InputRow, name: str, elements: Codes, tasks: Codes) -> Risk:
    status = _STATUS_OF.get(typed := match_key(entry.cell("Status")), typed)
    if status not in STATUSES:
        raise entry.error(
            "Status", f"holds {quote(entry.cell('Status'))}. Choose: {', '.join(STATUSES)}."
        )
    risk = Risk(
        name,
        entry,
        status,
        entry.share("Probability") if status == OPEN else float(status == HAPPENED),
        elements.one_named_in(entry, "Element"),
        COST.read(entry),
        tasks.one_named_in(entry, "Task"),
        DELAY.read(entry),
    )
    if not (risk.cost or risk.delay):
        raise entry.error("Cost", "is blank, and so is the delay. Give one or both.")
    if risk.delay and not risk.task:
        raise entry.error("Task", "is blank. Name the task that this risk delays.")
    return risk
