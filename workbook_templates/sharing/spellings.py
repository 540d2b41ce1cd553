"""Which typed entries ordinary formulas can be sure to read as the engine does."""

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
_NEVER_FIRST, _NEVER_LAST = "-?_", "."  # the engine may take those for a gap, and drops this
_AROUND_TOTALS = (*TOTAL_PREFIXES, "-", ":", ".", "\N{NO-BREAK SPACE}")


def squeezed(text: str) -> str:
    return text.replace(" ", "").lower()


def squeezing(reference: str) -> str:
    """As squeezed(), in a formula."""
    return f'LOWER(SUBSTITUTE({reference}," ",""))'


def listed_texts(reading: ColumnEncoder) -> list[str]:
    """Each spelling that the engine knows, and the words for no value. None repeats, squeezed."""
    names = [name for spellings in reading.scale for name in spellings]
    truths = ["true", "false"] if names else []
    texts: dict[str, str] = {}
    for text in (*names, *map(match_key, names), *map(rating_key, names), *_NO_VALUE, *truths):
        texts.setdefault(squeezed(text), text)
    return list(texts.values())


@cache
def _letters() -> str:
    """Small Latin and Cyrillic letters that the engine leaves as they are."""
    letters = map(chr, (*range(ord("a"), 0x180), *range(0x430, 0x460)))
    return "".join(c for c in letters if c.islower() and match_key(c) == c and c != "ı")


def every_character() -> str:
    """Each alphabet is the start of this one."""
    return _letters() + _DIGITS + _MARKS


def alphabet(reading: ColumnEncoder) -> str:
    """Text of these characters alone is new if it is not listed. Other text may be a respelling."""
    if any(parse_number(name) for spellings in reading.scale for name in spellings):
        return _letters()
    return _letters() + _DIGITS if reading.kind == "rating" else every_character()


def is_surely_new(reading: ColumnEncoder, cell: Cell) -> bool:
    """Whether the formulas accept this value, which the reading does not list."""
    if not isinstance(cell, str):
        return True
    text = squeezed(cell)
    is_plain = set(text) <= set(alphabet(reading))
    return is_plain and text[:1] not in _NEVER_FIRST and text[-1] != _NEVER_LAST


def surely_new_test(cell: str, characters: str) -> str:
    """As is_surely_new(), in a formula. `characters` is the range that holds the alphabet."""
    text = squeezing(cell)
    return (
        f'AND(SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{characters},"")))=LEN({text}),'
        f'ISERROR(FIND(LEFT({text},1),"{_NEVER_FIRST}")),RIGHT({text},1)<>"{_NEVER_LAST}")'
    )


def total_test(cell: str) -> str:
    """A formula that is 1 for a name such as Subtotal, which the engine takes for no project."""
    text = squeezing(cell)
    for part in _AROUND_TOTALS:
        text = f'SUBSTITUTE({text},"{part}","")'
    words = ",".join(f'"{word}"' for word in TOTAL_WORDS)
    return f"IFERROR(SUMPRODUCT(1*({text}={{{words}}})),0)"


def number_test(reading: ColumnEncoder, cell: str) -> list[str]:
    """What must hold of a number for the engine to take it, if anything."""
    return [f"{cell}{test}" for test, _ in number_rule(reading)]


def number_rule(reading: ColumnEncoder) -> list[tuple[str, str]]:
    """That test's comparison, and what is said of a number that fails it."""
    if not reading.slots or reading.low <= 0:
        return []
    if reading.kind == "date" and reading.low >= EARLIEST_SERIAL:
        return [(f">={EARLIEST_SERIAL}", "must be a whole date")]
    return [
        (">=0", "must be zero or more")
        if reading.zero_is_possible
        else (">0", "must be above zero")
    ]
