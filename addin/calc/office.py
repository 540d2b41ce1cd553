"""Finds and starts LibreOffice's programs, clear of the Python that Costgrove runs on.

On Linux, LibreOffice takes its libraries from the first python3 on PATH. If that is a venv's, it
can neither install the extension nor open a workbook that uses it.
"""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

SYSTEM_FOLDER = "/usr/bin"
LAUNCHERS = "soffice", "libreoffice", "localc"
_LAUNCHER_START = "#!/bin/sh\n# From costgrove install: hides this Python from LibreOffice.\n"


def program(name: str) -> str | None:
    """Return the path of one of LibreOffice's programs, or None if it is not installed."""
    office = _on_path("soffice")
    folders = [
        *([office.resolve().parent] if office else []),
        Path(os.environ.get("PROGRAMFILES", "/"), "LibreOffice", "program"),
        Path("/Applications/LibreOffice.app/Contents/MacOS"),
    ]
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


def run(name: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Run one of LibreOffice's programs, and capture what it prints."""
    return subprocess.run(
        [program(name) or name, *arguments],
        env=_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    if sys.platform == "linux":
        kept["PATH"] = os.pathsep.join([SYSTEM_FOLDER, *os.get_exec_path()])
    return kept


def add_launchers() -> None:
    """Make LibreOffice's commands work while this Python's environment is activated."""
    if sys.platform != "linux" or sys.prefix.startswith("/usr"):
        return
    remove_launchers()
    for name in LAUNCHERS:
        launcher, real = Path(sys.executable).with_name(name), _on_path(name)
        if real:
            command = f'PATH={SYSTEM_FOLDER}:$PATH exec {shlex.quote(str(real))} "$@"\n'
            # The environment may be read-only, or have a command of that name already.
            with contextlib.suppress(OSError), launcher.open("x") as file:
                file.write(_LAUNCHER_START + command)
                launcher.chmod(0o755)


def remove_launchers() -> None:
    """Delete what `add_launchers` wrote."""
    for launcher in filter(_is_launcher, map(Path(sys.executable).with_name, LAUNCHERS)):
        with contextlib.suppress(OSError):
            launcher.unlink()


def _on_path(name: str) -> Path | None:
    found = (shutil.which(name, path=folder) for folder in os.get_exec_path())
    return next((Path(each) for each in found if each and not _is_launcher(Path(each))), None)


def _is_launcher(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_LAUNCHER_START.encode())
