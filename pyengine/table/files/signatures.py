"""The first bytes of each kind of workbook, and the error for a file that cannot be parsed."""

from pyengine.errors import InputError

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def damaged(name: str) -> InputError:
    """Return the error for a file that cannot be parsed."""
    return InputError(
        f"{name} is damaged, or is not an Excel workbook or a CSV file. Open it in your "
        "spreadsheet program and save a copy as .xlsx."
    )
