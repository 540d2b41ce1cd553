"""Checks each link between a cell in Calc and the engine."""

import json
import os
import pickle
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from addin.calc.extension import settings
from addin.calc.install import is_installed, is_registered, version_check
from addin.hosts import REINSTALL, Check, interpreter_check, round_trip


def checks() -> Iterator[Check]:
    """Check LibreOffice's version, the extension, its interpreter and one real estimate."""
    yield version_check()
    installed, current = _installed_settings(), settings()
    command = installed.get("command", [])
    if not command:
        yield Check("Calc extension", "it is not installed for this user", REINSTALL)
    elif not is_registered():
        yield Check("Calc extension", "LibreOffice lists it, but did not register it", REINSTALL)
    elif command[1:] != current["command"][1:] or installed.get("buttons") != current["buttons"]:
        yield Check("Calc extension", "it is from another version of Costgrove", REINSTALL)
    else:
        yield (interpreter := interpreter_check("Calc", Path(command[0])))
        if not interpreter.fix:
            yield round_trip("Calc round trip", partial(_ask, command))


def _installed_settings() -> dict[str, Any]:
    """Return the extension's settings. unopkg gives no real path, so search the profile."""
    if not is_installed():
        return {}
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
    return json.loads(newest.read_text()) if newest else {}


def _ask(command: list[str], name: str, arguments: list[Any]) -> Any:
    request = pickle.dumps((name, [(each, "", []) for each in arguments], False))
    done = subprocess.run(command, input=request, capture_output=True)
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return pickle.loads(done.stdout)[0][0]
