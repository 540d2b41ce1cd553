"""The registry of worksheet functions.

Declare a function in any module of `addin.functions` with `@worksheet_function`, or with a
decorator from `model_functions` if it needs a model. The VBA, the Calc extension, the wizard's
help, the self-test and the reference page are generated from the declarations, so run `python -m
addin.generate` after changing one.
"""

import hashlib
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from addin.calling.arguments import Argument
from addin.calling.examples import Example, ExampleRange, formula_text
from pyengine.table import Cell, CellError, Range

Cells = Sequence[Sequence[Cell]]
ErrorCells = Callable[[str, Mapping[str, Range]], Cells]
Body = Callable[..., Any]


@dataclass(frozen=True)
class Function:
    """A declared worksheet function. See `worksheet_function` for the fields."""

    name: str
    summary: str
    details: str
    arguments: tuple[Argument, ...]
    example: Example
    body: Body
    on_error: ErrorCells

    @property
    def signature(self) -> str:
        """The call as the docs show it, with optional arguments in brackets."""
        names = (f"[{each.name}]" if each.optional else each.name for each in self.arguments)
        return f"{self.name}({', '.join(names)})"

    @property
    def example_formula(self) -> str:
        """The example as a formula, without the equals sign."""
        return f"{self.name}({','.join(map(formula_text, self.example.arguments))})"

    def example_arguments(self) -> list[Any]:
        """Return the example's arguments, as `addin.call` takes them."""
        return [getattr(value, "rows", value) for value in self.example.arguments]


_declared: dict[str, Function] = {}


def error_cell(reason: str, given: Mapping[str, Range]) -> Cells:
    """Return a single #VALUE! cell: the default result for bad input."""
    return [[CellError("#VALUE!", reason)]]


def worksheet_function(
    *arguments: Argument, example: Example, on_error: ErrorCells = error_cell
) -> Callable[[Body], Body]:
    """Register the decorated function as a worksheet function, under its name in capitals.

    It receives each of `arguments` by name, converted by that argument's kind, and returns one
    value or rows of them. If it raises, the cells show `on_error(message, ranges by argument
    name)`. The docstring's first paragraph is the wizard's help; the rest goes on the reference
    page.
    """

    def declare(body: Body) -> Body:
        name = body.__name__.upper()
        if name in _declared:
            raise ValueError(f"{name} is declared twice")
        summary, _, details = (inspect.getdoc(body) or "").partition("\n\n")
        summary = " ".join(summary.split())
        _declared[name] = Function(name, summary, details, arguments, example, body, on_error)
        return body

    return declare


@cache
def all_functions() -> Mapping[str, Function]:
    """Import every module of `addin.functions`, and return the functions sorted by name."""
    package = importlib.import_module("addin.functions")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return dict(sorted(_declared.items()))


def example_ranges() -> dict[str, Cells]:
    """Return the rows of every range that the examples use, by defined name."""
    given = (value for each in all_functions().values() for value in each.example.arguments)
    return {value.name: value.rows for value in given if isinstance(value, ExampleRange)}


def build_id() -> str:
    """Return a hash of all signatures, by which a server detects an outdated add-in."""
    signatures = " ".join(function.signature for function in all_functions().values())
    return hashlib.sha256(signatures.encode()).hexdigest()[:12]
