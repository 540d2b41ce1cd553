"""Builds the package from this checkout as it stands, leaving nothing behind in it."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = "addin", "pyengine", "workbook_templates"


def build_wheel(folder):
    source = folder / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("*.pyc"))
    for name in "setup.cfg", "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder]
    subprocess.run([*pip, source], check=True)
    return next(folder.glob("*.whl"))
