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
    """One of LibreOffice's programs, if it is installed."""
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
            f"user. It said: {' '.join((done.stderr + done.stdout).split())}"
        )


def is_installed() -> bool:
    return _run("unopkg", "list", IDENTIFIER).returncode == 0


def install() -> str:
    with TemporaryDirectory() as folder:
        package = Path(folder, "Costgrove.oxt")
        write_extension(package)
        _change("add", "--force", str(package))
    advice = version_check().mend or "Restart LibreOffice."
    return f"LibreOffice Calc: installed the extension. {advice}"


def uninstall() -> str:
    if not is_installed():
        return "LibreOffice Calc: the extension was not installed."
    _change("remove", IDENTIFIER)
    return "LibreOffice Calc: the extension is removed."


def version_check() -> Check:
    said = _run("soffice", "--version").stdout.strip()
    found = re.search(r"(\d+)\.(\d+)", said)
    if found and (int(found[1]), int(found[2])) >= OLDEST_VERSION:
        return Check("LibreOffice", said)
    return Check(
        "LibreOffice",
        said or "it did not give its version",
        "Install LibreOffice 25.2 or later. Older ones show #NAME? for Costgrove in an .xlsx.",
    )
