"""How the hosts start Python, and where Costgrove keeps files in the user's profile."""

import os
import sys
from pathlib import Path

# Python's flags that keep PYTHONPATH and the host's current folder from supplying modules.
ISOLATED = ("-E", "-P")


def is_bundled() -> bool:
    """Return whether this is the Windows bundle's Python, whose user has no pip or terminal."""
    return Path(sys.executable).with_name("costgrove.cmd").is_file()


def own_folder() -> Path:
    """Return Costgrove's private folder in the user's profile."""
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "Costgrove")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "costgrove")


def jobs_folder() -> Path:
    """Return the folder that holds the buttons' running jobs."""
    return own_folder() / "jobs"


def documents_folder() -> Path:
    """Return the output folder for workbooks that have no local folder of their own."""
    if sys.platform == "win32":
        from win32com.shell import shell, shellcon

        return Path(shell.SHGetFolderPath(0, shellcon.CSIDL_PERSONAL, None, 0), "Costgrove")
    return Path.home() / "Documents" / "Costgrove"
