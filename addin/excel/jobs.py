"""The process that runs a ribbon button's job, opens its result and shows its message."""

import sys

from addin.hosts import BUTTONS, jobs


def finish(job: str) -> tuple[str, str]:
    """Run a prepared job, or a button by its id. Return the output's path or "", and a message."""
    # Check installation passes its id, as the server that prepares jobs may be what is broken.
    if any(job == button.id for button in BUTTONS):
        job, _ = jobs.prepare("excel", job)
    output, message = jobs.run(job)
    return str(output or ""), message


def main(job: str) -> None:
    """Run a job, open its output, and show any message in a dialog."""
    import win32api
    import win32con

    try:
        output, message = finish(job)
        if output:
            win32api.ShellExecute(0, "open", output, None, None, win32con.SW_SHOWNORMAL)
    except Exception as error:
        # There is no console, so anything not shown here is never seen.
        output, message = "", f"Costgrove could not write or open the result: {error}"
    if message:
        icon = win32con.MB_ICONINFORMATION if output else win32con.MB_ICONWARNING
        style = icon | win32con.MB_SETFOREGROUND | win32con.MB_TOPMOST
        win32api.MessageBox(0, message, "Costgrove", style)


if __name__ == "__main__":
    main(sys.argv[1])
