"""The checks of `costgrove doctor` that are the same for both hosts."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from addin.calling.registry import all_functions
from addin.hosts.environment import is_bundled

if is_bundled():
    REINSTALL = REINSTALL_PACKAGE = (
        'Close the spreadsheet program, unzip the download and double-click "Install Costgrove".'
    )
else:
    REINSTALL = 'Close the spreadsheet program and run "costgrove install".'
    REINSTALL_PACKAGE = (
        "Install the costgrove package again (pip install --force-reinstall, or pipx reinstall), "
        'then run "costgrove install".'
    )


@dataclass(frozen=True)
class Check:
    """One line of `costgrove doctor`: what was checked, what was found, and any fix."""

    subject: str
    found: str
    fix: str = ""  # empty if the check passed


def interpreter_check(host: str, python: Path) -> Check:
    """Check that `host` is set to start the Python that is running this command."""
    subject, starts = f"{host} interpreter", f"{host} is set to start {python}"
    if not python.is_file():
        return Check(subject, f"{starts}, which is missing", REINSTALL)
    if not python.parent.samefile(Path(sys.executable).parent):
        return Check(subject, f"{starts}, but this Costgrove runs on {sys.executable}", REINSTALL)
    return Check(subject, str(python))


def round_trip(subject: str, ask: Callable[[str, list[Any]], Any]) -> Check:
    """Check that the host's server gets COST_ESTIMATE's example right.

    `ask(name, arguments)` calculates a one-cell function in that server.
    """
    function = all_functions()["COST_ESTIMATE"]
    try:
        estimate = ask(function.name, function.example_arguments())
        if not isinstance(estimate, float):
            cause = ask("COST_WHY", [function.name, *function.example_arguments()])
            return Check(subject, f"the server gave an error: {cause}", REINSTALL_PACKAGE)
    except Exception as error:
        cause = " ".join(str(error).split())
        return Check(subject, f"the server did not answer: {cause}", REINSTALL_PACKAGE)
    known: Any = function.example.answer[0][0]
    if abs(estimate / known - 1) <= function.example.within:
        return Check(subject, f"the server estimated {estimate:.1f}, near the known {known}")
    return Check(subject, f"the server gave {estimate!r} where {known} is known", REINSTALL_PACKAGE)
