"""Installs and uninstalls the Excel add-in for the current user."""

import filecmp
import shutil

from addin.excel import registry_keys, settings
from addin.hosts import own_folder
from addin.selftest import write_self_test
from pyengine import InputError
from pyengine.core import new_file

STORE_PYTHON = (
    "Python from the Microsoft Store keeps what it installs where Excel cannot see it. Use "
    "Costgrove's Windows download, which needs no Python, or Python from python.org."
)


def is_current() -> bool:
    """Return whether the installed add-in is identical to the one in this package."""
    installed = settings.installed_addin()
    return installed.is_file() and filecmp.cmp(installed, settings.SHIPPED_ADDIN, shallow=False)


def install() -> str:
    """Install the add-in, its help workbook and its settings. Return a message for the user."""
    if settings.is_store_python():
        raise InputError(STORE_PYTHON)
    addin, guide = settings.installed_addin(), settings.help_workbook()
    python, dlls = settings.windowless_python(), settings.for_vba(settings.dll_folder())
    for path in addin, guide:
        path.parent.mkdir(parents=True, exist_ok=True)
    # Excel locks the add-in while it runs, so one that is already right is left alone.
    if not is_current():
        with new_file(addin, overwrite=True) as draft:
            shutil.copyfile(settings.SHIPPED_ADDIN, draft)
    write_self_test(guide, overwrite=True)
    registry_keys.write(
        settings.SETTINGS_KEY,
        {"Python": python, "DllFolder": dlls, "Help": settings.for_vba(guide)},
    )
    return f"Excel: installed {addin}. Restart Excel, and press Check installation."


def uninstall() -> str:
    """Remove everything that `install` wrote. Return a message for the user."""
    try:
        settings.installed_addin().unlink(missing_ok=True)
        if own_folder().exists():
            shutil.rmtree(own_folder())
    except OSError as error:
        raise InputError(f"Cannot delete {error.filename}. Close Excel and try again.") from error
    registry_keys.delete(settings.SETTINGS_KEY)
    registry_keys.delete(settings.PRODUCT_KEY)
    return "Excel: the add-in and its settings are removed."
