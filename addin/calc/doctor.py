"""Checks each link between a cell in Calc and the engine."""

import json
import os
import pickle
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from addin.calc.extension import server_command
from addin.calc.install import is_installed, version_check
from addin.hosts import REINSTALL, Check, interpreter_check, round_trip


def checks() -> Iterator[Check]:
    """Check LibreOffice's version, the extension, its interpreter and one real estimate."""
    yield version_check()
    command = _installed_command()
    if not command:
        yield Check("Calc extension", "it is not installed for this user", REINSTALL)
    elif command[1:] != server_command()[1:]:
        yield Check("Calc extension", "it is from another version of Costgrove", REINSTALL)
    else:
        yield (interpreter := interpreter_check("Calc", Path(command[0])))
        if not interpreter.fix:
            yield round_trip("Calc round trip", partial(_ask, command))


def _installed_command() -> list[str]:
    """Return the installed server command. unopkg gives no real path, so search the profile."""
    if not is_installed():
        return []
    homes = (
        os.environ.get("APPDATA"),
        os.environ.get("XDG_CONFIG_HOME"),
        Path.home() / ".config",
        Path.home() / "Library" / "Application Support",
    )
    pattern = (
        "[Ll]ibre[Oo]ffice/*/user/uno_packages/cache/uno_packages/*/Costgrove.oxt/settings.json"
    )
    found = [path for home in homes if home for path in Path(home).glob(pattern)]
    newest = max(found, key=lambda path: path.stat().st_mtime, default=None)
    return json.loads(newest.read_text())["command"] if newest else []


def _ask(command: list[str], name: str, arguments: list[Any]) -> Any:
    request = pickle.dumps((name, [(each, "", []) for each in arguments]))
    done = subprocess.run(command, input=request, capture_output=True)
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return pickle.loads(done.stdout)[0][0]
