"""Adds the extension to this user's LibreOffice, and removes it."""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from addin.calc import office
from addin.calc.extension import IDENTIFIER, write_extension
from addin.hosts import Check, own_folder
from pyengine import InputError

OLDEST_VERSION = (25, 2)


def _change(*arguments: str) -> None:
    done = office.run("unopkg", *arguments)
    if done.returncode:
        raise InputError(
            "LibreOffice would not change its extensions. Close it and try again, as an ordinary "
            f"user. It said: {' '.join((done.stderr + done.stdout).split())}"
        )


def is_installed() -> bool:
    """Return whether this user's LibreOffice has the extension."""
    return office.run("unopkg", "list", IDENTIFIER).returncode == 0


def is_registered() -> bool:
    """Return whether every part of the extension is in use. A failed install is only listed."""
    return set(
        re.findall(r"is registered: (\S+)", office.run("unopkg", "list", IDENTIFIER).stdout)
    ) == {"yes"}


def install() -> str:
    """Add or replace the extension, and return a message for the user."""
    with TemporaryDirectory() as folder:
        package = Path(folder, "Costgrove.oxt")
        write_extension(package)
        try:
            _change("add", "--force", str(package))
        except InputError:
            if not is_registered():
                office.run("unopkg", "remove", IDENTIFIER)
            raise
    office.add_launchers()
    advice = version_check().fix or "Restart LibreOffice."
    return f"LibreOffice Calc: installed the extension. {advice}"


def uninstall() -> str:
    """Remove the extension, and return a message for the user."""
    office.remove_launchers()
    if not is_installed():
        return "LibreOffice Calc: the extension was not installed."
    _change("remove", IDENTIFIER)
    if sys.platform != "win32":  # there, the folder is Excel's too
        shutil.rmtree(own_folder(), ignore_errors=True)
    return "LibreOffice Calc: the extension is removed."


def version_check() -> Check:
    """Check that LibreOffice is at least OLDEST_VERSION."""
    version = office.run("soffice", "--version").stdout.strip()
    found = re.search(r"(\d+)\.(\d+)", version)
    if found and (int(found[1]), int(found[2])) >= OLDEST_VERSION:
        return Check("LibreOffice", version)
    return Check(
        "LibreOffice",
        version or "it did not give its version",
        "Install LibreOffice 25.2 or later. Older ones show #NAME? for Costgrove in an .xlsx.",
    )
