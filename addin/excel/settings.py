"""Where Costgrove keeps things on Windows, all of it in the user's own profile."""

import os
import sys
from importlib import metadata
from pathlib import Path

from addin.excel.wire import XLWINGS_VERSION
from addin.hosts import own_folder
from pyengine import InputError

# The part of the registry that VBA's GetSetting reads.
PRODUCT_KEY = r"HKCU\Software\VB and VBA Program Settings\Costgrove"
SETTINGS_KEY = rf"{PRODUCT_KEY}\Install"
# Saved workbooks link to the add-in by this name, so it never changes.
SHIPPED_ADDIN = Path(__file__).with_name("Costgrove.xlam")
DLL_NAMES = {bits: f"xlwings{bits}-{XLWINGS_VERSION}.dll" for bits in (32, 64)}


def installed_addin() -> Path:
    """Return the add-in's path in XLSTART, which Excel loads and by default trusts."""
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", SHIPPED_ADDIN.name)


def help_workbook() -> Path:
    """Return the path of the workbook that the Help button opens."""
    return own_folder() / "Costgrove self-test.xlsx"


def is_store_python() -> bool:
    """Return whether this Python, or the one behind this venv, is from the Microsoft Store."""
    return "windowsapps" in sys.base_prefix.lower()


def windowless_python() -> str:
    """Return the path of this environment's pythonw.exe, which opens no console."""
    return for_vba(Path(sys.executable).with_name("pythonw.exe"))


def dll_folder() -> Path:
    """Return the folder of xlwings' DLLs, from the package's installation record."""
    recorded = (each for each in metadata.files("xlwings") or () if each.name == DLL_NAMES[64])
    return next((Path(str(each.locate())).resolve().parent for each in recorded), Path(sys.prefix))


def for_vba(path: Path) -> str:
    """Return the path, or its short form, in the system's code page, as VBA and the DLL need."""
    import win32api

    def fits(text: str) -> bool:
        return text.encode("mbcs", "replace").decode("mbcs") == text and "$(" not in text

    if fits(str(path)):
        return str(path)
    if path.exists() and fits(short := win32api.GetShortPathName(str(path))):
        return str(short)
    raise InputError(
        f"Excel's VBA cannot use some characters in the path {path}. Install Costgrove under a "
        "folder with a plainer name."
    )
