"""CSV and TSV files."""

import csv
import io
import re

import chardet
import clevercsv

from pyengine.errors import InputError
from pyengine.table.cells import quote
from pyengine.table.limits import refuse_too_many_cells
from pyengine.table.sheets import Sheet

_SEPARATORS = [",", ";", "\t", "|"]
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[ \t]*(?=[\r\n])')
_SAMPLE_CHARACTERS, _SAMPLE_FIELDS = 20_000, 500
_WESTERN = "Windows-1252"
_READ_UNASKED = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", _WESTERN]
_OTHER_CODE_PAGES = [
    *("cp1250", "cp1251", "cp1253", "cp1254", "mac_roman"),
    *("cp932", "gb18030", "cp949", "big5"),
]
_CLEARLY_LIKELIER = 2


def read_text_file(name: str, content: bytes, encoding: str | None = None) -> Sheet:
    text = _decode(name, content, encoding)
    if declared := _DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)
    lines = io.StringIO(text, newline="")
    rows: list[list[str]] = []
    width = 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(row)
            if len(row) > width or len(rows) % 10_000 == 0:
                width = max(width, len(row))
                refuse_too_many_cells(name, len(rows), width)
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} of {name} cannot be read ({error}). Look for a quotation mark "
            "that is not closed, or save the file again as CSV."
        ) from error
    return Sheet(name, rows, separator=separator)


def _separator(text: str) -> str:
    # CleverCSV would take an apostrophe for a quotation mark, and it stops at a NUL.
    sample = re.sub("['\0]", "", text[:_SAMPLE_CHARACTERS])
    dialect = clevercsv.Detector().detect(sample, _SEPARATORS, method="consistency")
    return (dialect and dialect.delimiter) or ","


def _decode(name: str, content: bytes, given: str | None) -> str:
    encoding = given or chardet.detect(
        content, max_bytes=len(content), include_encodings=_READ_UNASKED
    ).get("encoding")
    if not given and encoding == _WESTERN and not content.isascii():
        _refuse_other_code_page(name, content)
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {encoding or 'text'}. Save it as .xlsx or as CSV UTF-8, or "
            "give --encoding a name such as cp1251 or shift_jis."
        ) from error


def _refuse_other_code_page(name: str, content: bytes) -> None:
    """A few accents are too little to choose a code page by, so the analyst is asked."""
    fields = dict.fromkeys(f for f in re.split(rb"[\t\r\n,;]", content) if not f.isascii())
    sample = list(fields)[:_SAMPLE_FIELDS]
    guesses = chardet.detect_all(
        b" ".join(sample), ignore_threshold=True, include_encodings=[_WESTERN, *_OTHER_CODE_PAGES]
    )
    western = next((g["confidence"] for g in guesses if g["encoding"] == _WESTERN), 0)
    other = guesses[0]["encoding"]
    if not other or guesses[0]["confidence"] <= _CLEARLY_LIKELIER * western:
        return
    for field in sample:
        either = field.decode(other, "replace"), field.decode(_WESTERN, "replace")
        if either[0] != either[1]:
            raise InputError(
                f"{name} does not say how its letters are encoded: it holds {quote(either[0])} "
                f"with --encoding {other}, or {quote(either[1])} with --encoding {_WESTERN}. Give "
                "the right one, or save the file as .xlsx or as CSV UTF-8."
            )
