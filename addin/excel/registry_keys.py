"""The Windows registry, by paths such as r"HKCU\\Software\\..."."""

import contextlib
import importlib
from collections.abc import Mapping
from typing import Any


def _split(path: str) -> tuple[Any, Any, str]:
    winreg = importlib.import_module("winreg")  # by name, so that other systems can type-check
    hive, _, key = path.partition("\\")
    return winreg, {"HKCU": winreg.HKEY_CURRENT_USER, "HKLM": winreg.HKEY_LOCAL_MACHINE}[hive], key


def read(path: str) -> dict[str, Any]:
    """Return the key's values by lower-case name. A missing or unreadable key has none."""
    winreg, hive, key = _split(path)
    try:
        with winreg.OpenKey(hive, key, 0, winreg.KEY_READ | winreg.KEY_WOW64_64KEY) as opened:
            count = winreg.QueryInfoKey(opened)[1]
            values = [winreg.EnumValue(opened, index) for index in range(count)]
    except OSError:
        return {}
    return {name.lower(): value for name, value, _ in values}


def write(path: str, values: Mapping[str, str]) -> None:
    """Set string values, creating the key if need be."""
    winreg, hive, key = _split(path)
    with winreg.CreateKey(hive, key) as opened:
        for name, value in values.items():
            winreg.SetValueEx(opened, name, 0, winreg.REG_SZ, value)


def delete(path: str) -> None:
    """Delete a key that has no subkeys, if it exists."""
    winreg, hive, key = _split(path)
    with contextlib.suppress(FileNotFoundError):
        winreg.DeleteKey(hive, key)
