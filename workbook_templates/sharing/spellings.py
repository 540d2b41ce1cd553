"""Which typed values a published workbook's formulas are sure to read as the engine does."""

from functools import cache

from pyengine.table import (
    EARLIEST_SERIAL,
    MISSING_MARKERS,
    NOT_APPLICABLE_MARKERS,
    TOTAL_PREFIXES,
    TOTAL_WORDS,
    Cell,
    ColumnEncoder,
    match_key,
    parse_number,
    rating_key,
)

BLANK = "(blank)"  # never empty text, which a file cannot store as a result
_NO_VALUE = sorted({*MISSING_MARKERS, *NOT_APPLICABLE_MARKERS, BLANK, "-", "--", "?"})
_DIGITS, _MARKS = "0123456789", "-_.,'&/()+*?~=@!%\""
_NEVER_FIRST, _NEVER_LAST = "-?_", "."  # may mean a missing value; the engine drops a last dot
_AROUND_TOTALS = (*TOTAL_PREFIXES, "-", ":", ".", "\N{NO-BREAK SPACE}")


def compact(text: str) -> str:
    """Return the text in lower case without spaces, which is how the formulas compare it."""
    return text.replace(" ", "").lower()


def compact_formula(reference: str) -> str:
    """Return `compact` of a cell, as a formula."""
    return f'LOWER(SUBSTITUTE({reference}," ",""))'


def listed_texts(encoder: ColumnEncoder) -> list[str]:
    """Return a driver's known spellings and the words for a missing value, without duplicates."""
    names = [name for spellings in encoder.scale for name in spellings]
    truths = ["true", "false"] if names else []
    texts: dict[str, str] = {}
    for text in (*names, *map(match_key, names), *map(rating_key, names), *_NO_VALUE, *truths):
        texts.setdefault(compact(text), text)
    return list(texts.values())


@cache
def _letters() -> str:
    """Return the lower-case Latin and Cyrillic letters that the engine does not normalise."""
    letters = map(chr, (*range(ord("a"), 0x180), *range(0x430, 0x460)))
    return "".join(c for c in letters if c.islower() and match_key(c) == c and c != "ı")


def every_character() -> str:
    """Return all allowed characters, ordered so that each `alphabet` is a prefix of them."""
    return _letters() + _DIGITS + _MARKS


def alphabet(encoder: ColumnEncoder) -> str:
    """Return the characters allowed in an unseen value of this driver.

    Unlisted text with any other character might be another spelling of a listed value.
    """
    if any(parse_number(name) for spellings in encoder.scale for name in spellings):
        return _letters()
    return _letters() + _DIGITS if encoder.kind == "rating" else every_character()


def is_surely_new(encoder: ColumnEncoder, cell: Cell) -> bool:
    """Return whether the formulas would accept this unlisted value as an unseen one."""
    if not isinstance(cell, str):
        return True
    text = compact(cell)
    is_plain = set(text) <= set(alphabet(encoder))
    return is_plain and text[:1] not in _NEVER_FIRST and text[-1] != _NEVER_LAST


def surely_new_test(cell: str, characters: str) -> str:
    """Return `is_surely_new` as a formula. `characters` is the range that holds the alphabet."""
    text = compact_formula(cell)
    return (
        f'AND(SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{characters},"")))=LEN({text}),'
        f'ISERROR(FIND(LEFT({text},1),"{_NEVER_FIRST}")),RIGHT({text},1)<>"{_NEVER_LAST}")'
    )


def total_test(cell: str) -> str:
    """Return a formula that is 1 for a name such as Subtotal, whose row is not a project."""
    text = compact_formula(cell)
    for part in _AROUND_TOTALS:
        text = f'SUBSTITUTE({text},"{part}","")'
    words = ",".join(f'"{word}"' for word in TOTAL_WORDS)
    return f"IFERROR(SUMPRODUCT(1*({text}={{{words}}})),0)"


def number_test(encoder: ColumnEncoder, cell: str) -> list[str]:
    """Return the conditions, as formulas, that a number must meet for the engine to accept it."""
    return [f"{cell}{test}" for test, _ in number_rule(encoder)]


def number_rule(encoder: ColumnEncoder) -> list[tuple[str, str]]:
    """Return each such condition's comparison, with the message for a number that fails it."""
    if not encoder.slots or encoder.low <= 0:
        return []
    if encoder.kind == "date" and encoder.low >= EARLIEST_SERIAL:
        return [(f">={EARLIEST_SERIAL}", "must be a whole date")]
    return [(">=0", "must be zero or more")]
