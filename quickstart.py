"""Installs this checkout into .venv, then runs the demo or the tests."""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
JOBS = {
    "demo": (".", ["costgrove", "demo"]),
    # A file's tests share fixtures that are slow to build, so each file goes to one process.
    # Reordering would leave files of a few slow tests to the end, with the other process idle.
    "test": (".[dev]", ["pytest", "--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder"]),
}


def run(program: str, *arguments: str) -> int:
    return subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    chosen, passed_on = parser.parse_known_args()
    requirement, command = JOBS[chosen.job]
    if not PROGRAMS.exists():
        venv.create(PROGRAMS.parent, with_pip=True)
    failure = run("python", "-m", "pip", "install", "--quiet", "--editable", requirement)
    return failure or run(*command, *passed_on)


if __name__ == "__main__":
    sys.exit(main())
