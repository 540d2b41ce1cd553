"""Opens a file as sheets of raw cells. Its content, not its name, says what kind it is."""

from os import PathLike
from pathlib import Path

from pyengine.errors import InputError
from pyengine.table.cells.limits import refuse_too_many_bytes
from pyengine.table.cells.sheets import Workbook
from pyengine.table.files.signatures import COMPOUND_FILE, ZIP, damaged

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")
_OTHER_DOCUMENTS = (b"%pdf", b"<?xml", b"<!doctype", b"<html", b"<table")


def read_sheets(
    path: str | PathLike[str], only: str | None = None, encoding: str | None = None
) -> Workbook:
    """Read a workbook or text file into a `Workbook` whose sheets start at A1.

    If `only` names a sheet, the others are listed but left empty. `encoding` applies to text files.
    Raise InputError if the file is missing, damaged or too large.
    """
    path = Path(path)
    try:
        refuse_too_many_bytes(path.name, path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check its name, and that you may open it."
        ) from error
    if not content.strip():
        raise InputError(f"{path.name} is empty. Save or export it again.")
    # Each reader is imported only when needed, as its libraries are slow to load.
    if content.startswith((ZIP, COMPOUND_FILE)):
        from pyengine.table.files.workbook_files import read_workbook

        return read_workbook(path.name, content, only)
    is_document = content[:100].lstrip().lower().startswith(_OTHER_DOCUMENTS)
    if is_document or path.suffix.lower() in _WORKBOOK_SUFFIXES:
        raise damaged(path.name)
    from pyengine.table.files.text_files import read_text_file

    return Workbook({path.name: read_text_file(path.name, content, encoding)})
