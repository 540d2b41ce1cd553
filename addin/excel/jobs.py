"""A button's work: a private folder for the copy of the workbook, and the command run on it.

The server prepares a job. Excel then saves the copy and starts this module on it, as a process of
its own, so that Excel is free meanwhile and the job outlives it.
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

from addin.excel import settings
from addin.excel.buttons import BUTTONS
from addin.hosts import ISOLATED
from pyengine.core import free_name

ORDERS = "orders.json"
SECONDS_TO_START = 600


def prepare(
    button_id: str, book: str, beside: str, sheet: str, cells: str, target: str
) -> tuple[str, str]:
    """Where Excel is to save the copy ("" if none is needed), and the command to start."""
    sweep()
    button = next(each for each in BUTTONS if each.id == button_id)
    folder = settings.jobs_folder() / uuid.uuid4().hex
    folder.mkdir(parents=True)
    copy = folder / (book if ".xl" in book.lower() else f"{Path(book).stem}.xlsx")
    # An unsaved workbook has no folder, and one on OneDrive or SharePoint gives a web address.
    home = Path(beside) if Path(beside).is_absolute() else settings.documents_folder()
    orders = {
        "command": button.command,
        "tells": button.tells,
        "output": str(home / button.output.format(name=copy.stem)),
        "values": {"book": str(copy), "sheet": sheet, "range": cells, "target": target},
    }
    (folder / ORDERS).write_text(json.dumps(orders))
    # The user's text travels in the orders, so none of it is ever on a command line from VBA.
    start = [settings.windowless_python(), *ISOLATED, "-m", __name__, folder.name]
    return "" if button.needs == "nothing" else str(copy), subprocess.list2cmdline(start)


def run(job: str) -> tuple[Path | None, str]:
    """Runs the job's command and deletes its folder. Gives any output, and any message."""
    folder = settings.jobs_folder() / job
    try:
        # Windows will not delete an open file, which tells `sweep` that this job is alive.
        with (folder / ORDERS).open() as file:
            orders = json.load(file)
            output = free_name(Path(orders["output"]))
            output.parent.mkdir(parents=True, exist_ok=True)
            words = orders["command"].split()
            done = _costgrove([word.format(output=output, **orders["values"]) for word in words])
    finally:
        discard(job)
    said = done.stdout + done.stderr if orders["tells"] else done.stderr
    said = said.replace(f"{folder}{os.sep}", "").strip()
    if done.returncode == 0:
        return output if output.exists() else None, said
    if "Traceback (most recent call last)" in said:
        said = f"Costgrove failed, which is a fault to report: {said.splitlines()[-1]}"
    return None, said or f"Costgrove stopped with code {done.returncode}."


def _costgrove(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    """In a process of its own, so that the copy is let go and deleted however the command ends."""
    return subprocess.run(
        [sys.executable, *ISOLATED, "-X", "utf8", "-m", "addin.cli", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def discard(job: str) -> None:
    shutil.rmtree(settings.jobs_folder() / job, ignore_errors=True)


def sweep() -> None:
    """Deletes the copies left by jobs that were killed."""
    for folder in settings.jobs_folder().glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > SECONDS_TO_START:
                (folder / ORDERS).unlink(missing_ok=True)
                discard(folder.name)


def main(job: str) -> None:
    import win32api
    import win32con

    try:
        output, message = run(job)
        if output:
            win32api.ShellExecute(0, "open", str(output), None, None, win32con.SW_SHOWNORMAL)
    except Exception as fault:
        # There is no console, so anything not shown here is never seen.
        output, message = None, f"Costgrove could not write or open the result: {fault}"
    if message:
        icon = win32con.MB_ICONINFORMATION if output else win32con.MB_ICONWARNING
        style = icon | win32con.MB_SETFOREGROUND | win32con.MB_TOPMOST
        win32api.MessageBox(0, message, "Costgrove", style)


if __name__ == "__main__":
    main(sys.argv[1])
