"""Infers what a column is from its values. Its name decides only where the values cannot."""

import re
from functools import lru_cache
from itertools import compress

import numpy as np

from pyengine.table.cells.column_scan import NUMBER, TEXT
from pyengine.table.cells.dates import (
    EARLIEST_SERIAL,
    EARLIEST_YEAR,
    LATEST_YEAR,
    are_serials,
    is_date_format,
    is_year,
    parse_date,
)
from pyengine.table.cells.ratings import recognise_scale
from pyengine.table.schema.column_cells import ColumnCells
from pyengine.table.schema.levels import Levels

FEW_LEVELS = 12
_SAMPLE = 300
_MAX_UNIT_LETTERS = 12
_THING = (
    "project|proj|record|row|case|item|task|job|order|invoice|contract|part|line|ticket|shipment|po"
)
_ID_NAME = re.compile(
    rf"(.* )?(id|uid|identifier|key|ref|reference)|id .*|s ?no|({_THING}) ?(id|code)"
    rf"|({_THING}) ?(no|nr|num|number|#)|no|nr|#|project|record|row|case|item"
)
_ID_OR_AMOUNT_NAME = re.compile(r"(.* )?code|index|num|number")  # as in "Lines of code"
_DATE_NAME = re.compile(
    r"(.* )?(?<!to )dated?( .*)?|(.* )?(start|finish|end)|(started|finished|completed|due)( on)?"
)
_PERSON_NAME = re.compile(
    r"(.* )?(poc|contact|manager|pm|owner|engineer|estimator|analyst|author|lead|leader|buyer"
    r"|planner|sponsor|assignee|person|employee|by|assigned to)( name)?"
)
_COMMENT_NAME = re.compile(r"(.* )?(comment|note|remark|memo|observation)s?")
_PERHAPS_COMMENT_NAME = re.compile(r"(.* )?(lesson|issue|reason|explanation|why)s?( .*)?")
_STAFF_NAME = re.compile(r"(.* )?(estimator|analyst|author|manager|planner|assignee|poc)( name)?")
_EXCLUDE_NAME = re.compile(r"excluded?( reason| because)?|exclusion( reason)?")
_NAME_PART = r"[^\W\d_a-z](?:[^\W\d_A-Z][\w'’-]*|\.?|['’]\w+)"
_PERSON = re.compile(rf"{_NAME_PART}(?:,? (?:van |von |de |der |al )*{_NAME_PART}){{1,2}}")
_NUMERIC = re.compile(r"^\W*\d|^\D{0,8}\d+[.,:/]\d")
_LINK = re.compile(r"(https?://|www\.)\S+|\S+@\S+\.\w+", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _as_words(name: str) -> str:
    """Split a name into lower-case words: ProjID and Proj_ID both give "proj id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def quantity_kind(cells: ColumnCells) -> str:
    """Return "number" or "date" if nearly all of the column is one, and otherwise ""."""
    scan = cells.scan
    incomparable = set(cells.incomparable)
    numbers = [index for index in scan.present(NUMBER) if index not in incomparable]
    others = scan.present(TEXT) + cells.incomparable
    values = scan.point[numbers]
    if _could_be_dates(cells, others):
        dates = {*scan.dates, *compress(numbers, values >= EARLIEST_SERIAL)}
        unparsed = [index for index in (*others, *numbers) if index not in dates]
        if _mostly_parsed(cells, list(dates), unparsed):
            return "date"
    if not _mostly_parsed(cells, numbers, others) or _is_outline(cells):
        return ""
    if _DATE_NAME.fullmatch(_as_words(cells.name)) and not scan.currencies:
        serials, years = are_serials(values), (values >= EARLIEST_YEAR) & (values <= LATEST_YEAR)
        if (serials | years).all() and serials.sum() > years.sum():
            return "date"
    formats = cells.table.cell_formats
    return "date" if formats and is_date_format(formats[cells.column]) else "number"


def holds_years(cells: ColumnCells) -> bool:
    """Return whether the column holds calendar years and no dates."""
    numbers = cells.scan.point[cells.scan.present(NUMBER)].tolist()
    return bool(numbers) and all(map(is_year, numbers)) and not cells.scan.dates


def _could_be_dates(cells: ColumnCells, written: list[int]) -> bool:
    """Return whether any text is a date. A long column is only sampled, for speed."""
    if len(written) > 10 * _SAMPLE:
        texts = sorted(str(cells.scan.cells[index]) for index in written)
        return any(map(parse_date, texts[:: len(texts) // _SAMPLE]))
    return bool(cells.scan.dates)


def _mostly_parsed(cells: ColumnCells, readable: list[int], unparsed: list[int]) -> bool:
    good, bad = int(cells.scan.counts[readable].sum()), int(cells.scan.counts[unparsed].sum())
    if bad <= 0.1 * (good + bad) or (bad == 1 and good > 1):
        return True
    few_codes = len(readable) >= max(5, 3 * len(unparsed))
    varied = len(readable) >= min(10, 0.8 * good)
    return few_codes or (varied and good >= 1.5 * bad)


def _is_outline(cells: ColumnCells) -> bool:
    """Return whether the column holds WBS codes, in which 1.1 and 1.10 differ."""
    if not re.search(r"\b(wbs|cbs|code|section|version)\b", _as_words(cells.name)):
        return False
    texts = {cell for index in cells.scan.present(NUMBER) if (cell := cells.scan.cells[index])}
    return any(isinstance(text, str) and "." in text and f"{text}0" in texts for text in texts)


def is_numeric_id(cells: ColumnCells) -> bool:
    """Return whether the column holds IDs. Distinct integers may be sizes, so the name counts."""
    if not _may_name_ids(cells.name):
        return False
    numbers = cells.scan.present(NUMBER)
    values = cells.scan.point[numbers]
    if not numbers or (values % 1 != 0).any():
        return False
    hardly_repeat = len(numbers) >= 0.8 * cells.scan.counts[numbers].sum()
    count_the_rows = np.ptp(values) < 2 * len(cells.table)
    return bool(hardly_repeat and (count_the_rows or _ID_NAME.fullmatch(_as_words(cells.name))))


def is_plainly_id(cells: ColumnCells) -> bool:
    """Return whether a column's name can only mean IDs, or it numbers the rows with few gaps."""
    if _ID_NAME.fullmatch(_as_words(cells.name)):
        return True
    numbers = cells.scan.present(NUMBER)
    values = cells.scan.point[numbers]
    is_once_each = len(numbers) == len(cells.rows) and not (values % 1).any()
    return bool(is_once_each and np.ptp(values) < 1.1 * len(cells.table))


def _may_name_ids(name: str) -> bool:
    return any(pattern.fullmatch(_as_words(name)) for pattern in (_ID_NAME, _ID_OR_AMOUNT_NAME))


def unread_numbers(cells: ColumnCells) -> list[int]:
    """Return the cells that keep a column of mostly numbers or dates from being read as such."""
    scan = cells.scan
    numbers, texts = scan.present(NUMBER), scan.present(TEXT)
    alike = [] if _may_name_ids(cells.name) else [i for i in texts if _is_numeric(scan.keys[i])]
    if 2 * scan.counts[numbers + alike].sum() < scan.counts[numbers + texts].sum():
        return []
    return texts + cells.incomparable or numbers


def _is_numeric(text: str) -> bool:
    """Return whether text resembles a quantity. ~40 and 5 sq ft do, and P001 does not."""
    return bool(_NUMERIC.match(text)) and sum(map(str.isalpha, text)) <= _MAX_UNIT_LETTERS


def odd_rating(levels: Levels) -> str:
    """The one rare value, perhaps mistyped, without which the levels would be a known scale."""
    names = levels.names
    if 3 < len(names) <= FEW_LEVELS and not recognise_scale(names):
        for name, count in zip(names, levels.counts, strict=True):
            others = [other for other in names if other != name]
            if count <= 0.1 * levels.counts.sum() and recognise_scale(others):
                return name
    return ""


def is_exclusion(name: str) -> bool:
    """Return whether a column's name suggests the role `exclude`."""
    return bool(_EXCLUDE_NAME.fullmatch(_as_words(name)))


def is_named_method(name: str) -> bool:
    """Return whether a column's name suggests the role `method`."""
    return "method" in _as_words(name).split()


def label_content(name: str, levels: Levels) -> str:
    """Return what makes a column a label (links, people's names or IDs), or else ""."""
    sample = levels.names[:_SAMPLE]
    if 2 * sum(bool(_LINK.fullmatch(text)) for text in sample) > len(sample):
        return "links or e-mail addresses"
    if _STAFF_NAME.fullmatch(_as_words(name)):  # surnames and user names look like any category
        return "people's names"
    people = sum(bool(_PERSON.fullmatch(text)) for text in sample)
    if people >= 0.7 * len(sample) > 0 and _PERSON_NAME.fullmatch(_as_words(name)):
        return "people's names"
    is_id = _may_name_ids(name) and 2 * len(levels.names) > levels.counts.sum()
    return "IDs" if is_id and len(levels.names) > FEW_LEVELS else ""


def holds_comments(cells: ColumnCells, levels: Levels) -> bool:
    """Return whether the column holds remarks, which must not be fitted or shared as categories."""
    sample = levels.names[:_SAMPLE]
    name, is_sparse = _as_words(cells.name), 3 * levels.counts.sum() < len(cells.rows)
    has_phrases = 2 * sum(len(text.split()) > 2 for text in sample) > len(sample)
    is_suspect = is_sparse or _PERHAPS_COMMENT_NAME.fullmatch(name)
    return bool(_COMMENT_NAME.fullmatch(name) or (is_suspect and has_phrases))


def repeats(levels: Levels) -> bool:
    """Whether values recur enough for one project to say something about another."""
    # Among many levels, a row entered twice is not a sign that its name is a category.
    counts = levels.counts if len(levels.names) <= FEW_LEVELS else levels.distinct_targets
    shared = counts[counts > 1].sum() >= 0.3 * counts.sum()
    return bool(shared or levels.counts[0] >= max(3, 0.02 * levels.counts.sum()))


def is_prose(levels: Levels) -> bool:
    """Return whether the column has many distinct values, mostly of several words."""
    sample = levels.names[:_SAMPLE]
    several_words = sum(len(re.findall(r"[^\W\d_]{2,}", text)) > 1 for text in sample)
    return len(sample) > FEW_LEVELS and 2 * several_words > len(sample)
