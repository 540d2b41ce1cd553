"""Numbers as people type them: $ 1,350, (90), 1.350,00, 12%, 40 kg."""

import re
from math import isfinite, isnan, nan
from typing import NamedTuple

import numpy as np

from pyengine.core import Floats
from pyengine.table.cells.values import normalise_text

PERCENT = "%"
SCALED = "thousands or millions"
BOOLEAN = "true or false"

_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CAD|AUD|NZD|CHF|SEK|NOK|DKK|INR|KRW|BRL|MXN|ZAR|SGD|HKD|PLN"
_CURRENCY = rf"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪]|(?:{_CODES}|kr\.?|Rs\.?|zł)(?![A-Za-z])"
_SIGN_OF_CODE = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
POWERS = {"k": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_SINGULARS = {"hour", "hr", "day", "week", "wk", "month", "year", "yr", "lb", "ton", "mile", "unit"}
_WRITTEN = re.compile(
    rf"""'?(?P<open>\()?\ ?(?P<sign>[-+])?\ ?(?P<before>{_CURRENCY})?
    \ ?(?P<inner>[-+(])?\ ?
    (?P<digits>[.,]?[0-9](?:[0-9.,'’]|\ (?=[0-9]))*)(?:[eE](?P<exponent>[-+]?[0-9]{{1,3}}))?
    (?P<early>\))?\ ?(?P<unit>%|(?!{_CURRENCY})[^\W\d_][^\s\d()$€£-]{{0,11}}[23]?)?
    \ ?(?P<after>{_CURRENCY})?(?P<close>\)|-)?""",
    re.VERBOSE,
)
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_SIMPLE = re.compile(r"-?[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<mark>[{thousands} '’])(?:\d{{3}}(?P=mark))*\d{{3}}"
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return re.compile(rf"(?P<whole>\d*|{grouped}|{lakhs})(?:[{decimal}](?P<fraction>\d*))?")


_WITH_POINT = _digits_pattern(".", ",")
_WITH_COMMA = _digits_pattern(",", ".")


class ParsedNumber(NamedTuple):
    """A number under each decimal mark, NaN where that mark cannot be the one meant."""

    point: float
    comma: float
    unit: str = ""
    currency: str = ""

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.point - self.comma) > 0

    def value(self, decimal: str) -> float:
        first, second = (self.comma, self.point) if decimal == "," else (self.point, self.comma)
        return second if isnan(first) else first


def rounded(number: float) -> float:
    """Round to the 15 digits that a spreadsheet keeps, so that cells and files agree."""
    if -1e9 < number < 1e9 and round(number * 1e6) / 1e6 == number:
        return number + 0.0  # most numbers are short already, and printing them is slow
    return float(f"{number:.15g}") + 0.0


def rounded_all(numbers: Floats) -> list[float]:
    """Apply `rounded` to an array, faster than one number at a time."""
    is_short = (abs(numbers) < 1e9) & (np.round(numbers.clip(-1e9, 1e9), 6) == numbers)
    result = numbers + 0.0
    result[~is_short] = [float(f"{number:.15g}") for number in numbers[~is_short].tolist()]
    return result.tolist()


def parse_number(text: str) -> ParsedNumber | None:
    """Parse a number written as text, with its unit and currency. Return None if it is not one."""
    if len(text) <= 15 and _SIMPLE.fullmatch(text):
        number = float(text) + 0.0
        return ParsedNumber(number, nan if "." in text else number)
    if len(text) > 60:
        return None
    text = normalise_text(text)
    found = _WRITTEN.fullmatch(text)
    if not found:
        if dash := _ACCOUNTING_ZERO.fullmatch(text):
            return ParsedNumber(0.0, 0.0, "", _sign(dash[1] or dash[2]))
        boolean = {"true": 1.0, "false": 0.0}.get(text.lower())
        return None if boolean is None else ParsedNumber(boolean, boolean, BOOLEAN)
    marks = "".join(filter(None, found.group("open", "sign", "inner", "early", "close")))
    if marks not in ("", "+", "-", "()"):
        return None
    currency = _sign(found["before"] or found["after"] or "")
    unit = (found["unit"] or "").lower().rstrip(".")
    unit += "s" * (unit in _SINGULARS)
    power = int(found["exponent"] or 0)
    if unit == PERCENT:
        power -= 2
    elif currency and unit in POWERS:
        power, unit = power + POWERS[unit], SCALED
    sign = "-" if marks in ("-", "()") else ""
    point, comma = (_value(p, sign, found["digits"], power) for p in (_WITH_POINT, _WITH_COMMA))
    if isnan(point) and isnan(comma):
        return None
    if not isnan(point) and "," in found["digits"] and found["before"] in ("$", "£", "¥", "US$"):
        comma = nan  # $1,350 is never 1.35, though $1.350 may be 1350 pesos
    return ParsedNumber(point, comma, unit, currency)


def is_unit_of(heading: str, unit: str) -> bool:
    """Return whether a heading ends in this unit, as "Area (sf)" does. "Cost per sf" does not."""
    *before, last = re.findall(r"[^\W_]+|/", heading.lower()) or [""]
    return last == unit and before[-1:] not in (["per"], ["/"])


def _sign(currency: str) -> str:
    return _SIGN_OF_CODE.get(currency, currency)


def _value(pattern: re.Pattern[str], sign: str, digits: str, power: int) -> float:
    found = pattern.fullmatch(digits)
    if not found:
        return nan
    whole = "".join(filter(str.isdigit, found["whole"]))
    number = rounded(float(f"{sign}0{whole}.{found['fraction'] or 0}e{power}"))
    return number if isfinite(number) else nan
