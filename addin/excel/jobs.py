"""Runs a ribbon button's command on a private copy of the workbook.

The server prepares a job folder. Excel saves the copy there and starts this module as a separate
process, so that Excel stays responsive and can be closed meanwhile.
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

from addin.calling.dispatch import CRASH_PREFIX
from addin.excel import settings
from addin.excel.buttons import BUTTONS
from addin.hosts import ISOLATED
from pyengine.core import free_name

JOB_FILE = "job.json"
SECONDS_TO_START = 600  # a newer folder may belong to a job that Excel is still saving


def prepare(
    button_id: str, book: str, beside: str, sheet: str, cells: str, target: str
) -> tuple[str, str]:
    """Create a job. Return where to save the workbook ("" if unneeded) and the command to start."""
    sweep()
    button = next(each for each in BUTTONS if each.id == button_id)
    folder = settings.jobs_folder() / uuid.uuid4().hex
    folder.mkdir(parents=True)
    copy = folder / (book if ".xl" in book.lower() else f"{Path(book).stem}.xlsx")
    # An unsaved workbook has no folder, and one on OneDrive or SharePoint gives a web address.
    home = Path(beside) if Path(beside).is_absolute() else settings.documents_folder()
    spec = {
        "command": button.command,
        "shows_output": button.shows_output,
        "output": str(home / button.output.format(name=copy.stem)),
        "values": {"book": str(copy), "sheet": sheet, "range": cells, "target": target},
    }
    (folder / JOB_FILE).write_text(json.dumps(spec))
    # The user's text travels in the job file, so none of it is ever on a command line from VBA.
    start = [settings.windowless_python(), *ISOLATED, "-m", __name__, folder.name]
    return "" if button.needs == "nothing" else str(copy), subprocess.list2cmdline(start)


def run(job: str) -> tuple[Path | None, str]:
    """Run the job's command and delete its folder. Return any output file, and any message."""
    folder = settings.jobs_folder() / job
    try:
        # Windows will not delete an open file, which tells `sweep` that this job is alive.
        with (folder / JOB_FILE).open() as file:
            spec = json.load(file)
            output = free_name(Path(spec["output"]))
            output.parent.mkdir(parents=True, exist_ok=True)
            words = spec["command"].split()
            done = _costgrove([word.format(output=output, **spec["values"]) for word in words])
    finally:
        discard(job)
    message = done.stdout + done.stderr if spec["shows_output"] else done.stderr
    message = message.replace(f"{folder}{os.sep}", "").strip()
    if done.returncode == 0:
        return output if output.exists() else None, message
    if done.returncode == 1 and done.stderr:  # an uncaught exception; bad input exits with 2
        message = f"{CRASH_PREFIX} {message.splitlines()[-1]}"
    return None, message or f"Costgrove stopped with code {done.returncode}."


def _costgrove(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    """Run the command in a child process, so that a crash cannot keep the copy locked."""
    return subprocess.run(
        [sys.executable, *ISOLATED, "-X", "utf8", "-m", "addin.cli", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def discard(job: str) -> None:
    """Delete a job's folder, with its copy of the workbook."""
    shutil.rmtree(settings.jobs_folder() / job, ignore_errors=True)


def sweep() -> None:
    """Delete the folders of jobs that were killed."""
    for folder in settings.jobs_folder().glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > SECONDS_TO_START:
                (folder / JOB_FILE).unlink(missing_ok=True)
                discard(folder.name)


def main(job: str) -> None:
    """Run a job, open its output, and show any message in a dialog."""
    import win32api
    import win32con

    try:
        output, message = run(job)
        if output:
            win32api.ShellExecute(0, "open", str(output), None, None, win32con.SW_SHOWNORMAL)
    except Exception as error:
        # There is no console, so anything not shown here is never seen.
        output, message = None, f"Costgrove could not write or open the result: {error}"
    if message:
        icon = win32con.MB_ICONINFORMATION if output else win32con.MB_ICONWARNING
        style = icon | win32con.MB_SETFOREGROUND | win32con.MB_TOPMOST
        win32api.MessageBox(0, message, "Costgrove", style)


if __name__ == "__main__":
    main(sys.argv[1])
