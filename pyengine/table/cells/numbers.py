"""Numbers as people type them: $ 1,350, (90), 1.350,00, 12%, 40 kg."""

import re
from math import isfinite, isnan, nan
from typing import NamedTuple

import numpy as np

from pyengine.core import Floats
from pyengine.table.cells.currencies import SIGNS, is_currency_code, is_local_symbol, usual_sign
from pyengine.table.cells.values import normalise_text

PERCENT = "%"
SCALED = "thousands or millions"
BOOLEAN = "true or false"

POWERS = {"k": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_SINGULARS = {"hour", "hr", "day", "week", "wk", "month", "year", "yr", "lb", "ton", "mile", "unit"}
_LETTER = r"[^\W\d_]"
# What is a currency on either side of a number. Other letters are looked up.
_CURRENCY = rf"(?:(?!MM)[A-Z]{{2}}|[ACRS])\$|[{SIGNS}]|(?:RMB|kr\.?|Rs\.?|zł)(?![A-Za-z])"
_WRITTEN = re.compile(
    rf"""'?(?P<open>\()?\ ?(?P<sign>[-+])?\ ?
    (?:(?P<before>{_CURRENCY})|(?P<letters>{_LETTER}{{1,4}}[{SIGNS}/]?\.?))?\ ?(?P<inner>[-+(])?\ ?
    (?P<digits>[.,]?[0-9](?:[0-9.,'’]|\ (?=[0-9]))*)(?:[eE](?P<exponent>[-+]?[0-9]{{1,3}}))?
    (?P<early>\))?\ ?(?P<unit>[%"]|°[CF]?|(?!{_CURRENCY}){_LETTER}[^\s\d(){SIGNS}-]{{0,11}}[23]?)?
    \ ?(?P<after>{_CURRENCY}|[A-Z]{{3}})?(?P<per>\ ?/\ ?{_LETTER}+[23]?)?(?P<close>\)|-)?""",
    re.VERBOSE,
)
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}|[A-Z]{{3}}) *-|- *({_CURRENCY}|[A-Z]{{3}})")
_DASH_FOR_CENTS = re.compile(r"(?<=\d)([.,:])--?(?!\d)")
_HOURS = re.compile(r"([0-9]+):([0-5][0-9])(?::([0-5][0-9]))?")
_LIKE_AN_AMOUNT = re.compile(r"^\D\D.*\d[.,]\d\d|\d[, ']\d{3}")  # R 1.50 is; R15 and R1.50 are IDs


_ID = re.compile(r"(?:[A-Z]{1,2}|[A-Za-z]{5,} ?)-?[0-9]+")  # a quick way out for P001 and Order 7
_DIGIT = re.compile("[0-9]")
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

    @property
    def may_be_thousands(self) -> bool:
        """Whether it is money such as R$ 37.400. Prices seldom have three decimals."""
        return bool(self.currency) and self.unit != SCALED and abs(self.point) < abs(self.comma)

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


def parse_number(text: str, is_money: bool = False) -> ParsedNumber | None:
    """Parse a number written as text, with its unit and currency. Return None if it is not one.

    RM 500 could be an ID, so it is a number only if `is_money`. RM 1,500 always is.
    """
    if len(text) <= 15 and _SIMPLE.fullmatch(text):
        number = float(text) + 0.0
        return ParsedNumber(number, nan if "." in text else number)
    if len(text) > 60 or (not is_money and _ID.fullmatch(text)):
        return None
    text = normalise_text(text)
    if "-" in text:
        text = _DASH_FOR_CENTS.sub(lambda mark: mark[1].replace(":", ",") + "00", text)
    found = _DIGIT.search(text) and _WRITTEN.fullmatch(text)
    if not found:
        return _parse_other_forms(text)
    if (letters := found["letters"] or "") and not is_currency_code(letters):
        is_amount = is_money or _LIKE_AN_AMOUNT.search(text)
        if not (is_amount and is_local_symbol(letters)):
            return None
    marks = "".join(filter(None, found.group("open", "sign", "inner", "early", "close")))
    unit, after = found["unit"] or "", found["after"] or ""
    if marks not in ("", "+", "-", "()") or (after and not _is_currency(after)):
        return None
    if not after and is_currency_code(unit):
        unit, after = "", unit
    currency = usual_sign(found["before"] or letters.rstrip(".") or after)
    unit = unit.lower().rstrip(".") + (found["per"] or "").lower().replace(" ", "")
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


def _parse_other_forms(text: str) -> ParsedNumber | None:
    """Parse an accountant's zero such as "$ -", hours such as 37:30, TRUE or FALSE."""
    dash = "-" in text and _ACCOUNTING_ZERO.fullmatch(text)
    if dash and _is_currency(dash[1] or dash[2]):
        return ParsedNumber(0.0, 0.0, "", usual_sign(dash[1] or dash[2]))
    if time := ":" in text and _HOURS.fullmatch(text):
        hours = rounded(int(time[1]) + int(time[2]) / 60 + int(time[3] or 0) / 3600)
        return ParsedNumber(hours, hours, "hours")
    boolean = {"true": 1.0, "false": 0.0}.get(text.lower())
    return None if boolean is None else ParsedNumber(boolean, boolean, BOOLEAN)


def is_unit_of(heading: str, unit: str) -> bool:
    """Return whether a heading ends in this unit, as "Area (sf)" does. "Cost per sf" does not."""
    *before, last = re.findall(r"[^\W_]+|/", heading.lower()) or [""]
    return last == unit and before[-1:] not in (["per"], ["/"])


def _is_currency(text: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, text)) or is_currency_code(text)


def _value(pattern: re.Pattern[str], sign: str, digits: str, power: int) -> float:
    found = pattern.fullmatch(digits)
    if not found:
        return nan
    whole = "".join(filter(str.isdigit, found["whole"]))
    number = rounded(float(f"{sign}0{whole}.{found['fraction'] or 0}e{power}"))
    return number if isfinite(number) else nan
