"""The work breakdown structure: leaves that have a cost, and parents that add them up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from pyengine.errors import InputError
from pyengine.risk.distributions import Amount
from pyengine.risk.inputs.actuals import ACTUAL, COMPLETE, Actuals, read_actuals
from pyengine.risk.inputs.amounts import AmountColumns, read_factor
from pyengine.risk.inputs.codes import Codes, code_key, topological_order
from pyengine.risk.inputs.headings import TableLayout
from pyengine.table import InputRow, could_be_date, is_total_label, map_or_refuse, match_key, quote

COST = AmountColumns("Amount")
KINDS = ("Factor on", "Rate during", "Model")
_LEAF_COLUMNS = (*KINDS, "Quantity", "Learning slope", ACTUAL, COMPLETE)
TIMING = ("Start", "Finish", "Tasks", "Profile")
LAYOUT = TableLayout(
    "WBS",
    ("Code", "Name", "Parent", *COST.headings, *_LEAF_COLUMNS, *TIMING, "Index"),
    {
        "Code": "WBS|WBS code|WBS ID|WBS number|WBS no|ID",
        "Name": "Element|Element name|WBS element|WBS name|Title|Item",
        "Amount": "Cost|Estimate",
        "Finish": "End",
        ACTUAL: "Actuals|Actual cost|Actuals to date|Spent to date",
        COMPLETE: "% complete|Complete",
    },
    COST.level,
    "cost",
)
WHOLE_SCHEDULE = "all"
_LAST_PART = re.compile(r"[-.]?[^-.]*$")
_OUTLINE_NUMBER = re.compile(r"\d\d?([-./]\d+)*")


@dataclass(frozen=True)
class Element:
    """One row of the WBS."""

    code: str
    name: str
    entry: InputRow
    ancestors: tuple[str, ...]  # the parent first
    children: tuple[str, ...] = ()
    amount: Amount | None = None  # a cost, a factor or a rate; a parent or a model has none
    factor_on: tuple[str, ...] = ()
    during: tuple[str, ...] = ()  # the tasks over whose span a rate is paid
    quantity: float = 1
    actuals: Actuals | None = None
    buy: str = ""  # its lots in words, if it has any

    @property
    def label(self) -> str:
        """The code and name, as reports show them."""
        return f"{self.code} {self.name}".strip()

    @property
    def is_scaled(self) -> bool:
        """Whether its amount is a factor or a rate, and not a cost."""
        return bool(self.factor_on or self.during)

    @property
    def basis(self) -> str:
        """How it is estimated, in words, such as "triangular factor on 1, 2"."""
        if self.buy:
            return f"{self._method}, {self.buy}"
        return self._method + (f" times {self.quantity:,g}" if self.quantity != 1 else "")

    @property
    def _method(self) -> str:
        if self.children or self.entry.text("Model"):
            return "sum" if self.children else f"model {self.entry.text('Model')}"
        shape = type(self.amount).__name__.lower()
        if self.factor_on:
            return f"{shape} factor on {', '.join(self.factor_on)}"
        return f"{shape} rate during {self.entry.text('Rate during')}" if self.during else shape


@dataclass(frozen=True)
class Wbs:
    """A checked work breakdown structure."""

    elements: Mapping[str, Element]  # in the table's order
    order: tuple[str, ...]  # each after its children and the bases of its factor


def read_wbs(codes: Codes, tasks: Codes) -> Wbs:
    """Build the WBS from its rows. `tasks` are those that Rate during may name."""
    entries = codes.entries
    if not entries:
        raise InputError("The WBS has no elements. Give each a row, with a Code and an amount.")
    _refuse_dates(entries)
    parents = {code: _parent(code, codes) for code in entries}
    children: dict[str, list[str]] = {code: [] for code in ("", *entries)}
    for code in sorted(entries, key=code_key):
        children[parents[code]].append(code)
    bases = {code: codes.named_in(entry, "Factor on") for code, entry in entries.items()}
    needs = {code: [*children[code], *bases[code]] for code in entries}
    order = topological_order(needs, lambda cycle: _circular(cycle, entries, bases))
    ancestors: dict[str, tuple[str, ...]] = {}
    for code in reversed(order):
        ancestors[code] = (parents[code], *ancestors[parents[code]]) if parents[code] else ()

    def element(code: str) -> Element:
        entry = entries[code]
        _refuse_overlap(entry, bases[code], ancestors)
        if children[code]:
            _refuse_own_cost(entry, children[code][0])
        return Element(
            code,
            entry.text("Name"),
            entry,
            ancestors[code],
            tuple(children[code]),
            None if children[code] else _leaf_amount(entry),
            bases[code],
            tasks_named_in(entry, "Rate during", tasks),
            _quantity(entry),
            read_actuals(entry),
        )

    return Wbs({each.code: each for each in map_or_refuse(element, entries)}, order)


def _refuse_dates(entries: Mapping[str, InputRow]) -> None:
    """Refuse a code such as 1-2 that a spreadsheet made a date: it would lose its parent."""
    if not any(_OUTLINE_NUMBER.fullmatch(code) for code in entries):
        return
    for code, entry in entries.items():
        if could_be_date(entry.cell("Code")) and not entry.text("Parent"):
            raise entry.error(
                "Code",
                f"holds {code}, which looks like a code that became a date. Format the column as "
                "text, and type it again.",
            )


def _parent(code: str, codes: Codes) -> str:
    """Return the named Parent, or else the longest code that this extends: 1.2 for 1.2.3."""
    if named := codes.one_named_in(codes.entries[code], "Parent"):
        return named
    stem = code_key(code)
    while stem := _LAST_PART.sub("", stem, count=1):
        if parent := codes.find(stem):
            return parent
        if similar := codes.same_number_as(stem):
            raise codes.entries[similar].error(
                "Code",
                f"is {similar}, but may have been typed as {stem}, the parent of {code}. Format "
                f"the column as text and type it again, or give {stem} a row of its own.",
            )
    return ""


def _circular(
    cycle: list[str], entries: Mapping[str, InputRow], bases: Mapping[str, tuple[str, ...]]
) -> InputError:
    what = f"makes a cycle: {' needs '.join(cycle)}."
    for code, needed in pairwise(cycle):
        if needed in bases[code]:
            fix = "Name the elements beside it, not a parent that includes it."
            return entries[code].error("Factor on", f"{what} {fix}")
    named = next((code for code in cycle if entries[code].text("Parent")), cycle[0])
    return entries[named].error("Parent", what)


def _refuse_overlap(
    entry: InputRow, bases: tuple[str, ...], ancestors: Mapping[str, tuple[str, ...]]
) -> None:
    for base in bases:
        if twice := set(ancestors[base]).intersection(bases):
            raise entry.error(
                "Factor on", f"counts {base} twice, as it is part of {min(twice)}. Keep one."
            )


def _refuse_own_cost(entry: InputRow, child: str) -> None:
    if filled := COST.filled(entry) + list(filter(entry.text, _LEAF_COLUMNS)):
        raise entry.error(
            filled[0],
            f"is filled in, but {entry.text('Code')} is the sum of its children, such as {child}. "
            "Clear it, or move it to a new child.",
        )


def _leaf_amount(entry: InputRow) -> Amount | None:
    kinds = [kind for kind in KINDS if entry.text(kind)]
    if len(kinds) > 1:
        timed = " A model's or a factor's cost is already for its whole duration."
        raise entry.error(
            kinds[0],
            f"is filled in as well as {entry.address(kinds[1])}. Keep one."
            + timed * ("Rate during" in kinds),
        )
    if kinds == ["Model"]:
        COST.require_blank_for_model(entry)
        return None
    for column in ("Code", "Name"):
        if is_total_label(entry.cell(column)) and not kinds:
            raise entry.error(
                column,
                f"says {quote(entry.cell(column))}, so its amount may be counted twice. Remove "
                "the row, since totals are worked out, or give it another name.",
            )
    amount = COST.read(entry, read_factor if kinds == ["Factor on"] else InputRow.number)
    if amount is None:
        raise entry.error(
            "Amount",
            f"is blank, and {entry.text('Code')} has no range, model or children. Give it one, "
            "or enter 0.",
        )
    return amount


def _quantity(entry: InputRow) -> float:
    quantity = 1 if entry.cell("Quantity") is None else entry.number("Quantity")
    if quantity < 0:
        raise entry.error("Quantity", "is negative. Enter 0 or more, or leave it blank for 1.")
    return quantity


def tasks_named_in(entry: InputRow, column: str, tasks: Codes) -> tuple[str, ...]:
    """Return the tasks that a cell lists. The word "all" lists every task."""
    if match_key(entry.cell(column)) != WHOLE_SCHEDULE or tasks.find(WHOLE_SCHEDULE):
        return tasks.named_in(entry, column)
    if not tasks.entries:
        raise entry.error(column, "needs a schedule, and there are no tasks.")
    return tuple(tasks.entries)
