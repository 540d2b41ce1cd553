"""Runs LibreOffice and the costgrove command as a user with a temporary home folder."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from addin.bundle.wheels import PACKAGES, ROOT
from tests.hosts.remote import Remote

SYSTEM_PYTHON = "/usr/bin/python3"


def is_available():
    if sys.platform != "linux" or not shutil.which("soffice"):
        return False
    said = subprocess.run(["soffice", "--version"], capture_output=True, text=True).stdout
    has_bridge = subprocess.run([SYSTEM_PYTHON, "-c", "import uno"]).returncode == 0
    return has_bridge and tuple(map(int, re.findall(r"\d+", said)[:2])) >= (25, 2)


class Office:
    def __init__(self, home):
        self.home, self.python, self.root = home, sys.executable, ROOT
        environment = {"PATH": "/usr/bin:/bin:/usr/local/bin", "HOME": str(home), "LANG": "C.UTF-8"}
        environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self.as_user = {"env": environment, "cwd": home}
        if os.geteuid() == 0:
            self._become_ordinary()
        # The venv is activated, as the README says.
        environment["PATH"] = f"{Path(self.python).parent}:{environment['PATH']}"

    def _become_ordinary(self):
        """LibreOffice installs no extension for root, and others may not reach root's files."""
        self.root = self.home / "copies"
        self.root.mkdir()
        sources = [ROOT / name for name in (*PACKAGES, "tests")]
        libraries = Path(sysconfig.get_path("purelib"))
        if subprocess.run(["test", "-r", libraries], user="nobody", group="nogroup").returncode:
            sources.append(libraries)
            libraries = self.root / libraries.name
        subprocess.run(["cp", "-rL", *sources, self.root], check=True)
        venv = self.home / "mes outils é"
        subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", venv], check=True)
        packages = venv / "lib" / f"python{sysconfig.get_python_version()}" / "site-packages"
        (packages / "borrowed.pth").write_text(f"{self.root}\n{libraries}\n")
        self.python = str(venv / "bin" / "python")
        subprocess.run(["chown", "-hR", "nobody", self.home], check=True)
        self.as_user |= {"user": "nobody", "group": "nogroup", "extra_groups": []}

    def costgrove(self, *arguments):
        return self.run("-m", "addin.cli", *arguments)

    def run(self, *arguments):
        return subprocess.run(
            [self.python, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
            **self.as_user,
        )

    def succeed(self, *arguments):
        done = self.costgrove(*arguments)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def calc(self):
        return Remote([SYSTEM_PYTHON, self.root / "tests/hosts/calc_driver.py"], **self.as_user)
