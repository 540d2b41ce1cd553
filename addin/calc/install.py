"""Adds the extension to this user's LibreOffice, and removes it."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from addin.calc.extension import IDENTIFIER, write_extension
from addin.hosts import Check
from pyengine import InputError

OLDEST_VERSION = (25, 2)


def program(name: str) -> str | None:
    """Return the path of one of LibreOffice's programs, or None if it is not installed."""
    office = shutil.which("soffice")
    folders = [
        *([Path(office).resolve().parent] if office else []),
        Path(os.environ.get("PROGRAMFILES", "/"), "LibreOffice", "program"),
        Path("/Applications/LibreOffice.app/Contents/MacOS"),
    ]
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


def _run(name: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program(name) or name, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )


def _change(*arguments: str) -> None:
    done = _run("unopkg", *arguments)
    if done.returncode:
        raise InputError(
            "LibreOffice would not change its extensions. Close it and try again, as an ordinary "
            f"user. It version: {' '.join((done.stderr + done.stdout).split())}"
        )


def is_installed() -> bool:
    """Return whether this user's LibreOffice has the extension."""
    return _run("unopkg", "list", IDENTIFIER).returncode == 0


def install() -> str:
    """Add or replace the extension, and return a message for the user."""
    with TemporaryDirectory() as folder:
        package = Path(folder, "Costgrove.oxt")
        write_extension(package)
        _change("add", "--force", str(package))
    advice = version_check().fix or "Restart LibreOffice."
    return f"LibreOffice Calc: installed the extension. {advice}"


def uninstall() -> str:
    """Remove the extension, and return a message for the user."""
    if not is_installed():
        return "LibreOffice Calc: the extension was not installed."
    _change("remove", IDENTIFIER)
    return "LibreOffice Calc: the extension is removed."


def version_check() -> Check:
    """Check that LibreOffice is at least OLDEST_VERSION."""
    version = _run("soffice", "--version").stdout.strip()
    found = re.search(r"(\d+)\.(\d+)", version)
    if found and (int(found[1]), int(found[2])) >= OLDEST_VERSION:
        return Check("LibreOffice", version)
    return Check(
        "LibreOffice",
        version or "it did not give its version",
        "Install LibreOffice 25.2 or later. Older ones show #NAME? for Costgrove in an .xlsx.",
    )
