"""The Drivers table: the values or ranges of the drivers of modelled elements and tasks."""

from dataclasses import dataclass

from pyengine.core import Floats
from pyengine.risk.distributions import Amount, Discrete, Fixed
from pyengine.risk.inputs.amounts import AmountColumns
from pyengine.risk.inputs.codes import Codes, code_key
from pyengine.risk.inputs.headings import TableLayout
from pyengine.table import Cell, InputRow, cell_text, name_key, parse_number

VALUE = AmountColumns("Value")
LAYOUT = TableLayout("Drivers", ("Driver", "Applies to", *VALUE.headings), {}, VALUE.level)


@dataclass(frozen=True)
class DriverInput:
    """One row of the Drivers table. It is drawn once per trial, however many lines use it."""

    name: str
    entry: InputRow
    applies_to: tuple[str, ...]  # empty means every model that has this driver
    amount: Amount  # of the value or, if there are choices, of an index into them
    choices: tuple[Cell, ...] = ()  # as typed, for the model to read

    @property
    def stream(self) -> str:
        """Its random number stream. Only its first code counts, so adding codes keeps the draws."""
        return f"driver, {name_key(self.name)}, {code_key(''.join(self.applies_to[:1]))}"

    def cells(self, drawn: Floats) -> list[Cell]:
        """Convert draws to the cells that a model reads."""
        return [self.choices[int(place)] for place in drawn] if self.choices else drawn.tolist()


def read_driver(entry: InputRow, codes: Codes) -> DriverInput:
    """Read one row of the Drivers table."""
    name, applies_to = cell_text(entry.required("Driver")), codes.named_in(entry, "Applies to")
    if not VALUE.filled(entry):
        raise entry.error("Value", "is blank. Give a value or a range, or write unknown.")
    shape, given = VALUE.shape(entry)
    if shape == "fixed":
        return DriverInput(name, entry, applies_to, Fixed(0), (entry.cell(given[0]),))
    if shape == "discrete":
        outcomes = VALUE.outcomes(entry)
        if all(numbers := [parse_number(value) for value, _ in outcomes]):
            outcomes = [outcome for _, outcome in sorted(zip(numbers, outcomes, strict=True))]
        choices, chances = zip(*outcomes, strict=True)
        index = Discrete(tuple(range(len(choices))), chances)
        return DriverInput(name, entry, applies_to, index, choices)
    amount = VALUE.read(entry, lambda entry, column, cell: entry.number(column, cell, ["%"]))
    assert amount
    return DriverInput(name, entry, applies_to, amount)
