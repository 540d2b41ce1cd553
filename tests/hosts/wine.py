"""A new wine prefix, with Costgrove installed in a venv or from the bundle."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pyopenvba
import pytest

from addin.bundle.wheels import ROOT, build_wheel
from tests.hosts.remote import Remote

HOSTS = Path(os.environ.get("COSTGROVE_HOSTS", "/opt/costgrove-hosts"))
VENV = r"C:\Mes outils\coût"


def is_available():
    return bool(shutil.which("wine")) and (HOSTS / "requirements.txt").exists()


class Wine:
    def __init__(self, folder, user):
        self.folder, self.drive = folder, folder / "prefix" / "drive_c"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": user,
            "LC_ALL": "C.UTF-8",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONUTF8": "1",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEARCH": "win64",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d",
        }

    def _boot(self):
        shutil.rmtree(self.folder / "prefix", ignore_errors=True)
        (self.folder / "prefix").mkdir()
        # Kept up between commands, and started apart so that it holds none of their pipes.
        self._quietly("wineserver", "--persistent")
        self._quietly("wine", "wineboot", "--init")
        self._quietly("wine", "winecfg", "-v", "win10")
        # Windows then exist, unseen, without a screen.
        self.set_value(r"HKCU\Software\Wine\Drivers", "Graphics", "null")
        self.stop()
        self._quietly("wineserver", "--persistent")
        self._quietly("wine", "wineboot")

    def set_up(self):
        try:
            self._boot()
        except subprocess.CalledProcessError:
            # wine's own tools fail now and then in a new prefix, before any of our code runs.
            self.stop()
            self._boot()
        # wine links Documents and Desktop out of the profile, where `traces` would miss them.
        for folder in filter(Path.is_symlink, list(self.profile.iterdir())):
            folder.unlink()
            folder.mkdir()
        # Windows 10 has both. wine lacks one, and numpy aborts on its version of the other.
        for name in "bcryptprimitives.dll", "ucrtbase.dll":
            library = self.drive / "windows" / "system32" / name
            library.unlink(missing_ok=True)
            shutil.copyfile(HOSTS / "python" / name, library)
        for program in "python.exe", "pythonw.exe":
            overrides = rf"HKCU\Software\Wine\AppDefaults\{program}\DllOverrides"
            self.set_value(overrides, "ucrtbase", "native")
        # Opening a workbook is made to copy it, which a test can see.
        self.set_value(r"HKLM\Software\Classes\.xlsx", "", "Book")
        opener = r'cmd /c copy /y "%1" C:\opened.xlsx'
        self.set_value(r"HKLM\Software\Classes\Book\shell\open\command", "", opener)
        (self.drive / "driver").mkdir()
        for package in ROOT / "tests", Path(pyopenvba.__file__).parent:
            (self.drive / "driver" / package.name).symlink_to(package)

    def install_in_venv(self):
        self.environment["WINEPATH"] = r"C:\Python;C:\Python\Library\bin"
        for name, path in ("Python", "python"), ("wheels", "wheels"), ("packages", "packages"):
            (self.drive / name).symlink_to(HOSTS / path)
        self.succeed(r"C:\Python\python.exe", "-m", "venv", "--without-pip", VENV)
        # pip then finds the large requirements met, which saves minutes.
        (self.path(VENV) / "Lib" / "site-packages" / "large.pth").write_text(r"C:\packages")
        build_wheel(self.drive / "built")
        offline = ["--no-index", r"--find-links=C:\wheels", r"--find-links=C:\built"]
        # Installing pip first would take longer than all the rest, so it runs from its wheel.
        [pip] = (HOSTS / "python/Lib/ensurepip/_bundled").glob("pip-*.whl")
        pip = rf"C:\Python\Lib\ensurepip\_bundled\{pip.name}\pip"
        self.succeed(self.python, pip, "install", "--no-compile", *offline, "costgrove")

    python = rf"{VENV}\Scripts\python.exe"

    def stop(self):
        self._quietly("wineserver", "--kill", check=False)
        self._quietly("wineserver", "--wait")

    def _quietly(self, *command, check=True):
        nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run(command, env=self.environment, check=check, timeout=300, **nowhere)

    def path(self, windows_path):
        return self.drive.joinpath(*windows_path.split("\\")[1:])

    @property
    def profile(self):
        return next(each for each in (self.drive / "users").iterdir() if each.name != "Public")

    def run(self, *command, typed=""):
        return subprocess.run(
            ["wine", *command],
            env=self.environment,
            cwd=self.drive,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=400,
        )

    def succeed(self, *command):
        done = self.run(*command)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def costgrove(self, *arguments):
        return self.run(rf"{VENV}\Scripts\costgrove.exe", *arguments)

    def set_value(self, key, name, value, kind="REG_SZ"):
        named = ["/v", name] if name else ["/ve"]
        self._quietly("wine", "reg", "add", key, *named, "/t", kind, "/d", value, "/f")

    def excel(self):
        """The add-in as Excel would load it on starting."""
        # The bundle's Python takes no modules from the current folder unless it is told to.
        start = "import sys; sys.path.append('C:/driver'); import tests.hosts.windows_driver"
        return Remote(
            ["wine", self.python, "-B", "-c", start],
            env=self.environment,
            cwd=self.drive / "driver",
        )


def traces(windows):
    """Every file in the profile, and every line of the user's registry that names the product."""
    # gen_py is an empty cache that pywin32 makes for every program that imports it.
    files = {
        each for each in windows.profile.rglob("*") if each.is_file() and "gen_py" not in each.parts
    }
    named = {path for path in windows.profile.rglob("*") if "costgrove" in path.name.lower()}
    registry = windows.succeed("reg", "query", r"HKCU\Software", "/s").splitlines()
    return files | named | {line for line in registry if "costgrove" in line.lower()}


@contextmanager
def new_windows(folder, user="analyst"):
    if not is_available():
        pytest.skip("needs wine and a Windows Python, which .ci/install-hosts installs")
    windows = Wine(folder, user)
    try:
        windows.set_up()
        yield windows
    finally:
        windows.stop()
        shutil.rmtree(folder)
