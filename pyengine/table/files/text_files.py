"""CSV and TSV files."""

import csv
import io
import re

import chardet
import clevercsv

from pyengine.errors import InputError
from pyengine.table.cells.limits import refuse_long_lines, refuse_too_many_cells
from pyengine.table.cells.sheets import SheetData
from pyengine.table.cells.table import file_option

_SEPARATORS = [",", ";", "\t", "|"]
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[ \t]*(?=[\r\n])')
_SAMPLE_CHARACTERS = 20_000
# Detected unless an encoding is given. With more candidates, chardet misreads short files.
_DETECTED_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]


def read_text_file(name: str, content: bytes, encoding: str | None = None) -> SheetData:
    """Decode a text file, detect its separator and return its fields as a sheet."""
    refuse_long_lines(name, content)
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
        content, max_bytes=len(content), include_encodings=_DETECTED_ENCODINGS
    ).get("encoding")
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {encoding or 'text'}. Save it as .xlsx or as CSV UTF-8, or "
            f"give its encoding, as in {file_option('encoding', 'cp1251')}."
        ) from error
