"""CSV and TSV files."""

import csv
import io
import re

import chardet
import clevercsv

from pyengine.errors import InputError
from pyengine.table.cells.limits import refuse_too_many_cells
from pyengine.table.cells.sheets import SheetData

_SEPARATORS = [",", ";", "\t", "|"]
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[ \t]*(?=[\r\n])')
_SAMPLE_CHARACTERS = 20_000
# Given any more to choose from, chardet misreads short Western files.
_READ_UNASKED = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]


def read_text_file(name: str, content: bytes, encoding: str | None = None) -> SheetData:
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
    return SheetData(name, rows, separator=separator)


def _separator(text: str) -> str:
    # CleverCSV would take an apostrophe for a quotation mark, and it stops at a NUL.
    sample = re.sub("['\0]", "", text[:_SAMPLE_CHARACTERS])
    dialect = clevercsv.Detector().detect(sample, _SEPARATORS, method="consistency")
    return (dialect and dialect.delimiter) or ","


def _decode(name: str, content: bytes, given: str | None) -> str:
    encoding = given or chardet.detect(
        content, max_bytes=len(content), include_encodings=_READ_UNASKED
    ).get("encoding")
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {encoding or 'text'}. Save it as .xlsx or as CSV UTF-8, or "
            "give --encoding a name such as cp1251 or shift_jis."
        ) from error
