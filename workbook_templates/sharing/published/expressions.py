"""Expressions that build a formula's text and compute its value together, so the two agree."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from pyengine.table import rounded

COMPARISON, SUM, PRODUCT, POWER, ATOM = range(5)  # from the loosest binding to the tightest


@dataclass(frozen=True, eq=False)
class Expression:
    """A formula's text and value. Arithmetic on expressions gives a new expression.

    `value` has an entry for each project. For a range, it has a row of those for each cell.
    """

    text: str
    value: Any = np.nan
    precedence: int = ATOM
    is_literal: bool = False

    __array_ufunc__ = None  # so that a numpy number on the left defers to the methods below

    def __add__(self, other: "Operand") -> "Expression":
        other = literal(other)
        if self.is_constant(0) or other.is_constant(0):
            return other if self.is_constant(0) else self
        return _joined(self, "+", other, operator.add, SUM)

    def __sub__(self, other: "Operand") -> "Expression":
        other = literal(other)
        return (
            self + -other.value if other.is_literal else _joined(self, "-", other, np.subtract, SUM)
        )

    def __mul__(self, other: "Operand") -> "Expression":
        other = literal(other)
        if self.is_constant(0) or other.is_constant(0):
            return literal(0)
        if self.is_constant(1) or other.is_constant(1):
            return other if self.is_constant(1) else self
        return _joined(self, "*", other, operator.mul, PRODUCT)

    def __truediv__(self, other: "Operand") -> "Expression":
        other = literal(other)
        return self if other.is_constant(1) else _joined(self, "/", other, np.divide, PRODUCT)

    def __pow__(self, other: "Operand") -> "Expression":
        other = literal(other)
        return self if other.is_constant(1) else _joined(self, "^", other, np.power, POWER)

    def __neg__(self) -> "Expression":
        return Expression(f"-{self.within(ATOM)}", -self.value, PRODUCT)

    def __radd__(self, other: float) -> "Expression":
        return literal(other) + self

    def __rsub__(self, other: float) -> "Expression":
        return literal(other) - self

    def __rmul__(self, other: float) -> "Expression":
        return literal(other) * self

    def __rtruediv__(self, other: float) -> "Expression":
        return literal(other) / self

    def __gt__(self, other: "Operand") -> "Expression":
        return _joined(self, ">", literal(other), operator.gt, COMPARISON)

    def __lt__(self, other: "Operand") -> "Expression":
        return _joined(self, "<", literal(other), operator.lt, COMPARISON)

    def equals(self, other: "Operand") -> "Expression":
        return _joined(self.as_number(), "=", literal(other), operator.eq, COMPARISON)

    def as_number(self) -> "Expression":
        """Convert a comparison to 1 or 0: in Excel TRUE is not 1, and SUMPRODUCT skips it."""
        return IF(self, 1, 0) if self.precedence == COMPARISON else self

    def is_constant(self, number: float) -> bool:
        return self.is_literal and self.value == number

    def within(self, precedence: int) -> str:
        """Return the text, in parentheses if it binds less tightly than `precedence`."""
        return self.text if self.precedence >= precedence else f"({self.text})"


Operand = Expression | float


def literal(number: Operand) -> Expression:
    """Return a number as an Expression, rounded to the 15 digits that a spreadsheet keeps."""
    if isinstance(number, Expression):
        return number
    kept = rounded(float(number))
    return Expression(f"{kept:.15G}", np.float64(kept), PRODUCT if kept < 0 else ATOM, True)


def _or_error(value: Any) -> Any:
    """Replace infinities with NaN, which stands for any spreadsheet error."""
    return np.where(np.isfinite(value), value, np.nan)


def _joined(
    left: Expression, sign: str, right: Expression, evaluate: Callable[..., Any], precedence: int
) -> Expression:
    with np.errstate(all="ignore"):
        value = _or_error(evaluate(left.value, right.value) + 0.0 * left.value * right.value)
    if left.is_literal and right.is_literal and np.isfinite(value):
        return literal(value)
    second = right.within(precedence + 1)
    sign = "" if sign == "+" and second.startswith("-") else sign
    return Expression(f"{left.within(precedence)}{sign}{second}", value, precedence)


def _function(
    name: str, evaluate: Callable[..., Any], precedence: int = ATOM
) -> Callable[..., Expression]:
    def call(*operands: Operand) -> Expression:
        given = [literal(operand) for operand in operands]
        with np.errstate(all="ignore"):
            value = _or_error(evaluate(*(each.value for each in given)))
        if all(each.is_literal for each in given) and np.isfinite(value):
            return literal(value)
        return Expression(f"{name}({','.join(each.text for each in given)})", value, precedence)

    return call


def _pick(cells: np.ndarray, place: Any) -> Any:
    """Evaluate INDEX. An index out of range is clipped: it arises only in an IF's unused branch."""
    row = np.fmin(np.fmax(place, 1), len(cells)).astype(int) - 1
    return cells[row, np.arange(cells.shape[1])]


NA = Expression("NA()")
ABS = _function("ABS", np.abs)
ASINH = _function("ASINH", np.arcsinh)
COS = _function("COS", np.cos)
EXP = _function("EXP", np.exp)
LN = _function("LN", np.log)
SINH = _function("SINH", np.sinh)
SQRT = _function("SQRT", np.sqrt)
TANH = _function("TANH", np.tanh)
ISNUMBER = _function("ISNUMBER", lambda value: np.isfinite(value) * 1.0, COMPARISON)
MAX = _function("MAX", lambda *values: reduce(np.maximum, values))
MIN = _function("MIN", lambda *values: reduce(np.minimum, values))
# These take ranges.
AVERAGE = _function("AVERAGE", lambda cells: cells.mean(axis=0))
INDEX = _function("INDEX", _pick)
LARGEST = _function("MAX", lambda cells: cells.max(axis=0))
MATCH = _function("MATCH", lambda value, rising: (rising <= value).sum(axis=0) * 1.0)
SUMPRODUCT = _function("SUMPRODUCT", lambda first, second: (first * second).sum(axis=0))
SUMXMY2 = _function("SUMXMY2", lambda first, second: ((first - second) ** 2).sum(axis=0))
_IF = _function("IF", lambda test, yes, no: np.where(test != 0, yes, no) + 0 * test)


def IF(test: Operand, yes: Operand, no: Operand) -> Expression:
    """Return Excel's IF, simplified if the test is constant or the branches are the same."""
    test, yes, no = literal(test), literal(yes), literal(no)
    if test.is_literal or yes.text == no.text:
        return no if test.is_constant(0) else yes
    return _IF(test, yes.as_number(), no.as_number())


def clip(value: Operand, least: float, most: float) -> Expression:
    """Return the value, limited to between `least` and `most`."""
    return MAX(least, MIN(value, most))


def total(parts: Iterable[Operand]) -> Expression:
    """Return the sum of the parts, written with plus signs."""
    return sum(map(literal, parts), literal(0))
