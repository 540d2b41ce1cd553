"""Arithmetic that yields a formula's text and its value at once, so that the two cannot differ."""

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
    """`value` has an entry for each project. A range's has a row of them for each of its cells."""

    text: str
    value: Any = np.nan
    binding: int = ATOM
    is_literal: bool = False

    __array_ufunc__ = None  # so that a numpy number on the left defers to the methods below

    def __add__(self, other: "Operand") -> "Expression":
        other = literal(other)
        if self.is_just(0) or other.is_just(0):
            return other if self.is_just(0) else self
        return _joined(self, "+", other, operator.add, SUM)

    def __sub__(self, other: "Operand") -> "Expression":
        other = literal(other)
        return (
            self + -other.value if other.is_literal else _joined(self, "-", other, np.subtract, SUM)
        )

    def __mul__(self, other: "Operand") -> "Expression":
        other = literal(other)
        if self.is_just(0) or other.is_just(0):
            return literal(0)
        if self.is_just(1) or other.is_just(1):
            return other if self.is_just(1) else self
        return _joined(self, "*", other, operator.mul, PRODUCT)

    def __truediv__(self, other: "Operand") -> "Expression":
        other = literal(other)
        return self if other.is_just(1) else _joined(self, "/", other, np.divide, PRODUCT)

    def __pow__(self, other: "Operand") -> "Expression":
        other = literal(other)
        return self if other.is_just(1) else _joined(self, "^", other, np.power, POWER)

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
        """In Excel TRUE does not equal 1, and SUMPRODUCT skips a cell that holds it."""
        return IF(self, 1, 0) if self.binding == COMPARISON else self

    def is_just(self, number: float) -> bool:
        return self.is_literal and self.value == number

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


Operand = Expression | float


def literal(number: Operand) -> Expression:
    """Rounded to the 15 digits that a spreadsheet keeps."""
    if isinstance(number, Expression):
        return number
    kept = rounded(float(number))
    return Expression(f"{kept:.15G}", np.float64(kept), PRODUCT if kept < 0 else ATOM, True)


def _or_error(value: Any) -> Any:
    """NaN stands for any spreadsheet error. Like one, it passes even through a comparison."""
    return np.where(np.isfinite(value), value, np.nan)


def _joined(
    left: Expression, sign: str, right: Expression, work: Callable[..., Any], binding: int
) -> Expression:
    with np.errstate(all="ignore"):
        value = _or_error(work(left.value, right.value) + 0.0 * left.value * right.value)
    if left.is_literal and right.is_literal and np.isfinite(value):
        return literal(value)
    second = right.within(binding + 1)
    sign = "" if sign == "+" and second.startswith("-") else sign
    return Expression(f"{left.within(binding)}{sign}{second}", value, binding)


def _function(
    name: str, work: Callable[..., Any], binding: int = ATOM
) -> Callable[..., Expression]:
    def call(*operands: Operand) -> Expression:
        given = [literal(operand) for operand in operands]
        with np.errstate(all="ignore"):
            value = _or_error(work(*(each.value for each in given)))
        if all(each.is_literal for each in given) and np.isfinite(value):
            return literal(value)
        return Expression(f"{name}({','.join(each.text for each in given)})", value, binding)

    return call


def _pick(cells: np.ndarray, place: Any) -> Any:
    """Any cell will do for a place outside the range: only an IF's other branch asks for one."""
    row = np.fmin(np.fmax(place, 1), len(cells)).astype(int) - 1
    return cells[row, np.arange(cells.shape[1])]


NA = Expression("NA()")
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
    test, yes, no = literal(test), literal(yes), literal(no)
    if test.is_literal or yes.text == no.text:
        return no if test.is_just(0) else yes
    return _IF(test, yes.as_number(), no.as_number())


def clip(value: Operand, least: float, most: float) -> Expression:
    return MAX(least, MIN(value, most))


def total(parts: Iterable[Operand]) -> Expression:
    return sum(map(literal, parts), literal(0))
