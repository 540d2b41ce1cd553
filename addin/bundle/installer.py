"""Installs, upgrades and uninstalls the bundle for the current user.

It runs as a script and imports nothing of Costgrove's, so that it can report a damaged download.
"""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

PROGRAM, CHECKSUMS = "program", "SHA256SUMS.txt"
INCOMING, PREVIOUS = "program.new", "program.old"
SECONDS_TO_RELEASE = 10  # a virus scanner, or a server that is ending, holds files briefly
NEXT_STEP = "Open Excel, and press Check installation on the Costgrove tab."
BLOCKED = (
    "Costgrove is installed, but it will not work in Excel until each FAIL above is fixed. Send "
    "those lines to IT. Meanwhile, drop a workbook on the Costgrove shortcut on your desktop."
)


class InstallError(Exception):
    """A failure whose message tells the user what to do."""


def sha256(path: Path) -> str:
    """Return the file's SHA-256 in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(program: Path) -> None:
    """List each file with its hash, as sha256sum does."""
    files = sorted(filter(Path.is_file, program.rglob("*")))
    lines = (f"{sha256(file)}  {file.relative_to(program).as_posix()}\n" for file in files)
    (program / CHECKSUMS).write_text("".join(lines), "utf-8")


def install(source: Path, home: Path) -> str:
    """Install the program folder `source` in `home`. Return what the user should do next.

    Any earlier version is kept until the new one works, and put back if it does not.
    """
    program, incoming, previous = home / PROGRAM, home / INCOMING, home / PREVIOUS
    _refuse_if_running(program)
    if previous.exists():  # an upgrade was interrupted
        _restore(home)
    try:
        print("Copying Costgrove. This takes a minute or two.", flush=True)
        _copy_verified(source, incoming)
        worked = program.exists() and _costgrove(program, "doctor", "--only=excel", quiet=True)
        if program.exists():
            _rename(program, previous)
        try:
            _rename(incoming, program)
            works = _set_up(program, must_work=worked)
        except BaseException:
            _restore(home)
            raise
        if previous.exists():
            _rename(previous, incoming)  # so that a half-deleted one is never restored
    finally:
        shutil.rmtree(incoming, ignore_errors=True)
    _costgrove(program, "install", "--only=calc", quiet=True)  # if LibreOffice is here
    _add_shortcuts(program, source.parent)
    return f"Costgrove is installed. {NEXT_STEP}" if works else BLOCKED


def _copy_verified(source: Path, destination: Path) -> None:
    shutil.rmtree(destination, ignore_errors=True)
    for line in (source / CHECKSUMS).read_text("utf-8").splitlines():
        expected, _, name = line.partition("  ")
        if not (source / name).is_file() or sha256(source / name) != expected:
            raise InstallError(
                f"{name} is missing or damaged. Download and unzip Costgrove again. If it happens "
                "again, ask IT to check the antivirus log."
            )
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        # Content only, without the download's mark that would make Excel block the add-in.
        shutil.copyfile(source / name, destination / name)
    shutil.copyfile(source / CHECKSUMS, destination / CHECKSUMS)


def _set_up(program: Path, must_work: bool) -> bool:
    """Add the add-in to Excel, and return whether doctor passes."""
    print("Adding it to Excel, and checking it.", flush=True)
    if not _costgrove(program, "install", "--only=excel"):
        raise InstallError("It could not be added to Excel, for the reason above.")
    works = _costgrove(program, "doctor", "--only=excel")
    if must_work and not works:
        raise InstallError("The new version fails the check above, which the old one passes.")
    return works


def _restore(home: Path) -> None:
    """Undo an install, putting back the earlier version if there is one."""
    program, previous = home / PROGRAM, home / PREVIOUS
    if program.exists():
        if not previous.exists():
            _costgrove(program, "uninstall", "--only=excel", quiet=True)
        shutil.rmtree(home / INCOMING, ignore_errors=True)
        _rename(program, home / INCOMING)
    if previous.exists():
        _rename(previous, program)
        _costgrove(program, "install", "--only=excel", quiet=True)


def _refuse_if_running(program: Path) -> None:
    if any(path.parent == program for path in _other_programs()):
        raise InstallError("Costgrove is in use. Close Excel and LibreOffice, and try again.")


def _other_programs() -> Iterator[Path]:
    """Yield the path of each other process that this user may inspect."""
    import win32api
    import win32con
    import win32process

    access = win32con.PROCESS_QUERY_INFORMATION | win32con.PROCESS_VM_READ
    for process in set(win32process.EnumProcesses()) - {os.getpid()}:
        with contextlib.suppress(win32api.error):
            handle = win32api.OpenProcess(access, False, process)
            yield Path(win32process.GetModuleFileNameEx(handle, 0))


def _rename(folder: Path, name: Path) -> None:
    for _ in range(SECONDS_TO_RELEASE):
        with contextlib.suppress(PermissionError):
            folder.rename(name)
            return
        time.sleep(1)
    raise InstallError(f"{folder} is in use. Close Excel and Costgrove's windows, and try again.")


def _costgrove(program: Path, *arguments: str, quiet: bool = False) -> bool:
    """Run a command of the Costgrove in `program`, and return whether it succeeded."""
    command = [str(program / "python.exe"), "-m", "addin.cli", *arguments]
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.run(command, stdout=output, stderr=output).returncode == 0
    except OSError as error:
        print(f"Windows would not run {command[0]}: {error.strerror}", flush=True)
        return False


def _shortcut_places() -> tuple[Path, Path]:
    """Return the desktop's shortcut, and Costgrove's folder in the Start menu."""
    from win32com.shell import shell, shellcon

    desktop, start = (
        shell.SHGetSpecialFolderPath(0, folder, True)
        for folder in (shellcon.CSIDL_DESKTOPDIRECTORY, shellcon.CSIDL_PROGRAMS)
    )
    return Path(desktop, "Costgrove.lnk"), Path(start, "Costgrove")


def _add_shortcuts(program: Path, unzipped: Path) -> None:
    desktop, start = _shortcut_places()
    python = program / "python.exe"
    _shortcut(start / "Costgrove manual.lnk", program / "Manual" / "README.html")
    # Beside the folder, which could not be deleted while a script inside it was running.
    script = program.parent.with_name("Costgrove uninstall.cmd")
    shutil.copyfile(program / "Uninstall Costgrove.cmd", script)
    _shortcut(start / "Uninstall Costgrove.lnk", script)
    _shortcut(start / "Check Costgrove.lnk", python, "-m addin.bundle.drop --check")
    # Straight to Python: a script would take the & of a dropped R&D.xlsx as a second command.
    for path in desktop, unzipped / "Drop a workbook here.lnk":
        _shortcut(path, python, "-m addin.bundle.drop")


def _shortcut(path: Path, target: Path, arguments: str = "") -> None:
    import pythoncom
    from win32com.shell import shell

    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.SetPath(str(target))
    link.SetArguments(arguments)
    try:
        path.parent.mkdir(exist_ok=True)
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(path), True)
    except (OSError, pythoncom.com_error):  # such as a download on a read-only drive
        print(f"The shortcut {path} could not be made.")


def uninstall(home: Path) -> None:
    """Remove all but the program folder, which the calling script deletes."""
    _refuse_if_running(home / PROGRAM)
    if not _costgrove(home / PROGRAM, "uninstall"):
        raise InstallError("Costgrove is still installed, for the reason above.")
    desktop, start = _shortcut_places()
    desktop.unlink(missing_ok=True)
    for folder in start, home / INCOMING, home / PREVIOUS:
        shutil.rmtree(folder, ignore_errors=True)


def main() -> None:
    home = Path(os.environ["LOCALAPPDATA"], "Programs", "Costgrove")
    is_install = sys.argv[1:] != ["--uninstall"]
    try:
        if is_install:
            print(f"\n{install(Path(sys.executable).parent, home)}")
        else:
            uninstall(home)
    except (InstallError, OSError) as error:
        kept = " The version that you had is still installed." * (home / PROGRAM).exists()
        sys.exit(f"\nCostgrove was not installed. {error}{kept}" if is_install else f"\n{error}")


if __name__ == "__main__":
    main()
