"""Each worksheet function is declared once, in any module here.

That takes `@worksheet_function`, or one of the shorter forms in `modelled` if it needs a model.
The VBA, the Calc extension, the wizard's help, the self-test and the reference page all come from
the declarations. After changing one, run `python -m addin.generate`.
"""

import hashlib
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from addin import functions
from addin.calling.arguments import Argument
from addin.calling.examples import Example, ExampleRange, formula_text
from pyengine.table import Cell, CellError, Range

Cells = Sequence[Sequence[Cell]]
Refusal = Callable[[str, Mapping[str, Range]], Cells]
Body = Callable[..., Any]


@dataclass(frozen=True)
class Function:
    name: str
    summary: str
    details: str
    arguments: tuple[Argument, ...]
    example: Example
    body: Body
    refused: Refusal

    @property
    def signature(self) -> str:
        names = (f"[{each.name}]" if each.optional else each.name for each in self.arguments)
        return f"{self.name}({', '.join(names)})"

    @property
    def example_formula(self) -> str:
        return f"{self.name}({','.join(map(formula_text, self.example.arguments))})"

    def example_arguments(self) -> list[Any]:
        """The example's arguments, as `addin.call` takes them."""
        return [getattr(value, "rows", value) for value in self.example.arguments]


_declared: dict[str, Function] = {}


def error_cell(reason: str, given: Mapping[str, Range]) -> Cells:
    return [[CellError("#VALUE!", reason)]]


def worksheet_function(
    *arguments: Argument, example: Example, refused: Refusal = error_cell
) -> Callable[[Body], Body]:
    """Declares the function below, under its name in capitals.

    Its parameters are named after `arguments` and get their values as read by each one's kind. It
    returns one value or rows of them, or raises InputError, in which case the cells show
    `refused(reason, the arguments as given)`. The docstring's first paragraph is the wizard's help;
    the rest goes on the reference page.
    """

    def declare(body: Body) -> Body:
        name = body.__name__.upper()
        if name in _declared:
            raise ValueError(f"{name} is declared twice")
        summary, _, details = (inspect.getdoc(body) or "").partition("\n\n")
        summary = " ".join(summary.split())
        _declared[name] = Function(name, summary, details, arguments, example, body, refused)
        return body

    return declare


@cache
def all_functions() -> Mapping[str, Function]:
    for found in pkgutil.iter_modules(functions.__path__):
        importlib.import_module(f"{functions.__name__}.{found.name}")
    return dict(sorted(_declared.items()))


def example_ranges() -> dict[str, Cells]:
    given = (value for each in all_functions().values() for value in each.example.arguments)
    return {value.name: value.rows for value in given if isinstance(value, ExampleRange)}


def build() -> str:
    """Changes when an older add-in could pass a function's arguments in the wrong places."""
    signatures = " ".join(function.signature for function in all_functions().values())
    return hashlib.sha256(signatures.encode()).hexdigest()[:12]
