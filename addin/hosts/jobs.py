"""Runs a button's command on a private copy of the workbook.

`prepare` makes a job folder, the host saves the copy there, and `run` does the rest in a process
of its own, so that the host stays responsive and can be closed meanwhile.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import IO

from addin.calling.dispatch import CRASH_PREFIX
from addin.hosts import environment
from addin.hosts.buttons import Button, find_button
from pyengine.core import free_name

JOB_FILE = "job.json"
SECONDS_TO_START = 600  # a newer folder may belong to a job that the host is still saving


def prepare(
    host: str,
    button_id: str,
    book: str = "",
    beside: str = "",
    sheet: str = "",
    cells: str = "",
    target: str = "",
    earlier: str = "",
) -> tuple[str, str]:
    """Create a job. Return its name, and where to save the workbook ("" if it needs none)."""
    sweep()
    folder = environment.jobs_folder() / uuid.uuid4().hex
    # On Windows the profile is private already.
    folder.mkdir(mode=0o777 if sys.platform == "win32" else 0o700, parents=True)
    copy = folder / (book if ".xl" in book.lower() else f"{Path(book).stem}.xlsx")
    # An unsaved workbook has no folder, and one on OneDrive or SharePoint gives a web address.
    home = beside if Path(beside).is_absolute() else str(environment.documents_folder())
    # The user's text travels in this file, so the host never puts it on a command line.
    spec = {"button_id": button_id, "home": home, "book": str(copy), "host": host}
    spec |= {"sheet": sheet, "range": cells, "target": target, "earlier": earlier}
    (folder / JOB_FILE).write_text(json.dumps(spec))
    return folder.name, "" if find_button(button_id).needs == "nothing" else str(copy)


def run(job: str) -> tuple[Path | None, str]:
    """Run the job's command and delete its folder. Return any output file, and any message."""
    folder = environment.jobs_folder() / job
    try:
        with (folder / JOB_FILE).open() as file:
            _lock(file)
            spec = json.load(file)
            output, message = run_button(find_button(spec.pop("button_id")), **spec)
    finally:
        discard(job)
    return output, message.replace(f"{folder}{os.sep}", "")


def run_button(button: Button, home: str, book: str, **values: str) -> tuple[Path | None, str]:
    """Run the button's command, writing in `home`. Return any output file, and any message."""
    output = free_name(Path(home, button.output.format(name=Path(book).stem)))
    output.parent.mkdir(parents=True, exist_ok=True)
    done = _costgrove(button.arguments(book=book, output=output, **values))
    message = (done.stdout + done.stderr if button.shows_output else done.stderr).strip()
    # Status 1 is an uncaught exception, or doctor's finding a fault. Bad input exits with 2.
    if done.returncode == 1 and done.stderr:
        return None, f"{CRASH_PREFIX} {message.splitlines()[-1]}"
    if done.returncode in (0, 1) and output.exists():
        return output, message
    return None, message or f"Costgrove stopped with code {done.returncode}."


def _costgrove(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    """Run the command in a child process, so that a crash cannot keep the copy locked."""
    return subprocess.run(
        [sys.executable, *environment.ISOLATED, "-X", "utf8", "-m", "addin.cli", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def _lock(file: IO[str]) -> None:
    """Mark a job as running, or raise OSError. On Windows, an open file cannot be deleted."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def discard(job: str) -> None:
    """Delete a job's folder, with its copy of the workbook."""
    shutil.rmtree(environment.jobs_folder() / job, ignore_errors=True)


def sweep() -> None:
    """Delete the folders of jobs that were killed."""
    for folder in environment.jobs_folder().glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > SECONDS_TO_START:
                with (folder / JOB_FILE).open("a") as file:
                    _lock(file)
                (folder / JOB_FILE).unlink()
                discard(folder.name)
