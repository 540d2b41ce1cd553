"""Checks each link between a cell and the engine, in the order that a call takes them."""

import ctypes
import struct
from collections.abc import Iterator
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from addin.excel import client, install, policies, registry_keys, settings, wire
from addin.hosts import REINSTALL, REINSTALL_PACKAGE, Check, interpreter_check, round_trip

_CONSOLE_SUBSYSTEM = 3


def checks() -> Iterator[Check]:
    """Check the settings, add-in, interpreter, DLLs, one real estimate and Office's policies."""
    recorded = registry_keys.read(settings.SETTINGS_KEY)
    if settings.is_store_python():
        yield Check("Excel interpreter", "it is from the Microsoft Store", install.STORE_PYTHON)
    elif not recorded:
        yield Check("Excel settings", "Costgrove is not installed for this user", REINSTALL)
    else:
        python, dlls = Path(recorded.get("python", "")), Path(recorded.get("dllfolder", ""))
        links = [interpreter_check("Excel", python), _dlls(dlls), _xlwings()]
        yield _addin()
        yield from links
        yield from _console(python)
        if not any(link.fix for link in links):
            yield round_trip("Excel round trip", partial(_ask, python, dlls))
    yield from policies.checks()


def _addin() -> Check:
    path = settings.installed_addin()
    if install.is_current():
        return Check("Excel add-in", str(path))
    state = "is from another version of Costgrove" if path.exists() else "is missing"
    return Check("Excel add-in", f"{path} {state}", REINSTALL)


def _console(python: Path) -> Iterator[Check]:
    """Find a pythonw.exe that is a console program, as some versions of uv write."""
    if not python.is_file():
        return
    # In the PE format, the header's offset is at byte 60, and Subsystem is 92 bytes into it.
    program = python.read_bytes()
    [header] = struct.unpack_from("<I", program, 60)
    if struct.unpack_from("<H", program, header + 92) == (_CONSOLE_SUBSYSTEM,):
        found = f"{python} opens a console window, and closing that stops Costgrove"
        fix = "Use the Windows download, or make the environment with py -m venv."
        yield Check("Excel interpreter", found, fix)


def _dlls(folder: Path) -> Check:
    missing = [name for name in settings.DLL_NAMES.values() if not (folder / name).is_file()]
    if missing:
        fix = f"{REINSTALL_PACKAGE} If it disappears again, ask IT to check the antivirus log."
        return Check("DLL", f"{folder} lacks {' and '.join(missing)}", fix)
    return Check("DLL", f"for 32-bit and 64-bit Office, in {folder}")


def _xlwings() -> Check:
    version = next((each.version for each in metadata.distributions(name="xlwings")), "missing")
    if version != wire.XLWINGS_VERSION:
        found = f"xlwings is {version}, and the add-in needs {wire.XLWINGS_VERSION}"
        return Check("Versions", found, REINSTALL_PACKAGE)
    return Check("Versions", f"xlwings {version} matches the add-in")


def _ask(python: Path, dlls: Path, name: str, arguments: list[Any]) -> Any:
    import_module(wire.SERVER_MODULE)  # the DLL would say only that Python exited, and not why
    dll = dlls / settings.DLL_NAMES[8 * ctypes.sizeof(ctypes.c_void_p)]
    command = f'"{python}" {wire.LAUNCH_ARGUMENTS}'
    server = client.activate(dll, command, client.START)
    if isinstance(server, str):
        raise OSError(server)
    try:
        request = [name, False, *(part for value in arguments for part in ("", value))]
        return client.call_udf(server, wire.SERVER_MODULE, "calculate", request)[2]
    finally:
        client.activate(dll, command, client.STOP)
